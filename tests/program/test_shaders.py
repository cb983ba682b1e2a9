"""What traces say of shaders, and how that names the one to blame."""
import re
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter

import pytest

from harness import BEACH, Warehouse, environment
from harness import gl_scenes as scenes
from harness.devices import GEARS, display_fixture, farm, lab_fixture  # noqa: F401
from harness.replays import Recorder
from harness.storage import tamper

TRACE = BEACH / "beach.trace"
FRAGMENT_OF = ("SELECT program_hash, source FROM program_shaders "
               "JOIN shaders ON hash = shader_hash WHERE stage = 'fragment'")


def ingest_builds(warehouse, *builds, workload="beach"):
    for build in builds or ["b1", "b2", "b3", "b4", "b5", "b6"]:
        warehouse.run("ingest", "--device", "lab", "--workload", workload, "--build", build,
                      BEACH / build)


def hash_of(warehouse, source):
    [found] = [name for name, its_source in warehouse.sql(FRAGMENT_OF) if its_source == source]
    return found


def draws_in(path):
    """The frame, number and CPU time of each draw of a profile."""
    frames = subprocess.check_output(["zstd", "-dc", path], text=True).split("frame_end")
    return [(frame, int(words[1]), int(words[5])) for frame, text in enumerate(frames)
            for words in map(str.split, text.splitlines()) if words[-1:] == ["glDrawArrays"]]


def test_real_contexts_relinks_and_pipelines(warehouse, display):
    recorder, trace = Recorder(display, warehouse.folder), warehouse.folder / "tangle.trace"
    subprocess.run(["apitrace", "trace", "-o", trace, sys.executable, scenes.__file__, "tangle"],
                   env=recorder.variables, check=True, capture_output=True)
    warehouse.write("tangle.prof", recorder.replay(trace))
    done = warehouse.run("ingest", trace, "tangle.prof")
    assert "does not match" not in done.stderr

    fragments = dict(warehouse.sql(FRAGMENT_OF))
    drawn = [warehouse.rows("calls", 1, "--by", "shader", "--frames", frame, "-f", "glDrawArrays")
             for frame in range(len(scenes.TANGLE))]
    assert [fragments[row["shader"]] for [row] in drawn] == scenes.TANGLE
    assert [row["program"] for [row] in drawn[:8]] == [1] * 6 + [0] * 2
    # However it was put together, a program is known by its sources.
    assert drawn[0][0]["shader"] == drawn[8][0]["shader"] != drawn[7][0]["shader"]
    assert drawn[5][0]["shader"] == drawn[7][0]["shader"]
    assert warehouse.sql("SELECT arguments FROM call_arguments WHERE function LIKE 'glDisp%'") == [
        ("num_groups_x = 2, num_groups_y = 3, num_groups_z = 1",)]

    for switches in [[], ["--multiline=no", "--arg-names=no"]]:
        warehouse.write("dump.txt", subprocess.check_output(["apitrace", "dump", *switches, trace]))
        warehouse.run("ingest", "--workload", "saved", "dump.txt")
        links = "SELECT link_call_no, program, hash FROM programs WHERE workload = '{}' ORDER BY 1"
        assert warehouse.sql(links.format("saved")) == warehouse.sql(links.format("tangle"))


@pytest.mark.parametrize("trace_first", [True, False])
def test_the_slower_of_three_shaders_under_one_number_is_named(warehouse, trace_first):
    if trace_first:
        warehouse.run("ingest", TRACE)
    ingest_builds(warehouse)
    assert warehouse.rows("ingest", TRACE)[0]["outcome"] == ("present" if trace_first else "stored")
    water = hash_of(warehouse, scenes.WATER)

    [event] = warehouse.rows("regressions")
    assert (event["build"], event["function"], event["program"], event["shader"]) == (
        "b4", "glDrawArrays", 1, water)
    assert f"shader {water[:8]}" in event["culprit"] and water[:8] in event["metric"]
    assert warehouse.rows("check", "build=b4", status=1)[0]["shader"] == water
    top = warehouse.rows("explain", "build=b3", "build=b4")[0]
    assert (top["shader"], top["calls"]) == (water, 2 * scenes.FRAMES_IN_SCENE)
    assert warehouse.rows("compare", "build=b3", "build=b4", "--by", "shader")[0]["shader"] == water

    in_water = [draw for draw in draws_in(BEACH / "b4/run1.txt.zst") if 20 <= draw[0] < 40]
    calls = warehouse.rows("explain", "build=b3", "build=b4", "--by", "call")
    assert sorted(row["call_no"] for row in calls) == [number for _, number, _ in in_water]
    assert {(row["shader"], row["arguments"]) for row in calls} == {
        (water, "mode = GL_TRIANGLES, first = 0, count = 3")}
    run = warehouse.value("SELECT run_id FROM captures WHERE name LIKE '%b4/run1%'")
    assert warehouse.sql(
        f"SELECT cpu_ns, first_frame FROM shader_call_stats WHERE run_id = {run} AND "
        f"shader = '{water}' AND function = 'glDrawArrays'") == [
        (sum(ns for _, _, ns in in_water), 20)]

    shown = warehouse.run("shader", water[:6].upper()).stdout
    assert scenes.WATER in shown and scenes.VERTEX in shown and scenes.SKY not in shown
    rows = warehouse.rows("shader", water)
    assert Counter(row["section"] for row in rows) == {"source": 2, "use": 1, "cost": 6}
    assert [(row["build"], row["runs"]) for row in rows if row["section"] == "cost"] == [
        (f"b{number}", 3) for number in range(1, 7)]
    vertex = warehouse.value("SELECT hash FROM shaders WHERE stage = 'vertex'")
    assert sum(row["section"] == "use" for row in warehouse.rows("shader", vertex)) == 3
    assert "several shaders start" in warehouse.run("shader", "", status=2).stderr
    assert "no shader starts" in warehouse.run("shader", "x%", status=2).stderr


def test_a_whole_name_counts_for_more_than_the_start_of_a_hash(warehouse):
    warehouse.run("ingest", "--workload", "beach", TRACE)
    digit = warehouse.value("SELECT min(hash) FROM shaders")[0]
    warehouse.run("ingest", warehouse.write(
        "statistics.txt", f"{digit} - FRAG shader: 30 inst, 4 nops\n"))
    assert {(row["shader"], row["metric"], row["value"])
            for row in warehouse.rows("shader", digit)} == {
        (digit, "instructions", 30), (digit, "nops", 4)}


def test_deleting_the_trace_leaves_all_as_it_was(warehouse):
    def answers():
        return [warehouse.rows("explain", "build=b3", "build=b4", "--all"),
                warehouse.sql("SELECT metric, build, percent FROM changes ORDER BY 1, 2")]

    ingest_builds(warehouse)
    before = answers()
    assert "ingest its trace" in warehouse.run("calls", 1, "--by", "shader", status=2).stderr
    warehouse.run("ingest", TRACE)
    assert answers() != before
    warehouse.run("delete", "workload=beach", "--traces")
    assert answers() == before and warehouse.sql("SELECT 1 FROM shaders") == []
    warehouse.run("verify")


def test_runs_that_were_pruned_first_are_compared_by_number(sqlite):
    ingest_builds(sqlite, "b3")
    sqlite.run("prune", "build=b3")
    ingest_builds(sqlite, "b4")
    before = sqlite.rows("explain", "build=b3", "build=b4", "--all")
    sqlite.run("ingest", TRACE)
    after = sqlite.rows("explain", "build=b3", "build=b4", "--all")
    assert not {"new", "gone"} & {row["cause"] for row in after}
    assert {(row["function"], row["program"], row["phase"], row["calls"]) for row in after
            if row["phase"] == "steady"} == {
        (row["function"], row["program"], row["phase"], row["calls"]) for row in before
        if row["phase"] == "steady"}


def test_a_trace_that_does_not_match_is_not_applied(warehouse):
    ingest_builds(warehouse, "b1")
    done = warehouse.run("ingest", "--workload", "beach", GEARS)
    assert "does not match 3 runs, and is not applied there: in run 1, call" in done.stderr
    assert "does not match run 1" in warehouse.run("calls", 1, "--by", "shader", status=2).stderr
    assert warehouse.sql("SELECT 1 FROM shader_call_stats") == []

    assert "replaces the trace of beach" in warehouse.run("ingest", TRACE).stdout
    assert warehouse.sql("SELECT DISTINCT problem FROM traced_runs") == [(None,)]


def test_a_source_is_stored_once_and_goes_with_its_last_user(warehouse):
    for workload in ["one", "two"]:
        ingest_builds(warehouse, "b1", "b2", workload=workload)
        warehouse.run("ingest", "--workload", workload, TRACE)
    for selector, shaders in [("workload=one", 4), ("build=b1", 4), ("build=b2", 0)]:
        warehouse.run("delete", selector, "--yes")
        assert warehouse.value("SELECT count(*) FROM shaders") == shaders
    assert warehouse.sql("SELECT 1 FROM call_arguments") == []


def test_they_are_copied_backed_up_exported_and_verified(warehouse, tmp_path):
    ingest_builds(warehouse)
    warehouse.run("ingest", TRACE)
    warehouse.run("prune", "build=b1")
    warehouse.run("copy", warehouse.location, "copy.db")
    warehouse.run("backup", "backup.db")
    warehouse.run("export", "sqlite", "-o", "plain.db")
    for statement in ["SELECT hash, stage, source FROM shaders ORDER BY 1",
                      "SELECT program, link_call_no, hash FROM programs ORDER BY 2",
                      "SELECT call_no, arguments FROM call_arguments ORDER BY 1",
                      "SELECT shader, count(*) FROM shader_call_stats WHERE shader IS NOT NULL "
                      "GROUP BY 1 ORDER BY 1"]:
        expected = warehouse.sql(statement)
        plain = sqlite3.connect(tmp_path / "plain.db")
        assert plain.execute(statement).fetchall() == expected != []
        for name in ["copy.db", "backup.db"]:
            assert Warehouse(tmp_path / name, tmp_path).sql(statement) == expected
    warehouse.run("verify")
    tamper(warehouse, "UPDATE shaders SET source = 'x' WHERE stage = 'vertex'")
    assert "the trace of beach is damaged" in warehouse.run("verify", status=4).stdout


def test_statistics_of_exported_shaders_come_back_beside_their_times(warehouse):
    ingest_builds(warehouse, "b3", "b4")
    warehouse.run("ingest", TRACE)
    warehouse.run("export", "shaders", "workload=beach", "-o", "shaders")
    water, files = hash_of(warehouse, scenes.WATER), list((warehouse.folder / "shaders").iterdir())
    assert (warehouse.folder / f"shaders/{water}.shader_test").read_text() == (
        f"[require]\nGLSL >= 1.30\n\n[fragment shader]\n{scenes.WATER}\n"
        f"\n[vertex shader]\n{scenes.VERTEX}\n")
    for build in ["b3", "b4"]:
        warehouse.write("shader-db.txt", "".join(
            f"shaders/{file.name} - FS SIMD8 shader: {'52 inst, 6:9' if hurt else '40 inst, 0:0'} "
            "spills:fills\n" for file in files for hurt in [(build, file.stem) == ("b4", water)]))
        warehouse.run("ingest", "--device", "ci", "--build", build, "shader-db.txt")
    top = warehouse.rows("explain", "build=b3", "build=b4", "--workload", "beach")[0]
    assert (top["cause"], top["statistics"]) == (
        "slower calls, and now spills",
        "FS SIMD8: instructions 40 to 52, spills 0 to 6, fills 0 to 9")
    assert re.search(r"FS SIMD8 +b4 +9 +52 +6\n", warehouse.run("shader", water).stdout)


DUMP = """1 glCreateProgram() = 1
2 glCreateShader(type = GL_FRAGMENT_SHADER) = 2
3 glShaderSource(shader = 2, count = 1, string = &"one

\ttwo \x1b[31m", length = NULL)
4 glAttachShader(program = 1, shader = 2)
5 glLinkProgram(program = 1)
6 glProgramBinary(program = 7, binaryFormat = 1, binary = blob(90), length = 90)
"""


@pytest.mark.parametrize("change", [
    str, lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: "My trace\n// process.name = game\n" + text.replace("\n4 ", "\n\n4 ").strip()])
def test_a_dump_as_users_save_it(sqlite, change):
    sqlite.run("ingest", sqlite.write("dump.txt", change(DUMP)))
    assert sqlite.sql("SELECT program, stage, source FROM programs AS p JOIN program_shaders ON "
                      "program_hash = p.hash JOIN shaders AS s ON s.hash = shader_hash "
                      "ORDER BY 1") == [
        (1, "fragment", "one\n\n\ttwo \x1b[31m"), (7, "binary", None)]
    shown = sqlite.run("shader", sqlite.value("SELECT hash FROM programs WHERE program = 1")).stdout
    assert "one\n\n\ttwo \\x1b[31m\n" in shown


@pytest.mark.parametrize("ending, message", [
    ('7 glShaderSource(shader = 2, count = 1, string = &"cut\noff',
     ":10: the string that starts in line 9"),
    ("7 glLinkProgram(program = 1", ":9: a call is expected"),
    ("stray words\n", ":9: a call is expected"),
    ("7 glAttachShader(program = 1)\n", ":9: glAttachShader has too few arguments"),
    (DUMP, ":9: call 1 comes twice"),
    ('7 glShaderSource(shader = 2, count = 1, string = &"' + ("x" * 1023 + "\n") * 17000,
     "more than 16 MiB"),
], ids=range(6))
def test_a_malformed_dump_leaves_nothing_behind(sqlite, ending, message):
    sqlite.write("dump.txt", DUMP + ending)
    assert message in sqlite.run("ingest", "dump.txt", status=3).stderr
    assert sqlite.sql("SELECT 1 FROM traces") == sqlite.sql("SELECT 1 FROM shaders") == []


def test_a_trace_needs_apitrace_and_to_be_named(sqlite):
    without = {**environment(sqlite.location), "PATH": "/nowhere"}
    assert "takes apitrace; install it" in sqlite.run("ingest", TRACE, status=3, env=without).stderr
    shutil.copytree(BEACH / "b1", sqlite.folder / "night")
    shutil.copy(TRACE, sqlite.folder / "night")
    assert Counter(row["outcome"] for row in sqlite.rows("ingest", "night", env=without)) == {
        "stored": 3, "skipped": 1}
    sqlite.write("damaged.trace", TRACE.read_bytes()[:6] + bytes(range(200)))
    assert "damaged.trace" in sqlite.run("ingest", "damaged.trace", status=3).stderr
    sqlite.run("ingest", "--dry-run", TRACE)
    assert sqlite.sql("SELECT 1 FROM traces") == []


def test_collect_stores_each_trace_once(sqlite, lab, display):
    tools = sqlite.folder / "tools"
    sqlite.write("tools/apitrace",
                 f'#!/bin/sh\necho >>{tools}/log\nexec {shutil.which("apitrace")} "$@"')
    (tools / "apitrace").chmod(0o755)
    configuration = farm(lab.device("eve"), lab.device("kevin"), workloads=[str(TRACE)],
                         measure="cpu", environment=display.variables)
    for build in ["b1", "b2"]:
        lab.collect(sqlite, configuration, "--build", build,
                    variables={"PATH": f"{tools}:/usr/bin:/bin"})
    assert (tools / "log").read_text() == "\n"
    assert sqlite.sql("SELECT problem FROM traced_runs") == [(None,)] * 4
    assert len({row["shader"] for row in sqlite.rows("calls", 4, "--by", "shader")} - {None}) == 3
