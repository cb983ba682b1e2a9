"""Timing commands, and printing a figure beside its bound."""
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from . import PROGRAM, environment


@dataclass
class Cost:
    seconds: float
    megabytes: float


def measure(words, location="", runs=5, before=None, statuses=(0,)):
    """The median wall time and the greatest resident size of a command. `before` is not timed."""
    seconds, kilobytes = [], []
    for _ in range(runs):
        if before:
            before()
        with tempfile.NamedTemporaryFile("r") as usage:
            start = time.perf_counter()
            done = subprocess.run(["/usr/bin/time", "-f", "%M", "-o", usage.name, *map(str, words)],
                                  env=environment(location), stdin=subprocess.DEVNULL,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
            seconds.append(time.perf_counter() - start)
            assert done.returncode in statuses, f"exit {done.returncode}: {done.stderr}"
            kilobytes.append(int(usage.read().split()[-1]))
    return Cost(statistics.median(seconds), max(kilobytes) * 1024 / 1e6)


def measure_question(question, warehouse, **options):
    """Only `check` answers with its exit status."""
    words = question.split()
    return measure([PROGRAM, *words], warehouse.location,
                   statuses=(0, 1) if words[0] == "check" else (0,), **options)


def remove_database(path):
    for file in Path(path).parent.glob(Path(path).name + "*"):
        file.unlink()


def report(what, figure, unit="", at_least=None, at_most=None):
    bound = ""
    if at_least is not None:
        bound = f"at least {at_least:g}: {'met' if figure >= at_least else 'MISSED'}"
    if at_most is not None:
        bound = f"at most {at_most:g}: {'met' if figure <= at_most else 'MISSED'}"
    print(f"  {what:<60} {figure:>10.4g} {unit:<10} {bound}".rstrip(), flush=True)


def report_share(what, part, whole, **bound):
    report(f"{what}, {part} of {whole}", 100 * part / whole, "%", **bound)
