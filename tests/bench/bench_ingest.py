"""A real profile of 2.8 million calls: ingest and questions, beside DuckDB."""
import os
import shutil
import subprocess

from harness import PROGRAM, Warehouse
from harness.bench import measure, remove_database, report
from harness.profiles import grow_profile

COLUMNS = ["kind", "no", "gpu_start", "gpu_dura", "cpu_start", "cpu_dura", "vsize_start",
           "vsize_dura", "rss_start", "rss_dura", "pixels", "program", "name"]
TYPES = {name: "VARCHAR" if name in ("kind", "name") else "BIGINT" for name in COLUMNS}
LOAD = f"""CREATE TABLE calls AS SELECT * EXCLUDE (kind) FROM read_csv(getenv('PROFILE'),
    delim = ' ', header = false, skip = 1, columns = {TYPES}, auto_detect = false,
    null_padding = true, ignore_errors = true) WHERE kind = 'call'"""
GROUP = """SELECT name, count(*), sum(cpu_dura), avg(cpu_dura), max(cpu_dura), sum(gpu_dura)
    FROM calls GROUP BY name ORDER BY 3 DESC"""


def measure_duckdb(profile, calls):
    """Seconds to load and to group, or None without DuckDB."""
    if not shutil.which("duckdb"):
        print("  DuckDB is absent, so there is no peer: install conda-forge's duckdb-cli")
        return None
    database = profile.with_suffix(".duckdb")
    os.environ["PROFILE"] = str(profile)
    load = measure(["duckdb", database, LOAD], before=lambda: remove_database(database))
    assert int(subprocess.check_output(["duckdb", "-csv", "-noheader", database,
                                        "SELECT count(*) FROM calls"])) == calls
    group = measure(["duckdb", "-readonly", database, GROUP], runs=21)
    version = subprocess.check_output(["duckdb", "--version"], text=True).split()[0]
    report(f"DuckDB {version}: read_csv", load.seconds, "s")
    report("DuckDB: size", database.stat().st_size / calls, "bytes/call")
    report("DuckDB: GROUP BY function", group.seconds * 1000, "ms")
    return load.seconds, group.seconds


def measure_ingest(profile, calls, database, runs):
    cost = measure([PROGRAM, "ingest", profile], database, runs,
                   before=lambda: remove_database(database))
    report(f"ingest of {calls:,} calls", cost.seconds, "s")
    report("  memory", cost.megabytes, "MB", at_most=100)
    report("  size", database.stat().st_size / calls, "bytes/call", at_most=5)
    return cost.seconds


def measure_questions(database, stored, peer):
    for words in ["calls", 1], ["compare", 1, 2], ["compare", 1, 2, "--by", "function"]:
        seconds = measure([PROGRAM, *words], database, runs=21).seconds
        report(f"{' '.join(map(str, words))}, {stored} runs stored", seconds * 1000, "ms")
        if peer:
            report("  against DuckDB's GROUP BY", peer[1] / seconds, "times", at_least=2)


def run(folder):
    profile, database = folder / "profile.txt", folder / "warehouse.db"
    warehouse = Warehouse(database, folder)
    calls = grow_profile(profile, 7)
    os.sync()
    peer = measure_duckdb(profile, calls)
    seconds = measure_ingest(profile, calls, database, runs=9)
    if peer:
        report("  against DuckDB", peer[0] / seconds, "times", at_least=4)
    scan = measure([PROGRAM, "sql", "SELECT sum(cpu_ns) FROM calls"], database)
    report("SELECT sum(cpu_ns) FROM calls", calls / scan.seconds / 1e6, "M calls/s", at_least=10)
    report("one frame's calls", measure([PROGRAM, "frame", 1, 3000], database).seconds * 1000, "ms")
    warehouse.run("ingest", "--build", 2, profile)
    measure_questions(database, 2, peer)
    for build in range(3, 101):
        warehouse.run("ingest", "--build", build, profile)
    measure_questions(database, 100, peer)
    remove_database(database)
    measure_ingest(profile, grow_profile(profile, 70), database, runs=1)
