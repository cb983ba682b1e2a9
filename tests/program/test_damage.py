"""Damage is an error that names its run: never a crash, and never a wrong number."""
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from harness import BUILD, CAPTURES, Warehouse
from harness.storage import is_file, store_profiles, tamper, totals

SUM_OF_RUN = "SELECT count(*), sum(cpu_ns) FROM calls WHERE run_id = {}"


def damaged_runs(warehouse):
    return [row["run"] for row in warehouse.rows("verify", status=4)]


def test_verify_names_each_damaged_run(warehouse):
    expected = store_profiles(warehouse, *(f"b{number}" for number in range(1, 10)))
    warehouse.run("ingest", CAPTURES / "glretrace/modes/pframes.txt")
    assert "10 whole runs, 0 problems" in warehouse.run("verify").stderr
    tamper(warehouse, f"""
        UPDATE frames SET duration_ns = duration_ns + 1 WHERE run_id = 2 AND frame = 1;
        UPDATE call_summaries SET cpu_p90_ns = 1 WHERE run_id = 3 AND program = 0;
        DELETE FROM {'call_blocks' if is_file(warehouse) else 'call_arrays'} WHERE run_id = 5;
        DELETE FROM captures WHERE run_id = 6;
        DELETE FROM run_records WHERE id = 7;
        DELETE FROM checksums WHERE run_id = 8 AND relation = 'calls';
        UPDATE counter_records SET value = value + 1 WHERE position = 3;""")
    assert sorted(damaged_runs(warehouse)) == [2, 3, 5, 6, 7, 8, 10]
    warehouse.run("verify", "1", "build=b4")

    saved = Warehouse(warehouse.folder / "saved.db", warehouse.folder)
    assert "run 5 is not copied" in warehouse.run(
        "copy", warehouse.location, saved.location, status=4).stderr
    assert totals(saved) == {build: expected[build] for build in ("b1", "b4", "b9")}


@pytest.mark.parametrize("table", ["frames", "call_summaries"])
def test_summaries_are_held_against_the_calls(warehouse, table):
    """Run 1 takes another run's rows with their checksum, so only summing up again can tell."""
    store_profiles(warehouse, "b1", "b2")
    tamper(warehouse, f"""
        DELETE FROM {table} WHERE run_id = 1;
        DELETE FROM checksums WHERE run_id = 1 AND relation = '{table}';
        UPDATE {table} SET run_id = 1, capture_id = 1;
        UPDATE checksums SET run_id = 1, capture_id = 1 WHERE relation = '{table}';""")
    assert warehouse.rows("verify", "1", status=4) == [
        {"run": 1, "problem": f"its {table} do not agree with its calls"}]


@pytest.mark.parametrize("change", [
    "cpu_ns[2] = 7", "function_id[1] = 999", "program[1] = -1", "call_no = '{}'", "frame = -5",
    "cpu_ns = cpu_ns[1:3]", "call_no = ARRAY[call_no, call_no]", "frame = 1000000000000"])
def test_damaged_arrays(postgres, change):
    store_profiles(postgres, "b1", "b2")
    tamper(postgres, f"UPDATE call_arrays SET {change} WHERE run_id = 2 AND frame = 1")
    assert damaged_runs(postgres) == [2]


def damage_blocks(warehouse, count):
    """Damages the block of run 2 in a new way before each step."""
    chance = random.Random(9)
    with closing(sqlite3.connect(warehouse.location, isolation_level=None)) as database:
        [[whole]] = database.execute("SELECT packed FROM call_blocks WHERE run_id = 2")
        for step in range(count):
            at = chance.randrange(len(whole))
            flipped = whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1:]
            ways = [flipped, whole[:at], b"", whole + b"\0", chance.randbytes(at)]
            database.execute("UPDATE call_blocks SET packed = ? WHERE run_id = 2",
                             [ways[step] if step < len(ways) else flipped])
            yield


def test_damaged_block_in_the_program(sqlite):
    expected = store_profiles(sqlite, "b1", "b2")
    for _ in damage_blocks(sqlite, 8):
        for words in (["sql", SUM_OF_RUN.format(2)], ["frame", "2", "1"]):
            assert "calls of run 2 are damaged" in sqlite.run(*words, status=4).stderr
        assert damaged_runs(sqlite) == [2]
    assert sqlite.sql(SUM_OF_RUN.format(1)) == [expected["b1"]]


@pytest.mark.unsanitized
def test_damaged_block_in_the_extension(sqlite):
    def shell(run):
        return subprocess.run(["sqlite3", "-cmd", f".load {BUILD}/framehouse", sqlite.location,
                               SUM_OF_RUN.format(run)], capture_output=True, text=True)

    expected = store_profiles(sqlite, "b1", "b2")
    assert shell(2).stdout == "{}|{}\n".format(*expected["b2"])
    for _ in damage_blocks(sqlite, 40):
        done = shell(2)
        assert done.returncode > 0 and not done.stdout
        assert "calls of run 2 are damaged" in done.stderr
    assert shell(1).stdout == "{}|{}\n".format(*expected["b1"])


def test_overwritten_pages_are_found(sqlite):
    store_profiles(sqlite, "b1", "b2", calls=2000)
    path, page = Path(sqlite.location), 16384
    whole = shutil.copy(path, sqlite.folder / "whole")
    chance = random.Random(4)
    for number in chance.sample(range(2, path.stat().st_size // page), 10):
        shutil.copy(whole, path)
        with path.open("r+b") as file:
            file.seek(number * page)
            file.write(chance.randbytes(page))
        sqlite.run("verify", status=4)
