"""A long CSV of results, beside `sqlite3 .import`."""
import random
import shutil

from harness import PROGRAM
from harness.bench import measure, remove_database, report
from harness.postgres import Cluster


def write_results(folder, rows, tagged=False):
    """Twenty devices and fifty workloads, with one result each for a build."""
    rng = random.Random(1)
    path = folder / f"{rows}{'-tagged' if tagged else ''}.csv"
    with open(path, "w") as file:
        file.write("device,workload,build,metric,value" + (",job,kernel\n" if tagged else "\n"))
        for row in range(rows):
            tags = f",{row},6.1.{row // 50_000}" if tagged else ""
            file.write(f"d{row % 20},w{row // 20 % 50},{row // 1000},t_ms,"
                       f"{100 + rng.random():.4f}{tags}\n")
    return path


def measure_time(folder, database):
    results = write_results(folder, 300_000)
    ours = measure([PROGRAM, "ingest", results], database, runs=3,
                   before=lambda: remove_database(database))
    report("300,000 rows, with their fit", ours.seconds, "s")
    again = measure([PROGRAM, "ingest", results], database, runs=3)
    report("  again, all present", again.seconds, "s")
    if not shutil.which("sqlite3"):
        print("  the sqlite3 shell is absent, so there is no peer")
        return
    peer = measure(["sqlite3", database, f".import --csv {results} results"],
                   before=lambda: remove_database(database))
    report("sqlite3 .import", peer.seconds, "s")
    report("  our time over that", ours.seconds / peer.seconds, "times", at_most=6)


def measure_once(what, words, location, megabytes, status=0):
    cost = measure([PROGRAM, "ingest", *words], location, runs=1, statuses=[status])
    report(what, cost.seconds, "s")
    report("  memory", cost.megabytes, "MB", at_most=megabytes)


def run(folder):
    database = folder / "warehouse.db"
    measure_time(folder, database)
    million = write_results(folder, 1_000_000)
    for what, results, megabytes in [
            ("two million rows", write_results(folder, 2_000_000), 400),
            ("a million rows with two tags", write_results(folder, 1_000_000, tagged=True), 200),
            ("a million rows", million, 200)]:
        remove_database(database)
        measure_once(what, [results], database, megabytes)
    measure_once("a million rows again, all present", [million], database, 200)
    measure_once("the same as a dry run", ["--dry-run", million], database, 200)
    measure_once("three million rows, refused", [write_results(folder, 3_000_000)], database, 50,
                 status=3)
    with Cluster(durable=True) as cluster:
        measure_once("a million rows into PostgreSQL", [million], cluster.new_database(), 200)
