"""Checksums of what was rendered: how they are taken, and what is said when they change."""
import hashlib
import json
import sqlite3
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest

from harness import Warehouse
from harness.commits import SlowedDriver
from harness.devices import GEARS, display_fixture, lab_fixture  # noqa: F401
from harness.replays import Recorder
from harness.simulated import profile

RIGHT, WRONG = "abcdef", "abcXeY"


def checksums(look):
    """A letter stands for what a frame looks like."""
    return "".join(hashlib.md5(letter.encode()).hexdigest().upper() + "\n" for letter in look)


def store(warehouse, build, *looks, branch="main", slowness=1):
    names = [warehouse.write(f"{build}/md5-{run}", checksums(look))
             for run, look in enumerate(looks)]
    names += [warehouse.write(f"{build}/profile-{run}",
                              profile(f"{build} {run}", slowness=slowness, run_noise=0.01))
              for run in range(3)]
    warehouse.run("ingest", "--device", "lab", "--workload", "game", "--branch", branch, "--build",
                  build, *names)


def picture_row(rows):
    [row] = [row for row in rows if row["mode"] == "pictures"]
    return row["verdict"], row["value"], row["first_frame"]


def test_a_faster_wrong_picture_fails_until_it_is_accepted(warehouse):
    store(warehouse, "b1", RIGHT)
    store(warehouse, "b2", RIGHT)
    warehouse.run("check", "build=b2")
    store(warehouse, "b3", WRONG, slowness=0.8)

    done = warehouse.run("check", "build=b3", "--junit", "junit.xml", "--markdown", "gate.md",
                         status=1)
    assert "game on lab: rendering changed from frame 3" in done.stdout.splitlines()[0]
    assert "from frame 3" in (warehouse.folder / "gate.md").read_text()
    failure = ElementTree.parse(warehouse.folder / "junit.xml").find(".//failure")
    assert "from frame 3" in failure.get("message")
    compared = warehouse.rows("compare", "build=b2", "build=b3")
    assert picture_row(compared) == ("worse", 2, 3)
    assert "better" not in {row["verdict"] for row in compared}
    assert not warehouse.sql("SELECT 1 FROM build_comparison WHERE verdict = 'better'")
    [event] = warehouse.rows("regressions")
    assert (event["previous_build"], event["build"], event["first_frame"], event["culprit"]) == (
        "b2", "b3", 3, "rendering changed from frame 3")
    assert f"triage {event['id']} accepted" in done.stderr

    store(warehouse, "b4", WRONG, slowness=0.8)
    warehouse.run("check", "build=b4", status=1)
    warehouse.run("triage", event["id"], "accepted")
    for words in [["build=b3"], ["build=b4"], ["build=b4", "--baseline", "build=b1"]]:
        warehouse.run("check", *words)
    assert "better" in {row["verdict"] for row in warehouse.rows("compare", "build=b2", "build=b3")}

    store(warehouse, "b5", RIGHT, slowness=0.8)
    assert picture_row(warehouse.rows("check", "build=b5", status=1)) == ("worse", 2, 3)


def test_a_revert_closes_it(warehouse):
    for build, look in [("b1", RIGHT), ("b2", WRONG), ("b3", RIGHT)]:
        store(warehouse, build, look)
    warehouse.run("check", "build=b3")
    assert warehouse.rows("regressions") == []
    assert warehouse.sql("SELECT build, direction, undone_by FROM changes WHERE first_frame = 3 "
                         "ORDER BY position") == [("b2", "worse", "b3"), ("b3", "better", None)]


def test_a_frame_that_varies_by_itself_is_not_judged(warehouse):
    store(warehouse, "b1", "a1cdef", "a2cdef")
    store(warehouse, "b2", "a3cdef")
    assert "1 of 6 frames" in warehouse.run("check", "build=b2").stderr
    store(warehouse, "b3", "a4cdeY", "a5cdeY")
    assert picture_row(warehouse.rows("check", "build=b3", status=1)) == ("worse", 1, 5)


def test_what_was_accepted_of_a_merge_request_stays_accepted(warehouse):
    store(warehouse, "b1", RIGHT)
    store(warehouse, "request", WRONG, branch="mr-1")
    warehouse.run("builds", "--branch", "mr-1", "--from", "b1")
    event = warehouse.rows("check", "build=request", status=1)[0]["event_id"]
    warehouse.run("triage", event, "accepted", "--note", "new dithering")
    warehouse.run("check", "build=request")
    store(warehouse, "b2", WRONG)
    warehouse.run("check", "build=b2")
    assert warehouse.rows("regressions") == []


def test_the_order_of_ingesting_does_not_matter(warehouse):
    store(warehouse, "b4", WRONG)
    store(warehouse, "b1", RIGHT)
    [event] = warehouse.rows("regressions")
    store(warehouse, "b2", WRONG)
    assert [(row["id"], row["previous_build"], row["build"])
            for row in warehouse.rows("regressions")] == [(event["id"], "b1", "b2")]


def test_the_policy_can_ignore_them(sqlite):
    store(sqlite, "b1", RIGHT)
    store(sqlite, "b2", WRONG)
    sqlite.set_policy({"metric": "picture.*", "ignore": True})
    sqlite.run("check", "build=b2")
    assert sqlite.rows("regressions") == []


def test_they_are_copied_shown_and_deleted_like_all_else(warehouse, tmp_path):
    store(warehouse, "b1", RIGHT)
    store(warehouse, "b2", WRONG)
    store(warehouse, "request", "Zbcdef", branch="mr-1")
    warehouse.run("builds", "--branch", "mr-1", "--from", "b1")
    warehouse.run("triage", warehouse.value("SELECT event_id FROM changes WHERE build = 'b2'"),
                  "accepted")
    copy = Warehouse(tmp_path / "copy.db", tmp_path)
    warehouse.run("copy", warehouse.location, copy.location)
    for statement in ["SELECT frame, checksum FROM pictures ORDER BY 1, 2",
                      "SELECT build, state, first_frame FROM changes ORDER BY 1"]:
        assert copy.sql(statement) == warehouse.sql(statement) != []
    for words in [["verify"], ["history"], ["matrix"], ["report", "-o", "report.html"], ["fit"]]:
        warehouse.run(*words)
    warehouse.run("export", "sqlite", "-o", "plain.db")
    assert sqlite3.connect(tmp_path / "plain.db").execute(
        "SELECT count(*) FROM pictures").fetchall() == [(3 * len(RIGHT),)]
    warehouse.run("delete", "mode=pictures", "--yes")
    assert warehouse.sql("SELECT 1 FROM pictures") == warehouse.sql("SELECT 1 FROM changes") == []


@pytest.mark.parametrize("change", [
    str.lower, lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: "/usr/bin/game\n" + text,
    lambda text: "\n" + text.replace("\n", " \n\n").strip()])
def test_a_list_as_users_save_it(sqlite, change):
    sqlite.run("ingest", sqlite.write("md5", change(checksums(RIGHT))))
    assert sqlite.sql("SELECT frame, checksum FROM pictures ORDER BY frame") == list(
        enumerate(checksums(RIGHT).lower().split()))


def test_a_lone_checksum_is_no_picture(sqlite):
    sqlite.write("night/build-id", checksums("a"))
    assert [row["outcome"] for row in sqlite.rows("ingest", "night")] == ["skipped"]


def test_a_line_that_would_shift_the_frames_is_refused(sqlite):
    sqlite.write("md5", checksums("ab") + "warning: failed to get snapshot\n" + checksums("de"))
    assert "md5:3: a checksum of 32 digits" in sqlite.run("ingest", "md5", status=3).stderr


@pytest.mark.parametrize("pictures, frames", [
    ({"frames": "1-"}, range(1, 6)), ({"every": 2, "frames": "1-5"}, [2, 4]),
    ({"every": 4, "frames": 4}, [4])])
def test_real_pictures_over_ssh(sqlite, lab, display, pictures, frames):
    """Frame 0 has pixels that were never drawn, and so is left out."""
    recorder = Recorder(display, sqlite.folder)
    driver = SlowedDriver(recorder, sqlite.folder)
    driver.change_at("c02", DROP="glCallList:3")
    configuration = json.loads(driver.configuration(
        GEARS, lab.device("eve").address, measure="benchmark", pictures=pictures, monitor=True))
    lab.collect(sqlite, configuration, "--build", "c01")
    done = lab.collect(sqlite, configuration, "--build", "c02", "--until-decided", status=1)

    every = subprocess.run(["glretrace", "-b", "--snapshot-format=MD5", "-s", "-", GEARS],
                           env=recorder.variables, capture_output=True,
                           text=True).stdout.lower().split()
    assert sqlite.sql("SELECT frame, checksum, count(*) FROM pictures JOIN runs ON id = run_id "
                      "WHERE build = 'c01' GROUP BY 1, 2 ORDER BY 1") == [
        (frame, every[frame], 2 + 3) for frame in frames]
    changed = [frame for frame in frames if frame >= 3]
    assert picture_row(done.rows) == ("worse", len(changed), changed[0])
    assert not sqlite.sql("SELECT 1 FROM measurements JOIN runs ON id = run_id "
                          "WHERE mode = 'pictures'")
