"""copy, verify and backup, of one large profile and of 100,000 runs of one number."""
import random

from harness import PROGRAM, Warehouse
from harness.bench import measure, report
from harness.postgres import Cluster
from harness.profiles import grow_profile


def write_results(path):
    chance = random.Random(1)
    path.write_text("device,workload,build,metric,value\n" + "".join(
        f"d{device},w{workload},b{build},fps,{chance.gauss(100, 1)}\n"
        for build in range(200) for device in range(10) for workload in range(50)))


def measure_all(what, capture, cluster):
    file, server = capture.with_suffix(".db"), cluster.new_database()
    Warehouse(file, capture.parent).run("ingest", capture)
    for action, location, words in [
            ("verify a file", file, ["verify"]),
            ("back a file up", file, ["backup", f"{file}.1"]),
            ("copy to a file", file, ["copy", file, f"{file}.2"]),
            ("copy to a server", file, ["copy", file, server]),
            ("copy there again", file, ["copy", file, server]),
            ("verify a server", server, ["verify"]),
            ("back a server up", server, ["backup", f"{file}.3"])]:
        cost = measure([PROGRAM, *words], location, runs=1)
        report(f"{what}: {action} (in {cost.megabytes:.0f} MB)", cost.seconds, "s")


def run(folder):
    grow_profile(folder / "large.prof", 7)
    write_results(folder / "results.csv")
    with Cluster(durable=True) as cluster:
        measure_all("2.8 million calls", folder / "large.prof", cluster)
        measure_all("100,000 runs", folder / "results.csv", cluster)
