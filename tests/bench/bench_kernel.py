"""Kernel traces: ingest beside trace-cmd report, and time and memory at ten million events."""
import random
import subprocess

from harness import PROGRAM
from harness.bench import measure, remove_database, report
from harness.kernel_traces import Dat, Event, as_text

START = 1000 * 10**9
EVENTS_A_SECOND = 100_000


def i915_request(number, context, seqno):
    """What gpuvis's scripts record of a request, with a wait on every fourth."""
    request = {"ctx": context, "class": context % 3, "seqno": seqno}
    waited = number % 4 == 0
    return [(f"i915_request_{stage}", request) for stage in ("queue", "add", "submit", "in")] + [
        *[("i915_request_wait_begin", request)] * waited,
        ("dma_fence_signaled", {"driver": "i915", "context": context, "seqno": seqno}),
        ("i915_request_out", {**request, "completed": 1}),
        *[("i915_request_wait_end", request)] * waited]


def scheduler_request(number, context, seqno):
    """A job with its three fences, as the scheduler in tests/captures/kernel/guest gives it."""
    job = {"entity": 0xffff8d9000000000 + 64 * context, "name": ("gfx", "copy")[context % 2],
           "fence": 0xffff8d9100000000 + 192 * (number % 39), "id": number}
    signal = ("dma_fence_signaled", {"driver": "drm_sched", "context": context, "seqno": seqno})
    return [("drm_sched_job", job), ("drm_run_job", job), signal, signal,
            ("drm_sched_process_job", job), signal]


DRIVERS = {"i915": i915_request, "scheduler": scheduler_request}


def one_second(request):
    """Every event belongs to a request, which is the most work that a trace can be."""
    chance, events, seqnos, ns = random.Random(1), [], [0] * 8, START
    while len(events) < EVENTS_A_SECOND:
        context = chance.randrange(8)
        seqnos[context] += 1
        for name, fields in request(sum(seqnos), context, seqnos[context]):
            ns += chance.randrange(1000, 17000)
            events.append(Event(ns, chance.randrange(4), 7 + context % 2, name, fields))
    return events


def ingest(folder, trace, runs):
    database = folder / "warehouse.db"
    return measure([PROGRAM, "ingest", trace], database, runs, lambda: remove_database(database))


def run(folder):
    dat, packed, text = folder / "trace.dat", folder / "zstd.dat", folder / "trace.txt"
    for driver, request in DRIVERS.items():
        events = one_second(request)
        Dat().write(dat, events, seconds=10)
        subprocess.run(["trace-cmd", "convert", "--compression", "zstd", "-i", dat, "-o", packed],
                       check=True, capture_output=True)
        for form, trace in ("v7 zstd", packed), ("v6", dat):
            ours = ingest(folder, trace, 3)
            peer = measure(["trace-cmd", "report", trace], runs=3)
            report(f"{driver}, {form}, 1M events: trace-cmd report", peer.seconds, "s")
            report(f"{driver}, {form}, 1M events: ingest is faster by",
                   peer.seconds / ours.seconds, "times", at_least=2)

        second, lines = as_text(events), 10 * len(events)
        with open(text, "w") as file:
            file.writelines(second.replace(" 1000.", f" {1000 + n}.") for n in range(10))
        report(f"{driver}, text, 1M lines", lines / ingest(folder, text, 3).seconds / 1e6,
               "M lines/s", at_least=1)

        large = ingest(folder, Dat().write(dat, events, seconds=100), 1)
        report(f"{driver}, v6, 10M events: memory", large.megabytes, "MB", at_most=200)
        report(f"{driver}, v6, 10M events: time, against 1M events",
               large.seconds / ours.seconds, "times", at_most=12)
