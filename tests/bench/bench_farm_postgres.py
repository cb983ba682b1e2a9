"""A farm's year in PostgreSQL: the views, the report and the commands, right after the ingest."""

from harness import PROGRAM, Warehouse
from harness.bench import measure, measure_question, report
from harness.farm import add_measurements, add_one_profile, add_one_result, add_profiles
from harness.postgres import Cluster
from harness.schema import described_columns

# Each is put to every described relation that has its columns.
CHOICES = [{"device": "'d1'", "workload": "'w1'"}, {"device": "'lab'", "workload": "'desktop'"},
           {"setup_id": "77"}, {"build": "'151'"}, {"build_id": "300"}]

QUESTIONS = ["check build=250", "check device=d1,build=250", "check device=lab,build=250",
             "regressions", "history device=d1,workload=w1", "matrix build=250",
             "compare build=249 build=250", "compare 1 2 --by function",
             "explain device=lab,build=249 device=lab,build=250", "builds"]


def measure_views(cluster, warehouse):
    for relation, columns in described_columns().items():
        for choice in CHOICES:
            if choice.keys() <= set(columns):
                condition = " AND ".join(f"{column} = {value}" for column, value in choice.items())
                statement = f"SELECT * FROM {relation} WHERE {condition}"
                report(f"{relation}: {condition}", cluster.time_ms(statement, warehouse.location),
                       "ms", at_most=300)


def measure_commands(warehouse):
    page = warehouse.folder / "report.html"
    cost = measure([PROGRAM, "report", "device=d1", "-o", page], warehouse.location, runs=3)
    report("report device=d1", cost.seconds, "s", at_most=3)
    for question in QUESTIONS:
        cost = measure_question(question, warehouse, runs=3)
        report(question, cost.seconds * 1000, "ms")
    report("adding one profile to a series of 250 builds",
           add_one_profile(warehouse, 301).seconds * 1000, "ms")
    report("adding one result to a device of 50 workloads",
           add_one_result(warehouse, 301).seconds * 1000, "ms")


def run(folder):
    with Cluster(durable=True) as cluster:
        # It comes by once a minute, so the figures would depend on whether it has.
        cluster.psql("ALTER SYSTEM SET autovacuum = off; SELECT pg_reload_conf()")
        warehouse = Warehouse(cluster.new_database(), folder)
        report("ingest of 1,000 profiles", add_profiles(warehouse, range(1, 251)).seconds, "s")
        report("ingest of 300,000 results",
               add_measurements(warehouse, range(20), range(1, 301)).seconds, "s")
        measure_views(cluster, warehouse)
        measure_commands(warehouse)
