"""The runs of a farm: results from many devices, and profiles from one."""
import itertools
import os
import random

from . import HISTORY, PROGRAM
from .bench import measure

HEADER = "device,workload,build,metric,value\n"
PROFILES = sorted((HISTORY / "desktop").glob("*/*"))


def ingest(warehouse, *words):
    return measure([PROGRAM, "ingest", *words], warehouse.location, runs=1)


def add_profiles(warehouse, builds):
    """Four runs of 11,830 calls for each build."""
    root = warehouse.folder / f"profiles-{builds[0]}"
    profiles = itertools.cycle(PROFILES)
    for build, run in itertools.product(builds, range(4)):
        (root / str(build)).mkdir(parents=True, exist_ok=True)
        os.symlink(next(profiles), root / str(build) / str(run))
    return ingest(warehouse, "--device", "lab", "--workload", "desktop", "--layout", "{build}/*",
                  root)


def add_measurements(warehouse, devices, builds):
    """One run of each of 50 workloads, a tenth of which regress halfway through the year."""
    draw = random.Random(builds[0])
    return ingest(warehouse, warehouse.write("farm.csv", HEADER + "".join(
        f"d{device},w{workload},{build},frame_ms,"
        f"{draw.gauss(10, 0.1) * (1.1 if workload % 10 == 1 and build > 150 else 1)}\n"
        for device in devices for workload in range(50) for build in builds)))


def add_one_profile(warehouse, build):
    return ingest(warehouse, "--device", "lab", "--workload", "desktop", "--build", build,
                  PROFILES[0])


def add_one_result(warehouse, build):
    return ingest(warehouse, warehouse.write("one.csv", f"{HEADER}d1,w1,{build},frame_ms,11\n"))
