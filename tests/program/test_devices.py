"""Series that share their device's noise, and what the gate makes of a slower machine."""
import math
import random

import pytest

from harness import Warehouse

WORKLOADS = "abcd"


def ingest(warehouse, levels, device="eve", shared=0.0, noise=0.005, runs=3, seed=0):
    """`levels` maps each build to a function of the workload. `shared` is a build's noise."""
    rows = ["device,workload,build,metric,value,job\n"]
    for build, level in levels.items():
        draw = random.Random(f"{device} {build} {seed}")
        mood = draw.gauss(0, shared)
        rows += (f"{device},{workload},{build},time_ms,"
                 f"{10 * level(workload) * math.exp(mood + draw.gauss(0, noise))!r},{seed}\n"
                 for workload in WORKLOADS for _ in range(runs))
    warehouse.run("ingest", "-", input="".join(rows))


def everywhere(builds, factor=1):
    return {build: lambda workload: factor for build in builds}


def test_a_series_leans_on_its_siblings(warehouse):
    levels = {build: lambda workload, build=build: 1.05 if workload == "b" and build > 30 else 1
              for build in range(1, 61)}
    ingest(warehouse, levels, shared=0.1, runs=1)
    assert warehouse.sql("SELECT workload, build, percent FROM changes") == [
        ("b", "31", pytest.approx(5, abs=1))]
    warehouse.run("delete", "workload=a", "workload=c", "workload=d", "--yes")
    assert warehouse.sql("SELECT * FROM changes") == []


def test_a_shift_of_all_workloads_is_one_event(warehouse, tmp_path):
    ingest(warehouse, everywhere(range(1, 7)) | everywhere(range(7, 11), 1.2))
    assert warehouse.sql("SELECT count(*), count(DISTINCT event_id) FROM changes") == [(4, 1)]
    [event] = warehouse.rows("regressions")
    assert (event["workload"], event["build"], event["workloads"], event["percent"]) == (
        None, "7", 4, pytest.approx(20, abs=1))
    for advice in "no other device", "clocks and heat", "run the earlier build again":
        assert advice in warehouse.run("regressions").stderr
    assert [row["id"] for row in warehouse.rows("regressions", "workload=c")] == [event["id"]]

    warehouse.run("triage", event["id"], "investigating", "--note", "fan")
    warehouse.run("relabel", "device=eve", "--device", "adam")
    copy = Warehouse(tmp_path / "copy.db", tmp_path)
    warehouse.run("copy", warehouse.location, copy.location)
    for each in warehouse, copy:
        assert [(row["id"], row["device"], row["note"]) for row in each.rows("regressions")] == [
            (event["id"], "adam", "fan")]


def test_a_workload_that_moves_much_further_keeps_its_own_event(warehouse):
    ingest(warehouse, everywhere(range(1, 7))
           | {build: lambda workload: 3 if workload == "a" else 1.1 for build in range(7, 11)})
    assert {row["workload"] for row in warehouse.rows("regressions")} == {None, "a"}
    warehouse.run("check", "build=7", "--workload", "a", status=1)
    warehouse.run("check", "build=7", "--workload", "b", "--strict", status=5)


@pytest.mark.parametrize("evidence, factor, status, words", [
    (None, 1.2, 5, "it may be the machine or the build"),
    (None, 2, 1, "about 100% worse"),
    ("another device moves", 1.2, 1, "1 of 1 other device moved too"),
    ("another device stays", 1.2, 5, "0 of 1 other device moved too"),
    ("the base is as fast", 1.2, 1, "run again and has not moved"),
    ("the base is as slow", 1.2, 0, "run again and has moved too"),
])
def test_the_gate_on_a_slower_device(warehouse, evidence, factor, status, words):
    ingest(warehouse, everywhere(range(1, 9)) | everywhere([9], factor), noise=0.001)
    moved = evidence in ("another device moves", "the base is as slow")
    if evidence and "device" in evidence:
        ingest(warehouse, everywhere(range(1, 9)) | everywhere([9], factor if moved else 1), "zoe")
    elif evidence:
        ingest(warehouse, everywhere([8], factor if moved else 1), noise=0.001, runs=1, seed=1)
    done = warehouse.run("check", "build=9", "--device", "eve", "--workload", "a", "--strict",
                         status=status)
    assert words in done.stderr


def test_the_gate_says_whether_repeating_can_help(sqlite):
    ingest(sqlite, everywhere(range(1, 31)), shared=0.03, noise=0.001)
    ingest(sqlite, {31: lambda workload: 1.05 if workload == "a" else 1}, noise=0.001)
    done = sqlite.run("check", "build=31", "--workload", "a", "--strict", status=5)
    assert done.stdout.startswith("31 undecided: a on eve may be worse: time_ms +")
    assert "more repetitions cannot decide" in done.stderr
    done = sqlite.run("check", "build=31", "--workload", "b", "--strict")
    assert done.stdout == "31 passed: nothing is suspicious in 1 comparison\n"
    assert "would typically have seen a change of" in done.stderr
    assert len(sqlite.rows("check", "build=31")) == len(WORKLOADS)
