"""A farm's year beside 1,000 runs with detail, and a run of 50,000 frames and 5,000 programs."""
import itertools
import os
import random

from harness import PROGRAM, Warehouse
from harness.bench import measure, measure_question, report
from harness.farm import add_measurements, add_one_profile, add_one_result, add_profiles
from harness.simulated import HEADER

# Each is timed early and late in the year, to show which grow with the farm.
QUESTIONS = ["show 1", "calls 1", "frames 1", "frame 1 50", "compare 1 2",
             "compare 1 2 --by function",
             "runs device=lab,build=5", "explain device=lab,build=5 device=lab,build=6",
             "history device=d1,workload=w1", "check device=d1,build=5", "regressions",
             "matrix build=5", "compare build=5 build=6", "check build=5", "builds"]


def time_questions(warehouse):
    return [measure_question(question, warehouse).seconds * 1000 for question in QUESTIONS]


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
        cost = measure_question(question, warehouse)
        report(f"late in the year: {question}", cost.seconds * 1000, "ms", at_most=200)
    report("adding one profile to a series of 250 builds",
           add_one_profile(warehouse, 301).seconds * 1000, "ms", at_most=500)
    report("adding one result to a device of 50 workloads",
           add_one_result(warehouse, 301).seconds * 1000, "ms", at_most=500)


def measure_wide_run(folder):
    warehouse, draw = Warehouse(folder / "wide.db", folder), random.Random(1)
    functions = itertools.cycle(["glUseProgram", "glBindTexture", "glUniform4fv", "glDrawArrays"])
    with open(folder / "wide.txt", "w") as out:
        out.write(HEADER)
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
        cost = measure_question(question, warehouse, runs=3)
        report(f"  {question}", cost.seconds * 1000, "ms")


def run(folder):
    measure_farm(folder)
    measure_wide_run(folder)
