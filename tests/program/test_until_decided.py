"""`collect --until-decided`, on simulated replays in which every change is known."""
import json
import xml.etree.ElementTree as ElementTree
from collections import Counter

import pytest

from harness.commits import COMMITS, SimulatedDriver
from harness.devices import lab_fixture, local  # noqa: F401
from harness.simulated import HEADER

HISTORY = COMMITS[:6]
REQUEST = ["--build", "request", "--branch", "mr-1", "--from", HISTORY[-1]]


def with_history(warehouse, workloads=("calm", "game")):
    driver = SimulatedDriver(warehouse, workloads, repetitions=3)
    for build in HISTORY:
        warehouse.run("collect", "farm.json", "--build", build)
    # Forgets those replays. The log's length seeds the noise, so filler keeps that from repeating.
    warehouse.write("replays", "0 0\n" * 100)
    return driver


def decide(warehouse, *words, status=0):
    return warehouse.run("collect", "farm.json", "--until-decided", *words, status=status)


def made(driver):
    return Counter(replay for replay in driver.replays() if replay != ("0", "0"))


def test_a_clean_build_costs_only_its_repetitions(warehouse):
    driver = with_history(warehouse)
    done = decide(warehouse, *REQUEST, "--strict")
    assert done.stdout == warehouse.run("check", "build=request").stdout
    assert made(driver) == {("request", "calm"): 3, ("request", "game"): 3}


@pytest.mark.threaded
def test_only_the_suspicious_setup_is_repeated_in_turns_with_its_baseline(warehouse):
    driver = with_history(warehouse)
    driver.change(["request"], game={"glClear": 1.25})
    done = decide(warehouse, *REQUEST, "--junit", "junit.xml", "--markdown", "gate.md", "--format",
                  "json", status=1)
    worst = json.loads(done.stdout)[0]
    assert (worst["workload"], worst["function"], worst["verdict"]) == ("game", "glClear", "worse")
    own, base = ("request", "game"), ("c06", "game")
    assert driver.replays()[-12:] == [own, base, base, own, base, own] * 2
    assert made(driver) == {("request", "calm"): 3, ("request", "game"): 9, ("c06", "game"): 6}
    assert warehouse.sql("SELECT DISTINCT branch FROM runs WHERE build = 'c06'") == [("main",)]
    assert "glClear" in (warehouse.folder / "gate.md").read_text()
    assert ElementTree.parse(warehouse.folder / "junit.xml").find(".//failure") is not None

    before = made(driver)
    decide(warehouse, *REQUEST, status=1)
    assert made(driver) == before


def test_bad_luck_in_the_first_runs_fails_no_build(sqlite):
    driver = with_history(sqlite, ["game"])
    driver.change(["request"], only_in_run={"1": {"glClear": 1.3}, "2": {"glClear": 1.3}})
    decide(sqlite, *REQUEST, "--budget", 0, status=1)
    decide(sqlite, *REQUEST)
    assert made(driver)["request", "game"] > 3


@pytest.mark.parametrize("what", ["all", "glClear"])
@pytest.mark.parametrize("slower, status", [(["request"], 1), (["request", "c06"], 0)])
def test_the_baseline_tells_a_slower_machine_from_a_slower_build(warehouse, what, slower, status):
    with_history(warehouse, ["game"]).change(slower, **{what: 1.6})
    done = decide(warehouse, *REQUEST, "--strict", status=status)
    assert "in turns with c06" in done.stderr
    warehouse.run("check", "build=request", "--strict", status=status)


@pytest.mark.parametrize("slower, status, control_runs", [(["request"], 1, 6),
                                                          (["request", "c06"], 0, 3)])
def test_runs_in_turns_decide_what_a_noisy_history_hides(sqlite, slower, status, control_runs):
    driver = SimulatedDriver(sqlite, repetitions=3)
    for build, factor in zip(HISTORY, [1.1, 0.9, 1.07, 0.92, 1.02, 1]):
        driver.change([build], glClear=factor)
        sqlite.run("collect", "farm.json", "--build", build)
    driver.change(slower, glClear=1.2)
    decide(sqlite, *REQUEST, "--strict", "--budget", 0)
    worst = json.loads(decide(sqlite, *REQUEST, "--strict", "--format", "json",
                              status=status).stdout)[0]
    assert made(driver)["c06", "game"] == 3 + control_runs
    if status:
        assert (worst["function"], worst["verdict"]) == ("glClear", "worse")
        assert worst["percent"] == pytest.approx(20, abs=3)


def test_the_budget_bounds_it(sqlite):
    driver = SimulatedDriver(sqlite)
    sqlite.set_policy({"metric": "fps", "threshold_pct": 0.01})
    words = ["--build", "b2", "--baseline", "build=b1", "--metric", "^fps$", "--budget", 9]
    done = decide(sqlite, *words, "--strict", status=5)
    assert driver.replays()[:2] == [("b1", "game"), ("b2", "game")]
    assert made(driver) == {("b1", "game"): 7, ("b2", "game"): 7}
    assert "it stopped undecided" in done.stderr
    decide(sqlite, *words[:-1], 0)


def test_without_deploy_only_the_build_is_repeated(sqlite):
    driver = with_history(sqlite, ["game"])
    driver.change(["request"], glClear=1.25)
    configuration = json.loads((sqlite.folder / "farm.json").read_text())
    sqlite.write("farm.json", json.dumps({**configuration, "deploy": None,
                                          "build_command": f"cat {sqlite.folder}/installed"}))
    sqlite.write("installed", "request\n")
    decide(sqlite, *REQUEST[2:], status=1)
    assert made(driver) == {("request", "game"): 6}


@pytest.mark.parametrize("fault", ["crashes", "unbuildable"])
def test_a_build_that_does_not_run_fails_at_once(sqlite, fault):
    driver = with_history(sqlite, ["game"])
    driver.change(["request"], crashes=fault == "crashes")
    sqlite.write(fault, "request\n")
    decide(sqlite, *REQUEST, status=1)
    assert made(driver).total() <= 3


@pytest.mark.parametrize("words, message", [
    (["--until-decided"], "needs --build"),
    (["--build", "b1", "--strict"], "--strict goes with --until-decided"),
    (["--build", "b1", "--until-decided", "--from", "b0"], "--from needs --branch"),
    (["--build", "b1", "--until-decided", "--metric", "("], "regular expression"),
    (["--build", "b1", "--until-decided", "--branch", "mr", "--from", "b0"], "has a build b0"),
])
def test_wrong_usage_is_refused_before_anything_runs(sqlite, words, message):
    driver = SimulatedDriver(sqlite)
    assert message in sqlite.run("collect", "farm.json", *words, status=2).stderr
    assert not driver.replays()


def test_each_kind_of_warning_is_printed_once(sqlite, lab):
    command = (f"cd {sqlite.folder}; echo x >>count; echo '{HEADER.strip()}'; "
               "echo call 1 0 0 1 5 0 0 0 0 0 0 glClear; "
               "for call in $(seq 2 $(($(wc -l <count) + 1))); do "
               "echo call $call 0 0 9 -$call 0 0 0 0 0 0 glFlush; done; echo frame_end; "
               "echo Rendered 1 frames in 1 secs, average of 1 fps")
    done = lab.collect(sqlite, local(command=command, repetitions=3), "--build", "1")
    counts = sqlite.sql("SELECT code, count(DISTINCT count) FROM diagnostics GROUP BY code")
    assert 3 in dict(counts).values()
    assert done.stderr.count("warning:") == len(counts)
