"""`copy` and `backup`, between every pair of engines."""
import sqlite3
from contextlib import closing

import pytest

from harness import CAPTURES, ROOT, Warehouse
from harness.storage import (contents, ingest_words, store_other_detail, store_profiles, totals,
                             write_profile, write_results)

MODES = ["all_classic", "benchmark", "killed", "loop", "metrics_three_tables", "pframe_times",
         "pmem", "partial_last_frame"]


@pytest.fixture(params=["file", "server"])
def target(request, cluster, tmp_path):
    if request.param == "file":
        yield Warehouse(tmp_path / "target.db", tmp_path)
        return
    uri = cluster.new_database()
    yield Warehouse(uri, tmp_path)
    cluster.drop_database(uri)


def relations_of_runs(path):
    """Whatever has a run_id, but for internal tables whose ids and packing may differ."""
    with closing(sqlite3.connect(path)) as database:
        names = [name for name, in database.execute(
            "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name <> 'calls'")]
        columns = {name: {row[1] for row in database.execute(f"PRAGMA table_info({name})")}
                   for name in names}
    return ["calls"] + [
        name for name in names
        if {column for column in columns[name] if column.endswith("_id")} - {"capture_id"}
        == {"run_id"} and name not in ("checksums", "call_blocks")]


def test_nothing_is_lost_there_and_back(sqlite, postgres):
    sqlite.run("ingest", "--tag", "governor=performance", "--build", "b1",
               *(CAPTURES / f"glretrace/modes/{mode}.txt" for mode in MODES), status=None)
    sqlite.run("ingest", CAPTURES / "glretrace/harvest", status=None)
    store_other_detail(sqlite)
    sqlite.run("prune", "workload=loop")
    sqlite.run("exclude", "1", "--note", "hot")
    relations = relations_of_runs(sqlite.location)
    original = contents(sqlite, relations)
    for relation in ("calls", "counters", "requests", "samples", "attachment_chunks", "frames",
                     "tags", "diagnostics", "measurements"):
        assert original[relation]

    back = Warehouse(sqlite.folder / "back.db", sqlite.folder)
    store_profiles(postgres, "shifts-the-ids")
    postgres.run("delete", "1")
    for source, copy in ((sqlite, postgres), (postgres, back)):
        source.run("copy", source.location, copy.location)
        assert contents(copy, relations) == original
        copy.run("verify")


def test_selected_runs_and_repetition(warehouse, target):
    expected = store_profiles(warehouse, "b1", "b2", "b3")
    copy = ["copy", warehouse.location, target.location]

    first = warehouse.rows(*copy, "build=b3", "2", "3")
    assert [(row["run"], row["outcome"], row["copy"]) for row in first] == [
        (2, "copied", 1), (3, "copied", 2)]
    warehouse.run("relabel", "2", "--tag", "new=yes", "--tag", "both=source")
    target.run("relabel", "1", "--tag", "both=target")
    assert {row["run"]: row["outcome"] for row in warehouse.rows(*copy)} == {
        1: "copied", 2: "updated", 3: "present"}
    assert {row["outcome"] for row in warehouse.rows(*copy)} == {"present"}
    assert totals(target) == expected
    assert target.sql("SELECT run_id, key, value FROM tags ORDER BY key") == [
        (1, "both", "target"), (1, "new", "yes")]


def test_order_policy_triage_and_exclusions_follow(warehouse, target):
    warehouse.run("ingest", write_results(warehouse, "results.csv", range(1, 13)))
    warehouse.run("copy", warehouse.location, target.location, "build=b1")
    order = [f"b{number}" for number in (2, 1, *range(3, 14))]
    warehouse.run("builds", "--list", "-", input="\n".join(order))
    warehouse.run("policy", ROOT / "configs/policy.json")
    warehouse.run("exclude", "1", "--note", "hot")
    event = warehouse.value("SELECT event_id FROM changes")
    warehouse.run("triage", event, "accepted", "--note", "known")
    for _ in range(2):
        warehouse.run("copy", warehouse.location, target.location)
        assert target.sql("SELECT build FROM builds ORDER BY position") == list(zip(order))
        assert target.sql("SELECT build, state, note FROM changes") == [("b7", "accepted", "known")]
        assert target.sql("SELECT id, note FROM runs WHERE excluded = 1") == [(1, "hot")]
        assert target.rows("policy") == warehouse.rows("policy") != []


def test_capture_that_was_added_later_follows(sqlite, target):
    store_profiles(sqlite, "b1")
    sqlite.run("copy", sqlite.location, target.location)
    sqlite.run("ingest", "--run", "1", CAPTURES / "glretrace/modes/pframes.txt")
    assert sqlite.rows("copy", sqlite.location, target.location)[0]["outcome"] == "updated"
    relations = ["captures", "frames", "counters", "measurements"]
    assert contents(target, relations) == contents(sqlite, relations)


def test_calls_of_several_blocks_and_a_long_frame(warehouse, target):
    expected = store_profiles(warehouse, "b1", frames=3, calls=11000)
    warehouse.run("copy", warehouse.location, target.location)
    assert totals(target) == expected
    assert target.value("SELECT count(*) FROM calls WHERE position = call_no") == 33000


def test_wrong_use_makes_no_target(sqlite):
    sqlite.run("copy", "missing.db", "new.db", status=4)
    store_profiles(sqlite, "b1")
    sqlite.run("copy", sqlite.location, "new.db", "build=b9", status=2)
    assert not list(sqlite.folder.glob("new.db*")) and not list(sqlite.folder.glob("missing*"))


def test_copy_onto_itself_changes_nothing(warehouse):
    expected = store_profiles(warehouse, "b1")
    assert warehouse.rows("copy", warehouse.location, warehouse.location)[0]["outcome"] == "present"
    assert totals(warehouse) == expected


def test_backup_and_restore_keep_ids(warehouse, target):
    expected = store_profiles(warehouse, "b1", "b2", "b3")
    warehouse.run("delete", "2")
    del expected["b2"]
    warehouse.run("backup", "saved.db")
    assert [path.name for path in warehouse.folder.glob("saved*")] == ["saved.db"]
    assert "exists" in warehouse.run("backup", "saved.db", status=2).stderr

    target.run("copy", "--keep-ids", "saved.db", target.location)
    assert totals(target) == expected
    store_profiles(target, "b4")
    assert target.sql("SELECT id, build FROM runs ORDER BY id") == [(1, "b1"), (3, "b3"), (4, "b4")]
    store_profiles(warehouse, "b5")
    assert "another run with the id 4" in target.run(
        "copy", "--keep-ids", warehouse.location, target.location, status=2).stderr


def test_backup_beside_a_writer_is_one_moment(warehouse):
    expected = store_profiles(warehouse, "b0")
    for number in range(1, 25):
        expected[f"b{number}"] = write_profile(warehouse, f"b{number}", calls=500)
    with warehouse.start(*ingest_words()) as writer:
        for number in range(3):
            warehouse.run("backup", f"{number}.db")
        writer.communicate()
    assert writer.returncode == 0
    for number in range(3):
        backup = Warehouse(warehouse.folder / f"{number}.db", warehouse.folder)
        backup.run("verify")
        assert {("b0", expected["b0"])} <= set(totals(backup).items()) <= set(expected.items())
