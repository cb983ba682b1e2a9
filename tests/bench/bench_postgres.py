"""A profile of 2.8 million calls in PostgreSQL, beside a row per call on the same server."""
import subprocess

from harness import PROGRAM, Warehouse
from harness.bench import measure, report
from harness.postgres import BINARIES, Cluster
from harness.profiles import grow_profile

ROW_TABLE = """
    DROP TABLE IF EXISTS calls;
    CREATE TABLE calls (run_id integer, frame integer, call_no bigint, gpu_start_ns bigint,
                        gpu_ns bigint, cpu_start_ns bigint, cpu_ns bigint, pixels bigint,
                        program integer, function text, PRIMARY KEY (run_id, call_no));
    CHECKPOINT"""

# Not timed: the peer is handed rows that are ready to load.
TO_ROWS = """$1 == "frame_end" { frame++ }
             $1 == "call" { print 1, frame + 0, $2, $3, $4, $5, $6, $11, $12, $13 }"""

SIZE = "SELECT pg_database_size(current_database())"


def measure_rows(cluster, profile, calls):
    rows, uri = profile.with_suffix(".tsv"), cluster.new_database("admin")
    with rows.open("w") as out:
        subprocess.run(["awk", "-v", r"OFS=\t", TO_ROWS, profile], stdout=out, check=True)
    cost = measure([BINARIES / "psql", "-Xc", rf"\copy calls FROM '{rows}'", uri], runs=3,
                   before=lambda: cluster.psql(ROW_TABLE, uri))
    report(r"\copy into a row per call", cost.seconds, "s")
    report("its size", int(cluster.psql("SELECT pg_total_relation_size('calls')", uri)) / calls,
           "B/call")
    cluster.drop_database(uri)
    return cost


def measure_ingest(cluster, profile):
    """Returns the cost, the bytes that the run added, and the warehouse."""
    warehouse = Warehouse(cluster.new_database(), profile.parent)
    small = warehouse.write("small.txt", "Rendered 1 frames in 1 secs, average of 1 fps\n")
    sizes = []

    def start_afresh():
        cluster.psql("DROP SCHEMA public CASCADE; CREATE SCHEMA public", warehouse.location)
        warehouse.run("ingest", small)
        cluster.psql("CHECKPOINT")
        sizes.append(int(cluster.psql(SIZE, warehouse.location)))

    cost = measure([PROGRAM, "ingest", profile], warehouse.location, before=start_afresh)
    return cost, int(cluster.psql(SIZE, warehouse.location)) - sizes[-1], warehouse


def measure_frame(cluster, warehouse):
    frame = "SELECT * FROM calls WHERE run_id = 2 AND frame = 1000"
    report("one frame's calls: the statement",
           cluster.time_ms(frame, warehouse.location, runs=21), "ms", at_most=20)
    for what, words in (("the whole command 'sql'", ["sql", frame]),
                        ("of which loading the program ('--version')", ["--version"])):
        report(what, measure([PROGRAM, *words], warehouse.location, runs=21).seconds * 1000, "ms")


def run(folder):
    profile = folder / "large.prof"
    calls = grow_profile(profile, 7)
    with Cluster(durable=True) as cluster:
        rows = measure_rows(cluster, profile, calls)
        ingest, size, warehouse = measure_ingest(cluster, profile)
        report("ingest", ingest.seconds, "s")
        report(r"ingest against \copy", rows.seconds / ingest.seconds, "times", at_least=4)
        report("all that the run adds to the database", size / calls, "B/call", at_most=20)
        report("the client's memory", ingest.megabytes, "MB", at_most=100)
        measure_frame(cluster, warehouse)
