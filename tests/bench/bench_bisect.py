"""Bisecting real replays, and gating them with collect --until-decided.

BISECT_SEED chooses other commits to be the guilty ones.
"""
import json
import os
import random
import statistics
import subprocess
from collections import Counter, defaultdict
from contextlib import contextmanager

from harness import Warehouse
from harness.bench import remove_database, report, report_share
from harness.commits import COMMITS, SlowedDriver, slower
from harness.devices import Display
from harness.replays import OUTCOMES, SCENES, STEADY, Recorder

PERCENT = 25
# Most of a shorter call's time is glretrace's own, which the shim cannot make slower.
SHORTEST_NS = 1000
HISTORY = COMMITS[:8]
LOAD = "while :; do head -c 20M /dev/urandom | zstd -q | cksum; sleep 0.0$((RANDOM % 10)); done"


def subjects(recorder):
    """The traces and functions in which the function has about a tenth of the cost."""
    for scene in SCENES:
        shares = defaultdict(float)
        for (function, _), share in recorder.shares(recorder.trace(scene), SHORTEST_NS).items():
            shares[function] += share
        for function in sorted(STEADY):
            if 0.05 <= shares[function] <= 0.15:
                print(f"  {function} has {shares[function]:.0%} of the cost of {scene}")
                yield recorder.trace(scene), function


@contextmanager
def load():
    """Competes for the CPU in bursts."""
    process = subprocess.Popen(["bash", "-c", LOAD], stdout=subprocess.DEVNULL)
    try:
        yield
    finally:
        process.terminate()
        process.wait()


class Bench:
    def __init__(self, recorder, folder):
        self.driver = SlowedDriver(recorder, folder)
        self.warehouse = Warehouse(folder / "bisect.db", folder)
        self.subjects = list(subjects(recorder))
        self.draw = random.Random(os.environ.get("BISECT_SEED", "1"))

    def start(self, trial):
        trace, function = self.subjects[trial % len(self.subjects)]
        remove_database(self.warehouse.location)
        self.warehouse.write("farm.json", self.driver.configuration(trace, repetitions=3))
        return function

    def bisect(self, what, trials, percent, least_right=None):
        score, replays = Counter(), []
        for trial in range(trials):
            function, guilty = self.start(trial), self.draw.choice(COMMITS[1:])
            self.driver.change_at(guilty, SLOW=slower(function, percent))
            done = self.warehouse.run("bisect", "farm.json", COMMITS[0], COMMITS[-1], "--list",
                                      self.driver.list, "--format", "json", status=None)
            assert done.returncode in (0, 5), done.stderr
            replays.append(self.warehouse.value("SELECT count(*) FROM runs"))
            for row in json.loads(done.stdout):
                right = percent and row["build"] == guilty and not row["second_build"]
                score["right" if right else "wrong"] += 1
                score["named"] += bool(right) and row["function"] == function
        if percent:
            report(f"{what}: the right commit, of {trials}", score["right"], at_least=least_right)
            report(f"{what}: with the right function", score["named"])
        report(f"{what}: a wrong commit, of {trials}", score["wrong"],
               at_most=None if percent else 0)
        report(f"{what}: replays, median", statistics.median(replays))
        report(f"{what}: replays, most", max(replays), at_most=100)

    def decide(self, percent, function, *baseline):
        self.driver.commit("request", SLOW=slower(function, percent))
        before = self.warehouse.value("SELECT count(*) FROM runs")
        status = self.warehouse.run("collect", "farm.json", "--build", "request", "--branch", "mr",
                                    "--until-decided", "--strict", *baseline,
                                    status=None).returncode
        replays = self.warehouse.value("SELECT count(*) FROM runs") - before
        return OUTCOMES[status], replays

    def gate(self, what, history, baseline):
        """Each of ten histories is the baseline of four bad builds and ten clean ones."""
        score, replays = Counter(), []
        self.driver.change_at(COMMITS[-1])
        for trial in range(10):
            function = self.start(trial)
            for build in history:
                self.warehouse.run("collect", "farm.json", "--build", build)
            stored = self.warehouse.value("SELECT max(id) FROM runs")
            for percent in [PERCENT] * 4 + [0] * 10:
                outcome, made = self.decide(percent, function, *baseline)
                kind = "regressed" if percent else "clean"
                score[kind] += 1
                score[kind, outcome] += 1
                replays.append(made)
                added = self.warehouse.sql(f"SELECT id FROM runs WHERE id > {stored}")
                self.warehouse.run("delete", *(run for [run] in added))
        for kind, outcome, bound in [("regressed", "failed", {"at_least": 75}),
                                     ("regressed", "undecided", {}),
                                     ("clean", "passed", {"at_least": 95}),
                                     ("clean", "failed", {"at_most": 2})]:
            report_share(f"{what}: {kind} builds {outcome}", score[kind, outcome], score[kind],
                         **bound)
        report(f"{what}: replays for a build, mean", statistics.mean(replays))


def run(folder):
    with Display() as display:
        bench = Bench(Recorder(display, folder), folder)
        bench.bisect("quiet", 20, PERCENT, least_right=19)
        with load():
            bench.bisect("loaded", 10, PERCENT, least_right=9)
        bench.bisect("no change", 20, 0)
        bench.gate("after a history", HISTORY, ["--from", HISTORY[-1]])
        bench.gate("against one build", HISTORY[:1], ["--baseline", f"build={HISTORY[0]}"])
