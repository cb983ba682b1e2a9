"""Seeded benchmark histories with known changes, and the score of what is found in them.

A run's logarithm is its series' level, plus noise that its whole build shares, plus its own.
"""
import math
import random
from collections import defaultdict

NOISES = ("gauss", "heavy", "outliers", "bimodal", "drift")
SHAPES = ("none", "step", "multi", "revert", "none", "step", "multi", "revert", "none", "step")


def log_uniform(draw, low, high):
    return math.exp(draw.uniform(math.log(low), math.log(high)))


def plan_changes(draw, shape, builds):
    """Maps the index of each first changed build to a step of 2 to 20%."""
    def step(share_worse):
        return math.log1p(log_uniform(draw, 0.02, 0.2)) * (1 if draw.random() < share_worse else -1)

    if shape == "step":
        return {draw.randint(5, builds - 3): step(0.75)}
    if shape == "revert":
        length = draw.randint(3, min(20, builds - 10))
        at, size = draw.randint(5, builds - 3 - length), step(1)
        return {at: size, at + length: -size}
    changes, wanted = {}, draw.randint(2, 4) if shape == "multi" else 0
    for _ in range(100):
        at = draw.randint(5, builds - 3)
        if len(changes) < wanted and all(abs(at - other) >= 6 for other in changes):
            changes[at] = step(0.6)
    return changes


def make_series(draw, shape, noise):
    """The changes, and each build's values."""
    builds, runs, ragged = draw.randint(20, 200), draw.randint(1, 5), draw.random() < 0.2
    sigma, shared = log_uniform(draw, 0.01, 0.05), draw.uniform(0.1, 0.6)
    slow_gap, slow_share = sigma * draw.uniform(3, 6), draw.uniform(0.1, 0.4)
    memory, drift_sigma = draw.uniform(0.5, 0.9), sigma * draw.uniform(0.5, 1)
    level, drift = math.log(log_uniform(draw, 0.5, 500)), draw.gauss(0, drift_sigma)
    changes = plan_changes(draw, shape, builds)

    def scatter(variance_share):
        tails = 0.882 / math.sqrt(draw.gammavariate(1.5, 2) / 3) if noise == "heavy" else 1
        return draw.gauss(0, sigma * math.sqrt(variance_share)) * tails

    def disturbance(chance, most):
        size = math.log1p(draw.uniform(0.1, most))
        return size if noise == "outliers" and draw.random() < chance else 0

    values = []
    for build in range(builds):
        level += changes.get(build, 0)
        drift = memory * drift + draw.gauss(0, drift_sigma * math.sqrt(1 - memory ** 2))
        centre = level + scatter(shared) + drift * (noise == "drift") + disturbance(0.02, 0.5)
        values.append([math.exp(centre + scatter(1 - shared) + disturbance(0.03, 1)
                                + slow_gap * (noise == "bimodal" and draw.random() < slow_share))
                       for _ in range(draw.randint(1, 5) if ragged else runs)])
    return changes, values


def generate(seed, count):
    """A results CSV, and for each workload its number of builds and those that changed."""
    lines, truth = ["device,workload,build,metric,value\n"], {}
    for index in range(count):
        changes, values = make_series(random.Random(f"{seed} {index}"), SHAPES[index % 10],
                                      NOISES[index // 10 % 5])
        workload = f"w{seed}-{index}"
        truth[workload] = len(values), sorted(at + 1 for at in changes)
        lines += (f"gpu,{workload},{build},frame_ms,{value:.6g}\n"
                  for build, runs in enumerate(values, 1) for value in runs)
    return "".join(lines), truth


def score(truth, found):
    """F1 over all changes, and false alarms in 1,000 builds of the series that have none.

    A change is found if something is within two builds of it.
    """
    by_workload = defaultdict(list)
    for workload, build in found:
        by_workload[workload].append(int(build))
    hits = alarms = quiet_builds = 0
    for workload, (builds, changed) in truth.items():
        unmatched = sorted(by_workload[workload])
        if not changed:
            alarms += len(unmatched)
            quiet_builds += builds
        for at in changed:
            near = [build for build in unmatched if abs(build - at) <= 2]
            if near:
                unmatched.remove(near[0])
                hits += 1
    true = sum(len(changed) for _, changed in truth.values())
    return 2 * hits / (len(found) + true), 1000 * alarms / quiet_builds
