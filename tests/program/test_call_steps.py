"""Steps in functions and programs, on simulated replays whose totals vary by 15% a run."""
import math
import random
import statistics

import pytest

from harness import CAPTURES, Warehouse
from harness.simulated import FRAMES, HEADER, from_build, ingest_history, profile, write_history

CULPRIT = "build", "function", "program"
STEPS = ("SELECT workload, metric, build, direction, function, program, scope, undone_by, rank, "
         "round(CAST(percent AS numeric), 6) FROM changes ORDER BY 1, 2, 3")


def culprits(rows):
    return [tuple(row[key] for key in CULPRIT) for row in rows]


def test_features_agree_with_their_definition(warehouse):
    text = profile(1, from_build(0, "glDrawArrays", 400, 2, frames=[7])(0))
    warehouse.run("ingest", warehouse.write("a.prof", text))
    times = [int(line.split()[5]) for line in text.splitlines() if line.endswith(" 2 glDrawArrays")]
    ordered = sorted(times)
    [(low, high, length, first, fifth, sixth)] = warehouse.sql(
        "SELECT low_ns, high_ns, stretch_frames, stretch1_ns, stretch5_ns, stretch6_ns "
        "FROM call_features WHERE function = 'glDrawArrays' AND program = 2")
    assert (low, high) == pytest.approx(
        (statistics.geometric_mean(ordered[2:20]), statistics.geometric_mean(ordered[20:38])))
    assert (length, sixth) == (8, None)
    assert (first, fifth) == pytest.approx(
        (statistics.geometric_mean(times[:8]), statistics.geometric_mean(times[32:])), rel=0.006)
    assert warehouse.sql("SELECT frame, function, program, duration_ns FROM stalls") == [
        (7, "glDrawArrays", 2, times[6])]


@pytest.mark.parametrize("change, culprit, phase", [
    (from_build(7, "glBufferSubData", 1.2), ("glBufferSubData", 2), "steady"),
    (from_build(7, "glDrawArrays", 1.2), ("glDrawArrays", None), "steady"),
    (from_build(7, "glDrawArrays", 1.2, program=2), ("glDrawArrays", 2), "steady"),
    (from_build(7, "glClear", 1.6, frames=range(17, 25)), ("glClear", 0), "steady"),
    (from_build(7, "glLinkProgram", 1.5), ("glLinkProgram", None), "start-up"),
    (from_build(7, "glBindBuffer", 1500, frames=[9, 30]), ("glBindBuffer", 2), "spikes"),
], ids="function all-programs one-program scene start-up stutter".split())
def test_regressions_check_and_explain_name_one_culprit(warehouse, change, culprit, phase):
    write_history(warehouse, "w", range(1, 8), factor=change)
    ingest_history(warehouse)
    warehouse.run("check", "build=6", "--strict")
    at_once = warehouse.rows("check", "build=7", status=1)[0]
    assert (at_once["function"], at_once["program"], at_once["phase"]) == (*culprit, phase)

    write_history(warehouse, "w", range(8, 11), factor=change)
    ingest_history(warehouse)
    [event] = warehouse.rows("regressions", "--all")
    assert culprits([event]) == [("7", *culprit)]
    assert warehouse.rows("check", "build=7", status=1)[0]["event_id"] == event["id"]
    top = warehouse.rows("explain", "build=6", "build=7")[0]
    assert (top["function"], top["phase"], top["clear"]) == (culprit[0], phase, 1)
    assert top["effect_ns"] > 0 and top["confidence_pct"] > 99
    warehouse.run("check", "build=8", "--strict")


def test_a_cheap_call_is_not_blamed_on_start_up(sqlite):
    """Its first call is most of start-up, and gets slower with the others."""
    def factor(build):
        return lambda function, program, frame: (
            1.4 if function in ("glBindTexture", "glLinkProgram") and build >= 5 else 1)

    write_history(sqlite, "w", range(1, 9), factor=factor)
    for path in sqlite.folder.glob("replays/*/*/*"):
        path.write_text(path.read_text().replace("0 glLinkProgram", "1 glBindTexture"))
    ingest_history(sqlite)
    assert sqlite.sql("SELECT build, function, phase FROM changes WHERE function IS NOT NULL") == [
        ("5", "glBindTexture", "steady")]


def test_the_size_is_measured_and_a_revert_closes_it(warehouse):
    write_history(warehouse, "w", range(1, 13), factor=from_build(5, "glClear", 1.25, until=7))
    ingest_history(warehouse)
    assert warehouse.sql("SELECT build, undone_by, percent FROM changes ORDER BY position") == [
        ("5", "7", pytest.approx(25, abs=3)), ("7", None, pytest.approx(-20, abs=3))]
    assert warehouse.rows("regressions") == []


@pytest.mark.parametrize("builds, runs", [
    (10, lambda build: 1), (10, lambda build: 1 + build % 4), (300, lambda build: 1 + build % 2),
], ids="one-run unequal-runs 300-builds".split())
def test_any_number_of_builds_and_runs(sqlite, builds, runs):
    functions = "glClear", "glBufferSubData", "glBindTexture"
    starts = {at: functions[at % 3] for at in range(6, builds - 1, 14)}

    def factor(build):
        return lambda function, program, frame: math.prod(
            1.3 for at, slowed in starts.items() if at <= build and slowed == function)

    write_history(sqlite, "w", range(1, builds + 1), runs, factor=factor)
    ingest_history(sqlite)
    assert {int(build): function for build, function in sqlite.sql(
        "SELECT build, function FROM changes WHERE function IS NOT NULL")} == starts


def test_one_program_of_hundreds_and_one_function_of_all(sqlite):
    """Only the costliest pairs have features, so a function's other programs are pooled."""
    def replay(seed, slow_program, all_draws):
        draw = random.Random(seed)
        slowness, lines = math.exp(draw.gauss(0, 0.15)), [HEADER]
        for frame in range(11):
            calls = [("glDrawElements", program, 1e6 if program == 5 else 1e5)
                     for program in range(1, 201)] + [
                         (name, 0, 1e6) for name in ("glClear", "glFlush", "glFinish")]
            for number, (function, program, ns) in enumerate(calls, frame * 1000):
                ns *= slowness * math.exp(draw.gauss(0, 0.02))
                ns *= (slow_program if program == 5 else 1) * (all_draws if program else 1)
                lines.append(f"call {number} 0 0 0 {ns:.0f} 0 0 0 0 0 {program} {function}\n")
            lines.append("frame_end\n")
        return "".join(lines) + "Rendered 11 frames in 9 secs, average of 1.2 fps\n"

    for build in range(1, 13):
        for run in range(2):
            sqlite.write(f"replays/game/{build}/{run}", replay(
                f"{build} {run}", 1.4 if build >= 5 else 1, 1.2 if build >= 9 else 1))
    ingest_history(sqlite)
    assert culprits(sqlite.rows("regressions")) == [
        ("9", "glDrawElements", None), ("5", "glDrawElements", 5)]


@pytest.mark.threaded
def test_a_real_regression_that_no_total_shows(warehouse):
    warehouse.run("ingest", "--layout", "{workload}/{build}/*", CAPTURES / "glretrace/subtle")
    assert warehouse.sql("SELECT build, function, program FROM changes") == [
        ("b05", "glBufferSubData", 1)]
    assert "worse" not in {row["verdict"] for row in warehouse.rows(
        "compare", "build=b04", "build=b05")}
    assert warehouse.run("check", "build=b05", status=1).stdout.startswith(
        "b05 failed: buffer on unknown is worse: glBufferSubData, program 1: slower calls (cpu) +")


def test_the_policy_reaches_functions(sqlite):
    write_history(sqlite, "w", range(1, 11), factor=from_build(6, "glClear", 1.2))
    ingest_history(sqlite)
    for rule, events in [({"metric": "cpu_cost_ns", "threshold_pct": 30}, 0), ({}, 1),
                         ({"metric": "glClear.*", "ignore": True}, 0),
                         ({"metric": "glFlush.*", "ignore": True}, 1)]:
        sqlite.set_policy(rule)
        assert len(sqlite.rows("regressions")) == events, rule
        sqlite.run("check", "build=6", status=events)


def test_one_cause_is_one_line_and_is_triaged_together(warehouse):
    for workload in "a", "b":
        write_history(warehouse, workload, range(1, 9), factor=from_build(5, "glClear", 1.3))
    write_history(warehouse, "c", range(1, 9), factor=from_build(5, "glBufferSubData", 1.3))
    ingest_history(warehouse)
    events = {row["workload"]: row for row in warehouse.rows("regressions")}
    assert events["a"]["group"] == events["b"]["group"] != events["c"]["group"]
    _, line, _ = warehouse.run("regressions").stdout.splitlines()
    assert line.split()[:5] == [str(events["a"]["id"]), str(events["b"]["id"]), "lab", "a,", "b"]
    warehouse.run("triage", events["a"]["id"], 999, "accepted", status=2)
    assert len(warehouse.rows("regressions")) == 3
    warehouse.run("triage", events["a"]["id"], events["b"]["id"], "accepted")
    assert [row["workload"] for row in warehouse.rows("regressions")] == ["c"]


def test_the_order_of_ingesting_does_not_matter(warehouse, tmp_path):
    for workload in "abc":
        write_history(warehouse, workload, range(1, 13), lambda build: 2,
                      factor=from_build(4, "glClear", 1.3 if workload == "a" else 1),
                      slowness=lambda build: 1.3 if build >= 8 else 1, run_noise=lambda build: 0.01)
    at_once = Warehouse(tmp_path / "at-once.db", tmp_path)
    ingest_history(at_once)
    files = sorted((tmp_path / "replays").glob("*/*/*"))
    random.Random(1).shuffle(files)
    for path in files:
        warehouse.run("ingest", "--device", "lab", "--workload", path.parts[-3],
                      "--build", path.parts[-2], path)
    assert {row[6] for row in at_once.sql(STEPS)} == {"device", "setup"}
    assert warehouse.sql(STEPS) == at_once.sql(STEPS)
    points = "SELECT workload, metric, build, level_builds FROM series ORDER BY 1, 2, 3"
    assert warehouse.sql(points) == at_once.sql(points)


def test_explain_leaves_out_what_is_unsure_or_negligible(sqlite):
    write_history(sqlite, "w", [1, 2], factor=from_build(2, "glClear", 2))
    ingest_history(sqlite)
    [row] = sqlite.rows("explain", "build=1", "build=2")
    assert (row["function"], row["percent"]) == ("glClear", pytest.approx(100, abs=10))
    assert len(sqlite.rows("explain", "build=1", "build=2", "--all")) > 10


def test_a_third_of_the_calls_is_steady_and_prints_as_a_factor(sqlite):
    write_history(sqlite, "w", [1, 2], run_noise=lambda build: 0.01, factor=from_build(
        2, "glDrawArrays", 100, program=1, frames=range(1, FRAMES // 3 + 1)))
    ingest_history(sqlite)
    top = sqlite.rows("explain", "build=1", "build=2")[0]
    assert (top["function"], top["program"], top["phase"]) == ("glDrawArrays", 1, "steady")
    assert sqlite.run("check", "build=2", "--metric", "cost", status=1).stdout.split("\n")[
        0].endswith("x")
