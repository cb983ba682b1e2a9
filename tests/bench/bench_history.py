"""Finding changes in generated histories, and answering with 100,000 runs stored."""
import itertools
import random

from harness import PROGRAM, Warehouse
from harness.bench import measure, measure_question, remove_database, report
from harness.histories import NOISES, generate, make_series, score

HEADER = "device,workload,build,metric,value\n"
TRIALS = 2000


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
        noises = itertools.cycle(NOISES)
        lines = [HEADER]
        for trial in range(TRIALS):
            _, values = make_series(draw, "none", next(noises))
            pool = [value for runs in values for value in runs]
            values[builds - 2:] = draw.choices(pool, k=3), draw.choices(pool, k=3)
            lines += (f"gpu,w{trial},{build},ms,{value}\n"
                      for build, runs in enumerate(values, 1) for value in runs)
        warehouse.run("ingest", warehouse.write("self.csv", "".join(lines)))
        judged = warehouse.sql("SELECT low_pct, high_pct FROM build_comparison "
                               f"WHERE build = '{builds}' AND low_pct IS NOT NULL")
        assert 0.95 * TRIALS <= len(judged) <= TRIALS, len(judged)
        alarms = sum(low > 0 or high < 0 for low, high in judged)
        report(f"resamples of one build called changed, {what}", 100 * alarms / len(judged), "%",
               at_most=5)


def measure_speed(folder):
    warehouse = Warehouse(folder / "speed.db", folder)
    rows = generate(1, 340)[0].splitlines(keepends=True)[:100_001]
    assert len(rows) == 100_001
    path = warehouse.write("results.csv", "".join(rows))
    cost = measure([PROGRAM, "ingest", path], warehouse.location, runs=3,
                   before=lambda: remove_database(warehouse.location))
    report("ingest of 100,000 rows", cost.seconds, "s", at_most=5)
    for question in "regressions", "history", "check build=20", "matrix build=20":
        report(question, measure_question(question, warehouse).seconds * 1000, "ms", at_most=200)
    fresh = itertools.count(1000)
    cost = measure([PROGRAM, "ingest", path], warehouse.location,
                   before=lambda: path.write_text(f"{HEADER}gpu,w1-1,{next(fresh)},frame_ms,5\n"))
    report("adding one run to a device of 300 series", cost.seconds * 1000, "ms", at_most=500)


def run(folder):
    measure_accuracy(folder)
    measure_self_comparison(folder)
    measure_speed(folder)
