"""GPU work, whichever tool timed it: its nesting, its summaries, and finding what got slower."""
import json
import random
import sqlite3
from collections import Counter, defaultdict
from statistics import median

import pytest

from harness import CAPTURES, Warehouse, perfetto
from harness.gpu_work import SCENE, scene_draws, write_scene

ITEMS = ("SELECT queue, depth, kind, start_ns, duration_ns, self_ns FROM work_items "
         "ORDER BY position")
SLOW = "0xa1000002"


def write_spans(warehouse, spans):
    """Each is a queue's place, a kind's, a start and a length."""
    names = perfetto.listed(["q0", "q1"], ["a", "b", "c"])
    return warehouse.write("spans.pftrace", names + b"".join(
        perfetto.stage(start, length, [queue], [kind]) for queue, kind, start, length in spans))


def ingest_scene(warehouse, build, seed=0, **changes):
    path = warehouse.folder / f"{build}-{seed}.pftrace"
    write_scene(path, f"{build} {seed}", **changes)
    warehouse.run("ingest", "--device", "lab", "--workload", "game", "--build", build, path)


def test_self_times_and_depths_agree_with_counting_every_instant(sqlite):
    draw = random.Random(4)
    spans = [(draw.randrange(2), draw.randrange(3), start, length) for start, length in
             zip(draw.sample(range(1000, 4000), 300), draw.choices([3, 9, 40, 200], k=300))]
    owned = Counter()
    for queue in range(2):
        for instant in range(1000, 4200):
            under_way = [s for s in spans if s[0] == queue and s[2] <= instant < s[2] + s[3]]
            if under_way:
                owned[min(under_way, key=lambda s: (s[2] + s[3], -s[2]))] += 1

    def depth(span):
        return sum(s[0] == span[0] and s[2] < span[2] and s[2] + s[3] >= span[2] + span[3]
                   for s in spans)

    sqlite.run("ingest", write_spans(sqlite, spans))
    assert sqlite.sql(ITEMS) == [(f"q{s[0]}", depth(s), "abc"[s[1]], s[2], s[3], owned[s])
                                 for s in sorted(spans, key=lambda s: s[2])]
    assert sqlite.sql("SELECT count(frame) FROM work_items") == [(0,)]
    assert sqlite.sql("SELECT count(*) FROM frames") == [(0,)]
    assert sqlite.value("SELECT value FROM measurements WHERE metric = 'gpu_total_ns'") == sum(
        owned.values())


def test_of_two_with_the_same_times_the_later_is_outer_and_an_impossible_one_is_counted(sqlite):
    sqlite.run("ingest", write_spans(sqlite, [(0, 0, 100, 50), (0, 1, 100, 50),
                                              (0, 2, 200, 61 * 10**9)]))
    assert sqlite.sql(ITEMS) == [("q0", 0, "b", 100, 50, 0), ("q0", 1, "a", 100, 50, 50)]
    assert sqlite.value("SELECT count FROM diagnostics WHERE code = 'impossible_work_time'") == 1


def test_work_that_is_too_deep_is_refused(sqlite):
    nested = [(0, 0, 10 + depth, 5000 - 2 * depth) for depth in range(1001)]
    assert "more than 1000 items of GPU work at once" in sqlite.run(
        "ingest", write_spans(sqlite, nested), status=3).stderr
    sqlite.run("ingest", write_spans(sqlite, nested[:1000]))
    assert sqlite.value("SELECT max(depth) FROM work_items") == 999


def test_summaries_frames_and_the_listing_agree_with_the_draws(warehouse):
    ingest_scene(warehouse, "b1")
    draws = scene_draws("b1 0")
    by_shader, by_label, by_frame = defaultdict(list), Counter(), Counter()
    for frame, label, shader, ns in draws:
        by_shader[shader].append(ns)
        by_label[label] += ns
        by_frame[frame] += ns
    assert warehouse.sql("SELECT shader, items, self_ns, median_ns, max_ns FROM work_stats "
                         "WHERE kind = 'draw_indexed' ORDER BY shader") == [
        (shader, len(times), sum(times), median(times), max(times))
        for shader, times in sorted(by_shader.items())]
    assert dict(warehouse.sql("SELECT frame, gpu_ns FROM frames")) == by_frame

    top = warehouse.rows("work", 1)[0]
    shader = max(by_shader, key=lambda each: sum(by_shader[each]))
    assert (top["kind"], top["shader"], top["max_ns"]) == ("draw_indexed", shader,
                                                           max(by_shader[shader]))
    assert top["self_pct"] == pytest.approx(100 * sum(by_shader[shader]) / by_frame.total())
    assert {row["label"]: row["self_ns"] for row in warehouse.rows("work", 1, "--by", "label")
            if row["self_ns"]} == by_label
    assert [(row["kind"], row["self_ns"]) for row in
            warehouse.rows("work", 1, "--by", "kind", "--frames", "2-3", "--kind", "draw")] == [
        ("draw_indexed", by_frame[2] + by_frame[3])]
    longest = sorted(draws, key=lambda draw: -draw[3])[:3]
    assert [(row["frame"], row["label"], row["shader"], row["self_ns"]) for row in
            warehouse.rows("work", 1, "--by", "item", "-n", 3)] == longest


def test_a_run_of_another_workload_leaves_the_series_of_work_alone(sqlite):
    for number in range(1, 9):
        ingest_scene(sqlite, f"b{number}")
    series = "SELECT metric, count(*) FROM series WHERE workload = 'game' GROUP BY 1 ORDER BY 1"
    before = sqlite.sql(series)
    assert ("frame_gpu_cost_ns", 8) in before
    sqlite.run("ingest", "-", input="device,workload,build,metric,value\nlab,other,b8,fps,60\n")
    assert sqlite.sql(series) == before


def test_a_slower_shader_is_named_by_every_command(warehouse):
    for number in range(1, 9):
        for seed in range(2):
            ingest_scene(warehouse, f"b{number}", seed, slower={SLOW: 1.4} if number > 5 else {})
    [event] = warehouse.rows("regressions")
    assert (event["build"], event["function"], event["shader"]) == ("b6", "draw_indexed", SLOW)
    assert event["percent"] == pytest.approx(40, abs=4)
    assert event["culprit"] == f"draw_indexed, shader {SLOW}: slower calls (gpu)"

    sides = "build=b5", "build=b6"
    [part] = warehouse.rows("explain", *sides)
    assert (part["function"], part["shader"], part["program"]) == ("draw_indexed", SLOW, None)
    assert [(row["label"], row["ordinal"], round(row["new_ns"] / row["base_ns"], 1))
            for row in warehouse.rows("explain", *sides, "--by", "call")] == [
        ("Scene/Lighting", 2, 1.4), ("Scene/Lighting", 1, 1.4)]
    for by, key, top in [("shader", "shader", SLOW), ("label", "label", "Scene/Lighting"),
                         ("function", "function", "draw_indexed")]:
        assert warehouse.rows("compare", *sides, "--by", by)[0][key] == top
    costs = [row["gpu_ns"] for row in warehouse.rows("shader", SLOW) if row["section"] == "cost"]
    assert [round(cost / costs[0], 1) for cost in costs] == [1] * 5 + [1.4] * 3

    warehouse.run("check", "build=b5")
    assert SLOW in [row["shader"] for row in warehouse.rows("check", "build=b6", status=1)
                    if row["verdict"] == "worse"]


@pytest.mark.parametrize("rule, is_reported", [
    ({"metric": "frame_gpu_cost_ns", "ignore": True}, False),
    ({"metric": "frame_gpu_cost_ns", "threshold_pct": 60}, False),
    ({"metric": "gpu_cost_ns", "ignore": True}, True),
])
def test_a_rule_on_the_cost_of_a_frame_reaches_its_draws(warehouse, rule, is_reported):
    warehouse.set_policy(rule)
    for number in range(1, 9):
        for seed in range(2):
            ingest_scene(warehouse, f"b{number}", seed, slower={SLOW: 1.4} if number > 5 else {})
    in_history = warehouse.sql("SELECT shader FROM regressions WHERE function IS NOT NULL")
    assert ((SLOW,) in in_history) == is_reported
    in_gate = [row["shader"] for row in warehouse.rows("check", "build=b6", status=None)
               if row["verdict"] == "worse"]
    assert (SLOW in in_gate) == is_reported


def test_a_longer_window_is_no_regression(sqlite):
    for number in range(1, 9):
        ingest_scene(sqlite, f"b{number}", frames=12 if number < 5 else 24)
    assert sqlite.rows("regressions") == []
    done = sqlite.run("explain", "build=b4", "build=b5", "--all", "--format", "json")
    assert "scaled to the frames of the first" in done.stderr and "items of GPU work" in done.stderr
    assert {row["calls"] - row["base_calls"] for row in json.loads(done.stdout)} == {0}


def test_a_run_holds_work_or_calls_but_not_both(warehouse):
    ingest_scene(warehouse, "b1")
    profile = next((CAPTURES / "glretrace/history/gears/b01").iterdir())
    assert "only one capture with calls or GPU work" in warehouse.run(
        "ingest", "--run", 1, profile, status=3).stderr
    assert "framehouse work" in warehouse.run("calls", 1, status=2).stderr
    warehouse.run("ingest", profile)
    assert "has no GPU work" in warehouse.run("work", 2, status=2).stderr


def test_work_is_copied_and_exported_and_its_summaries_outlive_pruning(warehouse, tmp_path):
    ingest_scene(warehouse, "b1")
    items, by_label = warehouse.sql(ITEMS), warehouse.rows("work", 1, "--by", "label")
    warehouse.run("verify")
    copy = Warehouse(tmp_path / "copy.db", tmp_path)
    warehouse.run("copy", warehouse.location, copy.location)
    assert copy.sql(ITEMS) == items and copy.rows("work", 1) == warehouse.rows("work", 1)
    warehouse.run("export", "sqlite", "-o", "plain.db")
    with sqlite3.connect(tmp_path / "plain.db") as plain:
        assert plain.execute(ITEMS).fetchall() == items

    warehouse.run("prune", 1)
    assert warehouse.sql(ITEMS) == [] and warehouse.rows("work", 1, "--by", "label") == by_label
    assert "was pruned" in warehouse.run("work", 1, "--by", "item", status=2).stderr
    warehouse.run("verify")


def test_deleting_a_trace_leaves_the_shaders_of_its_workload_s_gpu_work(sqlite):
    ingest_scene(sqlite, "b1")
    sqlite.run("ingest", "--workload", "game", CAPTURES / "glretrace/tangle-dump.txt")
    sqlite.run("delete", "workload=game", "--traces", "--yes")
    assert sqlite.sql("SELECT * FROM traces") == []
    assert {row["shader"] for row in sqlite.rows("work", 1)} >= {shader for _, shader, _ in SCENE}


def work_slices(warehouse, *words):
    events = json.loads(warehouse.run("export", "trace", 1, *words).stdout)["traceEvents"]
    return [event for event in events if "self_ns" in event["args"]]


def test_an_exported_trace_nests_work_on_one_thread(warehouse):
    ingest_scene(warehouse, "b1")
    slices = work_slices(warehouse, "--frames", 3)
    assert len({event["tid"] for event in slices}) == 1
    assert [(e["args"]["frame"], e["args"]["label"], e["args"]["shader"], round(e["dur"] * 1000))
            for e in slices if e["name"] == "draw_indexed"] == scene_draws("b1 0")[
        3 * len(SCENE):4 * len(SCENE)]


def test_an_exported_trace_parts_work_that_overlaps(sqlite):
    sqlite.run("ingest", write_spans(sqlite, [(0, 0, 100, 100), (0, 1, 110, 20), (0, 2, 150, 100)]))
    outer, inner, overlapping = (event["tid"] for event in work_slices(sqlite))
    assert outer == inner != overlapping
