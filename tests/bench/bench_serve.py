"""`serve` on a farm's year, on both engines: each view, 20 clients at once, and its memory."""
import random
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import BEACH, Warehouse
from harness.bench import report
from harness.farm import add_measurements, add_profiles
from harness.postgres import Cluster
from harness.server import ask, serving

CLIENTS = 20
REQUESTS = 10_000

# What the page fetches after "warehouse": the parts of one stage together, and stage after stage.
CHART_OF_RESULTS = ["history-{result} setup-{result}", "measurements-0-{result_series}"]
RUN_OF_A_PROFILE = ["run-{run}", "setup-{setup} measurements-{run}-0"]
VIEWS = {
    "overview": ["regressions-25 matrix-0 runs-0 bisections", *CHART_OF_RESULTS],
    "overview of a build": ["regressions-25 matrix-{build} runs-0 bisections", *CHART_OF_RESULTS],
    "list of histories": ["series"],
    "list of runs": ["runs-0"],
    "runs of a build": ["runs-{build}"],
    "step of results": ["event-{result_event} bisections", *CHART_OF_RESULTS],
    "step of profiles": ["event-{event} bisections", "history-{setup} setup-{setup}",
                         "measurements-0-{series}"],
    "history of results": ["history-{result}", "setup-{result}", "measurements-0-{result_series}"],
    "history of profiles": ["history-{setup}", "setup-{setup}", "measurements-0-{series}"],
    "comparison of results": ["compare-{result}-{base}-{build} setup-{result} history-{result}"],
    "comparison of profiles": ["compare-{setup}-{base}-{build} setup-{setup} history-{setup}"],
    "run of results": ["run-{result_run}", "setup-{result} measurements-{result_run}-0",
                       "history-{result}"],
    "run of a profile": [*RUN_OF_A_PROFILE, "history-{setup}"],
    "frame": [*RUN_OF_A_PROFILE, "frame-{run}-50-0"],
    "shader": ["shader-{shader}"],
}


def choose_subjects(warehouse):
    def first(column, relation, condition):
        return warehouse.value(f"SELECT min({column}) FROM {relation} WHERE {condition}")

    profiles, results = "device = 'lab'", "device = 'd1' AND workload = 'w1'"
    return {"base": first("build_id", "builds", "build = '150'"),
            "build": first("build_id", "builds", "build = '151'"),
            "setup": first("id", "setups", profiles), "result": first("id", "setups", results),
            "run": first("id", "runs", profiles), "result_run": first("id", "runs", results),
            "series": first("series_id", "series_stats", profiles + " AND metric = 'cpu_cost_ns'"),
            "result_series": first("series_id", "series_stats", results),
            "event": first("event_id", "changes", profiles),
            "result_event": first("event_id", "changes", results),
            "shader": first("hash", "programs", "workload = 'beach'")}


def fetch(address, part):
    """Returns the milliseconds that it took."""
    start = time.perf_counter()
    answer = ask(address, "data?part=" + part)
    assert answer.status == 200, (part, answer.text)
    return (time.perf_counter() - start) * 1000


def open_view(address, stages):
    start = time.perf_counter()
    with ThreadPoolExecutor(6) as browser:
        for parts in stages:
            list(browser.map(lambda part: fetch(address, part), parts))
    return (time.perf_counter() - start) * 1000


def measure_views(address, views):
    for name, stages in views.items():
        median = statistics.median(open_view(address, stages) for _ in range(5))
        slowest_ms, slowest = max((fetch(address, part), part) for part in sum(stages, []))
        report(f"  {name} (slowest: {slowest}, {slowest_ms:.0f} ms)", median, "ms", at_most=300)


def measure_crowd(address, views):
    """Each client opens every view, in an order of its own and with no pause."""
    def browse(seed):
        order = random.Random(seed).sample(list(views.values()), len(views))
        return [open_view(address, stages) for stages in order]

    with ThreadPoolExecutor(CLIENTS) as clients:
        times = sum(clients.map(browse, range(CLIENTS)), [])
    report(f"  {CLIENTS} clients at once, no errors: median view", statistics.median(times), "ms")
    report("    slowest", max(times), "ms")


def resident_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) * 1024 / 1e6


def measure_memory(server, views):
    """Most requests are for a run or a history not asked for before, or for nothing that exists."""
    every_part = sorted({part for stages in views.values() for part in sum(stages, [])})

    def request(number):
        if number % 25 == 0:
            fetch(server.address, every_part[number // 25 % len(every_part)])
        elif number % 3 == 0:
            fetch(server.address, f"run-{1001 + number * 13}")
        elif number % 3 == 1:
            fetch(server.address, f"history-{2 + number % 1000}")
        else:
            fetch(server.address, f"shader-{number:064x}")

    sizes = []
    with ThreadPoolExecutor(4) as clients:
        # The first round fills SQLite's caches of pages.
        for numbers in range(2000), range(2000, 2000 + REQUESTS):
            list(clients.map(request, numbers))
            sizes.append(resident_megabytes(server))
    report("  memory", sizes[0], "MB")
    report(f"  its growth over {REQUESTS:,} more requests", sizes[1] - sizes[0], "MB", at_most=5)


def measure_server(engine, location, folder):
    folder.mkdir()
    warehouse = Warehouse(location, folder)
    add_profiles(warehouse, range(1, 251))
    add_measurements(warehouse, range(20), range(1, 301))
    # For its shaders. On the main branch, its builds would be the farm's newest.
    warehouse.run("ingest", "--device", "desk", "--workload", "beach", "--branch", "beach",
                  "--layout", "{build}/*", BEACH)
    warehouse.run("ingest", BEACH / "beach.trace")
    subjects = choose_subjects(warehouse)
    views = {name: [stage.format(**subjects).split() for stage in ["warehouse", *stages]]
             for name, stages in VIEWS.items()}
    report(engine, warehouse.value("SELECT count(*) FROM runs") / 1000, "thousand runs")
    with serving(warehouse) as server:
        measure_views(server.address, views)
        measure_crowd(server.address, views)
        measure_memory(server, views)


def run(folder):
    measure_server("SQLite", folder / "farm.db", folder / "sqlite")
    with Cluster(durable=True) as cluster:
        measure_server("PostgreSQL", cluster.new_database(), folder / "postgres")
