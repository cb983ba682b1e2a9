"""Finding changes in generated histories, and answering with 100,000 runs stored."""
import itertools
import random

from harness import PROGRAM, Warehouse
from harness.bench import measure, remove_database, report
from harness.histories import generate, make_series, score

HEADER = "device,workload,build,metric,value\n"


def measure_accuracy(folder):
    truth, found = {}, []
    for seed in range(1, 11):
        warehouse = Warehouse(folder / "accuracy.db", folder)
        text, of_seed = generate(seed, 300)
        warehouse.run("ingest", warehouse.write("histories.csv", text))
        truth.update(of_seed)
        found += warehouse.sql("SELECT workload, build FROM changes")
        remove_database(warehouse.location)
    f1, false_alarms = score(truth, found)
    report("F1 over 10 seeds of 300 series", f1, at_least=0.75)
    report("false alarms in 1,000 builds", false_alarms, at_most=0.8)


def measure_self_comparison(folder):
    """Each trial is a workload whose last two builds are drawn alike; each is judged alone."""
    draw = random.Random(1)
    for what, builds in ("no history", 2), ("20 builds of history", 20):
        warehouse = Warehouse(folder / f"self-{builds}.db", folder)
        noises = itertools.cycle(["gauss", "heavy", "outliers", "bimodal", "drift"])
        lines = [HEADER]
        for trial in range(2000):
            _, values = make_series(draw, "none", next(noises))
            pool = [value for runs in values for value in runs]
            values[builds - 2:] = draw.choices(pool, k=3), draw.choices(pool, k=3)
            lines += (f"gpu,w{trial},{build},ms,{value}\n"
                      for build, runs in enumerate(values, 1) for value in runs)
        warehouse.run("ingest", warehouse.write("self.csv", "".join(lines)))
        alarms = warehouse.value("SELECT count(*) FROM build_comparison WHERE build = "
                                 f"'{builds}' AND (low_pct > 0 OR high_pct < 0)")
        report(f"resamples of one build called changed, {what}", alarms / 20, "%", at_most=5)


def measure_speed(folder):
    warehouse = Warehouse(folder / "speed.db", folder)
    rows = generate(1, 340)[0].splitlines(keepends=True)[:100_001]
    assert len(rows) == 100_001
    path = warehouse.write("results.csv", "".join(rows))
    cost = measure([PROGRAM, "ingest", path], warehouse.location, runs=3,
                   before=lambda: remove_database(warehouse.location))
    report("ingest of 100,000 rows", cost.seconds, "s", at_most=5)
    for words in ["regressions"], ["history"], ["check", "build=20"], ["matrix", "build=20"]:
        cost = measure([PROGRAM, *words], warehouse.location, status=None)
        report(" ".join(words), cost.seconds * 1000, "ms", at_most=200)
    fresh = itertools.count(1000)
    cost = measure([PROGRAM, "ingest", path], warehouse.location,
                   before=lambda: path.write_text(f"{HEADER}gpu,w1-1,{next(fresh)},frame_ms,5\n"))
    report("adding one run to a device of 300 series", cost.seconds * 1000, "ms", at_most=500)


def run(folder):
    measure_accuracy(folder)
    measure_self_comparison(folder)
    measure_speed(folder)
