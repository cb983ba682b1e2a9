"""Files that are read side by side and stored together end up as they would have one by one."""
import gzip
import io
import os
import tarfile

import pytest

from harness import wait_until
from harness.simulated import HEADER
from harness.storage import count_writes, ingest_words, totals, write_profile

LABELS = ["--workload", "w", "--layout", "**/{build}-*"]


def profile(seed, calls):
    return (HEADER + "".join(f"call {n} 0 0 {1000 + 50 * n} {seed + n % 7} 0 0 0 0 0 1 glClear\n"
                             f"frame_end\n" for n in range(calls))).encode()


def archive_of(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


# In their order: the file, what becomes of it, and its run.
NIGHT = [
    ("b1-a", profile(10, 30_000), "stored", 1),
    ("b1-b", gzip.compress(profile(10, 30_000)), "present", 1),
    ("b1-c", profile(11, 5) + b"call 1 2 x\n", "refused", None),
    ("b1-d", b"notes\n", "skipped", None),
    ("b2-a", profile(12, 500), "stored", 2),
    ("b2-b", profile(12, 900), "stored", 2),
    ("b2-c", profile(12, 700), "stored", 3),
    ("b3-a", profile(13, 3), "stored", 4),
    ("b3-b", profile(13, 900), "stored", 4),
    ("b4-a", profile(14, 3), "stored", 5),
    ("b5-a", profile(14, 3), "stored", 6),
    ("b6-a", profile(14, 3), "stored", 7),
] + [(f"b7-{n}", profile(20 + n, 10), "stored", 8 + n) for n in range(80)]


@pytest.mark.threaded
@pytest.mark.parametrize("packed, jobs", [(False, 1), (False, 5), (True, 5)])
def test_outcomes_ids_and_warnings_keep_the_order(warehouse, packed, jobs):
    files = {name: content for name, content, _, _ in NIGHT}
    if packed:
        warehouse.write("night", gzip.compress(archive_of(files)))
    else:
        for name, content in files.items():
            warehouse.write(f"night/{name}", content)
    done = warehouse.run("ingest", "--jobs", jobs, "--format", "csv", *LABELS, "night", status=3)
    assert [line.split(",")[:3] for line in done.stdout.splitlines()[1:]] == [
        [f"night/{name}", outcome, str(run or "")] for name, _, outcome, run in NIGHT]
    assert [line for line in done.stderr.splitlines() if "cut off" not in line][:-1] == [
        "error: night/b1-c:12: the call has 3 columns, and the header 12",
        "warning: night/b2-b: it has grown, and replaces its beginning in run 2",
        "warning: night/b2-c: run 2 has the same labels, and is of a longer file that starts "
        "alike; if this is its beginning, delete this run",
        "warning: night/b3-b: it has grown, and replaces its beginning in run 4",
        "warning: night/b5-a: run 5 has the same content under other labels",
        "warning: night/b6-a: run 6 has the same content under other labels"]
    assert warehouse.sql("SELECT run_id, calls FROM captures WHERE run_id < 6 ORDER BY run_id") == [
        (1, 30_000), (2, 900), (3, 700), (4, 900), (5, 3)]
    warehouse.run("verify")


def test_an_archive_in_a_folder_keeps_its_place(sqlite):
    sqlite.write("night/b1-a", profile(1, 5))
    sqlite.write("night/b2-a.tar", archive_of({
        "b2-a": profile(2, 5), "inner.tar": archive_of({"b3-a": profile(3, 5)}),
        "b4-a": profile(4, 5)}))
    sqlite.write("night/b5-a", profile(5, 5))
    sqlite.run("ingest", *LABELS, "night")
    assert sqlite.sql("SELECT id, build FROM runs ORDER BY id") == [
        (number, f"b{number}") for number in range(1, 6)]


def test_two_versions_of_a_stored_log_replace_it_once(warehouse):
    warehouse.run("ingest", *LABELS, warehouse.write("b1-a", profile(1, 3)))
    warehouse.write("night/b1-a", profile(1, 4))
    warehouse.write("night/b1-b", profile(1, 3) + b"frame_end\n")
    assert [row["run"] for row in warehouse.rows("ingest", *LABELS, "night")] == [1, 2]
    warehouse.run("verify")


def test_a_file_that_the_store_refuses_costs_only_itself(warehouse):
    """The log has grown into a profile, in a run that has one."""
    start = (HEADER + "frame_end\n").encode()
    warehouse.run("ingest", "--one-run", "--workload", "w", "--build", "b2",
                  warehouse.write("start", start), warehouse.write("whole", profile(2, 5)))
    warehouse.write("night/b1-a", profile(1, 5))
    warehouse.write("night/b2-a", start + profile(9, 5)[len(HEADER):])
    warehouse.write("night/b3-a", profile(3, 5))
    assert [row["outcome"] for row in warehouse.rows("ingest", *LABELS, "night", status=3)] == [
        "stored", "refused", "stored"]
    warehouse.run("verify")


def test_a_folder_is_not_committed_file_by_file(sqlite):
    """A commit writes at least a page of each of the ten tables that a profile fills."""
    sqlite.set_policy()  # makes the tables
    for build in range(100):
        write_profile(sqlite, f"b{build}")
    assert count_writes(sqlite, *ingest_words()) < 10 * 100


def test_files_before_a_pipe_do_not_wait_for_it(warehouse):
    expected = {"b1": write_profile(warehouse, "b1")}
    warehouse.run("ingest", "--workload", "w", "--build", "b1", "profiles")
    expected["b2"] = write_profile(warehouse, "b2")
    os.mkfifo(warehouse.folder / "profiles/b3.prof")
    with warehouse.start(*ingest_words("b2", "b3")) as ingest:
        try:
            wait_until(lambda: totals(warehouse) == expected)
        finally:
            ingest.kill()
    assert totals(warehouse) == expected


@pytest.mark.parametrize("jobs", ["0", "257", "many"])
def test_jobs_are_checked(sqlite, jobs):
    assert "--jobs takes" in sqlite.run("ingest", "--jobs", jobs, ".", status=2).stderr


def test_the_later_of_two_files_says_which_way_is_better(warehouse):
    for name, better in ("a", "lower"), ("b", "higher"):
        warehouse.write(f"night/{name}.csv",
                        f"build,metric,value,better\n{name},score,1,{better}\n")
    warehouse.run("ingest", "night")
    assert warehouse.value("SELECT better FROM metrics WHERE name = 'score'") == "higher"
