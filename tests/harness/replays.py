"""Records real glretrace histories with known changes in them, and scores what is found there.

A history is FOLDER/replays/{workload}/{build}/run{N}.txt.zst, with FOLDER/truth.json. Its last
workload never changes, and for four builds the whole machine seems a fifth slower.
"""
import json
import os
import random
import statistics
import subprocess
from collections import Counter, defaultdict

from . import ROOT

BUILDS = [f"b{number:02}" for number in range(1, 23)]
FRAMES = 150
# By the exit status of a gate.
OUTCOMES = {0: "passed", 1: "failed", 5: "undecided"}
SCENES = {
    "buffer": "buffer:update-method=subdata:columns=40:rows=10",
    "desktop": "desktop:effect=shadow",
    "ideas": "ideas",
    "jellyfish": "jellyfish",
    "pulsar": "pulsar:quads=12:texture=true",
    "shadow": "shadow",
}
# Those that slow_gl.c wraps and that a frame spends time in.
STEADY = {"glBindFramebufferEXT", "glBufferSubData", "glClear", "glDrawArrays", "glDrawElements",
          "glUseProgram"}


class Recorder:
    """Traces and replays on a display, with a driver that can be slowed down."""

    def __init__(self, display, folder):
        self.folder = folder
        self.variables = {**os.environ, **display.variables, "LP_NUM_THREADS": "0"}
        self.shim = folder / "slow_gl.so"
        subprocess.run(["cc", "-D_GNU_SOURCE", "-O2", "-shared", "-fPIC", "-o", self.shim,
                        ROOT / "tests/harness/slow_gl.c",
                        "-Wl,-soname,libGL.so.1,-Bsymbolic,--no-as-needed", "-l:libGLX.so.0",
                        "-l:libOpenGL.so.0"], check=True)

    def trace(self, scene):
        path = self.folder / f"{scene}.trace"
        if not path.exists():
            subprocess.run(["apitrace", "trace", "-o", path, "glmark2", "-s", "96x96", "-b",
                            f"{SCENES[scene]}:nframes={FRAMES}"],
                           env=self.variables, check=True, capture_output=True)
        return path

    def replay(self, trace, **variables):
        return subprocess.run(["glretrace", "--pcpu", "--pgpu", "--min-cpu-time=0", trace],
                              env={**self.variables, "LD_PRELOAD": self.shim, **variables},
                              check=True, capture_output=True, text=True).stdout

    def shares(self, trace, shortest_ns=0):
        """Of the steady CPU time, for each function and program whose calls are that long."""
        times = defaultdict(list)
        for line in self.replay(trace).split("frame_end", 1)[1].splitlines():
            if line.startswith("call "):
                words = line.split()
                times[words[12], int(words[11])].append(int(words[5]))
        cost = {pair: len(ns) * statistics.median(ns) for pair, ns in times.items()}
        return {pair: cost[pair] / sum(cost.values()) for pair in cost
                if statistics.median(times[pair]) >= shortest_ns}

    def costly_pairs(self, trace):
        return sorted(pair for pair, share in self.shares(trace).items()
                      if pair[0] in STEADY and share >= 0.03)

    def record(self, folder, seed, traces):
        draw = random.Random(seed)
        first_slow = draw.randrange(7, 15)
        slow_builds = BUILDS[first_slow:first_slow + 4]
        free = [at for at in range(4, 21) if not first_slow - 1 <= at <= first_slow + 4]
        changes = [change for trace in traces[:-1]
                   for change in plan(draw, trace.stem, self.costly_pairs(trace), free)]
        for build in BUILDS:
            for run in 1, 2, 3:
                for trace in traces:
                    path = folder / "replays" / trace.stem / build / f"run{run}.txt"
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(self.replay(
                        trace, CLOCK="1.2" if build in slow_builds else "1",
                        **slowdowns(trace.stem, build, changes)))
        subprocess.run(["zstd", "-qr", "--rm", folder / "replays"], check=True)
        (folder / "truth.json").write_text(json.dumps({
            "labels": "injected", "seed": seed, "builds": BUILDS, "changes": changes,
            "workloads": [trace.stem for trace in traces],
            "machine": [{"first_build": slow_builds[0], "last_build": slow_builds[-1]}]}, indent=1))


def spaced_builds(draw, free):
    """Four places, at least two builds apart; the second is also two from its revert."""
    while True:
        places = draw.sample(free, 4)
        edges = sorted([*places, places[1] + 2])
        if places[1] + 2 in free and all(b - a >= 2 for a, b in zip(edges, edges[1:])):
            return places


def plan(draw, workload, pairs, free):
    changes = []
    kinds = ["function", "reverted", *draw.sample(["program", "scene", "startup", "stutter"], 2)]
    for kind, at in zip(kinds, spaced_builds(draw, free)):
        function, program = draw.choice(pairs)
        size, frames = draw.choice([15, 20, 25, 30, 40]), (0, FRAMES)
        if kind == "startup":
            function = draw.choice(["glCompileShader", "glLinkProgram"])
            size = draw.choice([50, 80])
        if kind == "scene":
            first = draw.randrange(1, FRAMES - FRAMES // 4)
            size, frames = draw.choice([50, 100]), (first, first + FRAMES // 4)
        if kind != "program" or not function.startswith("glDraw"):
            program = None
        change = {"workload": workload, "build": BUILDS[at], "direction": "worse", "kind": kind,
                  "function": function, "program": program, "size_pct": size, "frames": frames}
        changes.append(change)
        if kind == "reverted":
            changes.append({**change, "build": BUILDS[at + 2], "direction": "better",
                            "kind": "revert"})
            change["reverted_at"] = BUILDS[at + 2]
    return changes


def is_in_effect(change, workload, build):
    return ((change["workload"], change["direction"]) == (workload, "worse")
            and change["build"] <= build < change.get("reverted_at", "z"))


def slowdowns(workload, build, changes):
    """The variables that tell slow_gl.c of the changes in effect."""
    rules, stutter = [], ""
    for change in (change for change in changes if is_in_effect(change, workload, build)):
        if change["kind"] == "stutter":
            stutter = f"{change['function']}:30:6000"
        else:
            program = "*" if change["program"] is None else change["program"]
            first, last = change["frames"]
            share = change["size_pct"] / 100
            rules.append(f"{change['function']}:{program}:{share}:{first}-{last}")
    return {"SLOW": ",".join(rules), "STUTTER": stutter}


def builds_apart(one, other):
    return abs(BUILDS.index(one) - BUILDS.index(other))


def names_culprit(row, change):
    return row["function"] == change["function"] and change["program"] in (None, row["program"])


def score_gate(warehouse, truth, workload, build, score):
    status = warehouse.run("check", f"build={build}", "--workload", workload, "--strict",
                           status=None).returncode
    ages = {builds_apart(build, change["build"]) for change in truth["changes"]
            if is_in_effect(change, workload, build)}
    [slow] = truth["machine"]
    if 0 in ages:
        kind = "regressed"
    elif slow["first_build"] <= build <= slow["last_build"]:
        kind = "slow machine"
    else:
        kind = "clean"
    outcome = OUTCOMES[status]
    # A step needs two builds, so the one after a regression is still set against the old level.
    if outcome == "failed" and kind != "regressed" and ages & {1, 2}:
        outcome = "failed again"
    score[kind] += 1
    score[kind, outcome] += 1


def is_the_machine(event, truth):
    [slow] = truth["machine"]
    edge = slow["first_build"]
    if event["direction"] == "better":
        edge = BUILDS[BUILDS.index(slow["last_build"]) + 1]
    return event["workload"] is None and builds_apart(event["build"], edge) <= 1


def score_events(warehouse, truth, score):
    """Each change takes one event of its workload and direction, at most one build away."""
    events = warehouse.rows("regressions", "--all")
    for change in truth["changes"]:
        near = [event for event in events if builds_apart(event["build"], change["build"]) <= 1
                and all(event[key] == change[key] for key in ("workload", "direction"))]
        score["changes"] += 1
        if near:
            event = min(near, key=lambda event: (builds_apart(event["build"], change["build"]),
                                                 not names_culprit(event, change)))
            events.remove(event)
            score["right culprits"] += names_culprit(event, change)
        before = BUILDS[BUILDS.index(change["build"]) - 1]
        explained = warehouse.rows("explain", f"build={before}", f"build={change['build']}",
                                   "--workload", change["workload"])
        score["explained first"] += bool(explained) and names_culprit(explained[0], change)
    score["false events"] += sum(not is_the_machine(event, truth) for event in events)


def score(warehouse, folder):
    """Ingests a history build by build, and checks each build before the next is stored."""
    truth, result = json.loads((folder / "truth.json").read_text()), Counter()
    for build in BUILDS:
        for workload in truth["workloads"]:
            warehouse.run("ingest", "--device", "lab", "--workload", workload, "--build", build,
                          folder / "replays" / workload / build)
        for workload in truth["workloads"] if build >= BUILDS[4] else ():
            score_gate(warehouse, truth, workload, build, result)
    score_events(warehouse, truth, result)
    return result
