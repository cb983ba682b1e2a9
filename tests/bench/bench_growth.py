"""Whether back-filling a folder, and thousands of branches, cost more than their share."""
import itertools
import os
import random

from harness import PROGRAM, Warehouse
from harness.bench import measure, report
from harness.farm import PROFILES
from harness.postgres import Cluster

HEADER = "workload,branch,build,metric,value\n"
WORKLOADS = 10
MAIN_BUILDS = 1000


def seconds(warehouse, *words):
    return measure([PROGRAM, *words], warehouse.location, runs=1).seconds


def report_growth(what, seconds_by_size):
    """Each size is four times the one before, so a square would show as 16."""
    for size, taken in seconds_by_size.items():
        report(what.format(f"{size:,}"), taken, "s")
    *_, before, last = seconds_by_size.values()
    report("  the last over the one before", last / before, "times", at_most=6)


def write_summary(path, build):
    fps = 100 + random.Random(build).random()
    path.write_text(f"Rendered 1000 frames in {1000 / fps:.5f} secs, average of {fps:.4f} fps\n")


def write_failure(path, build):
    path.write_text("error: unable to open display :0\n")


def link_profile(path, build):
    os.symlink(PROFILES[build % len(PROFILES)], path)


def back_fill(folder, write, builds):
    root = folder / f"{write.__name__}-{builds}"
    for build in range(builds):
        (root / str(build)).mkdir(parents=True)
        write(root / str(build) / "run", build)
    return seconds(Warehouse(root.with_suffix(".db"), folder),
                   "ingest", "--workload", "w", "--layout", "{build}/*", root)


def ingest_results(warehouse, builds):
    """Every workload in each of `builds`, which are pairs of a branch and a name."""
    draw = random.Random(1)
    return seconds(warehouse, "ingest", warehouse.write("results.csv", HEADER + "".join(
        f"w{workload},{branch},{build},frame_ms,{draw.gauss(10, 0.1)}\n"
        for branch, build in builds for workload in range(WORKLOADS))))


def merge_requests(numbers):
    return [(f"mr{number}", push) for number, push in itertools.product(numbers, range(3))]


def time_branches(warehouse, count):
    ingest_results(warehouse, [("main", build) for build in range(MAIN_BUILDS)])
    policy = warehouse.write("policy.json", '{"rules": [{"threshold_pct": 2}]}')
    return {
        "ingest of {} branches": ingest_results(warehouse, merge_requests(range(count))),
        "one more branch beside {}": ingest_results(warehouse, merge_requests([count])),
        "saying where it starts, beside {}": seconds(
            warehouse, "builds", "--branch", f"mr{count}", "--from", MAIN_BUILDS - 1),
        "one more build of main beside {}": ingest_results(warehouse, [("main", MAIN_BUILDS)]),
        "policy with {} branches": seconds(warehouse, "policy", policy),
    }


def measure_branches(engine, warehouses):
    times = {count: time_branches(warehouse, count) for count, warehouse in warehouses.items()}
    for what in next(iter(times.values())):
        report_growth(f"{engine}: {what}", {count: times[count][what] for count in times})


def run(folder):
    for kind, write in [("frame rates", write_summary), ("one failure", write_failure),
                        ("profiles", link_profile)]:
        report_growth(f"back-fill of {{}} builds of {kind}",
                      {builds: back_fill(folder, write, builds) for builds in (250, 1000, 4000)})
    measure_branches("SQLite", {count: Warehouse(folder / f"branches-{count}.db", folder)
                                for count in (250, 1000, 4000)})
    with Cluster() as cluster:
        measure_branches("PostgreSQL", {count: Warehouse(cluster.new_database(), folder)
                                        for count in (250, 1000)})
