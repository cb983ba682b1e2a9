"""A million items of GPU work in each format, and ten million."""
from functools import partial

from harness import PROGRAM, mesa_timings, perfetto
from harness.bench import measure, remove_database, report

MILLION = 10**6
WRITERS = {
    "INTEL_MEASURE": mesa_timings.write_intel_measure,
    **{f"u_trace as {form}": partial(mesa_timings.write_u_trace, form=form)
       for form in mesa_timings.FORMS},
    "Perfetto": perfetto.write_stages,
}


def ingest(write, count, folder, runs):
    capture, location = folder / "capture", folder / "work.db"
    write(capture, count)
    cost = measure([PROGRAM, "ingest", capture], location, runs, lambda: remove_database(location))
    megabytes = capture.stat().st_size / 1e6
    capture.unlink()
    return cost, location, megabytes


def run(folder):
    for name, write in WRITERS.items():
        cost, location, megabytes = ingest(write, MILLION, folder, 5)
        report(f"{name}: a million items, in {megabytes:.0f} MB", cost.seconds, "s", at_most=2)
        report("its memory", cost.megabytes, "MB", at_most=150)
        report("bytes for each item", location.stat().st_size / MILLION, at_most=40)
        report("listing the costliest", measure([PROGRAM, "work", 1], location).seconds, "s")
        report("and the single ones",
               measure([PROGRAM, "work", 1, "--by", "item"], location, 3).seconds, "s")
        large, _, _ = ingest(write, 10 * MILLION, folder, 3)
        report("ten times as many", large.seconds / cost.seconds, "times", at_most=10)
        report("their memory", large.megabytes, "MB")
