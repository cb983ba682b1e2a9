"""The fit on many branches, devices and builds: what it finds, and how much work that takes."""
import math
import random
import re
import sqlite3
import statistics

import pytest

from harness import ROOT, Warehouse, wait_until
from harness.simulated import from_build, ingest_history, write_history

HEADER = "device,workload,branch,build,metric,value\n"


def ingest(warehouse, rows):
    warehouse.run("ingest", "-", input=HEADER + "".join(",".join(map(str, row)) + "\n"
                                                        for row in rows))


def merge_requests(numbers):
    """Eight builds with the same names on each. From the fifth, w1 is 0, 10 or 20% slower."""
    for number in numbers:
        draw = random.Random(number)
        for workload, build, _ in ((w, b, r) for w in (0, 1) for b in range(8) for r in range(3)):
            factor = 1 + number % 3 / 10 if workload == 1 and build >= 4 else 1
            yield ("eve", f"w{workload}", f"mr{number}", build, "time_ms",
                   (10 + number) * factor * math.exp(draw.gauss(0, 0.001)))


def test_each_of_many_branches_has_its_own_series_steps_and_verdicts(warehouse):
    rows = list(merge_requests(range(60)))
    runs = {}
    for _, workload, branch, build, _, value in rows:
        runs.setdefault((branch, workload, str(build)), []).append(value)
    random.Random(1).shuffle(rows)
    ingest(warehouse, rows)
    stored = warehouse.sql("SELECT branch, workload, build, value FROM series")
    assert {row[:3]: row[3] for row in stored} == pytest.approx(
        {key: statistics.median(values) for key, values in runs.items()})

    for threshold, sizes in (None, {1, 2}), (15, {2}):
        if threshold:
            warehouse.set_policy({"threshold_pct": threshold})
        slower = sorted((f"mr{n}", "w1", "4") for n in range(60) if n % 3 in sizes)
        assert sorted(warehouse.sql("SELECT branch, workload, build FROM changes")) == slower
        assert sorted(warehouse.sql("SELECT branch, workload, build FROM build_comparison "
                                    "WHERE verdict = 'worse'")) == slower


def test_a_branch_leaves_the_others_as_they_are(warehouse):
    ingest(warehouse, merge_requests(range(6)))
    others = "SELECT * FROM {} WHERE branch <> 'mr2' ORDER BY branch, workload, build"
    relations = "series", "changes", "build_comparison"
    before = [warehouse.sql(others.format(relation)) for relation in relations]
    ingest(warehouse, [("eve", "w1", "mr2", 8, "time_ms", 12)])
    assert [warehouse.sql(others.format(relation)) for relation in relations] == before
    warehouse.run("delete", "branch=mr2", "--yes")
    assert [warehouse.sql(others.format(relation)) for relation in relations] == before
    assert warehouse.value("SELECT count(*) FROM corrected_tests "
                           "WHERE build_id NOT IN (SELECT id FROM build_records)") == 0


def farm(device):
    """Workload N is 10% slower from build 20 + 5 N. They share the noise of the day."""
    draw = random.Random(device)
    for build in draw.sample(range(80), 80):
        day = draw.gauss(0, 0.004)
        for workload in range(8):
            yield (f"d{device}", f"w{workload}", "main", build, "time_ms",
                   (1.1 if build >= 20 + 5 * workload else 1) * math.exp(draw.gauss(day, 0.002)))


@pytest.mark.threaded
def test_devices_fitted_together_come_out_as_one_by_one(warehouse, tmp_path):
    """Together they are read by build and fitted on a thread; alone, the last are read by setup."""
    alone = Warehouse(tmp_path / "alone.db", tmp_path)
    ingest(warehouse, [row for device in range(6) for row in farm(device)])
    for device in range(6):
        ingest(alone, farm(device))
    assert warehouse.sql("SELECT device, workload, position FROM changes ORDER BY 1, 2") == [
        (f"d{device}", f"w{workload}", pytest.approx(21 + 5 * workload, abs=1))
        for device in range(6) for workload in range(8)]
    for question in ("SELECT device, workload, build, value, level, level_builds FROM series",
                     "SELECT device, workload, build, low_pct, p_value, verdict "
                     "FROM build_comparison"):
        assert sorted(warehouse.sql(question)) == sorted(alone.sql(question))


def test_a_count_that_changes_with_every_build(sqlite):
    draw, counts = random.Random(2), [5000]
    while len(counts) < 1500:
        counts.append(counts[-1] + draw.choice([-3, -2, -1, 1, 2, 4]))
    ingest(sqlite, [("eve", "w", "main", build, "draws", n) for build, n in enumerate(counts)])

    def undoing(at):
        sign = 1 if counts[at] > counts[at - 1] else -1
        return next((str(later) for later in range(at + 1, len(counts))
                     if sign * counts[later] <= sign * counts[at - 1]), None)

    question = "SELECT build, undone_by, event_id FROM changes ORDER BY position"
    found = sqlite.sql(question)
    assert [row[:2] for row in found] == [(str(at), undoing(at)) for at in range(1, len(counts))]
    assert len({row[2] for row in found}) == len(found)
    sqlite.run("fit", "--all")
    assert sqlite.sql(question) == found


def test_a_series_that_climbs_over_many_levels(sqlite):
    draw = random.Random(3)
    levels = [*range(30), 3, 29, 0]
    ingest(sqlite, [("eve", "w", "main", build, "time_ms",
                     1.05 ** levels[build // 20] * math.exp(draw.gauss(0, 0.002)))
                    for build in range(20 * len(levels))])
    assert sqlite.sql("SELECT build FROM changes ORDER BY position") == [
        (str(20 * level),) for level in range(1, len(levels))]


@pytest.mark.unsanitized
def test_steps_in_calls_throughout_a_long_history(sqlite):
    """The joint fit works on blocks of 256 builds."""
    changes = {100: "glClear", 250: "glDrawArrays", 257: "glClear", 280: "glBufferSubData"}
    factors = [from_build(build, function, 1.4) for build, function in changes.items()]
    write_history(sqlite, "w", range(1, 301), runs=lambda build: 1, factor=lambda build: (
        lambda *call: math.prod(factor(build)(*call) for factor in factors)))
    ingest_history(sqlite)
    found = sqlite.sql("SELECT build, function, percent FROM changes "
                       "WHERE function IS NOT NULL ORDER BY position")
    assert found == [(str(build), function, pytest.approx(40, abs=5))
                     for build, function in changes.items()]


def test_what_runs_for_each_branch_scans_no_table(sqlite):
    ingest(sqlite, merge_requests([1]))
    once_a_command = {"count_setups", "branches_with_build"}
    statements = [
        (name, text)
        for file in ("branch", "builds", "calls", "events", "refit", "series", "write_series")
        for name, text in re.findall(r"^-- name: (\w+)\n(.*?)(?=^-- name|\Z)",
                                     (ROOT / f"track/{file}.sql").read_text(), re.M | re.S)
        if name not in once_a_command]
    assert len(statements) > 25
    with sqlite3.connect(sqlite.location) as connection:
        for name, text in statements:
            text = re.sub(r"IN (:\w+)", r"IN (SELECT value FROM json_each(\1))", text)
            plan = connection.execute("EXPLAIN QUERY PLAN " + text,
                                      dict.fromkeys(re.findall(r":(\w+)", text), 1))
            assert not [step for *_, step in plan
                        if re.match(r"SCAN (?!json_each)|.*AUTOMATIC", step)], name


def runs_read(cluster, uri):
    """A server's process reports them as it ends."""
    wait_until(lambda: not cluster.psql(
        f"SELECT 1 FROM pg_stat_activity WHERE datname = '{uri.rsplit('/', 1)[1]}'"))
    return int(cluster.psql(
        "SELECT seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes "
        "WHERE relid = t.relid) FROM pg_stat_user_tables AS t WHERE relname = 'run_records'", uri))


def test_on_a_server_a_branch_does_not_read_the_runs_of_main(postgres, cluster):
    def results(builds):
        return [("eve", f"w{workload}", branch, build, "time_ms", 10)
                for branch, build in builds for workload in range(10)]

    ingest(postgres, results(("main", build) for build in range(500)))
    before = runs_read(cluster, postgres.location)
    ingest(postgres, results((f"mr{number}", 1) for number in range(40)))
    assert runs_read(cluster, postgres.location) - before < 500 * 10
