"""Ingesting a MangoHud log of a million frames, beside DuckDB, and one at the limit."""
import random

from harness import PROGRAM, duckdb
from harness.bench import measure, remove_database, report

FRAMES = 1_000_000
MOST_FRAMES = 10_000_000
ROWS = "SELECT * FROM read_csv(getenv('FILES'), skip = 2, header = true)"
HEADER = """os,cpu,gpu,ram,kernel,driver,cpuscheduler
Debian GNU/Linux 12,Example CPU,Example GPU,32768000,6.1.0,4.6 Mesa 24.1.0,performance
fps,frametime,cpu_load,cpu_power,gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_mem_clock,\
gpu_vram_used,gpu_power,ram_used,swap_used,process_rss,cpu_mhz,elapsed
"""


def write_log(path, frames):
    """A game at about 140 fps, whose sensors refresh twice a second, as MangoHud's do."""
    rng = random.Random(1)
    elapsed, refreshed, sensors = 0, -1, ""
    with open(path, "w") as log:
        log.write(HEADER)
        for _ in range(frames):
            frame_ms = rng.lognormvariate(1.95, 0.15)
            elapsed += round(frame_ms * 1e6)
            if elapsed // 500_000_000 != refreshed:
                refreshed = elapsed // 500_000_000
                sensors = ",".join(f"{value:g}" for value in (
                    rng.uniform(15, 40), rng.uniform(40, 70), rng.randint(85, 99),
                    rng.randint(55, 65), rng.randint(60, 70), rng.randint(2400, 2600), 1258,
                    rng.uniform(4, 5), rng.randint(200, 260), rng.uniform(10, 11), 0,
                    rng.uniform(3, 4), rng.randint(4000, 5000)))
            log.write(f"{1000 / frame_ms:g},{frame_ms:g},{sensors},{elapsed}\n")


def ingest(folder, frames, runs=5):
    log, database = folder / f"{frames}.csv", folder / f"{frames}.db"
    write_log(log, frames)
    cost = measure([PROGRAM, "ingest", log], database, runs,
                   before=lambda: remove_database(database))
    return cost, log, database


def compare_with_duckdb(log, seconds):
    database = log.with_suffix(".duckdb")
    peer = duckdb.load(database, ROWS, log, FRAMES)
    if peer:
        report("  against DuckDB", peer / seconds, "times")
        report("DuckDB: size", database.stat().st_size / 1e6, "MB")


def run(folder):
    quarter, _, _ = ingest(folder, FRAMES // 4)
    cost, log, database = ingest(folder, FRAMES)
    stored = sum(file.stat().st_size for file in folder.glob(database.name + "*"))
    report("a million frames: time", cost.seconds, "s", at_most=3)
    report("a million frames: memory", cost.megabytes, "MB", at_most=150)
    report("a million frames: warehouse", stored / 1e6, "MB", at_most=log.stat().st_size / 1e6)
    report("time for a frame, over that in a log a quarter as long",
           cost.seconds / quarter.seconds / 4, "x", at_most=1.25)
    report("samples of that run", measure([PROGRAM, "samples", 1], database).seconds, "s")
    compare_with_duckdb(log, cost.seconds)
    most, _, _ = ingest(folder, MOST_FRAMES, runs=1)
    report("ten million frames: time", most.seconds, "s")
    report("ten million frames: memory", most.megabytes, "MB", at_most=300)
