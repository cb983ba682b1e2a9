"""Blaming the right function in real replays, recorded now with known changes in them.

With REPLAY_HISTORIES set to a folder, the recordings are kept there and used again, so that two
versions can be scored on the same ones.
"""
import os
from collections import Counter
from pathlib import Path

from harness import Warehouse
from harness.bench import remove_database, report, report_share
from harness.devices import Display
from harness.replays import Recorder, score

# The last scene of each history stays unchanged.
HISTORIES = ["jellyfish desktop pulsar", "shadow buffer ideas", "pulsar jellyfish buffer",
             "ideas shadow desktop", "desktop buffer jellyfish", "buffer pulsar shadow",
             "jellyfish ideas buffer", "shadow desktop pulsar"]


def record_missing(folder, scratch):
    with Display() as display:
        recorder = Recorder(display, scratch)
        for seed, scenes in enumerate(HISTORIES, 1):
            if not (folder / str(seed) / "truth.json").exists():
                recorder.record(folder / str(seed), seed,
                                [recorder.trace(scene) for scene in scenes.split()])


def run(folder):
    recordings, total = Path(os.environ.get("REPLAY_HISTORIES", folder)), Counter()
    record_missing(recordings, folder)
    for seed in range(1, len(HISTORIES) + 1):
        warehouse = Warehouse(folder / "replays.db", folder)
        total += score(warehouse, recordings / str(seed))
        remove_database(warehouse.location)

    report_share("changes placed with the right culprit", total["right culprits"], total["changes"],
                 at_least=85)
    report_share("changes that explain names first", total["explained first"], total["changes"])
    report(f"false events in each of {len(HISTORIES)} histories",
           total["false events"] / len(HISTORIES), at_most=0.5)
    for what, kind, outcome, bound in [
            ("regressed builds failed", "regressed", "failed", {"at_least": 50}),
            ("regressed builds undecided", "regressed", "undecided", {}),
            ("clean builds passed", "clean", "passed", {"at_least": 85}),
            ("clean builds failed", "clean", "failed", {"at_most": 2}),
            ("clean builds failed for a regression just before", "clean", "failed again", {}),
            ("builds failed on a slow machine", "slow machine", "failed", {})]:
        report_share(what, total[kind, outcome], total[kind], **bound)
