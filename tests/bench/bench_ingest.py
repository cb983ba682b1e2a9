"""A real profile of 2.8 million calls: ingest and questions, beside DuckDB."""
import os
import subprocess

from harness import PROGRAM, Warehouse, duckdb
from harness.bench import measure, remove_database, report
from harness.profiles import grow_profile

GROUP = """SELECT name, count(*), sum(cpu_dura), avg(cpu_dura), max(cpu_dura), sum(gpu_dura)
    FROM loaded GROUP BY name ORDER BY 3 DESC"""


def measure_ingest(profile, calls, database, runs):
    cost = measure([PROGRAM, "ingest", profile], database, runs,
                   before=lambda: remove_database(database))
    report(f"ingest of {calls:,} calls from {profile.name}", cost.seconds, "s")
    report("  memory", cost.megabytes, "MB", at_most=100)
    report("  size", database.stat().st_size / calls, "bytes/call", at_most=3.7)
    return cost.seconds


def race_duckdb(profile, calls, database, peer, lead):
    seconds = measure_ingest(profile, calls, database, runs=15)
    of_peer = duckdb.load(peer, duckdb.CALLS, profile, calls)
    if of_peer:
        report("  against DuckDB", of_peer / seconds, "times", at_least=lead)


def measure_grouping(peer, calls):
    """DuckDB's seconds, or None without it."""
    if not peer.exists():
        return None
    seconds = measure(["duckdb", "-readonly", peer, GROUP], runs=21).seconds
    report("DuckDB: size", peer.stat().st_size / calls, "bytes/call")
    report("DuckDB: GROUP BY function", seconds * 1000, "ms")
    return seconds


def measure_questions(database, stored, peer):
    for words in ["calls", 1], ["compare", 1, 2], ["compare", 1, 2, "--by", "function"]:
        seconds = measure([PROGRAM, *words], database, runs=21).seconds
        report(f"{' '.join(map(str, words))}, {stored} runs stored", seconds * 1000, "ms")
        if peer:
            report("  against DuckDB's GROUP BY", peer / seconds, "times", at_least=2)


def run(folder):
    profile, database = folder / "profile.txt", folder / "warehouse.db"
    warehouse = Warehouse(database, folder)
    calls = grow_profile(profile, 7)
    subprocess.run(["zstd", "-q", profile], check=True)
    os.sync()
    race_duckdb(folder / "profile.txt.zst", calls, database, folder / "peer.duckdb", lead=4.5)
    race_duckdb(profile, calls, database, folder / "peer.duckdb", lead=7)
    peer = measure_grouping(folder / "peer.duckdb", calls)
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
