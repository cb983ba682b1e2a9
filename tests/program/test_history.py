"""Series, steps, verdicts and the gate, on results whose truth is known."""
import gzip
import json
import math
import random
import xml.etree.ElementTree as xml

import pytest
from scipy import stats

from harness import CAPTURES, HISTORY
from harness.histories import generate, score


def results(warehouse, levels, *options, workload="w", metric="time_ms", noise=0.002, runs=3):
    """Ingests noisy runs around each build's level. A list gives builds b1, b2 and so on."""
    if isinstance(levels, list):
        levels = {f"b{number}": level for number, level in enumerate(levels, 1)}
    draw = random.Random(f"{workload} {levels}")
    rows = [f"eve,{workload},{build},{metric},{level * math.exp(draw.gauss(0, noise))!r}\n"
            for build, level in levels.items() for _ in range(runs)]
    warehouse.run("ingest", *options, "-",
                  input="device,workload,build,metric,value\n" + "".join(rows))


def values(warehouse, build, numbers, workload="w"):
    warehouse.run("ingest", "-", input="device,workload,build,metric,value\n" + "".join(
        f"eve,{workload},{build},time_ms,{number}\n" for number in numbers))


def changes(warehouse):
    return warehouse.sql("SELECT previous_build, build, direction FROM changes ORDER BY position")


def test_the_real_history(warehouse):
    warehouse.run("ingest", "--device", "lab", "--layout", "{workload}/{build}/*", HISTORY)
    [event] = warehouse.rows("regressions")
    assert [event[key] for key in ("workload", "previous_build", "build", "function")] == [
        "desktop", "b07", "b08", "glBindTexture"]
    assert ("b04", "b05", "better") in changes(warehouse)
    sides = "build=b07", "build=b08", "--workload", "desktop"
    top = warehouse.rows("explain", *sides)[0]
    assert (top["function"], top["clock"], top["phase"], top["cause"]) == (
        "glBindTexture", "cpu", "steady", "slower calls")
    call = warehouse.rows("explain", *sides, "--by", "call")[0]
    assert (call["call_no"], "glBindTexture") in [
        (row["call_no"], row["function"]) for row in warehouse.rows("frame", 1, call["frame"])]
    warehouse.run("check", "build=b08", status=1)
    warehouse.run("check", "build=b07")

    assert len(warehouse.rows("prune", "--keep-builds", 2)) == 2 * 10 * 3
    assert warehouse.value("SELECT count(DISTINCT run_id) FROM calls") == 2 * 2 * 3
    assert warehouse.rows("regressions") == [event]
    assert warehouse.rows("explain", *sides)[0] == top
    assert "pruned" in warehouse.run("frame", 1, 5, status=2).stderr


@pytest.mark.unsanitized
def test_generated_histories(sqlite):
    text, truth = generate(seed=1, count=600)
    sqlite.run("ingest", "-", input=text)
    f1, false_alarms = score(truth, sqlite.sql("SELECT workload, build FROM changes"))
    assert f1 > 0.7 and false_alarms < 1.5


def test_welch_and_holm_agree_with_scipy(warehouse):
    sides = {"a": ([10.0, 10.4, 9.8, 10.1], [11.9, 12.6, 12.2]),
             "b": ([5.0, 5.5, 4.6], [5.1, 5.9, 4.9]),
             "c": ([7.0, 7.1, 7.2], [6.0, 6.1, 6.3])}
    for workload, (before, after) in sides.items():
        values(warehouse, "b1", before, workload)
        values(warehouse, "b2", after, workload)
    *rows, mean = warehouse.rows("compare", "build=b1", "build=b2")
    assert [(row["workload"], row["verdict"]) for row in rows] == [
        ("a", "worse"), ("c", "better"), ("b", "inconclusive")]
    own_p = {}
    for row in rows:
        before, after = ([math.log(x) for x in side] for side in sides[row["workload"]])
        a, b = stats.sem(before) ** 2, stats.sem(after) ** 2
        freedom = (a + b) ** 2 / (a * a / (len(before) - 1) + b * b / (len(after) - 1))
        change = stats.tmean(after) - stats.tmean(before)
        assert [row["ratio_low"], row["ratio_high"]] == pytest.approx(
            [math.exp(x) for x in stats.t.interval(0.95, freedom, change, math.sqrt(a + b))])
        own_p[row["workload"]] = stats.ttest_ind(before, after, equal_var=False).pvalue
    corrected, highest = {}, 0
    for rank, workload in enumerate(sorted(own_p, key=own_p.get)):
        highest = corrected[workload] = max(highest, (3 - rank) * own_p[workload])
    assert {row["workload"]: row["p_value"] for row in rows} == pytest.approx(corrected)
    assert dict(warehouse.sql("SELECT workload, p_value FROM build_comparison")) == pytest.approx(
        corrected)
    assert set(warehouse.sql("SELECT workload, verdict FROM build_comparison")) == {
        (row["workload"], row["verdict"]) for row in rows}
    assert mean["ratio"] == pytest.approx(stats.gmean([row["ratio"] for row in rows]))


def test_one_run_a_side_needs_history(warehouse):
    results(warehouse, {"b1": 10, "b9": 12}, runs=1)
    [row] = warehouse.rows("compare", "build=b1", "build=b9")
    assert (row["verdict"], row["p_value"], row["ratio_low"]) == ("inconclusive", None, None)
    results(warehouse, {f"b{n}": 10 for n in range(2, 9)}, runs=1)
    [row] = warehouse.rows("compare", "build=b1", "build=b9")
    assert (row["verdict"], row["noise"]) == ("worse", "history")


def test_a_regression_opens_and_closes(warehouse):
    results(warehouse, [10] * 6 + [11] * 4)
    [(percent,)] = warehouse.sql("SELECT percent FROM regressions WHERE build = 'b7'")
    assert percent == pytest.approx(10, abs=0.5)
    results(warehouse, {"b11": 10, "b12": 10})
    assert warehouse.rows("regressions") == []
    assert warehouse.sql("SELECT build, undone_by FROM changes ORDER BY position") == [
        ("b7", "b11"), ("b11", None)]
    assert warehouse.rows("matrix", "build=b8")[0]["state"] == "regressed"
    assert warehouse.rows("matrix")[0]["state"] == "ok"


def test_steps_follow_runs_labels_and_policy(warehouse):
    results(warehouse, [10] * 5 + [10.5] * 2)
    assert changes(warehouse) == [("b5", "b6", "worse")]
    warehouse.run("exclude", "build=b5")
    assert changes(warehouse) == [("b4", "b6", "worse")]
    warehouse.run("exclude", "build=b5", "--undo")
    warehouse.run("relabel", "build=b6", "--build", "b8")
    assert changes(warehouse) == [("b5", "b7", "worse")]
    warehouse.set_policy({"metric": "time_*", "better": "higher"})
    assert changes(warehouse) == [("b5", "b7", "better")]
    for rule in {"threshold_pct": 10}, {"workload": "w", "ignore": True}:
        warehouse.set_policy(rule)
        assert changes(warehouse) == []
    warehouse.set_policy()
    assert changes(warehouse) == [("b5", "b7", "worse")]
    warehouse.run("delete", "build=b8", "--yes")
    assert changes(warehouse) == []


def test_rates_counts_and_dull_series(warehouse):
    results(warehouse, [60] * 4 + [50] * 3, metric="fps")
    results(warehouse, [1000, 1000, 1000, 1001], metric="draws", noise=0)
    results(warehouse, [0] * 8, metric="zero", noise=0)
    results(warehouse, [7] * 8, metric="constant", noise=0)
    results(warehouse, [-5] * 8, metric="negative", noise=0.05)
    results(warehouse, [0, 0, 1, 0, 0, 0, 2, 0, 1, 1, 0, 0], metric="dropped", noise=0, runs=1)
    results(warehouse, [0] * 8 + [40] * 4, metric="faults", noise=0)
    results(warehouse, [1, 9, 3], metric="short", runs=1)
    assert warehouse.sql("SELECT metric, build, direction FROM changes ORDER BY metric") == [
        ("draws", "b4", "worse"), ("faults", "b9", "worse"), ("fps", "b5", "worse")]
    verdicts = {row["metric"]: row["verdict"]
                for row in warehouse.rows("compare", "build=b3", "build=b4")}
    assert (verdicts["draws"], verdicts["zero"], verdicts["constant"]) == (
        "worse", "unchanged", "unchanged")


def test_bisecting_keeps_the_triage(warehouse):
    commits = [f"{random.Random(n).getrandbits(160):040x}" for n in range(14)]
    warehouse.run("builds", "--list", "-", input="\n".join(commits))
    results(warehouse, {commit[:9]: 10 if n < 7 else 12 for n, commit in enumerate(commits)
                        if n not in (6, 7, 8)})
    [event] = warehouse.rows("regressions")
    assert (event["build"], event["between"]) == (commits[9][:9], " ".join(commits[6:9]))
    warehouse.run("triage", event["id"], "investigating", "--note", "odd", "--bug", "bug/1")
    results(warehouse, {commits[7][:9]: 12, commits[6][:9]: 10, "0123abcd": 99})
    warehouse.run("relabel", "device=eve", "--device", "adam")
    [moved] = warehouse.rows("regressions")
    assert [moved[key] for key in ("id", "build", "between", "state", "note", "bug")] == [
        event["id"], commits[7][:9], None, "investigating", "odd", "bug/1"]
    assert warehouse.value("SELECT count(*) FROM series WHERE build = '0123abcd'") == 0
    warehouse.run("triage", event["id"], "accepted")
    assert warehouse.sql("SELECT * FROM regressions") == []


def test_orders(warehouse):
    def order(*options, **more):
        return [row["build"] for row in warehouse.rows("builds", *options, **more)]

    results(warehouse, dict.fromkeys(["9.10", "9.9", "9.10-rc1", "10.0"], 1))
    assert order() == ["9.9", "9.10-rc1", "9.10", "10.0"]
    times = "10.0 2020-01-01\n9.9 2020-03-01T10:00:00+01:00\n9.10 1580000000\n"
    assert order("--order", "time", "--list", "-", input=times) == [
        "10.0", "9.10", "9.9", "9.10-rc1"]
    results(warehouse, dict.fromkeys(["f00dfeed", "1234567", "abcdef12"], 1), "--branch", "git")
    assert order("--branch", "git") == ["f00dfeed", "1234567", "abcdef12"]


def test_a_branch_is_checked_against_where_it_starts(warehouse):
    results(warehouse, [10] * 6 + [8] * 6)
    results(warehouse, {"mr1": 10}, "--branch", "mr")
    assert "nothing to check" in warehouse.run("check", "build=mr1", status=2).stderr
    warehouse.run("builds", "--branch", "mr", "--from", "b5")
    warehouse.run("check", "build=mr1", "--strict")
    warehouse.run("builds", "--branch", "mr", "--from", "b10")
    warehouse.run("check", "build=mr1", status=1)
    assert warehouse.value("SELECT count(*) FROM series WHERE branch = 'main'") == 12


def test_a_pinned_baseline_catches_creep(warehouse):
    results(warehouse, [10 * 1.002 ** n for n in range(40)], noise=0.001)
    warehouse.set_policy({"threshold_pct": 3})
    warehouse.run("check", "build=b20")
    warehouse.run("check", "build=b40")
    warehouse.run("check", "build=b40", "--baseline", "build=b1", status=1)


def test_exit_statuses_of_the_gate(warehouse):
    values(warehouse, "b1", [10, 11, 9])
    values(warehouse, "b2", [11, 12, 10])
    values(warehouse, "b3", [30, 31, 29])
    assert "more repetitions can decide" in warehouse.run("check", "build=b2").stderr
    for words, status in [("build=b2 --strict", 5), ("build=b2 --bisect", 125), ("build=b3", 1),
                          ("build=b3 --bisect", 1), ("build=b1", 2), ("build=b9 --bisect", 125),
                          ("build=b3 --metric none", 2), ("build=b3 --baseline build=b3", 2)]:
        warehouse.run("check", *words.split(), status=status)
    assert "there is: b1, b2, b3" in warehouse.run("check", "build=b9", status=2).stderr


def test_a_threshold_in_the_policy_must_be_proven(warehouse):
    values(warehouse, "b1", [10, 11, 9])
    values(warehouse, "b2", [10.1, 11, 9])
    for rules, status in [([], 0), ([{"threshold_pct": 5}], 5), ([{"threshold_pct": 50}], 0)]:
        warehouse.set_policy(*rules)
        warehouse.run("check", "build=b2", "--strict", status=status)


@pytest.mark.parametrize("baseline", [[], ["--baseline", "build=b1"]])
def test_failed_and_missing_setups_fail_the_gate(warehouse, baseline):
    odd = "a|<b>&"
    for workload in "steady", "crashes", odd:
        values(warehouse, "b1", [10, 10, 10], workload)
    values(warehouse, "b2", [10, 10, 10], "steady")
    warehouse.run("ingest", "--device", "eve", "--workload", "crashes", "--build", "b2",
                  CAPTURES / "glretrace/modes/egl_pgpu.txt")
    rows = warehouse.rows("check", "build=b2", *baseline, "--junit", "j.xml", "--markdown", "m.md",
                          status=1)
    expected = {"crashes": "failed", odd: "missing"}
    assert {row["workload"]: row["verdict"] for row in rows} == {**expected, "steady": "unchanged"}
    assert {row["workload"]: row["state"] for row in warehouse.rows("matrix")} == {
        **expected, "steady": "ok"}
    suite = xml.parse(warehouse.folder / "j.xml").getroot()
    assert (suite.get("tests"), len(suite.findall("testcase/failure"))) == ("3", 2)
    assert r"| missing | eve | a\|\<b\>\& |" in (warehouse.folder / "m.md").read_text()


def test_warm_up_from_the_policy(warehouse):
    path = CAPTURES / "glretrace/modes/pcpu.txt"
    warehouse.run("ingest", "--build", "b1", path)
    original = warehouse.sql("SELECT metric, value FROM measurements ORDER BY 1")
    warehouse.set_policy({"workload": "pcpu", "warmup_frames": 13})
    warehouse.run("ingest", "--build", "b2", path)
    sums = [sum(int(line.split()[5]) for line in frame.splitlines() if line.startswith("call"))
            for frame in path.read_text().split("frame_end")[:-1]]
    assert warehouse.sql("SELECT value FROM series WHERE metric = 'frame_cpu_median_ns'") == [
        (sorted(sums[13:])[3],)] * 2
    warehouse.set_policy()
    assert warehouse.sql(
        "SELECT metric, value FROM measurements WHERE run_id = 2 ORDER BY 1") == original


@pytest.mark.parametrize("rule, message", [
    ({"treshold_pct": 2}, 'rule 1: unknown key "treshold_pct"'),
    ({"threshold_pct": "2"}, '"threshold_pct" takes a number above 0, not "2"'),
    ({"better": "up"}, '"better" takes'),
    ({"warmup_frames": -1}, '"warmup_frames" takes'),
    ({"device": "eve", "better": "lower"}, "belong to a metric"),
])
def test_a_bad_policy_changes_nothing(sqlite, rule, message):
    sqlite.set_policy({"threshold_pct": 4})
    assert message in sqlite.set_policy(rule, status=3).stderr
    assert [row["threshold_pct"] for row in sqlite.rows("policy")] == [4]


def test_devices_are_compared_at_their_newest_shared_build(warehouse):
    results(warehouse, [10, 10, 10], "--tag", "kernel=6.1")
    results(warehouse, [20, 30], "--device", "zoe", "--tag", "kernel=6.6")
    results(warehouse, [1], "--device", "zoe", workload="extra")
    done = warehouse.run("compare", "device=eve", "device=zoe", "--format", "json")
    [row] = json.loads(done.stdout)
    assert (row["build"], row["ratio"]) == ("b2", pytest.approx(3, rel=0.01))
    for remark in "at build b2", "kernel also differs: 6.1 against 6.6", "device=zoe has extra":
        assert remark in done.stderr


def test_a_kernel_trace_is_explained_by_engine_and_process(warehouse):
    """The second recording's mock GPU takes longer over the jobs of its gfx ring."""
    for build, name in ("b1", "base"), ("b2", "slow"):
        warehouse.run("ingest", "--workload", "w", "--build", build,
                      CAPTURES / f"kernel/guest/k6.12-{name}.dat")
    top = warehouse.rows("explain", "build=b1", "build=b2")[0]
    assert (top["engine"], top["process"], top["cause"]) == (
        "gfx", "Render Thread", "slower requests")


def test_kernel_traces_of_different_lengths_are_compared_as_rates(warehouse):
    """The second is the first half of the first."""
    lines = gzip.decompress(
        (CAPTURES / "kernel/guest/k6.12-base.ftrace.txt.gz").read_bytes()).splitlines(True)
    for build, part in ("b1", lines), ("b2", lines[:len(lines) // 2]):
        warehouse.run("ingest", "--workload", "w", "--build", build,
                      warehouse.write(build, b"".join(part)))
    rows = warehouse.rows("explain", "build=b1", "build=b2", "--all")
    assert sum(row["cost_ns"] for row in rows) == pytest.approx(
        sum(row["base_cost_ns"] for row in rows), rel=0.1)
    assert all(0 <= row["share_pct"] <= 100 for row in rows)


def test_clocks_and_temperatures_that_differ_are_warned_of(warehouse):
    for build, mhz, celsius in ("b1", 1500, 60), ("b2", 1490, 62), ("b3", 900, 85):
        log = warehouse.write("gpu.csv", "timestamp, clocks.gr [MHz], temperature.gpu\n"
                              + "".join(f"2024/03/05 10:00:0{second}.000, {mhz} MHz, {celsius}\n"
                                        for second in range(3)))
        warehouse.run("ingest", "--one-run", "--workload", "w", "--build", build, log,
                      CAPTURES / "glretrace/modes/pcpu.txt")
    assert "may explain" not in warehouse.run("compare", "build=b1", "build=b2").stderr
    for words in "compare build=b2 build=b3", "explain build=b2 build=b3", "check build=b3":
        said = warehouse.run(*words.split()).stderr
        assert "1490 MHz against 900 MHz" in said and "62.0 °C against 85.0 °C" in said
