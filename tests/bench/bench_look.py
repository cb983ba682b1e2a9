"""The console, plots, export and the report, on large runs and on many."""
import statistics
import subprocess
import time

from harness import CAPTURES, PROGRAM, Warehouse, environment
from harness.bench import measure, report
from harness.browser import start_browser
from harness.kernel_traces import Event, as_text
from harness.profiles import grow_profile

# Both answer once the next frame has been drawn.
DRAWN = """const look = () => requestAnimationFrame(document.querySelector("[aria-busy=true]")
    ? look : () => setTimeout(() => arguments[0](performance.now())));
    look();"""
ZOOM = """const [key, done] = arguments, start = performance.now();
    document.querySelector("canvas").dispatchEvent(new KeyboardEvent("keydown", { key }));
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));"""


def console_milliseconds(warehouse, script):
    start = time.perf_counter()
    subprocess.run([PROGRAM, "console", "1", "2"], input=script, text=True, check=True,
                   capture_output=True, env=environment(warehouse.location))
    return 1000 * (time.perf_counter() - start)


def large_runs(folder):
    warehouse = Warehouse(folder / "large.db", folder)
    calls = grow_profile(folder / "large.prof", 7)
    for build in "12":
        warehouse.run("ingest", "large.prof", "--build", build)
    print(f"  two stored runs of {calls:,} calls")
    for script, limit in ("show-prof", 100), ("compare-profiles", None):
        times = [console_milliseconds(warehouse, script) for _ in range(5)]
        report(f"console, opened and answering {script}", statistics.median(times), "ms",
               at_most=limit)
    for words in ("plot frames 1 2", "plot calls 1 -f Draw", "export profile 1", "export trace 1"):
        cost = measure([PROGRAM, *words.split()], warehouse.location, runs=1)
        report(f"{words} (in {cost.megabytes:.0f} MB)", cost.seconds, "s")


def load_seconds(browser, address):
    browser.get("about:blank")
    browser.get(address)
    return browser.execute_async_script(DRAWN) / 1000


def many_runs(folder, browser):
    warehouse, page = Warehouse(folder / "many.db", folder), folder / "many.html"
    for device in range(14):
        warehouse.run("ingest", "--device", f"board{device}", "--layout", "{workload}/{build}/*",
                      CAPTURES / "glretrace/history")
    print(f"  {warehouse.value('SELECT count(*) FROM runs'):,} runs with calls")
    cost = measure([PROGRAM, "report", "-o", page], warehouse.location, runs=3)
    report("report, written", cost.seconds, "s", at_most=2)
    report("report, size", page.stat().st_size / 1e6, "MB", at_most=5)
    report("report, loaded and drawn", statistics.median(
        load_seconds(browser, page.as_uri()) for _ in range(3)), "s", at_most=1)


def many_results(folder):
    warehouse = Warehouse(folder / "results.db", folder)
    rows = (f"board{n % 5},game{n // 5 % 4},{n // 20},fps,{60 + n % 7 / 10}\n" for n in range(1000))
    warehouse.run("ingest", warehouse.write(
        "results.csv", "device,workload,build,metric,value\n" + "".join(rows)))
    cost = measure([PROGRAM, "report", "-o", "-"], warehouse.location, runs=3)
    report("report of 1,000 plain results, written", cost.seconds, "s", at_most=2)


def request_events(count):
    stages = [(0, "add"), (5, "submit"), (40, "in"), (130, "out")]
    for n in range(count):
        fields = {"ctx": 1 + n % 10, "seqno": 1 + n // 10, "class": n % 2, "completed": 1}
        for microseconds, stage in stages:
            yield Event(10**9 + (n * 150 + microseconds) * 1000, 0, 7, "i915_request_" + stage,
                        fields)


def long_timeline(folder, browser):
    warehouse, page = Warehouse(folder / "kernel.db", folder), folder / "kernel.html"
    warehouse.run("ingest", warehouse.write("trace.txt", as_text(request_events(100_000))))
    print(f"  a trace of {warehouse.value('SELECT count(*) FROM requests'):,} requests")
    cost = measure([PROGRAM, "report", "-o", page], warehouse.location, runs=1)
    report(f"report, written ({page.stat().st_size / 1e6:.1f} MB)", cost.seconds, "s")
    report("timeline, loaded and drawn", load_seconds(browser, page.as_uri() + "#run?id=1"), "s")
    steps = [browser.execute_async_script(ZOOM, key) for key in "+" * 10 + "-" * 10]
    report("timeline, slowest of 20 steps of zoom", max(steps), "ms", at_most=100)


def run(folder):
    large_runs(folder)
    with start_browser() as browser:
        many_runs(folder, browser)
        many_results(folder)
        long_timeline(folder, browser)
