"""Which way a metric is better: from its name, the results' own column, or the policy."""

import pytest

from harness import Warehouse

# name: (better, basis, unit)
NAMES = {
    "fill_rate_test_ms": ("lower", "name", "ms"), "ops_latency_ms": ("lower", "name", "ms"),
    "score_time_ms": ("lower", "name", "ms"), "frameTimeMs": ("lower", "name", "ms"),
    "Load time (s)": ("lower", "name", "s"), "fps_test_ms_p99": ("lower", "name", ""),
    "ns/op": ("lower", "name", ""), "ms_per_frame": ("lower", "name", ""),
    "power_mW": ("lower", "name", ""), "GPUTime": ("lower", "name", ""),
    "error_rate": ("lower", "name", ""), "frame_drop_rate": ("lower", "name", ""),
    "cacheMissRate": ("lower", "name", ""), "dropped_frames_per_s": ("lower", "name", "/s"),
    "fps_stddev": ("lower", "name", ""), "StdDevFPS": ("lower", "name", "fps"),
    "avgFps": ("higher", "name", "fps"), "AvgFPS": ("higher", "name", "fps"),
    "fps_min": ("higher", "name", ""), "iops": ("higher", "name", ""),
    "latency_test_fps": ("higher", "name", "fps"), "GFlops": ("higher", "name", ""),
    "variance_shadow_map_fps": ("higher", "name", "fps"), "ops/s": ("higher", "name", "/s"),
    "copy_MiB_s": ("higher", "name", "/s"), "frames_per_w": ("higher", "name", ""),
    "score": ("higher", "name", ""), "l3_hit_rate": ("higher", "name", ""),
    "memory_bandwidth": ("higher", "name", ""), "framerate": ("higher", "name", ""),
    "latency_score": ("neither", "ambiguous", ""), "sample_rate": ("neither", "ambiguous", ""),
    "fps_drop": ("neither", "ambiguous", ""), "gpu_freq_mhz": ("neither", "ambiguous", "MHz"),
    "aquarium": ("lower", "default", ""),
}


def doubling(metric, better=None):
    """Three runs of each of eight builds. The value doubles in build 5."""
    header, cell = (",Better", f",{better}") if better is not None else ("", "")
    return f"workload,build,metric,value{header}\n" + "".join(
        f"w,{build},{metric},{(100 if build < 5 else 200) + (build + run) % 5 / 10}{cell}\n"
        for build in range(1, 9) for run in range(3))


def gate(warehouse, status):
    return warehouse.run("check", "build=5", "--baseline", "build=4", status=status)


def directions_of_changes(warehouse):
    return warehouse.sql("SELECT direction FROM changes WHERE metric = 'latency_score'")


def test_what_names_mean(sqlite):
    rows = "".join(f"{name},1\n" for name in NAMES)
    warnings = sqlite.run("ingest", "-", input="metric,value\n" + rows).stderr.splitlines()
    assert {name: tuple(rest) for name, *rest in
            sqlite.sql("SELECT name, better, basis, unit FROM metrics")} == NAMES
    [ambiguous] = [line for line in warnings if "not judged" in line]
    [default] = [line for line in warnings if "no hint" in line]
    for name, (_, basis, _) in NAMES.items():
        assert (f"'{name}'" in ambiguous, f"'{name}'" in default) == (
            basis == "ambiguous", basis == "default")


def test_an_ambiguous_name_is_shown_and_not_judged_until_the_policy_decides(warehouse):
    warehouse.run("ingest", "-", input=doubling("latency_score"))
    assert "such as 'latency_score', has a direction" in gate(warehouse, 2).stderr
    warehouse.run("ingest", "-", input="workload,build,metric,value\n" + "".join(
        f"w,{build},time_ms,10.0{run}\n" for build in (4, 5) for run in range(3)))
    assert "latency_score is not judged" in gate(warehouse, 0).stderr
    [row] = warehouse.rows("compare", "build=4", "build=5", "--metric", "score")
    assert row["verdict"] is None and row["percent"] == pytest.approx(100, abs=1)
    assert directions_of_changes(warehouse) == []

    warehouse.set_policy({"metric": "latency_*", "better": "lower"})
    assert "not judged" not in gate(warehouse, 1).stderr
    assert directions_of_changes(warehouse) == [("worse",)]
    assert "ambiguous" not in warehouse.run("ingest", "-", input=doubling("latency_rate")).stderr


def test_the_column_decides_even_for_rows_that_are_stored(warehouse, tmp_path):
    warehouse.run("ingest", "-", input=doubling("latency_score"))
    done = warehouse.run("ingest", "-", input=doubling("latency_score", "Higher"))
    assert "warning" not in done.stderr and warehouse.value("SELECT count(*) FROM runs") == 24
    assert directions_of_changes(warehouse) == [("better",)]

    warehouse.set_policy({"metric": "latency_score", "better": "lower"})
    warehouse.run("ingest", "-", input=doubling("latency_score", "neither"))
    assert directions_of_changes(warehouse) == [("worse",)]
    warehouse.run("ingest", "-", input=doubling("latency_score", "higher"))
    warehouse.set_policy()
    assert directions_of_changes(warehouse) == [("better",)]

    copy = Warehouse(tmp_path / "copy.db", tmp_path)
    warehouse.run("copy", warehouse.location, copy.location)
    assert directions_of_changes(copy) == [("better",)]


@pytest.mark.parametrize("rows, message", [
    ("a,1,up\n", "-:2: 'up' in column 'better'"),
    ("a,1,lower\nb,1,higher\na,2,\na,3,higher\n", "-:5: column 'better' says 'higher' of 'a'")])
def test_a_bad_column_refuses_the_file(sqlite, rows, message):
    done = sqlite.run("ingest", "-", input="metric,value,better\n" + rows, status=3)
    assert message in done.stderr and sqlite.value("SELECT count(*) FROM runs") == 0
