"""A night's folder of small compressed profiles, with its fit, beside DuckDB.

To measure your own, set BENCH_FOLDER to one that is laid out as WORKLOAD/BUILD/NAME.zst.
"""
import os
import subprocess
from pathlib import Path

from harness import HISTORY, PROGRAM, Warehouse, duckdb
from harness.bench import measure, remove_database, report

# Copies of the shipped histories. Each starts with its program's path, so no two files are alike.
WORKLOADS = ["desktop", "gears", "gears-2", "gears-3", "gears-4", "gears-5"]


def write_night(root):
    for workload in WORKLOADS:
        history = HISTORY / workload.split("-")[0]
        for profile in history.glob("*/*"):
            text = f"/{workload}\n".encode() + subprocess.check_output(["zstd", "-dc", profile])
            copy = root / workload / profile.relative_to(history)
            copy.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run(["zstd", "-qo", copy], input=text, check=True)
    return root


def run(folder):
    night = Path(os.environ.get("BENCH_FOLDER") or write_night(folder / "night")).resolve()
    database = folder / "warehouse.db"
    os.sync()

    def ingest(*words):
        return measure([PROGRAM, "ingest", "--layout", "{workload}/{build}/*", *words], database,
                       runs=11, before=lambda: remove_database(database))

    cost = ingest(night)
    [(files, calls)] = Warehouse(database, folder).sql("SELECT count(*), sum(calls) FROM captures")
    report(f"{files} profiles, {calls:,} calls", cost.seconds, "s")
    report("  memory", cost.megabytes, "MB")
    peer = duckdb.load(folder / "peer.duckdb", duckdb.CALLS, night / "*/*/*.zst", calls)
    if peer:
        report("  against DuckDB", peer / cost.seconds, "times", at_least=2)
    report("with --jobs 1", ingest("--jobs", 1, night).seconds, "s")
    subprocess.run(["tar", "-cf", folder / "night.tar", "-C", night, "."], check=True)
    report("as a tar archive", ingest(folder / "night.tar").seconds, "s")
