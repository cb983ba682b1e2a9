"""After any fault, every run that was acknowledged is whole, and no part of another shows."""
import json
import os
import random
import re
import shlex
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from harness import Warehouse, environment, wait_until
from harness.postgres import BINARIES, Cluster
from harness.storage import (POWERLESS, count_writes, empty, ingest_words, is_file, kill_at_write,
                             run_under, store_profiles, tamper, totals, undo_migration,
                             write_profile, write_results)

KILLS = 4


def after_each_kill(warehouse, prepare, *words):
    """Kills a command at seeded writes, one in each stretch of its work, from the same start."""
    empty(warehouse)
    prepare()
    writes, chance = count_writes(warehouse, *words), random.Random(str(words[0]))
    for stretch in range(KILLS):
        empty(warehouse)
        prepare()
        number = 1 + int((stretch + chance.random()) * (writes - 1) / KILLS)
        killed = kill_at_write(number, warehouse, *words)
        assert killed or stretch == KILLS - 1, f"no write {number} of {writes}"
        yield


def check_whole(warehouse, acknowledged, possible):
    assert set(acknowledged.items()) <= set(totals(warehouse).items()) <= set(possible.items())
    warehouse.run("verify")


def test_killed_ingest(warehouse):
    expected = {build: write_profile(warehouse, build, calls=3000) for build in ("b1", "b2", "b3")}
    for _ in after_each_kill(warehouse, lambda: warehouse.run(*ingest_words("b1")),
                             *ingest_words()):
        check_whole(warehouse, {"b1": expected["b1"]}, expected)
        warehouse.run(*ingest_words())
        assert totals(warehouse) == expected


def test_killed_ingest_of_several_batches(warehouse):
    """What was stored is always the first so many files."""
    builds = [f"b{number}" for number in range(1, 9)]
    expected = {build: write_profile(warehouse, build, frames=5000, calls=2) for build in builds}
    kept = set()
    for _ in after_each_kill(warehouse, lambda: warehouse.run(*ingest_words("b1")),
                             *ingest_words()):
        check_whole(warehouse, {"b1": expected["b1"]}, expected)
        stored = warehouse.sql("SELECT build FROM runs ORDER BY id")
        assert stored == [(build,) for build in builds[:len(stored)]]
        kept.add(len(stored))
        warehouse.run(*ingest_words())
        assert totals(warehouse) == expected
    assert any(1 < count < len(builds) for count in kept)


def test_killed_creation(warehouse):
    expected = {"b1": write_profile(warehouse, "b1")}
    for _ in after_each_kill(warehouse, lambda: None, *ingest_words()):
        look = warehouse.run("verify", status=None)
        assert look.returncode == 0 or "there is no warehouse" in look.stderr
        warehouse.run(*ingest_words())
        assert totals(warehouse) == expected


def test_killed_migration(warehouse):
    expected, tables = {}, []

    def make_old():
        expected.update(store_profiles(warehouse, "b1"))
        tables[:] = undo_migration(warehouse)

    for _ in after_each_kill(warehouse, make_old, "runs"):
        check_whole(warehouse, expected, expected)
        assert warehouse.value(f"SELECT count(*) FROM {tables[0]}") == 0


def test_killed_prune(warehouse):
    expected = {}

    def fill():
        expected.update(store_profiles(warehouse, "b1", "b2", "b3", calls=3000))

    for _ in after_each_kill(warehouse, fill, "prune", "--keep-builds", "1"):
        pruned = [build for build, in warehouse.sql("SELECT build FROM runs WHERE pruned = 1")]
        assert sorted(pruned) in ([], ["b1", "b2"])
        assert totals(warehouse) == {**expected, **{build: (None, None) for build in pruned}}
        warehouse.run("verify")


def test_killed_copy(warehouse):
    source = Warehouse(warehouse.folder / "source.db", warehouse.folder)
    expected = store_profiles(source, *(f"b{number}" for number in range(1, 13)))
    copy = ["copy", source.location, warehouse.location]
    for _ in after_each_kill(warehouse, lambda: warehouse.run(*copy, "build=b1"), *copy):
        check_whole(warehouse, {"b1": expected["b1"]}, expected)
        warehouse.run(*copy)
        assert totals(warehouse) == expected


def test_killed_backup_leaves_no_file_of_that_name(warehouse):
    store_profiles(warehouse, "b1")
    assert kill_at_write(count_writes(warehouse, "backup", "first.db") // 2, warehouse,
                         "backup", "second.db")
    assert not (warehouse.folder / "second.db").exists()


@pytest.fixture(scope="module")
def own_cluster():
    """One that can be crashed."""
    with Cluster() as started:
        yield started


def test_server_killed_during_ingest(own_cluster, tmp_path):
    warehouse = Warehouse(own_cluster.new_database(), tmp_path)
    expected = store_profiles(warehouse, "b1")
    everything = {**expected, "b2": write_profile(warehouse, "b2", calls=3000)}
    # The ingest has written its calls and its catalogue rows when it reaches the frames.
    tamper(warehouse, """
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_sleep(300); RETURN NULL; END';
        CREATE TRIGGER stall AFTER INSERT ON frames EXECUTE FUNCTION stall()""")
    with warehouse.start(*ingest_words("b2")) as ingest:
        try:
            wait_until(lambda: own_cluster.psql(
                "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
        finally:
            own_cluster.stop()
        message = ingest.communicate()[1]
    assert ingest.returncode == 4 and f"error: postgresql://127.0.0.1:{own_cluster.port}" in message
    warehouse.run("runs", status=4)
    own_cluster.start()
    check_whole(warehouse, expected, expected)
    tamper(warehouse, "DROP TRIGGER stall ON frames")
    warehouse.run(*ingest_words())
    assert totals(warehouse) == everything


def test_full_disk_on_a_server(own_cluster, tmp_path):
    warehouse = Warehouse(own_cluster.new_database(), tmp_path)
    expected = store_profiles(warehouse, "b1")
    everything = {**expected, "b2": write_profile(warehouse, "b2", frames=100, calls=1500)}
    own_cluster.limit_files(1200000)
    try:
        assert "could not extend" in warehouse.run(*ingest_words(), status=4).stderr
        check_whole(warehouse, expected, expected)
    finally:
        own_cluster.limit_files("unlimited")
    warehouse.run(*ingest_words())
    assert totals(warehouse) == everything


def test_file_that_cannot_grow(sqlite):
    expected = store_profiles(sqlite, "b1")
    everything = {**expected, "b2": write_profile(sqlite, "b2", calls=10000)}
    for limit in random.Random(3).sample(range(1000, 250000), 4):
        # Python ignores SIGXFSZ. Where the program inherits that, the write fails instead.
        done = run_under(["prlimit", f"--fsize={limit}"], sqlite, *ingest_words(),
                         restore_signals=False)
        assert done.returncode == 4 and "error: " in done.stderr
        check_whole(sqlite, expected, expected)
    sqlite.run(*ingest_words())
    assert totals(sqlite) == everything


@pytest.mark.skipif(subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode != 0,
                    reason="needs a mount namespace")
@pytest.mark.parametrize("room_kb", [0, 40, 150])
def test_full_disk(sqlite, room_kb):
    expected = store_profiles(sqlite, "b1")
    write_profile(sqlite, "b2", calls=10000)
    script = f"""
        mkdir disk && mount -t tmpfs -o size=8m none disk && mv warehouse.db disk || exit
        head -c {room_kb}k /dev/zero > disk/room; cat /dev/zero > disk/filler 2> /dev/null
        rm disk/room
        "$0" --db disk/warehouse.db {shlex.join(ingest_words())} > /dev/null; echo $?
        "$0" --db disk/warehouse.db backup disk/backup.db; echo $?
        "$0" --db disk/warehouse.db backup rescued.db; echo $?
        cp disk/*.db* ."""
    done = run_under(["unshare", "-rm", "sh", "-c", script], sqlite)
    assert done.stdout.split() == ["4", "4", "0"], done.stderr
    assert done.stderr.count("disk is full") == 2 and not list(sqlite.folder.glob("backup*"))
    check_whole(sqlite, expected, expected)
    check_whole(Warehouse(sqlite.folder / "rescued.db", sqlite.folder), expected, expected)


def test_read_only_folder(tmp_path):
    folder = tmp_path / "archive"
    folder.mkdir()
    warehouse = Warehouse(folder / "warehouse.db", tmp_path)
    expected = store_profiles(warehouse, "b1")
    write_profile(warehouse, "b2")
    before = Path(warehouse.location).read_bytes()
    folder.chmod(0o555)
    try:
        sums = run_under(POWERLESS, warehouse, "sql", "SELECT sum(cpu_ns) AS ns FROM calls",
                         "--format", "json")
        assert json.loads(sums.stdout) == [{"ns": expected["b1"][1]}]
        assert run_under(POWERLESS, warehouse, "verify").returncode == 0
        for words in (ingest_words("b2"), ["prune", "1"], ["backup", folder / "backup.db"],
                      [*ingest_words("b2"), "--db", folder / "new.db"]):
            done = run_under(POWERLESS, warehouse, *words)
            assert done.returncode == 4 and re.search("read.?only|denied", done.stderr), done.stderr
    finally:
        folder.chmod(0o755)
    assert [path.read_bytes() for path in folder.iterdir()] == [before]


def start_powerless(warehouse, *words):
    return warehouse.start(
        *words, "--format", "csv", wrapper=POWERLESS, stdin=subprocess.PIPE,
        env={**environment(warehouse.location), "LSAN_OPTIONS": "detect_leaks=0"})


@contextmanager
def mode(path, bits):
    before = path.stat().st_mode
    path.chmod(bits)
    try:
        yield
    finally:
        path.chmod(before)


@pytest.mark.parametrize("protected", ["", "warehouse.db"])
def test_console_that_may_not_write_follows_the_owner(sqlite, protected):
    def count_runs(console):
        with mode(sqlite.folder / protected, 0o555):
            print("SELECT count(*) FROM runs;", file=console.stdin, flush=True)
            console.stdout.readline()
            return int(console.stdout.readline())

    store_profiles(sqlite, "b1")
    with mode(sqlite.folder / protected, 0o555), start_powerless(sqlite, "console") as console:
        assert count_runs(console) == 1
        assert not list(sqlite.folder.glob("warehouse.db-*"))
        with mode(sqlite.folder / protected, 0o755):
            store_profiles(sqlite, "b2")
            assert count_runs(console) == 2
            # While another connection is open, what is new stays in the log.
            with closing(sqlite3.connect(sqlite.location)) as other:
                other.execute("SELECT * FROM runs").fetchall()
                store_profiles(sqlite, "b3")
                assert count_runs(console) == 3
        assert console.communicate() == ("", "")


def test_reader_who_may_not_write_stops_when_the_file_changes(sqlite):
    store_profiles(sqlite, "b1", calls=10000)
    with mode(sqlite.folder, 0o555):
        reader = start_powerless(sqlite, "sql", "SELECT * FROM calls")
        reader.stdout.readline()
    sqlite.run("delete", "1")
    message = reader.communicate()[1]
    assert reader.returncode == 4 and "changed while it was read" in message


def test_file_on_nfs(postgres):
    """strace makes every file system answer with the magic number of NFS."""
    on_nfs = ["strace", "-o", "/dev/null", "-e", "statfs", "-e",
              "inject=statfs:poke_exit=@arg2=6969000000000000"]
    expected = store_profiles(postgres, "b1")
    assert run_under(on_nfs, postgres, "backup", "saved.db").returncode == 0
    for words in (["runs", "--db", "saved.db"], [*ingest_words(), "--db", "new.db"]):
        done = run_under(on_nfs, postgres, *words)
        assert done.returncode == 4 and ".db is on NFS" in done.stderr
    assert not (postgres.folder / "new.db").exists()
    assert totals(Warehouse(postgres.folder / "saved.db", postgres.folder)) == expected


def holds_the_writers_lock(warehouse, process):
    if is_file(warehouse):
        return re.search(rf"\d: FLOCK +ADVISORY +WRITE {process.pid} ",
                         Path("/proc/locks").read_text())
    return tamper(warehouse, """
        SELECT 1 FROM pg_locks JOIN pg_stat_activity USING (pid)
        WHERE locktype = 'advisory' AND granted AND datname = current_database()
          AND state = 'idle in transaction' AND query <> 'COMMIT'""")


def test_writer_names_whom_it_waits_for(warehouse):
    expected = store_profiles(warehouse, "b1")
    expected["b2"] = write_profile(warehouse, "b2")
    with warehouse.start("ingest", write_results(warehouse, "many.csv", range(2000))) as first:
        try:
            while first.poll() is None:
                first.send_signal(signal.SIGSTOP)
                os.waitpid(first.pid, os.WUNTRACED)
                if holds_the_writers_lock(warehouse, first):
                    break
                first.send_signal(signal.SIGCONT)
                time.sleep(0.002)
            else:
                pytest.fail("the first writer ended before it was seen to hold the lock")
            second = warehouse.start(*ingest_words("b2"))
            said = second.stderr.readline()
        finally:
            first.send_signal(signal.SIGCONT)
        first.communicate()
    second.communicate()
    assert said.startswith(f"waiting for framehouse, process {first.pid}")
    assert (first.returncode, second.returncode) == (0, 0)
    assert warehouse.value("SELECT count(*) FROM calls") == sum(
        calls for calls, _ in expected.values())


def test_writer_names_another_program_that_it_waits_for(sqlite):
    store_profiles(sqlite, "b1")
    with closing(sqlite3.connect(sqlite.location)) as other:
        other.execute("BEGIN IMMEDIATE")
        writer = sqlite.start("delete", "1")
        said = writer.stderr.readline()
    writer.communicate()
    assert f"process {os.getpid()}, which is writing" in said and writer.returncode == 0


def test_read_only_database(postgres):
    expected = store_profiles(postgres, "b1")
    write_profile(postgres, "b2")
    tamper(postgres, f"ALTER DATABASE {postgres.location.rsplit('/', 1)[1]} "
                     "SET default_transaction_read_only = on")
    assert "read-only" in postgres.run(*ingest_words(), status=4).stderr
    check_whole(postgres, expected, expected)


def test_eight_writers_beside_readers_from_nothing(warehouse):
    """Each writer has a file of its own, and three that all the others have too."""
    shared = ["b1", "b2", "b3"]
    expected = {build: write_profile(warehouse, build, calls=500)
                for build in shared + [f"b{number}" for number in range(10, 18)]}
    chance = random.Random(8)
    writers = [warehouse.start(*ingest_words(*chance.sample(shared + [f"b{number}"], 4)),
                               "--format", "json") for number in range(10, 18)]
    exists = False
    while any(writer.poll() is None for writer in writers):
        if exists:
            check_whole(warehouse, {}, expected)
            continue
        look = warehouse.run("verify", status=None)
        exists = look.returncode == 0
        assert exists or "there is no warehouse" in look.stderr
    answers = [writer.communicate() for writer in writers]
    assert [writer.returncode for writer in writers] == [0] * 8, answers
    said = [row for out, _ in answers for row in json.loads(out)]
    assert sorted(row["build"] for row in said if row["outcome"] == "stored") == sorted(expected)
    assert {(row["run"], row["build"]) for row in said} == set(
        warehouse.sql("SELECT id, build FROM runs"))
    check_whole(warehouse, expected, expected)


def test_writers_side_by_side_leave_no_stale_changes(warehouse):
    files = [write_results(warehouse, f"{first}.csv", [first, 13 - first]) for first in range(1, 7)]
    writers = [warehouse.start("ingest", file) for file in files]
    answers = [writer.communicate() for writer in writers]
    assert [writer.returncode for writer in writers] == [0] * 6, answers
    assert warehouse.sql("SELECT build, runs FROM series ORDER BY position") == [
        (f"b{number}", 3) for number in range(1, 13)]
    assert warehouse.sql("SELECT previous_build, build, direction FROM changes") == [
        ("b6", "b7", "worse")]


def state_of(warehouse):
    if is_file(warehouse):
        return [path.read_bytes() for path in warehouse.folder.glob("warehouse.db*")]
    dump = subprocess.run([BINARIES / "pg_dump", warehouse.location], check=True, text=True,
                          capture_output=True).stdout
    return [line for line in dump.splitlines() if not line.startswith("\\")]


def check_refused_untouched(warehouse, reason):
    other = Warehouse(warehouse.folder / "other.db", warehouse.folder)
    store_profiles(other, "b2")
    before = state_of(warehouse)
    for words in (ingest_words("b2"), ["runs"], ["copy", other.location, warehouse.location]):
        assert reason in warehouse.run(*words, status=4).stderr
    assert state_of(warehouse) == before


def test_newer_warehouse(warehouse):
    store_profiles(warehouse, "b1")
    tamper(warehouse, "INSERT INTO framehouse_migrations VALUES ('9999_future.sql')")
    check_refused_untouched(warehouse, "newer framehouse")


def test_someone_elses_database(warehouse):
    tamper(warehouse, "CREATE TABLE runs (id integer); INSERT INTO runs VALUES (7)")
    check_refused_untouched(warehouse, "not a framehouse warehouse")


def test_file_that_is_no_database(sqlite):
    sqlite.write("warehouse.db", "my notes\n" * 100)
    check_refused_untouched(sqlite, "not a database")


def test_sql_cannot_write(warehouse):
    store_profiles(warehouse, "b1")
    before = state_of(warehouse)
    for statement in [
            "DELETE FROM frames", "DELETE FROM frames RETURNING frame", "DROP TABLE frames",
            "SELECT 1; DELETE FROM frames", "COMMIT", "CREATE TABLE mine AS SELECT 1",
            "WITH gone AS (DELETE FROM frames RETURNING 1) SELECT * FROM gone", "VACUUM", "",
            "EXPLAIN ANALYZE DELETE FROM frames", "SELECT 1 INTO mine", "PRAGMA query_only = OFF",
            "SELECT set_config('transaction_read_only', 'off', false)", "ATTACH 'new.db' AS new",
            "VACUUM INTO 'new.db'", "COPY frames FROM STDIN", "SELECT * FROM frames FOR UPDATE"]:
        warehouse.run("sql", statement, status=2)
    for statement in ["SELECT lo_create(0)", "EXPLAIN ANALYZE CREATE TABLE mine AS SELECT 1"]:
        warehouse.run("sql", statement, status=None)
    assert state_of(warehouse) == before and not (warehouse.folder / "new.db").exists()
