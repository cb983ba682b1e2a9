"""Each rule has one home, so commands and views agree."""
import math
import random
import re
import statistics

import pytest

from harness import CAPTURES
from harness.server import parts_of
from harness.simulated import HEADER, profile

CRASH = CAPTURES / "glretrace/modes/egl_pgpu.txt"


def rendered(warehouse, *options):
    warehouse.run("ingest", *options, "-",
                  input="Rendered 100 frames in 1 secs, average of 100 fps\n")


def states(warehouse, build, *options):
    return {row["workload"]: row["state"] for row in warehouse.rows(
        "matrix", f"build={build}", *options)}


def test_the_gate_and_the_matrix_agree_on_what_is_absent(warehouse):
    for workload in "crashes", "dropped":
        rendered(warehouse, "--workload", workload, "--build", 1)
    for build in range(1, 9):
        rendered(warehouse, "--workload", "fine", "--build", build)
        if build > 1:
            warehouse.run("ingest", "--workload", "crashes", "--build", build, CRASH)
    for build, absent in [(3, {"crashes": "failed", "dropped": "missing"}),
                          (6, {"crashes": "failed", "dropped": "missing"}),
                          (7, {"crashes": "failed"})]:
        assert states(warehouse, build) == {"fine": "ok", **absent}
        assert [(row["workload"], row["verdict"])
                for row in warehouse.rows("check", f"build={build}", status=1)
                if not row["metric"]] == list(absent.items())


def test_a_new_recording_replaces_the_old(warehouse):
    for build, version in (1, "old"), (2, "new"), (3, "new"):
        rendered(warehouse, "--workload", "w", "--workload-version", version, "--build", build)
    assert states(warehouse, 3) == {"w": "ok"}
    warehouse.run("check", "build=3")


def test_builds_that_a_device_skips_do_not_count_against_it(warehouse):
    for workload in "kept", "dropped":
        rendered(warehouse, "--device", "weekly", "--workload", workload, "--build", 1)
    for build in range(1, 9):
        rendered(warehouse, "--device", "daily", "--workload", "w", "--build", build)
    rendered(warehouse, "--device", "weekly", "--workload", "kept", "--build", 8)
    assert states(warehouse, 7) == {"w": "ok"}
    assert states(warehouse, 8) == {"w": "ok", "kept": "ok", "dropped": "missing"}


def test_a_silent_device_fails_one_build_and_is_then_warned_of(warehouse):
    rendered(warehouse, "--device", "gone", "--workload", "lost", "--build", 1)
    for build in 1, 2, 3:
        rendered(warehouse, "--device", "here", "--workload", "w", "--build", build)
    warehouse.run("check", "build=2", status=1)
    assert "gone ran nothing in this build" in warehouse.run("check", "build=3").stderr
    assert states(warehouse, 3) == {"w": "ok", "lost": "missing"}


def test_the_matrix_shows_each_line_of_builds_at_its_newest(warehouse):
    def cells(*words):
        return [(row["workload"], row["device"], row["build"], row["state"])
                for row in warehouse.rows("matrix", *words)]

    # Only an old build links `slow` to `weekly`, and only `weekly` links it to `daily`.
    ran = {"daily": "n1 n4 n5", "weekly": "n1 n2 n4", "slow": "n2 n3", "phone": "a1 a2",
           "tablet": "a1"}
    warehouse.run("ingest", "-", input="device,workload,build,metric,value\n" + "".join(
        f"{device},{workload},{build},time_ms,1\n"
        for device, builds in ran.items() for build in builds.split() for workload in "vw"))
    for device in "daily", "slow", "phone", "laptop":
        rendered(warehouse, "--device", device, "--workload", "v")

    shown = [("daily", "n5", "ok"), ("phone", "a2", "ok"), ("slow", "n5", "missing"),
             ("tablet", "a2", "missing"), ("weekly", "n5", "missing")]
    assert cells() == sorted([(workload, *cell) for workload in "vw" for cell in shown]
                             + [("v", "laptop", "unknown", "ok")])
    assert re.findall("build .*", warehouse.run("matrix").stderr) == [
        "build n5 on main for daily, slow, weekly", "build a2 on main for phone, tablet",
        "build unknown on main for laptop"]
    for cell in shown:
        assert cells("workload=w", "--device", cell[0]) == [("w", *cell)]
    assert {build for _, _, build, _ in cells("build=n4")} == {"n4"}


def test_a_lines_newest_build_need_not_be_its_last_stored(warehouse):
    for device, build in ("eve", "n2"), ("zoe", "n1"), ("eve", "n0"), ("zoe", "n0"), ("phone", "z"):
        rendered(warehouse, "--device", device, "--workload", "w", "--build", build)
    assert [(row["device"], row["build"], row["state"]) for row in warehouse.rows("matrix")] == [
        ("eve", "n2", "ok"), ("phone", "z", "ok"), ("zoe", "n2", "missing")]


def test_a_branch_misses_the_devices_of_its_start(warehouse):
    for device in "eve", "zoe":
        rendered(warehouse, "--device", device, "--workload", "w", "--build", 1)
    rendered(warehouse, "--device", "phone", "--workload", "w", "--branch", "own", "--build", "a")
    rendered(warehouse, "--device", "eve", "--workload", "w", "--branch", "topic", "--build", "t")
    warehouse.run("builds", "--branch", "topic", "--from", 1)
    for branch, expected in ("main", ["ok", "ok"]), ("topic", ["ok", "missing"]):
        assert [(row["device"], row["state"]) for row in warehouse.rows(
            "matrix", f"branch={branch}")] == list(zip(["eve", "zoe"], expected))


def test_a_cell_names_the_setup_of_its_state(warehouse):
    for variant, builds in ("kept", [1, 2]), ("dropped", [1]):
        for build in builds:
            rendered(warehouse, "--workload", "w", "--variant", variant, "--build", build)
    for build, variant in (1, "kept"), (2, "dropped"):
        [cell] = warehouse.rows("matrix", f"build={build}")
        assert warehouse.sql(f"SELECT variant, build FROM setups, builds WHERE id = "
                             f"{cell['setup_id']} AND build_id = {cell['build_id']}") == [
            (variant, str(build))]


def test_a_variant_shows_only_its_own_regression(warehouse):
    draw = random.Random(1)
    warehouse.run("ingest", "--workload", "w", "-", input="variant,build,metric,value\n" + "".join(
        f"{variant},{build},time_ms,"
        f"{draw.gauss(12 if variant == 'bad' and build > 6 else 10, 0.02)}\n"
        for variant in ("good", "bad") for build in range(1, 13) for _ in range(3)))
    assert warehouse.rows("matrix")[0]["setup_id"] == warehouse.value(
        "SELECT id FROM setups WHERE variant = 'bad'")
    for variant, state in ("good", "ok"), ("bad", "regressed"):
        assert warehouse.rows("matrix", f"variant={variant}")[0]["state"] == state
        page = warehouse.run("report", f"variant={variant}", "-o", "-").stdout
        assert parts_of(page)["regressions-0"]["causes"]["rows"] == (variant == "bad")


def test_a_file_is_read_under_the_policy(warehouse):
    path = CAPTURES / "glretrace/modes/pcpu_pgpu.txt"
    warehouse.run("ingest", "--workload", "portal", path)
    warehouse.set_policy({"workload": "portal", "warmup_frames": 13})
    for sides in (1, path), (path, 1):
        assert {row["ratio"] for row in warehouse.rows("compare", *sides)} - {None} == {1}
        assert {row["cpu_ratio"] for row in warehouse.rows(
            "compare", *sides, "--by", "function")} == {1}


def test_an_impossible_call_is_never_the_culprit(sqlite):
    for name, times in ("a", (2500, 2500)), ("b", (9000, 30_000_000_000)):
        sqlite.write(name, HEADER + "call 1 0 0 1000 500 0 0 0 0 0 0 glUseProgram\nframe_end\n"
                     + "call 4 0 0 21000 %d 0 0 0 0 0 7 glDrawArrays\n"
                       "call 5 0 0 41000 %d 0 0 0 0 0 7 glDrawArrays\nframe_end\n" % times
                     + "Rendered 2 frames in 0.5 secs, average of 4 fps\n")
    assert [row["call_no"] for row in sqlite.rows("explain", "a", "b", "--by", "call")] == [4]


def test_selectors_and_options_combine(warehouse):
    for build, governor in (1, "fast"), (2, "slow"), (3, "off"):
        rendered(warehouse, "--device", "eve", "--build", build, "--tag", f"governor={governor}")
    rendered(warehouse, "--device", "zoe", "--build", 1)

    def ids(*words):
        return [row["id"] for row in warehouse.rows("runs", *words)]

    assert ids("build=1,build=2") == [1, 2, 4]
    assert ids("governor=fast,governor=off") == [1, 3]
    assert ids("device=eve,device=zoe", "--device", "zoe") == [4]
    assert "--device zoe" in warehouse.run("runs", "device=eve", "--device", "zoe", status=2).stderr
    for words in ["check"], ["matrix"], ["compare", "build=3"], ["explain", "build=3"]:
        assert "several builds" in warehouse.run(*words, "build=1,build=2", status=2).stderr


@pytest.mark.parametrize("changed", [3, 35])
def test_the_view_and_the_command_give_one_verdict(warehouse, changed):
    """With most of a build's tests significant, the stored correction takes another path."""
    draw = random.Random(changed)
    for workloads in range(20), range(20, 40):
        warehouse.run("ingest", "-", input="device,workload,build,metric,value\n" + "".join(
            f"d{workload // 20},w{workload},{build},time_ms,"
            f"{math.exp(draw.gauss(0.01 * workload * (build == 2 and workload < changed), 0.02))}\n"
            for workload in workloads for build in (1, 2) for _ in range(4)))
    compared = {row["workload"]: (row["verdict"], pytest.approx(row["p_value"]))
                for row in warehouse.rows("compare", "build=1", "build=2") if row["workload"]}
    assert {workload: (verdict, p_value) for workload, verdict, p_value in warehouse.sql(
        "SELECT workload, verdict, p_value FROM build_comparison")} == compared


@pytest.mark.parametrize("factors", [[1], [1, 1.001, 1.02]])
def test_each_figure_of_a_build_is_labelled(sqlite, factors):
    sqlite.run("ingest", "--workload", "w", "-", input="build,metric,value\n" + "".join(
        f"{build},time_ms,{(15 if build > 6 else 10) * factor + build / 1000}\n"
        for build in range(1, 13) for factor in factors))
    several = len(factors) > 1
    for words, labels in [(["history"], ["median"] * several + ["levels"]),
                          (["history", "--by", "build"], ["median"] * several + ["levels"]),
                          (["regressions"], ["levels"]),
                          (["compare", "build=6", "build=7"], ["geometric"] * several),
                          (["check", "build=7"], ["geometric"] * several)]:
        for form, expected in ("table", labels), ("csv", []), ("json", []):
            notes = sqlite.run(*words, "--format", form, status=int("check" in words)).stderr
            assert re.findall("median|levels|geometric", notes) == expected, (words, form)


def test_a_breakdown_is_the_median_of_each_side(warehouse):
    totals = {1: [], 2: []}
    for build, runs in (1, 3), (2, 2):
        for run in range(runs):
            text = profile(f"{build} {run}")
            warehouse.run("ingest", "--workload", "w", "--build", build, "-", input=text)
            totals[build].append(sum(int(line.split()[5]) for line in text.splitlines()
                                     if line.startswith("call") and line.split()[11] == "2"))
    [row] = (row for row in warehouse.rows("compare", "build=1", "build=2", "--by", "program")
             if row["program"] == 2)
    assert [row["base_cpu_ns"], row["cpu_ns"]] == list(map(statistics.median, totals.values()))
    assert warehouse.sql("SELECT base_cpu_ns, cpu_ns FROM program_comparison WHERE base_run_id = 2 "
                         "AND run_id = 5 AND program = 2") == [(totals[1][1], totals[2][1])]


def test_a_copy_into_an_empty_warehouse_keeps_event_ids(warehouse, tmp_path):
    draw = random.Random(1)
    for builds in range(1, 11), range(11, 17), range(17, 25):
        warehouse.run("ingest", "-", input="workload,build,metric,value\n" + "".join(
            f"w{workload},{build},time_ms,"
            f"{draw.gauss(12 if build > 18 - 6 * workload else 10, 0.02)}\n"
            for workload in range(3) for build in builds for _ in range(3)))
    ids = "SELECT workload, event_id FROM changes ORDER BY 1"
    assert warehouse.sql(ids) == [("w0", 3), ("w1", 2), ("w2", 1)]
    warehouse.run("copy", warehouse.location, "copy.db")
    warehouse.run("backup", "backup.db")
    for name in "copy.db", "backup.db":
        assert type(warehouse)(tmp_path / name, tmp_path).sql(ids) == warehouse.sql(ids)
