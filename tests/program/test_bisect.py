"""`bisect`, on simulated replays in which every change is known, and on real ones."""
import json
import re
import signal
import statistics
import subprocess

import pytest

from harness import Warehouse, wait_until
from harness.commits import COMMITS, SimulatedDriver, SlowedDriver, slower
from harness.devices import GEARS, display_fixture, lab_fixture, local  # noqa: F401
from harness.replays import Recorder
from harness.storage import is_file, let_read, tamper

ENDS = ["c01", "c32", "--list", "commits.txt"]


def bisect(warehouse, *words, status=0, **options):
    done = warehouse.run("bisect", "farm.json", *words, "--format", "json", status=status,
                         **options)
    [done.row] = json.loads(done.stdout or "[]") or [None]
    return done


def blamed(done):
    return done.row["previous_build"], done.row["build"], done.row["function"]


def recorded(warehouse, columns="id, outcome, previous_build, build"):
    return warehouse.sql(f"SELECT {columns} FROM bisections ORDER BY id")


def test_it_names_the_commit_the_size_the_culprit_and_a_command_and_is_recorded(warehouse):
    driver = SimulatedDriver(warehouse)
    driver.change_from("c19", glClear=1.25)
    done = bisect(warehouse, *ENDS)

    assert blamed(done) == ("c18", "c19", "glClear")
    assert done.row["percent"] == pytest.approx(25, abs=3)
    assert done.row["replays"] == len(driver.replays()) == warehouse.value(
        "SELECT count(*) FROM runs WHERE branch = 'main' AND counted = 1") <= 30
    assert re.search(r"trying c16, between c01 and c32; about \d+ replays left", done.stderr)
    command = re.search(r"see: framehouse (.*)", done.stderr)[1]
    assert warehouse.rows(*command.split())[0]["function"] == "glClear"

    [record] = warehouse.rows("sql", "SELECT * FROM bisections")
    shared = done.row.keys() & record.keys()
    assert {"build", "function", "percent"} <= shared
    for key in shared:
        assert record[key] == pytest.approx(done.row[key]), key
    assert recorded(warehouse, "good_build, bad_build, branch, commits, outcome, place") == [
        ("c01", "c32", "main", 31, "found", 18)]
    assert re.fullmatch("the first bad commit is c19: .* since c18", record["conclusion"])
    assert record["finished_at"] >= warehouse.value("SELECT max(stored_at) FROM runs")
    assert warehouse.sql("SELECT DISTINCT setup_id, build_id FROM runs WHERE build IN "
                         "('c18', 'c19') ORDER BY build_id") == sorted(
        (record["setup_id"], record[key]) for key in ("previous_build_id", "build_id"))

    runs = warehouse.sql("SELECT turn, build, place, percent FROM bisection_runs ORDER BY run_id")
    assert [run[:3] for run in runs] == [(turn, build, COMMITS.index(build)) for turn, (build, _)
                                         in enumerate(driver.replays(), 1)]
    for is_bad, expected in (False, 0), (True, 25):
        assert statistics.median(percent for _, build, _, percent in runs
                                 if (build >= "c19") == is_bad) == pytest.approx(expected, abs=3)

    again = bisect(warehouse, *ENDS)
    assert (blamed(again), again.row["replays"]) == (blamed(done), 0)


def test_the_record_follows_its_runs(warehouse, tmp_path):
    def whole(store):
        return recorded(store, "id, device, good_build, build, percent, conclusion, finished_at"), \
            store.sql("SELECT bisection_id, turn, build, percent FROM bisection_runs ORDER BY turn")

    SimulatedDriver(warehouse).change_from("c19", glClear=1.25)
    bisect(warehouse, "c17", "c20", "--list", "commits.txt")
    warehouse.run("delete", "device=local", "--yes")
    assert recorded(warehouse) == warehouse.sql("SELECT * FROM bisection_turns") == []

    copy = Warehouse(tmp_path / "copy.db", tmp_path)
    bisect(warehouse, *ENDS, "--budget", 10, status=5)
    warehouse.run("backup", "old.db")
    copy.run("ingest", "-", input="workload,build,metric,value\nother,1,time_ms,1\n")
    warehouse.run("copy", warehouse.location, copy.location, "build=c01", "build=c32")
    assert recorded(copy) == []
    warehouse.run("copy", warehouse.location, copy.location)
    assert recorded(copy) == [(2, "unfinished", None, None)]

    tamper(Warehouse(tmp_path / "old.db", tmp_path),
           "UPDATE bisection_records SET finished_at = '2020-01-01T00:00:00Z'")
    bisect(warehouse, *ENDS)
    expected = whole(warehouse)
    warehouse.run("copy", "old.db", warehouse.location)
    warehouse.run("copy", warehouse.location, copy.location)
    warehouse.run("prune", "--before", "2999-01-01")
    warehouse.run("backup", "backup.db")
    warehouse.run("verify")
    for store in warehouse, copy, Warehouse(tmp_path / "backup.db", tmp_path):
        assert whole(store) == expected
    assert copy.sql("SELECT count(*) FROM bisection_runs JOIN runs ON id = run_id "
                    "WHERE workload <> 'other'") == recorded(warehouse, "replays")
    assert is_file(warehouse) or whole(let_read(warehouse)) == expected

    warehouse.run("relabel", "device=local", "--device", "eve")
    warehouse.run("relabel", "build=c19", "--build", "c19a")
    warehouse.run("delete", "build=c16", "--yes")
    assert recorded(warehouse, "id, device, build, replays") == [
        (2, "eve", "c19a", warehouse.value("SELECT count(*) FROM runs"))]
    warehouse.run("delete", "build=c18", "--yes")
    assert recorded(warehouse) == warehouse.sql("SELECT * FROM bisection_turns") == []

    warehouse.run("delete", "device=eve", "--yes")
    warehouse.run("copy", "backup.db", warehouse.location)
    assert recorded(warehouse) == [(3, "found", "c18", "c19")]


def test_ends_that_do_not_differ_blame_nothing(sqlite):
    driver = SimulatedDriver(sqlite)
    done = bisect(sqlite, *ENDS, status=5)
    assert done.row is None and "do not differ" in done.stderr
    assert {build for build, _ in driver.replays()} == {"c01", "c32"}
    assert recorded(sqlite) == []


def test_a_change_of_everything_is_followed_in_a_total(sqlite):
    SimulatedDriver(sqlite).change_from("c02", all=2)
    done = bisect(sqlite, *ENDS)
    assert blamed(done) == ("c01", "c02", None)
    assert "framehouse compare build=c01 build=c02" in done.stderr


def test_it_goes_on_after_its_budget_and_after_an_interruption(sqlite):
    driver = SimulatedDriver(sqlite)
    driver.change_from("c32", glClear=1.25)
    for spent in [5, 10]:
        done = bisect(sqlite, *ENDS, "--budget", 5, status=5)
        assert (done.row, len(driver.replays())) == (None, spent)
        assert "the budget of 5 replays is spent" in done.stderr
    assert re.search("probably after c.., and no later than c32", done.stderr)
    assert recorded(sqlite) == [(1, "unfinished", None, None)]

    with sqlite.start("bisect", "farm.json", *ENDS) as process:
        wait_until(lambda: len(driver.replays()) > 11)
        process.send_signal(signal.SIGTERM)
        assert "interrupted" in process.communicate()[1]
    assert process.returncode == 4
    assert blamed(bisect(sqlite, *ENDS)) == ("c31", "c32", "glClear")
    assert len(driver.replays()) <= 30
    assert recorded(sqlite) == [(1, "found", "c31", "c32")]


def test_one_misleading_run_does_not_ruin_it(sqlite):
    driver = SimulatedDriver(sqlite)
    driver.change_from("c25", glClear=1.25)
    driver.change(["c16"], only_in_run={"1": {"glClear": 1.25}})
    done = bisect(sqlite, *ENDS)
    assert "trying c08" in done.stderr
    assert blamed(done) == ("c24", "c25", "glClear") and done.row["second_build"] is None


def test_commits_that_cannot_be_built_or_crash_are_passed_over(sqlite):
    driver = SimulatedDriver(sqlite)
    driver.change_from("c27", glClear=1.25)
    driver.change(["c08", "c20", "c24"], crashes=True)
    sqlite.write("unbuildable", "c15\nc16\nc17\n")
    done = bisect(sqlite, *ENDS)
    assert blamed(done) == ("c26", "c27", "glClear")
    assert "c16 is skipped" in done.stderr and "keeps failing, and is skipped" in done.stderr


def test_they_may_leave_a_range(warehouse):
    driver = SimulatedDriver(warehouse)
    driver.change_from("c11", glClear=1.25)
    driver.change(["c12"], crashes=True)
    warehouse.write("unbuildable", "c10\nc11\n")
    done = bisect(warehouse, *ENDS, status=5)
    assert (*blamed(done), done.row["between"]) == ("c09", "c13", "glClear", "c10 c11 c12")

    deploys = (warehouse.folder / "deploys").read_text()
    assert bisect(warehouse, *ENDS, status=5).row["between"] == "c10 c11 c12"
    assert (warehouse.folder / "deploys").read_text() == deploys
    assert recorded(warehouse) == [(1, "range", "c09", "c13")]


@pytest.mark.parametrize("fault", ["unbuildable", "crashes"])
def test_an_end_that_cannot_be_run_is_an_error(sqlite, fault):
    SimulatedDriver(sqlite).change(["c32"], crashes=fault == "crashes")
    sqlite.write(fault, "c32\n")
    assert "needs both its ends" in bisect(sqlite, *ENDS, status=4).stderr


def test_a_broken_device_has_no_commit_skipped(sqlite):
    driver = SimulatedDriver(sqlite)
    driver.change_from("c16", glClear=1.25)
    bisect(sqlite, *ENDS, "--budget", 8, status=5)
    driver.change(COMMITS, crashes=True)
    assert "ran before, and now keeps failing" in bisect(sqlite, *ENDS, status=4).stderr
    driver.change(COMMITS, crashes=False)
    assert blamed(bisect(sqlite, *ENDS)) == ("c15", "c16", "glClear")


def test_a_change_in_two_steps(sqlite):
    driver = SimulatedDriver(sqlite)
    driver.change_from("c07", glClear=1.2)
    driver.change_from("c23", glClear=1.2 * 1.3)
    done = bisect(sqlite, *ENDS)
    assert [done.row[key] for key in ["build", "percent", "second_build", "second_percent"]] == [
        "c07", pytest.approx(20, abs=4), "c23", pytest.approx(30, abs=4)]
    assert "came in two steps" in done.stderr
    [(second, conclusion)] = recorded(sqlite, "second_build, conclusion")
    assert second == "c23" and conclusion.count("\n") == 2 and conclusion in done.stderr


def test_other_changes_in_the_range_are_named_and_can_be_followed(sqlite):
    driver = SimulatedDriver(sqlite, ["calm", "game"])
    driver.change_from("c05", game={"glBufferSubData": 0.5})
    driver.change_from("c21", game={"glBufferSubData": 0.5, "glClear": 1.2})
    done = bisect(sqlite, *ENDS)
    assert (*blamed(done), done.row["workload"]) == ("c20", "c21", "glClear", "game")
    assert done.row["second_build"] is None
    other = re.search(r"also differ in glBufferSubData\S* (\S+)%", done.stderr)
    assert float(other[1]) == pytest.approx(-50, abs=5)
    assert sum(workload == "calm" for _, workload in driver.replays()) == 8

    done = bisect(sqlite, *ENDS, "--metric", "glBufferSubData")
    assert blamed(done) == ("c04", "c05", "glBufferSubData")
    assert "the first better commit is c05" in done.stderr
    assert recorded(sqlite, "id, build") == [(1, "c21"), (2, "c05")]


def test_an_event_gives_the_ends_the_setup_and_the_culprit(warehouse):
    driver = SimulatedDriver(warehouse, ["calm", "game"], repetitions=3)
    driver.change_from("c13", game={"glClear": 1.4})
    warehouse.run("builds", "--list", "commits.txt")
    for build in [*COMMITS[:5], *COMMITS[-3:]]:
        warehouse.run("collect", "farm.json", "--build", build)
    [event] = warehouse.rows("regressions")
    assert (event["previous_build"], event["build"]) == ("c05", "c30")

    before = len(driver.replays())
    assert blamed(bisect(warehouse, "--event", event["id"])) == ("c12", "c13", "glClear")
    assert {workload for _, workload in driver.replays()[before:]} == {"game"}
    assert [(row["previous_build"], row["build"]) for row in warehouse.rows("regressions")] == [
        ("c12", "c13")]


def test_commits_from_git_do_not_disorder_a_branch(warehouse):
    def git(*words):
        return subprocess.check_output(
            ["git", "-c", "user.name=lab", "-c", "user.email=lab@example.org", *words], text=True,
            cwd=warehouse.folder / "mesa").strip()

    warehouse.write("mesa/README", "")
    git("init", "-q")
    hashes = []
    for number in range(12):
        git("commit", "-q", "--allow-empty", "-m", f"change {number}")
        hashes.append(git("rev-parse", "HEAD"))
    git("tag", "v1", hashes[0])
    ends = [hashes[0][:12], hashes[-1][:12]]
    SimulatedDriver(warehouse).change([*hashes[8:], ends[1]], glClear=1.25)
    for build in ends:
        warehouse.run("collect", "farm.json", "--build", build)

    done = bisect(warehouse, "v1", "HEAD", "--repository", "mesa")
    assert blamed(done) == (hashes[7], hashes[8], "glClear")
    assert [row["build"] for row in warehouse.rows("builds", "--branch", "main")] == ends
    own = warehouse.sql(f"SELECT build FROM builds WHERE branch = 'bisect/{ends[0]}..{ends[1]}' "
                        "AND runs > 0 ORDER BY position")
    assert own == [(name,) for name in hashes if (name,) in own] and (hashes[8],) in own
    command = re.search(r"see: framehouse (.*)", done.stderr)[1]
    assert warehouse.rows(*command.split())[0]["function"] == "glClear"

    assert "do not lead back" in bisect(warehouse, "HEAD", "v1", "--repository", "mesa",
                                        status=2).stderr
    assert "cannot find the commit 'v2'" in bisect(warehouse, "v2", "HEAD", "--repository", "mesa",
                                                   status=2).stderr


def test_builds_of_the_configuration_need_no_deploy(sqlite):
    sqlite.write("farm.json", json.dumps(local(
        command='printf "metric,value\\nspills,$SPILLS\\n"',
        builds=[{"name": name, "environment": {"SPILLS": spills}}
                for name, spills in zip("edcba", [0, 0, 0, 7, 7])])))
    done = bisect(sqlite, "e", "a")
    assert (*blamed(done), done.row["metric"]) == ("c", "b", None, "spills")


@pytest.mark.parametrize("words, listed, message", [
    (["c32", "c01"], COMMITS, "c32 must come before c01"),
    (["c01", "c33"], COMMITS, "'c33' is not in list.txt"),
    (["c01", "c32"], COMMITS[:0:-1], "'c01' is not in list.txt"),
    (["c01"], COMMITS, "name the GOOD and the BAD commit"),
])
def test_a_wrong_list_is_refused_before_anything_runs(sqlite, words, listed, message):
    driver = SimulatedDriver(sqlite)
    sqlite.write("list.txt", "\n".join(listed))
    assert message in bisect(sqlite, *words, "--list", "list.txt", status=2).stderr
    assert not driver.replays()


def test_a_list_may_start_after_the_good_commit(sqlite):
    SimulatedDriver(sqlite).change_from("c03", glClear=1.25)
    done = bisect(sqlite, "c01", "c04", "--list", "-", input="c02 one\nc03 two\nc04 three\n")
    assert blamed(done) == ("c02", "c03", "glClear")


def test_it_needs_a_way_to_deploy(sqlite):
    SimulatedDriver(sqlite, deploy=None)
    assert "does not say how to put c01 on local" in bisect(sqlite, *ENDS, status=2).stderr


def test_real_replays_over_ssh(sqlite, lab, display):
    recorder, device = Recorder(display, sqlite.folder), lab.device("eve")
    driver = SlowedDriver(recorder, sqlite.folder)
    driver.change_at("c06", SLOW=slower("glClear", 300))
    sqlite.write("farm.json", driver.configuration(recorder.trace("desktop"), device.address))
    done = lab.run(sqlite, "bisect", "farm.json", "c01", "c08", "--list", driver.list, "--budget",
                   150, "--metric", "glClear", "--format", "json")
    [row] = json.loads(done.stdout)
    assert (row["build"], row["function"]) == ("c06", "glClear")
    assert device.logins() == 1 and device.leftovers() == []


def test_a_real_change_of_picture(sqlite, display):
    driver = SlowedDriver(Recorder(display, sqlite.folder), sqlite.folder)
    driver.change_at("c11", DROP="glCallList:3")
    sqlite.write("farm.json", driver.configuration(GEARS, pictures={"frames": "1-"},
                                                   measure="benchmark"))
    done = bisect(sqlite, "c01", "c32", "--list", driver.list)
    assert (done.row["build"], done.row["first_frame"]) == ("c11", 3)
    assert "c11: rendering changed from frame 3 since c10" in done.stderr
    assert set(sqlite.sql("SELECT build >= 'c11', percent FROM bisection_runs")) == {
        (0, 0), (1, 100)}
