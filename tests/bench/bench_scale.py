"""A farm's year beside 1,000 runs with detail, and a run of 50,000 frames and 5,000 programs."""
import itertools
import os
import random

from harness import CAPTURES, PROGRAM, Warehouse
from harness.bench import measure, report

HEADER = "device,workload,build,metric,value\n"
PROFILES = sorted((CAPTURES / "glretrace/history/desktop").glob("*/*"))

# Each reads one run, one setup or one build, so only the last kind may grow with the farm.
QUESTIONS = ["show 1", "calls 1", "frames 1", "frame 1 50", "compare 1 2",
             "compare 1 2 --by function",
             "runs device=lab,build=5", "explain device=lab,build=5 device=lab,build=6",
             "history device=d1,workload=w1", "check device=d1,build=5", "regressions",
             "matrix build=5", "compare build=5 build=6", "check build=5", "builds"]


def add_profiles(warehouse, builds):
    """Four runs of 11,830 calls for each build."""
    root = warehouse.folder / f"profiles-{builds[0]}"
    profiles = itertools.cycle(PROFILES)
    for build, run in itertools.product(builds, range(4)):
        (root / str(build)).mkdir(parents=True, exist_ok=True)
        os.symlink(next(profiles), root / str(build) / str(run))
    return measure([PROGRAM, "ingest", "--device", "lab", "--workload", "desktop", "--layout",
                    "{build}/*", root], warehouse.location, runs=1)


def add_measurements(warehouse, devices, builds):
    """One run of each of 50 workloads, a tenth of which regress halfway through the year."""
    draw = random.Random(builds[0])
    path = warehouse.write("farm.csv", HEADER + "".join(
        f"d{device},w{workload},{build},frame_ms,"
        f"{draw.gauss(10, 0.1) * (1.1 if workload % 10 == 1 and build > 150 else 1)}\n"
        for device in devices for workload in range(50) for build in builds))
    return measure([PROGRAM, "ingest", path], warehouse.location, runs=1)


def time_questions(warehouse):
    return [measure([PROGRAM, *question.split()], warehouse.location, status=None).seconds * 1000
            for question in QUESTIONS]


def measure_farm(folder):
    warehouse = Warehouse(folder / "farm.db", folder)
    add_profiles(warehouse, range(1, 11))
    add_measurements(warehouse, range(20), range(1, 11))
    young = time_questions(warehouse)
    report("ingest of 960 more profiles", add_profiles(warehouse, range(11, 251)).seconds, "s")
    cost = add_measurements(warehouse, range(20), range(11, 301))
    report("ingest of 290,000 more results", cost.seconds, "s")
    report("  memory", cost.megabytes, "MB")
    report("the warehouse", os.path.getsize(warehouse.location) / 1e6, "MB")
    for question, before, after in zip(QUESTIONS, young, time_questions(warehouse)):
        report(question, after, f"ms ({before:.0f} ms after 10 builds)")
    for question in "regressions", "check build=250":
        cost = measure([PROGRAM, *question.split()], warehouse.location, status=None)
        report(f"late in the year: {question}", cost.seconds * 1000, "ms", at_most=200)
    report("adding one profile to a series of 250 builds", measure(
        [PROGRAM, "ingest", "--device", "lab", "--workload", "desktop", "--build", 301,
         PROFILES[0]], warehouse.location, runs=1).seconds * 1000, "ms", at_most=500)
    report("adding one result to a device of 50 workloads", measure(
        [PROGRAM, "ingest", warehouse.write("one.csv", HEADER + "d1,w1,301,frame_ms,11\n")],
        warehouse.location, runs=1).seconds * 1000, "ms", at_most=500)


def measure_wide_run(folder):
    warehouse, draw = Warehouse(folder / "wide.db", folder), random.Random(1)
    functions = itertools.cycle(["glUseProgram", "glBindTexture", "glUniform4fv", "glDrawArrays"])
    with open(folder / "wide.txt", "w") as out:
        print("# call no gpu_start gpu_dura cpu_start cpu_dura vsize_start vsize_dura rss_start "
              "rss_dura pixels program name", file=out)
        for call in range(2_000_000):
            out.write(f"call {call} 0 0 {1 + call * 5000} {draw.randrange(50, 4000)} 0 0 0 0 0 "
                      f"{call // 4 % 5000} {next(functions)}\n" + "frame_end\n" * (call % 40 == 39))
        print("Rendered 50000 frames in 10 secs, average of 5000 fps", file=out)
    for build in 1, 2:
        cost = measure([PROGRAM, "ingest", "--build", build, folder / "wide.txt"],
                       warehouse.location, runs=1)
    report("wide run: ingest of 2 million calls", cost.seconds, "s")
    report("  memory", cost.megabytes, "MB", at_most=100)
    for question in ("calls 1 --by program", "frames 1", "frame 1 40000", "explain 1 2",
                     "compare 1 2 --by frame"):
        cost = measure([PROGRAM, *question.split()], warehouse.location, runs=3)
        report(f"  {question}", cost.seconds * 1000, "ms")


def run(folder):
    measure_farm(folder)
    measure_wide_run(folder)
