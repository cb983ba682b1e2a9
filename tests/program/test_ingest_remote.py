"""`ingest ssh://host/path`"""
import json
import shutil

from harness import CAPTURES, Warehouse
from harness.devices import lab_fixture  # noqa: F401

RUNS = """SELECT device, workload, build, mode, status, captured_at,
                 (SELECT min(hash) FROM captures WHERE run_id = runs.id) FROM runs ORDER BY 7"""


def benchmark(fps):
    return f"Rendered 100 frames in 2 secs, average of {fps} fps\n"


def outcomes(lab, warehouse, *words, **options):
    done = lab.run(warehouse, "ingest", *words, "--format", "json", **options)
    return {row["file"].rpartition("/")[2]: row["outcome"] for row in json.loads(done.stdout)}


def test_a_remote_folder_gives_what_a_local_one_does(warehouse, lab):
    eve = lab.device("eve")
    folder = shutil.copytree(CAPTURES / "glretrace/harvest", eve.home / "it's $HOME; *")
    local = Warehouse(lab.folder / "local.db", lab.folder)
    local.run("ingest", folder)
    lab.run(warehouse, "ingest", f"ssh://{eve.address}{folder}/")
    assert len(local.sql(RUNS)) == 4 and warehouse.sql(RUNS) == local.sql(RUNS)
    assert "stored" not in outcomes(lab, warehouse, f"ssh://{eve.address}{folder}").values()
    assert eve.leftovers() == []


def test_what_is_stored_is_not_downloaded_again(warehouse, lab):
    eve = lab.device("eve")
    for name, fps in [("b1/one\nline.txt", 10), ("b2/two.txt", 20), (".hidden/three.txt", 30)]:
        (eve.home / "runs" / name).parent.mkdir(parents=True)
        (eve.home / "runs" / name).write_text(benchmark(fps))
    url = f"ssh://{eve.address}/~/runs"
    assert outcomes(lab, warehouse, url, "--layout", "{build}/*") == {
        "one\nline.txt": "stored", "two.txt": "stored"}

    # To the device, an hour has passed; one file was written just now.
    (eve.home / "runs/b2/two.txt").write_text(benchmark(21))
    eve.tool("date", "echo $(($(/bin/date +%s) + 3600))")
    eve.tool("head", 'case $3 in *.txt) echo "${3##*/}" >>fetched ;; esac; exec /usr/bin/head "$@"')
    eve.tool("stat", 'shift 3; for file; do case $file in *two*) echo "50 $(date)" ;; '
                     '*) /usr/bin/stat -c "%s %Z" "$file" ;; esac; done')
    assert outcomes(lab, warehouse, url, "--layout", "{build}/*") == {
        "one\nline.txt": "present", "two.txt": "stored"}
    assert (eve.home / "fetched").read_text() == "two.txt\n"
    assert set(outcomes(lab, warehouse, url, "--build", "other").values()) == {"stored"}


def test_a_bad_path_or_device_costs_only_its_own_files(sqlite, lab):
    eve, kevin = lab.device("eve"), lab.device("kevin")
    (eve.home / "good.txt").write_text(benchmark(10))
    (eve.home / "notes.txt").write_text("nothing to see\n")
    urls = [f"ssh://{eve.address}/~/{name}" for name in ["absent", "notes.txt", "good.txt"]]
    assert outcomes(lab, sqlite, *urls, status=3) == {
        "absent": "refused", "notes.txt": "refused", "good.txt": "stored"}
    kevin.stop()
    paths = [f"ssh://{kevin.address}/x", sqlite.write("here.txt", benchmark(11))]
    assert outcomes(lab, sqlite, *paths, status=4) == {"here.txt": "stored"}
    done = lab.run(sqlite, "ingest", f"ssh://lab:hunter2@127.0.0.1:{eve.port}/x", status=2)
    assert "hunter2" not in done.stdout + done.stderr


def test_a_short_download_is_not_ingested(sqlite, lab):
    eve = lab.device("eve")
    (eve.home / "long.txt").write_text(benchmark(10) + "\n" * 5_000_000)
    network = lab.relay(eve)
    network.cut_after = 1_000_000
    done = lab.run(sqlite, "ingest", f"ssh://{network.address}/~/long.txt", status=4)
    assert "a download stopped after" in done.stderr

    eve.tool("head", 'case $3 in *.txt) set -- -c $(($2 - 5)) "$3" ;; esac; '
                     'exec /usr/bin/head "$@"')
    done = lab.run(sqlite, "ingest", f"ssh://{eve.address}/~/long.txt", status=4)
    assert "not as long as was announced" in done.stderr
    assert sqlite.value("SELECT count(*) FROM runs") == 0
