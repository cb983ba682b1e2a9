"""A long table of results is stored in slices, and ends up as a short one would."""
import gzip
import subprocess
import zlib

import pytest

from harness import PROGRAM
from harness.bench import measure

ROWS = 2500  # a slice has 1,000
HEADER = "device,build,metric,value,better,captured_at,driver\n"


def cells(row):
    """The rows repeat after 1,200, so equal ones are in different slices."""
    row %= 1200
    return (f"d{row % 3}", str(row // 100), "t_ms", row / 8, "", f"@{86400 * (row % 7)}",
            f"v{row}" if row % 2 else "")


def lines(rows):
    return "".join(",".join(map(str, cells(row))) + "\n" for row in rows)


def table(warehouse, rows=ROWS, name="long.csv", ending=""):
    return warehouse.write(name, HEADER + lines(range(rows)) + ending)


def ingest(warehouse, *words, **options):
    return [(row["outcome"], row.get("new_runs"))
            for row in warehouse.rows("ingest", *words, **options)]


@pytest.mark.threaded
def test_runs_keep_the_order_of_the_rows_and_files(warehouse):
    before, after = (warehouse.write(f"{name}.csv", f"metric,value\n{name}_ms,1\n")
                     for name in ("before", "after"))
    assert ingest(warehouse, before, table(warehouse), after) == [
        ("stored", 1), ("stored", ROWS), ("stored", 1)]
    assert warehouse.sql("""
        SELECT r.id, device, build, metric, m.value, captured_at, t.value AS driver FROM runs AS r
        JOIN measurements AS m ON m.run_id = r.id LEFT JOIN tags AS t ON t.run_id = r.id
        WHERE workload = 'long' ORDER BY r.id""") == [
        (row + 2, *cells(row)[:4], f"1970-01-0{row % 1200 % 7 + 1}T00:00:00Z",
         cells(row)[6] or None) for row in range(ROWS)]
    assert warehouse.value("SELECT count(DISTINCT stored_at) FROM runs WHERE id IN (2, 2501)") == 1
    assert warehouse.value("SELECT count(*) FROM unfitted") == 0
    warehouse.run("verify")


def test_a_row_is_known_however_long_its_table_is(warehouse):
    """The hash is XXH3-128 of "d0\\r\\r\\r\\r\\r0\\rt_ms\\r0\\r" and the equal rows before."""
    assert ingest(warehouse, table(warehouse, 900)) == [("stored", 900)]
    assert ingest(warehouse, "--dry-run", table(warehouse)) == [("new", ROWS - 900)]
    assert ingest(warehouse, table(warehouse)) == [("stored", ROWS - 900)]
    assert warehouse.sql("SELECT hash FROM captures WHERE run_id IN (1, 1201, 2401) "
                         "ORDER BY run_id") == [
        ("64a8127d261b7143ba83a3580b9cfd7e",),
        ("a9382f5e3c81364ee264b0c79bfc9ec4",),
        ("16ece19060476fcecccc5e627388301a",)]
    backwards = warehouse.write("long.csv", HEADER + lines(reversed(range(ROWS))))
    assert ingest(warehouse, backwards) == [("present", 0)]
    assert warehouse.value("SELECT count(*) FROM runs") == ROWS


def test_a_dry_run_stores_nothing(warehouse):
    assert ingest(warehouse, "--dry-run", table(warehouse)) == [("new", ROWS)]
    assert ingest(warehouse, table(warehouse)) == [("stored", ROWS)]


@pytest.mark.parametrize("ending, options, message", [
    ("d0,1,t_ms,N/A,,\n", [], f"long.csv:{ROWS + 2}: the value 'N/A' is not a number"),
    ("", ["--run", 1], f"it holds {ROWS} runs"),
    ("", ["--layout", "{build}/x"], "does not match the layout"),
])
def test_a_refused_table_leaves_nothing(sqlite, ending, options, message):
    sqlite.run("ingest", table(sqlite, 1, "first.csv"))
    assert message in sqlite.run("ingest", *options, table(sqlite, ending=ending), status=3).stderr
    assert sqlite.value("SELECT count(*) FROM runs") == 1


@pytest.mark.threaded
def test_a_refusal_in_the_last_slice_takes_back_the_others(warehouse):
    rows = "".join(f"odd,{row},v{row % 5}\n" for row in range(ROWS))
    bad = warehouse.write("bad.csv", f"metric,value,driver\n{rows}odd,1,\n")
    good = warehouse.write("good.csv", "metric,value,driver\nt_ms,1,v9\n")
    done = warehouse.run("ingest", "--build-from", "driver", bad, good, status=3)
    assert "bad.csv: it has no tag 'driver'" in done.stderr and "odd" not in done.stderr
    assert warehouse.sql("SELECT id, build FROM runs") == [(1, "v9")]
    assert warehouse.sql("SELECT build FROM builds") == [("v9",)]


def test_a_late_row_states_a_direction(warehouse):
    warehouse.run("ingest", table(warehouse, ending="d0,1,t_ms,5,higher,\n"))
    assert warehouse.value("SELECT better FROM metrics WHERE name = 't_ms'") == "higher"


def test_every_twin_is_named(sqlite):
    sqlite.run("ingest", table(sqlite))
    warnings = sqlite.run("ingest", "--variant", "other", table(sqlite)).stderr.splitlines()
    assert [line.split("long.csv: ")[1] for line in warnings if "same content" in line] == [
        f"run {row + 1} has the same content under other labels" for row in range(ROWS)]


def test_only_the_last_row_of_cut_data_is_incomplete(sqlite):
    cut = gzip.compress((HEADER + lines(range(ROWS))).encode())[:-8]
    assert zlib.decompressobj(31).decompress(cut).count(b"\n") == ROWS + 1
    sqlite.run("ingest", sqlite.write("cut.csv.gz", cut))
    assert sqlite.sql("SELECT id FROM runs WHERE status = 'incomplete'") == [(ROWS,)]


def test_one_run_takes_every_row(sqlite):
    sqlite.run("ingest", "--one-run", table(sqlite, 1001))
    assert sqlite.sql("SELECT run_id, count(*) FROM captures GROUP BY run_id") == [(1, 1001)]


@pytest.mark.unsanitized
def test_many_results_take_little_memory(warehouse):
    """As runs they would take 200 MB."""
    rows = "".join(f"d{row % 50},{row // 10000},t_ms,{row % 97},v{row}\n" for row in range(150_000))
    path = warehouse.write("many.csv", "device,build,metric,value,driver\n" + rows)
    for options in ["--dry-run"], [], []:
        cost = measure([PROGRAM, "ingest", *options, path], warehouse.location, runs=1)
        assert cost.megabytes < 100
    assert warehouse.value("SELECT count(*) FROM tags") == 150_000


@pytest.mark.unsanitized
def test_endless_results_are_refused_at_the_limit(sqlite):
    with subprocess.Popen(["sh", "-c", "echo metric,value; exec yes t_ms,1"],
                          stdout=subprocess.PIPE) as endless:
        with sqlite.start("ingest", "-", stdin=endless.stdout) as process:
            assert ":2000002: more than 2000000 results" in process.communicate(timeout=200)[1]
    assert process.returncode == 3
