"""Simulated glretrace profiles, in which every time is known.

A call takes its function's usual time, times its whole run's slowness, times its own noise.
"""
import math
import random

HEADER = ("# call no gpu_start gpu_dura cpu_start cpu_dura vsize_start vsize_dura rss_start "
          "rss_dura pixels program name\n")
STARTUP = [("glCompileShader", 0, 2e6), ("glCompileShader", 0, 1e6), ("glLinkProgram", 0, 3e6)]
FRAME = [("glClear", 0, 40e3), ("glBindTexture", 1, 5e3), ("glUniform4fv", 1, 4e3),
         ("glDrawArrays", 1, 90e3), ("glBufferSubData", 2, 20e3), ("glBindBuffer", 2, 3e3),
         ("glDrawArrays", 2, 60e3)]
FRAMES = 40


def unchanged(function, program, frame):
    return 1


def profile(seed, factor=unchanged, slowness=1, run_noise=0.15):
    """`factor` says how much slower a call of a function and program is in a frame."""
    draw = random.Random(seed)
    slowness *= math.exp(draw.gauss(0, run_noise))
    own = {call: math.exp(draw.gauss(0, 0.01)) for call in STARTUP + FRAME}
    lines, now, number = [HEADER], 1000, 0
    for frame in range(FRAMES + 1):
        for call in FRAME if frame else STARTUP:
            function, program, usual = call
            ns = round(usual * slowness * own[call] * factor(function, program, frame)
                       * math.exp(draw.gauss(0, 0.02)))
            number += 1
            lines.append(f"call {number} 0 0 {now} {ns} 0 0 0 0 0 {program} {function}\n")
            now += ns
        lines.append("frame_end\n")
    seconds = now / 1e9
    return "".join(lines) + (f"Rendered {FRAMES + 1} frames in {seconds} secs, "
                             f"average of {(FRAMES + 1) / seconds} fps\n")


def write_history(warehouse, workload, builds, runs=lambda build: 3, **options):
    """Writes replays/{workload}/{build}/{run}. Each option is a function of the build."""
    for build in builds:
        for run in range(runs(build)):
            warehouse.write(f"replays/{workload}/{build}/{run}", profile(
                f"{workload} {build} {run}", **{key: of(build) for key, of in options.items()}))


def ingest_history(warehouse, *options):
    warehouse.run("ingest", "--device", "lab", "--layout", "{workload}/{build}/*", *options,
                  "replays")


def from_build(first, function, size, program=None, frames=range(FRAMES + 1), until=math.inf):
    """A `factor` for write_history(): some calls take `size` times as long in some builds."""
    def factor(its_function, its_program, frame):
        hit = its_function == function and program in (None, its_program) and frame in frames
        return size if hit else 1
    return lambda build: factor if first <= build < until else unchanged
