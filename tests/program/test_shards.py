"""A coordinator and two shards, on three real servers."""
import re
import subprocess
from dataclasses import dataclass

import pytest

from harness import CAPTURES, Warehouse, wait_until
from harness.gpu_work import scene_draws, write_scene
from harness.postgres import BINARIES, Cluster
from harness.server import parts_of
from harness.storage import (contents, count_writes, ingest_words, kill_at_write, let_read,
                             store_other_detail, store_profiles, tamper, totals, undo_migration,
                             write_profile, write_results)

PASSWORD = "hunter2-Xq7"


@pytest.fixture(scope="module")
def servers():
    with Cluster() as coordinator, Cluster() as east, Cluster() as west:
        yield {"coordinator": coordinator, "east": east, "west": west}


@dataclass
class Lab:
    warehouse: Warehouse
    admin: Warehouse
    shards: dict
    expected: dict

    def runs_on(self, shard, table="call_arrays"):
        found = tamper(self.shards[shard], f"SELECT DISTINCT run_id FROM {table} ORDER BY 1")
        return [int(run) for run in found.split()]

    def store(self, *builds):
        self.expected.update(store_profiles(self.warehouse, *builds))


@pytest.fixture
def lab(servers, tmp_path):
    """Run 1 is older than the shards. Then two runs go to each: 1001 to 1004."""
    uri = servers["coordinator"].new_database()
    lab = Lab(Warehouse(uri, tmp_path), Warehouse(uri.replace("lab@", "admin@"), tmp_path),
              {name: Warehouse(servers[name].new_database(), tmp_path)
               for name in ("east", "west")}, {})
    lab.store("b1")
    for name, shard in lab.shards.items():
        lab.admin.run("shards", "add", name, shard.location, "--range", "2")
    lab.store("b2", "b3", "b4", "b5")
    return lab


def test_detail_goes_to_the_shards_in_turn(lab, sqlite):
    attachment = store_other_detail(lab.warehouse)
    assert (lab.runs_on("east"), lab.runs_on("west")) == ([1001, 1002], [1003, 1004])
    for table in ("counter_records", "request_records", "sample_records", "attachment_chunks"):
        assert lab.runs_on("east", table) == [1005]
    assert not lab.runs_on("east", "frames")
    assert lab.warehouse.value("SELECT sum(gpu_ns) FROM requests WHERE run_id = 1005") == 79 * 10**6
    lab.warehouse.run("attachment", "1005", "-o", "again")
    assert (sqlite.folder / "again").read_bytes() == attachment
    assert [(row["shard"], row["state"], row["runs"]) for row in lab.warehouse.rows("shards")] == [
        ("(coordinator)", "up", 1), ("east", "up", 3), ("west", "up", 2)]
    assert lab.expected.items() <= totals(lab.warehouse).items()
    let_read(lab.warehouse).run("verify")

    lab.warehouse.run("backup", sqlite.location)
    relations = ["calls", "counters", "requests", "samples", "frames"]
    assert contents(sqlite, relations) == contents(lab.warehouse, relations)


def test_gpu_work_goes_to_a_shard(lab):
    write_scene(lab.warehouse.folder / "game.pftrace", 1)
    lab.warehouse.run("ingest", "game.pftrace")
    assert lab.runs_on("east", "work_records") == [1005]
    [longest] = lab.warehouse.rows("work", 1005, "--by", "item", "-n", 1)
    assert longest["self_ns"] == max(ns for *_, ns in scene_draws(1))


def test_query_on_one_run_touches_one_shard(lab):
    for query in ("SELECT * FROM calls WHERE run_id = 1003 AND frame = 2",
                  "SELECT avg(value) FROM samples WHERE run_id = 1003",
                  "SELECT * FROM requests WHERE run_id = 1003",
                  "SELECT * FROM work_items WHERE run_id = 1003",
                  "SELECT * FROM counters WHERE run_id = 1003"):
        plan = "\n".join(line for line, in lab.warehouse.sql("EXPLAIN VERBOSE " + query))
        [remote] = re.findall("Remote SQL: (.*)", plan)
        assert "_1003 WHERE" in remote and "run_id = 1003" in remote
        assert ("frame = 2" in remote) == ("frame = 2" in query)


def test_shard_that_is_down(lab, servers):
    warehouse = lab.warehouse
    later = write_profile(warehouse, "b6")
    servers["east"].stop()
    try:
        assert len(warehouse.rows("runs")) == 5
        assert sum(row["builds"] for row in warehouse.rows("history", "--metric", "fps")) == 5
        assert warehouse.value("SELECT sum(cpu_ns) FROM function_stats WHERE run_id = 1001") == (
            lab.expected["b2"][1])
        for run in (1, 1003):
            assert len(warehouse.rows("frame", run, "1", "-n", "0")) == 25
        for words in (["frame", "1001", "1"], ["sql", "SELECT count(*) FROM calls"],
                      ["shards", "sweep"], ["shards", "resume", "east"], ingest_words("b6")):
            assert 'shard "east"' in warehouse.run(*words, status=4).stderr
        assert [row["run"] for row in warehouse.rows("verify", status=4)] == [1001, 1002]
        assert [row["state"] for row in warehouse.rows("shards")] == ["up", "down", "up"]

        warehouse.run("shards", "pause", "east")
        warehouse.run(*ingest_words("b6"))
        assert "shards sweep" in warehouse.run("delete", "1002", status=4).stderr
    finally:
        servers["east"].start()
    del lab.expected["b3"]
    assert totals(warehouse) == {**lab.expected, "b6": later}
    warehouse.run("shards", "resume", "east")
    assert [row["swept_captures"] for row in warehouse.rows("shards", "sweep")] == [1, 0]
    assert (lab.runs_on("east"), lab.runs_on("west")) == ([1001], [1003, 1004, 1007])


def test_report_while_a_shard_is_down(lab, servers):
    store_other_detail(lab.warehouse)
    store_profiles(lab.warehouse, "b6", frames=3)
    whole = lab.warehouse.run("report", "-o", "-").stdout
    servers["east"].stop()
    try:
        done = lab.warehouse.run("report", "-o", "-")
        compared = lab.warehouse.run("compare", "build=b5", "build=b6")
    finally:
        servers["east"].start()
    assert done.stderr.count('shard "east"') == 1 and 'shard "east"' in compared.stderr
    parts, whole_parts = parts_of(done.stdout), parts_of(whole)
    assert parts.keys() == whole_parts.keys()
    assert [name for name in parts
            if name.startswith("run-") and parts[name] != whole_parts[name]] == ["run-1005"]
    assert "are left out" in str(parts["run-1005"]) and "engines" in parts["run-1005"]


def with_patience(warehouse, seconds):
    return Warehouse(f"{warehouse.location}?connect_timeout={seconds}", warehouse.folder)


def test_silent_shard_holds_up_only_those_who_need_it(lab, servers):
    lab.expected["b6"] = write_profile(lab.warehouse, "b6")
    with servers["east"].silent():
        stuck = with_patience(lab.warehouse, 0).start(*ingest_words("b6"))
        wait_until(lambda: lab.warehouse.sql("SELECT 1 FROM run_ranges WHERE first_run = 1005"))
        assert lab.warehouse.rows("shards", "pause", "east")[1]["state"] == "paused, down"
        lab.store("b7")
        assert stuck.poll() is None
    stuck.communicate()
    assert stuck.returncode == 0 and totals(lab.warehouse) == lab.expected
    assert (lab.runs_on("east"), lab.runs_on("west")) == ([1001, 1002, 1005], [1003, 1004, 1007])


def test_shard_that_falls_silent_as_it_commits(lab):
    lab.store("b6")
    tamper(lab.shards["east"], """
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_sleep(600); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER stall AFTER INSERT ON call_arrays_1005 INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION stall()""")
    write_profile(lab.warehouse, "b7")
    said = with_patience(lab.warehouse, 3).run(*ingest_words("b7"), status=4).stderr
    assert re.search('shard "east" .* has stopped answering', said)
    lab.store("b7")
    assert totals(lab.warehouse) == lab.expected


def test_ranges_grow_with_the_captures_and_not_with_pauses(lab):
    def newest_range():
        return lab.warehouse.value(
            "SELECT end_run - first_run FROM run_ranges ORDER BY first_run DESC LIMIT 1")

    for name in "east", "west":
        lab.store(name)
        assert newest_range() == 2
        lab.warehouse.run("shards", "pause", name)
        lab.warehouse.run("shards", "resume", name)
    lab.warehouse.run("ingest", write_results(lab.warehouse, "many.csv", range(100, 200)))
    # An earlier release could crash between making a range on the shard and recording it.
    tamper(lab.shards["east"], r"""
        INSERT INTO run_ranges VALUES (1309, 1311);
        SELECT format('CREATE TABLE %s_1309 PARTITION OF %1$s FOR VALUES FROM (1309) TO (1311)',
                      relname) FROM pg_class WHERE relkind = 'p' \gexec""")
    lab.store("b6", "b7", "b8")
    assert newest_range() == 76 and lab.runs_on("east")[-3:] == [1309, 1310, 1311]
    assert lab.expected.items() <= totals(lab.warehouse).items()


def test_delete_and_prune_reach_the_shards(lab):
    lab.warehouse.run("delete", "1", "1001")
    lab.warehouse.run("prune", "1004")
    assert (lab.runs_on("east"), lab.runs_on("west")) == ([1002], [1003])
    assert tamper(lab.warehouse, "SELECT count(*) FROM call_arrays_1") == "0\n"
    lab.warehouse.run("ingest", "--run", "1004", CAPTURES / "glretrace/modes/pframes.txt")
    lab.warehouse.run("shards", "sweep")
    assert lab.runs_on("west", "counter_records") == [1004]
    lab.warehouse.run("verify")


@pytest.mark.parametrize("refuser", ["coordinator", "east"])
def test_failure_between_the_two_commits(lab, refuser):
    lab.store("b6")
    where, table = ((lab.warehouse, "captures") if refuser == "coordinator"
                    else (lab.shards["east"], "call_arrays_1005"))
    tamper(where, f"""
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END';
        CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON {table} INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION refuse()""")
    write_profile(lab.warehouse, "b7")
    lab.warehouse.run(*ingest_words("b7"), status=4)
    left = refuser == "coordinator"
    assert (1006 in lab.runs_on("east")) == left
    assert lab.warehouse.value("SELECT count(*) FROM calls") == 6 * 100
    assert [row["swept_captures"] for row in lab.warehouse.rows("shards", "sweep")] == [left, 0]
    assert 1006 not in lab.runs_on("east") and totals(lab.warehouse) == lab.expected


def test_ingests_killed_while_they_make_ranges(lab):
    for build in ("b6", "b7", "b8"):
        lab.expected[build] = write_profile(lab.warehouse, build)
    writes = count_writes(lab.warehouse, *ingest_words("b6"))
    for number in range(10, writes, 5):
        kill_at_write(number, lab.warehouse, *ingest_words("b7", "b8"))
    assert totals(lab.warehouse).items() <= lab.expected.items()
    lab.warehouse.run(*ingest_words())
    lab.warehouse.run("shards", "sweep")
    assert totals(lab.warehouse) == lab.expected
    assert len(lab.runs_on("east") + lab.runs_on("west")) == 7


def test_sweeping_beside_writers_takes_nothing_of_theirs(lab):
    builds = [f"b{number}" for number in range(10, 22)]
    lab.expected.update({build: write_profile(lab.warehouse, build) for build in builds})
    writers = [lab.warehouse.start(*ingest_words(*builds[first::3], "b10")) for first in range(3)]
    while any(writer.poll() is None for writer in writers):
        assert [row["swept_captures"] for row in lab.warehouse.rows("shards", "sweep")] == [0, 0]
    answers = [writer.communicate() for writer in writers]
    assert [writer.returncode for writer in writers] == [0] * 3, answers
    assert totals(lab.warehouse) == lab.expected


def test_migration_reaches_every_shard(lab, servers):
    for database in (lab.warehouse, *lab.shards.values()):
        tables = undo_migration(database)
    servers["west"].stop()
    try:
        assert re.search('cannot upgrade.*shard "west"', lab.warehouse.run("runs", status=4).stderr)
    finally:
        servers["west"].start()
    assert totals(lab.admin) == lab.expected
    for table in tables:
        for database in (lab.warehouse, *lab.shards.values()):
            assert tamper(database, f"SELECT count(*) FROM {table}") == "0\n"
    store_other_detail(lab.warehouse)
    assert lab.runs_on("east", "request_records") == [1005]
    assert tamper(lab.warehouse, "SELECT DISTINCT tableowner FROM pg_tables "
                                 "WHERE schemaname = 'public'") == "lab\n"


def test_refusals(lab, servers, sqlite):
    used = Warehouse(servers["east"].new_database(), sqlite.folder)
    in_use = store_profiles(used, "b1")
    store_profiles(sqlite, "b1")
    spare, east = servers["east"].new_database(), lab.shards["east"]
    for where, words, status, reason in [
            (lab.warehouse, ["north", spare], 4, "superuser"),
            (lab.admin, ["east", spare], 2, "already"),
            (lab.admin, ['No"rth', spare], 2, "name"),
            (lab.admin, ["north", spare, "--range", "5"], 2, "at 2 runs"),
            (lab.admin, ["north", "file.db"], 2, "postgresql://"),
            (lab.admin, ["north", used.location], 4, "in use"),
            (lab.admin, ["north", east.location], 4, "in use"),
            (lab.admin, ["north", lab.warehouse.location], 2, "coordinator itself"),
            (sqlite, ["north", spare], 2, "PostgreSQL")]:
        assert reason in where.run("shards", "add", *words, status=status).stderr
    assert "name its coordinator" in east.run(*ingest_words("b1"), status=4).stderr
    assert totals(used) == in_use and len(lab.warehouse.rows("shards")) == 3


def test_password_is_used_but_never_shown_or_stored(servers, tmp_path):
    uris = []
    for server in (servers["coordinator"], servers["east"]):
        server.require_password("guarded", PASSWORD)
        uris.append(server.new_database("guarded"))
    with_password = [uri.replace("guarded@", f"guarded:{PASSWORD}@") for uri in uris]
    warehouse = Warehouse(with_password[0], tmp_path)
    admin = Warehouse(uris[0].replace("guarded@", "admin@"), tmp_path)
    expected = {"b1": write_profile(warehouse, "b1")}
    said = [admin.run("shards", "add", "east", with_password[1]), warehouse.run(*ingest_words()),
            warehouse.run("shards"), warehouse.run("backup", "saved.db"),
            warehouse.run("runs", "--db", with_password[0].replace("@", "-wrong@"), status=4)]
    assert totals(warehouse) == expected
    assert [row["runs"] for row in warehouse.rows("shards")] == [0, 1]
    said += [subprocess.run([BINARIES / "pg_dump", uri.replace("guarded@", "admin@")], check=True,
                            capture_output=True, text=True) for uri in uris]
    texts = [done.stdout + done.stderr for done in said]
    texts += [(server.folder / "log").read_text() for server in servers.values()]
    texts += [(tmp_path / "saved.db").read_text("latin-1")]
    assert not [text for text in texts if PASSWORD in text]


def test_a_grown_profile_leaves_no_beginning_on_its_shard(lab):
    lab.expected["b6"] = write_profile(lab.warehouse, "b6")
    path = lab.warehouse.folder / "profiles/b6.prof"
    whole = path.read_text()
    for text in whole[:len(whole) // 2], whole:
        path.write_text(text)
        lab.warehouse.run(*ingest_words("b6"))
    assert totals(lab.warehouse) == lab.expected
    assert [row["swept_captures"] for row in lab.warehouse.rows("shards", "sweep")] == [0, 0]
    lab.warehouse.run("verify")


def test_a_trace_is_applied_to_the_runs_of_a_shard_once_that_is_back(lab, servers):
    def traced():
        return lab.warehouse.value("SELECT count(DISTINCT run_id) FROM shader_call_stats")

    beach = CAPTURES / "glretrace/beach"
    lab.warehouse.run("ingest", "--workload", "beach", "--layout", "{build}/*", beach)
    servers["east"].stop()
    try:
        done = lab.warehouse.run("ingest", beach / "beach.trace")
        assert "gets no shaders for now" in done.stderr
        assert traced() < 18
    finally:
        servers["east"].start()
    lab.warehouse.run("fit", "--all")
    assert traced() == 18
    lab.warehouse.run("verify")
