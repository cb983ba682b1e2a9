"""Benchmarks as commands: known formats, and regular expressions for any other."""
import json
import re

import pytest

from harness import CAPTURES
from harness.devices import GEARS, farm, lab_fixture, local  # noqa: F401
from harness.logs import measurements

SCORE = {"score": r"^Score: (\S+)$"}


def benchmark(command, metrics):
    return local(workloads=[{"name": "job", "command": command, "metrics": metrics}])


def test_each_expression_gives_a_metric_whose_name_says_which_way_is_better(warehouse, lab):
    eve = lab.device("eve")
    command = r"printf 'caf\351 \0\r\nScore: 1.25e3\r\nload took 41.5 ms (cold)\r\n'"
    workload = {"name": "job", "command": command,
                "metrics": {**SCORE, "load_ms": r"(?:load|boot) took ([\d.]+) ms"}}
    done = lab.collect(warehouse, farm(eve, workloads=[workload], monitor=False, repetitions=2))
    assert "warning" not in done.stderr.replace("warning: runs of an unknown build", "")
    assert measurements(warehouse) == {"score": 1250, "load_ms": 41.5}
    assert warehouse.sql("SELECT mode, status FROM runs") == [("command", "complete")] * 2
    assert dict(warehouse.sql("SELECT name, better FROM metrics")).items() >= {
        "score": "higher", "load_ms": "lower"}.items()


def test_they_read_the_file_that_the_command_names(sqlite, lab):
    lab.collect(sqlite, benchmark("echo Score: 1; echo Score: 2 >[[prof-file]]", SCORE))
    assert measurements(sqlite) == {"score": 2}


def test_the_last_of_several_matches_is_taken_with_a_warning(sqlite, lab):
    done = lab.collect(sqlite, benchmark("seq -f 'Score: %g' 3", SCORE))
    assert "the expression for score matches 3 times, and the last is taken" in done.stderr
    assert measurements(sqlite) == {"score": 3}


def test_other_expressions_make_another_recipe(sqlite, lab):
    for metrics in [SCORE, SCORE, {**SCORE, "digit": r"(\d)$"}]:
        lab.collect(sqlite, benchmark("echo Score: 17", metrics), "--build", "b1")
    assert sqlite.sql("SELECT run_id, metric, value FROM measurements ORDER BY 1, 2") == [
        (1, "score", 17), (2, "digit", 7), (2, "score", 17)]


@pytest.mark.parametrize("command, problem", [
    ("echo No score today", r"score: nothing in its output matches '^Score: (\S+)$'"),
    ("echo Score: 1,234", "score: '1,234' is not a number such as 1234.5"),
    ("echo Score: 12; exit 3", "exit status 3"),
])
def test_a_run_without_its_number_has_failed_and_keeps_the_output(sqlite, lab, command, problem):
    assert problem in lab.collect(sqlite, benchmark(command, SCORE), status=4).stderr
    assert (sqlite.value("SELECT status FROM runs"), measurements(sqlite)) == ("failed", {})
    assert "core" in sqlite.value("SELECT detail FROM diagnostics WHERE code = 'replay_stdout'")


@pytest.mark.parametrize("metrics, message", [
    ({"score": r"Score: \d+"}, "metrics.score: one group is expected"),
    ({"score": r"(Score): (\d+)"}, "metrics.score: one group is expected"),
    ({"score": r"Score: (\d+"}, "metrics.score: Error while compiling"),
    ({"score": None}, "metrics.score: a regular expression in quotes"),
    ({}, "metrics: it needs a name"),
    ([r"(\d+)"], "metrics: an object is expected"),
])
def test_a_bad_expression_is_refused(sqlite, lab, metrics, message):
    assert message in lab.collect(sqlite, benchmark("true", metrics), "--dry-run", status=3).stderr


def test_a_replay_takes_none(sqlite, lab):
    configuration = {"devices": ["local"], "workloads": [{"trace": str(GEARS), "metrics": SCORE}]}
    done = lab.collect(sqlite, configuration, "--dry-run", status=3)
    assert "workloads[0].metrics: no such setting" in done.stderr


def suite(path):
    return local(command=f"cat {path}")


def test_a_known_format_needs_none(sqlite, lab):
    output = CAPTURES / "benchmarks/vkmark.txt"
    lab.collect(sqlite, suite(output))
    scenes = re.findall(r"^\[(\w+)\].*\s+FPS: (\d+)", output.read_text(), re.MULTILINE)
    found = sqlite.sql("SELECT workload, value FROM runs JOIN measurements ON run_id = id "
                       "WHERE metric IN ('fps', 'score') ORDER BY id")
    assert found[0] == ("job", int(re.search(r"Score: (\d+)", output.read_text())[1]))
    assert [(workload.split(":")[0], fps) for workload, fps in found[1:]] == [
        (f"job/{scene}", int(fps)) for scene, fps in scenes]


def cases(warehouse, *failing):
    return suite(warehouse.write("report.json", json.dumps({
        "context": {"executable": "./bench", "num_cpus": 1, "library_build_type": "release"},
        "benchmarks": [
            {"name": name, "run_name": name, "run_type": "iteration", "iterations": 1,
             "real_time": 7, "cpu_time": 7, "time_unit": "ns",
             **({"error_occurred": True, "error_message": "no device"} if name in failing else {})}
            for name in ["BM_Fill", "BM_Copy"]]}, indent=2)))


def test_an_execution_of_a_suite_without_a_score_counts_as_a_repetition(sqlite, lab):
    for _ in range(2):
        lab.collect(sqlite, cases(sqlite), "--build", "b1")
    assert sqlite.sql("SELECT workload FROM runs ORDER BY id") == [
        ("job",), ("job/BM_Fill",), ("job/BM_Copy",)]


def test_a_case_that_fails_does_not_cost_the_others(sqlite, lab):
    done = lab.collect(sqlite, cases(sqlite, "BM_Copy"), status=4)
    assert "BM_Copy reported an error: no device" in done.stderr
    assert sqlite.sql("SELECT workload, status FROM runs ORDER BY id") == [
        ("job", "failed"), ("job/BM_Fill", "complete"), ("job/BM_Copy", "failed")]
