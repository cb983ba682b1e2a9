"""A warehouse that a release wrote opens whole, and gains what is new."""
import sqlite3
import subprocess

from harness import CAPTURES, ROOT, Warehouse
from harness.commits import SimulatedDriver
from harness.gpu_work import scene_draws, write_scene
from harness.postgres import BINARIES
from harness.storage import count_writes, empty, is_file, kill_at_write, tamper

RELEASE = ROOT / "tests/releases/format-4"
MEASUREMENTS = "SELECT run_id, metric, value FROM measurements ORDER BY 1, 2"
FEATURES = ("SELECT build, hash, clock, phase, function, program, f.calls, low_ns, stretch2_ns "
            "FROM call_features AS f JOIN runs AS r ON r.id = f.run_id "
            "JOIN captures AS c ON c.id = f.capture_id WHERE workload = 'gears' AND build <> 'b01' "
            "ORDER BY 1, 2, 3, 4, 5, 6")


def restore(warehouse):
    empty(warehouse)
    if is_file(warehouse):
        subprocess.run(["zstd", "-qd", RELEASE / "warehouse.db.zst", "-o", warehouse.location],
                       check=True)
        return
    dump = subprocess.check_output(["zstd", "-dc", RELEASE / "warehouse.sql.zst"])
    subprocess.run([BINARIES / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", warehouse.location],
                   input=dump, check=True, stdout=subprocess.DEVNULL)


def released_measurements(tmp_path):
    """As SQLite itself reads them from the untouched file."""
    path = tmp_path / "released.db"
    subprocess.run(["zstd", "-qd", RELEASE / "warehouse.db.zst", "-o", path], check=True)
    with sqlite3.connect(path) as released:
        return released.execute(MEASUREMENTS).fetchall()


def test_an_upgrade_keeps_the_facts_and_adds_the_features(warehouse, tmp_path):
    restore(warehouse)
    assert "upgrading the warehouse" in warehouse.run("runs").stderr
    assert "upgrading" not in warehouse.run("runs").stderr
    warehouse.run("verify")
    assert warehouse.sql(MEASUREMENTS) == released_measurements(tmp_path)
    assert warehouse.sql("SELECT DISTINCT event_id, build, state, note, bug FROM changes "
                         "WHERE workload = 'gears'") == [
        (1, "b05", "investigating", "kept", "https://bugs.example/1")]
    assert warehouse.value("SELECT count(*) FROM build_comparison WHERE verdict = 'better'") > 0

    fresh = Warehouse(tmp_path / "fresh.db", tmp_path)
    fresh.run("ingest", "--workload", "gears", "--layout", "{build}/*",
              CAPTURES / "glretrace/history/gears")
    assert warehouse.sql(FEATURES) == fresh.sql(FEATURES) != []
    # The pruned build has no calls to compute them from.
    assert warehouse.sql("SELECT DISTINCT min(build) FROM series WHERE function IS NOT NULL "
                         "GROUP BY metric") == [("b02",)]


def test_an_upgraded_warehouse_takes_gpu_work(warehouse):
    restore(warehouse)
    write_scene(warehouse.folder / "game.pftrace", 1)
    warehouse.run("ingest", "game.pftrace")
    assert warehouse.value("SELECT sum(self_ns) FROM work_items") == sum(
        ns for *_, ns in scene_draws(1))


def test_an_upgraded_warehouse_records_a_bisection(warehouse):
    restore(warehouse)
    SimulatedDriver(warehouse).change_from("c03", glClear=1.25)
    warehouse.run("bisect", "farm.json", "c01", "c04", "--list", "commits.txt")
    assert warehouse.sql("SELECT id, outcome, build FROM bisections") == [(1, "found", "c03")]


def test_a_killed_upgrade_goes_on(warehouse):
    restore(warehouse)
    writes = count_writes(warehouse, "runs")
    expected = warehouse.sql(FEATURES), warehouse.rows("regressions", "--all")
    for share in 0.3, 0.6, 0.9:
        restore(warehouse)
        assert kill_at_write(int(writes * share), warehouse, "runs")
        assert (warehouse.sql(FEATURES), warehouse.rows("regressions", "--all")) == expected


def test_what_a_killed_writer_left_unfitted_is_shown_and_then_fitted(warehouse):
    rows = "workload,build,metric,value\n" + "".join(
        f"w,{build},time_ms,{10 if build < 5 else 12}\n" for build in range(1, 9))
    words = "ingest", warehouse.write("results.csv", rows)
    warehouse.run("ingest", "-", input="workload,build,metric,value\nother,1,time_ms,1\n")
    writes = count_writes(warehouse, *words)
    for number in range(writes, 0, -1):
        warehouse.run("delete", "workload=w", "--yes", status=None)
        kill_at_write(number, warehouse, *words)
        if warehouse.sql("SELECT workload FROM unfitted") == [("w",)]:
            break
    assert "lack their latest runs" in warehouse.run("regressions").stderr
    assert warehouse.rows("regressions") == []
    warehouse.run("ingest", "-", input="workload,build,metric,value\nother,2,time_ms,1\n")
    assert warehouse.sql("SELECT * FROM unfitted") == []
    assert [row["build"] for row in warehouse.rows("regressions")] == ["5"]


def test_an_upgrade_corrects_directions_and_doubled_repetitions(warehouse):
    """The warehouse is given what the release stored for two tables of results and a relabel."""
    restore(warehouse)
    tamper(warehouse, """
        INSERT INTO metrics VALUES ('ops_latency_ms', 'ms', 'higher', 0), ('qa', '', 'lower', 0);
        INSERT INTO run_records SELECT 900 + n, setup_id, build_id, status, 0, 0, NULL, NULL,
            stored_at, 900 + n FROM run_records, (SELECT 1 AS n UNION SELECT 2) AS n WHERE id = 10;
        INSERT INTO captures SELECT id, id, 'results', 'qa.csv', 'same', status, NULL, 'result',
            50, 0, NULL, '', 0, 0, 0, NULL, 0 FROM run_records WHERE id > 900;
        INSERT INTO measurement_records VALUES (901, 901, 'qa', 1, 1), (902, 902, 'qa', 1, 1);
        INSERT INTO tags VALUES (901, 'better', 'Higher');""")
    assert warehouse.sql("SELECT name, better, basis FROM metrics "
                         "WHERE name IN ('ops_latency_ms', 'qa') ORDER BY name") == [
        ("ops_latency_ms", "lower", "name"), ("qa", "higher", "results")]
    assert warehouse.sql("SELECT id, counted, note FROM runs WHERE id > 900 ORDER BY id") == [
        (901, 1, None), (902, 0, "the same content as run 901")]


def test_an_upgrade_fails_a_replay_of_no_frames(warehouse):
    restore(warehouse)
    tamper(warehouse, "UPDATE measurement_records SET value = 0 "
                      "WHERE run_id = 10 AND metric = 'frames'")
    assert warehouse.sql("SELECT status, counted FROM runs WHERE id IN (10, 11) ORDER BY id") == [
        ("failed", 0), ("complete", 1)]
