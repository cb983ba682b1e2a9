"""Describing a trace beside `apitrace dump`, and half a million shaders' statistics."""
import os
import random
import subprocess
from statistics import median

from harness import PROGRAM
from harness.bench import measure, remove_database, report
from harness.devices import Display

TURNS = 15
SHADERS = 500_000
STAGES = ["VS SIMD8", "FS SIMD8", "FS SIMD16", "FS SIMD32"]


def describe_trace(folder):
    trace, location = folder / "glmark2.trace", folder / "trace.db"
    with Display() as display:
        subprocess.run(["apitrace", "trace", "-o", trace, "glmark2", "-s", "64x64", "-b",
                        "ideas:nframes=2000", "-b", "desktop:nframes=1000",
                        "-b", "shading:nframes=50"],
                       env={**os.environ, **display.variables, "LP_NUM_THREADS": "0"},
                       check=True, capture_output=True)
    # In turns, so that a change in the machine's speed falls on both.
    peer, ours = [], []
    for _ in range(TURNS):
        peer.append(measure(["apitrace", "dump", trace], runs=1).seconds)
        remove_database(location)
        ours.append(measure([PROGRAM, "ingest", trace], location, 1).seconds)
    report("apitrace dump", median(peer), "s")
    report("describing the trace", median(ours), "s")
    report("that over apitrace dump", median(ours) / median(peer), "times", at_most=1.5)


def write_statistics(path, changed_share):
    """In the order in which threads finish, which is none."""
    draw, change = random.Random(1), random.Random(2)
    files = draw.sample(range(SHADERS // len(STAGES)), SHADERS // len(STAGES))
    with path.open("w") as out:
        for file in files:
            for stage in STAGES:
                count = draw.randrange(20, 3000)
                count += change.randrange(-9, 6) if change.random() < changed_share else 0
                out.write(f"shaders/games/title-{file % 900}/{file}.shader_test - {stage} shader: "
                          f"{count} inst, {count % 3} loops, {7 * count} cycles, 0:0 spills:fills, "
                          f"{file % 20} sends, scheduled with mode top-down, Promoted 2 constants, "
                          f"compacted {16 * count} to {11 * count} bytes.\n\n")


def run(folder):
    describe_trace(folder)
    location = folder / "statistics.db"
    for build, changed_share in [("b1", 0), ("b2", 0.2)]:
        write_statistics(folder / build, changed_share)
    ingest = [PROGRAM, "ingest", "--workload", "shader-db", "--build"]
    loading = measure([*ingest, "b1", folder / "b1"], location, 3,
                      lambda: remove_database(location))
    report(f"loading the statistics of {SHADERS:,} shaders", loading.seconds, "s", at_most=10)
    report("its memory", loading.megabytes, "MB", at_most=300)
    report("bytes for each shader", location.stat().st_size / SHADERS)
    measure([*ingest, "b2", folder / "b2"], location, 1)
    comparing = measure([PROGRAM, "compare", "build=b1", "build=b2"], location)
    report("comparing two builds", comparing.seconds, "s", at_most=2)
    report("its memory", comparing.megabytes, "MB")
    listing = measure([PROGRAM, "compare", "build=b1", "build=b2", "--by", "shader"], location, 3)
    report("listing the most hurt, of a fifth that changed", listing.seconds, "s")
