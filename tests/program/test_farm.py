"""What is arranged for a farm of many setups still gives the plain answers."""
import collections
import itertools
import json
import random

import pytest

from harness.server import parts_of
from harness.storage import store_profiles, tamper

Run = collections.namedtuple("Run", "device workload version mode branch build status excluded")

# The side branch starts from main's build 9.
BUILDS = [("main", build) for build in range(1, 21)] + [("side", 31), ("side", 32)]


def store_patchy_farm(warehouse, seed):
    """Setups come and go, devices skip builds, and runs fail or are set aside."""
    draw = random.Random(seed)
    away = {(device, build) for device in "ab" for build in BUILDS if draw.random() < 0.3}
    rows = ["device,workload,workload_version,branch,build,metric,value"]
    for device, workload, version in itertools.product("ab", "uvw", "123"):
        first, last = sorted(draw.sample(range(len(BUILDS) + 6), 2))
        rows += [f"{device},{workload},{version},{build[0]},{build[1]},fps,{draw.random()}"
                 for build in BUILDS[first:last] if (device, build) not in away
                 for _ in range(draw.choice([0, 1, 1, 2]))]
    rows += [f"c,u,1,{branch},{build},fps,1" for branch, build in BUILDS]
    # So that the builds' ids are not in the order of their positions.
    warehouse.run("ingest", "-", input="\n".join([rows[0], *draw.sample(rows[1:], len(rows) - 1)]))
    warehouse.run("builds", "--branch", "side", "--from", 9)
    tamper(warehouse, "UPDATE run_records SET status = 'failed' WHERE id % 5 = 0;"
                      "UPDATE run_records SET excluded = 1 WHERE id % 7 = 0;"
                      "UPDATE setups SET mode = 'cpu' WHERE workload_version = '3';")
    return [Run(*row) for row in warehouse.sql(
        "SELECT device, workload, workload_version, mode, branch, CAST(build AS integer), status, "
        "excluded FROM runs")]


def status_of(runs, setup, branch, build):
    """The row that docs/schema.md describes, or None."""
    def of(build, labels):
        return [run for run in runs if run.build == build and run[:len(labels)] == labels]

    def complete(runs):
        return [run for run in runs if run.status == "complete" and not run.excluded]

    def failed(runs):
        return [run for run in runs if run.status != "complete" and not run.excluded]

    device, workload, own = setup[:1], of(build, setup[:2]), of(build, setup)
    before = range(build - 1 if branch == "main" else 9, 0, -1)
    base = next((earlier for earlier in before if complete(of(earlier, setup))), None)
    recent = [earlier for earlier in before if of(earlier, device) or not of(build, device)][:5]
    replaced = not complete(own) and any(run.mode == setup[3] for run in complete(workload))
    expected = base in recent and not replaced
    if not (complete(own) or failed(own) or expected):
        return None
    if complete(own) or (complete(workload) and not expected):
        state = "ran"
    else:
        state = "failed" if failed(workload) else "missing"
    away = not of(build, device) and not of(before[0], device)
    return *setup, build, state, len(complete(own)), len(failed(own)), expected, away, base


@pytest.mark.parametrize("seed", range(3))
def test_setup_status_of_a_patchy_farm(warehouse, seed):
    runs = store_patchy_farm(warehouse, seed)
    expected = {status_of(runs, setup, *build) for setup in {run[:4] for run in runs}
                for build in BUILDS} - {None}
    assert {row[5] for row in expected} == {"ran", "failed", "missing"}
    found = warehouse.sql(
        "SELECT device, workload, workload_version, mode, CAST(build AS integer) AS build, state, "
        "runs, failed_runs, expected, device_away, "
        "(SELECT CAST(build AS integer) FROM builds WHERE build_id = s.base_build_id) AS base "
        "FROM setup_status AS s")
    assert collections.Counter(found) == collections.Counter(expected)


def report_parts(warehouse):
    warehouse.run("report", "--size", 100, "-o", "report.html")
    return parts_of((warehouse.folder / "report.html").read_text())


def column_of(table, name):
    """As unpack() in data.js."""
    column = table["values"][table["columns"].index(name)]
    cells = (column["cells"] + column["cells"][-1:] * table["rows"])[:table["rows"]]
    return [column["texts"][cell] for cell in cells] if "texts" in column else cells


def store_numbered_runs(warehouse, workloads, builds):
    """Each value tells whose it is, and so does the tag. Returns the ids of setups and builds."""
    warehouse.run("ingest", "-", input="workload,build,kernel,metric,value\n" + "".join(
        f"{workload},{build},k{workload}.{build},fps,{1000 * workload + build}\n"
        for workload in workloads for build in builds))
    return (dict(warehouse.sql("SELECT CAST(workload AS integer), id FROM setups")),
            dict(warehouse.sql("SELECT CAST(build AS integer), build_id FROM builds")))


def test_each_part_of_a_long_report_is_of_its_own_runs(warehouse):
    workloads, builds = range(1, 8), range(1, 66)
    setup_ids, build_ids = store_numbered_runs(warehouse, workloads, builds)
    warehouse.run("ingest", "-", input="workload,build,metric,value\n3,2,fps,1\n")
    warehouse.run("exclude", len(workloads) * len(builds) + 1)
    tamper(warehouse, "UPDATE run_records SET excluded = 0, status = 'failed' WHERE excluded = 1")
    parts = report_parts(warehouse)
    for workload, build in itertools.product(workloads, builds[1:]):
        metrics = parts[f"compare-{setup_ids[workload]}-{build_ids[build - 1]}-{build_ids[build]}"
                        ]["metrics"]
        assert column_of(metrics, "base_value") == [1000 * workload + build - 1]
        assert column_of(metrics, "value") == [1000 * workload + build]
        assert [note for note in metrics["notes"] if "kernel" in note] == [
            f"the tag kernel also differs: k{workload}.{build - 1} against k{workload}.{build}"]
        assert len(metrics.get("warnings", [])) == (workload == 3 and build in (2, 3))
    for run, tag in warehouse.sql("SELECT run_id, value FROM tags"):
        facts = parts[f"run-{run}"]["facts"]
        assert column_of(facts, "kind") == ["capture", "tag"]
        assert column_of(facts, "detail")[1] == tag


def test_a_report_of_series_that_are_not_fitted_yet(warehouse):
    setups, builds = store_numbered_runs(warehouse, [1], range(1, 5))
    tamper(warehouse, f"UPDATE run_records SET excluded = 1 WHERE build_id = {builds[4]}")
    parts = report_parts(warehouse)
    assert [parts[f"compare-{setups[1]}-{builds[build - 1]}-{builds[build]}"]["metrics"]["rows"]
            for build in (2, 3, 4)] == [1, 1, 0]


def test_a_report_of_profiles_that_are_not_fitted_yet(sqlite):
    for build in "b1", "b2":
        store_profiles(sqlite, build)
    tamper(sqlite, "UPDATE run_records SET excluded = 1 WHERE build_id = 1")
    assert report_parts(sqlite)["compare-1-1-2"]["metrics"]["rows"] == 0


def test_the_planner_is_told_when_a_table_has_doubled(postgres):
    def planned_runs(condition):
        [plan] = json.loads(postgres.value(
            f"EXPLAIN (FORMAT json) SELECT id FROM runs WHERE {condition}"))
        return plan["Plan"]["Plan Rows"]

    def analysed_runs():
        return postgres.value("SELECT reltuples FROM pg_class WHERE relname = 'run_records'")

    postgres.set_policy()
    tamper(postgres, "ALTER TABLE run_records SET (autovacuum_enabled = off)")
    store_numbered_runs(postgres, range(5), range(20))
    assert analysed_runs() == planned_runs("counted = 1 AND position IS NOT NULL") == 100
    store_numbered_runs(postgres, range(5), range(20, 30))
    assert analysed_runs() == 100
    store_numbered_runs(postgres, range(5), range(30, 52))
    assert analysed_runs() == 260
