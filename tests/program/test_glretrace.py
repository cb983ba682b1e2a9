"""Real glretrace output, against what a few lines of Python make of the same text."""
import statistics
from collections import Counter, defaultdict

import numpy
import pytest

from harness import CAPTURES, HISTORY, MODES
from harness.logs import measurements
from harness.profiles import grow_profile

REPORTS = CAPTURES / "glretrace/reports"
CLASSIC = [path for path in sorted(MODES.glob("*.txt"))
           if path.read_text().startswith("# call") and "\ncall " in path.read_text()
           and path.stem != "two_traces"]
CLASSIC += [REPORTS / f"{name}.txt"
            for name in ("319-moving-spike-a", "319-moving-spike-b", "359-no-gpu-timestamps")]


def read_classic(path):
    """The whole call lines, each a dict with its frame, and the longest possible call."""
    lines = path.read_text().split("\n")[:-1]
    names, calls, frame, longest = lines[0].split()[2:], [], 0, 60e9
    for words in map(str.split, lines):
        if words[0] == "call":
            calls.append({"frame": frame, "name": words[-1],
                          **dict(zip(names, map(int, words[1:-1])))})
        elif words[0] == "Rendered":
            longest = min(longest, float(words[4]) * 1e9)
        frame += words[0] == "frame_end"
    return calls, longest


@pytest.mark.parametrize("path", CLASSIC, ids=lambda path: path.stem)
def test_every_call_comes_back(warehouse, path):
    calls, _ = read_classic(path)
    has_pixels = any(call["pixels"] for call in calls)
    warehouse.run("ingest", path)
    assert warehouse.sql(
        "SELECT frame, call_no, function, program, cpu_start_ns, cpu_ns, gpu_start_ns, gpu_ns, "
        "pixels, rss_pages FROM calls ORDER BY position") == [
        (c["frame"], c["no"], c["name"], c["program"],
         c["cpu_start"] or None, c["cpu_dura"] if c["cpu_start"] else None,
         c["gpu_start"] or None, c["gpu_dura"] if c["gpu_start"] else None,
         c["pixels"] if has_pixels and c["pixels"] >= 0 else None, None) for c in calls]


@pytest.mark.parametrize("key, view", [("name", "function"), ("program", "program")])
def test_summaries(warehouse, key, view):
    calls, longest = read_classic(MODES / "all_classic.txt")
    warehouse.run("ingest", MODES / "all_classic.txt")
    rows = warehouse.rows("sql", f"SELECT * FROM {view}_stats")
    assert {row[view]: row["calls"] for row in rows} == Counter(call[key] for call in calls)
    for row in rows:
        for clock in "cpu", "gpu":
            times = [c[f"{clock}_dura"] for c in calls if c[key] == row[view]
                     and c[f"{clock}_start"] and c[f"{clock}_dura"] <= longest]
            assert row[f"{clock}_ns"] == (sum(times) if times else None)
            if len(times) > 1:
                assert (row[f"{clock}_min_ns"], row[f"{clock}_max_ns"]) == (min(times), max(times))
                assert row[f"{clock}_stddev_ns"] == pytest.approx(statistics.stdev(times))
                for name, share in ("median", 50), ("p90", 90), ("p99", 99):
                    assert row[f"{clock}_{name}_ns"] == pytest.approx(
                        numpy.percentile(times, share), rel=0.004)


def test_run_measurements(warehouse):
    path = MODES / "pframe_times_pcpu.txt"
    calls, _ = read_classic(path)
    swaps = [int(line.split()[1]) for line in path.read_text().splitlines()
             if line.startswith("rendering_finished")]
    by_frame, by_pair = Counter(), defaultdict(list)
    for call in calls:
        by_frame[call["frame"]] += call["cpu_dura"]
        if call["frame"]:
            by_pair[call["name"], call["program"]].append(call["cpu_dura"])
    warehouse.run("ingest", path)
    got = measurements(warehouse)
    assert got["fps"] == 281.021
    assert got["calls"] == len(calls)
    assert got["draws"] == sum(call["name"] in ("glClear", "glCallList") for call in calls)
    assert got["cpu_total_ns"] == sum(by_frame.values())
    assert got["startup_cpu_ns"] == by_frame.pop(0)
    assert got["frame_cpu_median_ns"] == statistics.median(by_frame.values())
    assert got["frame_time_median_ns"] == statistics.median(numpy.diff(swaps))
    assert got["frame_time_p99_ns"] == pytest.approx(numpy.percentile(numpy.diff(swaps), 99))
    assert got["cpu_cost_ns"] == pytest.approx(
        sum(len(times) * statistics.median(times) for times in by_pair.values()), rel=0.004)
    assert "gpu_total_ns" not in got


@pytest.mark.parametrize("name, mode, status", [
    ("benchmark_stderr", "benchmark", "complete"),
    ("pcpu_default_filter", "cpu+gpu+filtered", "complete"),
    ("loop", "cpu+gpu+looped", "complete"),
    ("ppd", "pixels", "complete"),
    ("pmem", "calls", "complete"),
    ("pframes", "pframes+cpu+gpu", "complete"),
    ("metrics_overlap", "pcalls+pdrawcalls+cpu", "complete"),
    ("truncated_by_head", "cpu+gpu", "incomplete"),
    ("egl_pgpu", "unknown", "failed"),
    ("egl_ppd", "unknown", "failed"),
    ("metrics_unsupported", "pframes+cpu", "complete"),
    ("metrics_with_pcpu", "pframes+cpu", "complete"),
    ("pdrawcalls_by_id", "pdrawcalls+cpu+gpu", "complete"),
    ("pframes_multi_context", "pframes+cpu+gpu", "complete"),
    ("358-old-error-wording", "unknown", "failed"),
    ("359-duration-without-start", "cpu+gpu+pixels", "complete"),
    ("359-no-gpu-timestamps", "cpu+pixels", "complete"),
    ("800-loop-warning-and-crash", "cpu+looped", "incomplete"),
])
def test_mode_and_status(sqlite, name, mode, status):
    [path] = CAPTURES.glob(f"glretrace/*/{name}.txt")
    said = sqlite.run("ingest", path).stderr
    assert sqlite.sql("SELECT mode, status FROM runs") == [(mode, status)]
    assert status == "complete" or f"warning: {path}: {status}: " in said


def test_a_duration_without_a_start_is_kept(sqlite):
    sqlite.run("ingest", REPORTS / "359-duration-without-start.txt")
    assert sqlite.sql("SELECT gpu_start_ns, gpu_ns FROM calls ORDER BY position") == [
        (None, None), (None, 310000)]


def test_a_number_of_passes_is_no_run(sqlite):
    sqlite.run("ingest", MODES / "gen_passes.txt", status=3)


def test_a_draw_in_two_tables_is_one_call(warehouse):
    frames, calls, draws = [[line.split("\t") for line in table.splitlines()[1:] if "\t" in line]
                            for table in
                            (MODES / "metrics_three_tables.txt").read_text().split("\n\n")[:3]]
    gpu = {row[1]: int(row[4]) for row in draws}
    warehouse.run("ingest", MODES / "metrics_three_tables.txt")
    assert warehouse.sql("SELECT call_no, cpu_ns, gpu_ns FROM calls ORDER BY position") == [
        (int(row[1]), int(row[4]), gpu.get(row[1])) for row in calls]
    assert warehouse.sql("SELECT cpu_ns, gpu_ns, partial FROM frames ORDER BY frame") == [
        (int(row[1]), int(row[2]), row is frames[-1]) for row in frames]


def test_a_draw_that_is_no_call_is_refused(sqlite):
    frames, calls, draws, *rest = (MODES / "metrics_three_tables.txt").read_text().split("\n\n")
    number = draws.splitlines()[1].split("\t")[1]
    calls = "\n".join(line for line in calls.splitlines() if line.split("\t")[1:2] != [number])
    sqlite.write("lacking.txt", "\n\n".join([frames, calls, draws, *rest]))
    assert f"lacking.txt: draw {number} is missing from the table of calls" in sqlite.run(
        "ingest", "lacking.txt", status=3).stderr


def test_two_traces_are_not_repetitions(warehouse):
    warehouse.run("ingest", MODES / "two_traces.txt")
    assert warehouse.sql("SELECT r.workload_version, m.value FROM runs r JOIN measurements m ON "
                         "m.run_id = r.id WHERE metric = 'frames' ORDER BY 1") == [
        ("trace-1", 20), ("trace-2", 6)]


def test_impossible_and_unmeasured_frames(warehouse):
    warehouse.run("ingest", REPORTS / "695-garbage-durations.txt",
                  REPORTS / "943-zero-durations.txt")
    assert warehouse.sql("SELECT run_id, count(gpu_ns), sum(impossible) FROM frames "
                         "GROUP BY run_id ORDER BY run_id") == [(1, 3, 3), (2, 0, 0)]
    assert set(measurements(warehouse)) == {"fps", "frames"}


def test_like_warnings_are_counted_after_the_third(sqlite):
    files = sorted((HISTORY / "desktop").glob("b0[12]/*"))
    *told, counted = sqlite.run("ingest", *files).stderr.split("warning: ")[1:]
    assert [line.split(": ")[0] for line in told] == list(map(str, files[:3]))
    [(code, captures)] = sqlite.sql("SELECT code, count(*) FROM diagnostics GROUP BY code")
    assert captures == len(files) == 6
    assert counted.startswith(f"{code} in 3 more captures")


def test_memory_columns(warehouse):
    warehouse.run("ingest", REPORTS / "717-memory-columns.txt")
    assert warehouse.sql("SELECT vsize_bytes, vsize_change_bytes, rss_pages, rss_change_pages, "
                         "cpu_ns FROM calls ORDER BY position") == [
        (734003200, 16777216, 21000, 4096, None), (750780416, -16777216, 25096, -4096, None)]


def reverse_columns(text):
    def reverse(words):
        first = words.index("call") + 1 if "call" in words else len(words)
        return " ".join(words[:first] + words[first:][::-1])
    return "".join(reverse(line.split()) + "\n" for line in text.splitlines())


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r"),
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", " \n\n"),
    lambda text: text.replace(" ", "\t"),
    lambda text: text.replace("cpu_dura", "CPU_DURA").rstrip(),
    lambda text: "Tuesday's replay\n" + text,
    reverse_columns,
], ids="crlf cr bom blank-rows tabs case title columns".split())
def test_saved_otherwise(sqlite, change):
    changed = sqlite.write("changed.txt", change((MODES / "gears.txt").read_text()))
    sqlite.run("ingest", MODES / "gears.txt", changed)
    assert sqlite.rows("frame", 2, "0-") == sqlite.rows("frame", 1, "0-")
    assert {row["difference"] for row in sqlite.rows("compare", 1, 2)} == {0}
    assert sqlite.value("SELECT status FROM runs WHERE id = 2") == "complete"


@pytest.mark.optimised
@pytest.mark.threaded
def test_a_profile_of_many_blocks(warehouse, tmp_path):
    grow_profile(tmp_path / "large.txt", 1)
    calls, _ = read_classic(tmp_path / "large.txt")
    warehouse.run("ingest", "large.txt")
    sums = [sum(call[key] for call in calls) for key in ("cpu_dura", "cpu_start", "gpu_dura")]
    assert warehouse.sql("SELECT count(*), sum(cpu_ns), sum(cpu_start_ns), sum(gpu_ns), "
                         "sum(call_no * frame) FROM calls") == [
        (len(calls), *sums, sum(call["no"] * call["frame"] for call in calls))]
    assert [(row["call_no"], row["cpu_ns"]) for row in warehouse.rows("frame", 1, "300-340")] == [
        (call["no"], call["cpu_dura"]) for call in calls if 300 <= call["frame"] <= 340]
    draws = [call["cpu_dura"] for call in calls if call["name"] == "glDrawArrays"]
    for frames in [], ["--frames", "0-9999"]:
        [row] = warehouse.rows("calls", 1, "-f", "^glDrawArrays$", *frames)
        assert row["cpu_ns"] == sum(draws)
        assert row["cpu_median_ns"] == pytest.approx(statistics.median(draws), rel=0.004)


@pytest.mark.parametrize("cpu, mode", [("pcpu", "merged"),
                                       ("pcpu_default_filter", "merged+filtered")])
def test_merge(warehouse, cpu, mode):
    cpu_times = {c["no"]: c["cpu_dura"] for c in read_classic(MODES / f"{cpu}.txt")[0]}
    warehouse.run("ingest", MODES / f"{cpu}.txt", MODES / "pgpu.txt")
    assert warehouse.rows("merge", 1, 2)[0]["mode"] == mode
    assert warehouse.sql("SELECT call_no, cpu_ns, gpu_ns FROM calls WHERE run_id = 3 "
                         "ORDER BY position") == [
        (c["no"], cpu_times.get(c["no"]), c["gpu_dura"] or None)
        for c in read_classic(MODES / "pgpu.txt")[0]]


def test_merge_refuses_other_traces(warehouse):
    warehouse.run("ingest", MODES / "pcpu.txt", MODES / "gears.txt")
    assert "do not replay the same trace" in warehouse.run("merge", 1, 2, status=3).stderr
    assert "has no GPU times" in warehouse.run("merge", 2, 1, status=2).stderr
    assert warehouse.value("SELECT count(*) FROM runs") == 2


def test_comparisons_agree_with_the_views(warehouse):
    warehouse.run("ingest", MODES / "pcpu_pgpu.txt", MODES / "gears.txt")
    where = "WHERE base_run_id = 1 AND run_id = 2"
    assert {(row["metric"], row["difference"]) for row in warehouse.rows("compare", 1, 2)} == set(
        warehouse.sql(f"SELECT metric, difference FROM run_comparison {where}"))
    columns = "function base_calls calls base_cpu_ns cpu_ns cpu_ratio cpu_difference_ns".split()
    assert {tuple(row[column] for column in columns)
            for row in warehouse.rows("compare", 1, 2, "--by", "function")} == set(
        warehouse.sql(f"SELECT {', '.join(columns)} FROM function_comparison {where}"))


@pytest.mark.parametrize("text", [
    "apitrace: warning: caught signal 11\n340: error: caught an unhandled exception\n/bin/x+0x1a\n",
    "error: unable to open display :0\n",
    "/usr/bin/game\nerror: failed to create OpenGL 4.6 core context.\n",
    "error: failed to open game.trace",
])
def test_an_error_alone_is_a_failed_run(sqlite, text):
    sqlite.run("ingest", "-", input=text)
    [(status, problem)] = sqlite.sql("SELECT status, problem FROM captures")
    assert (status, [problem]) == ("failed", [row for row in text.split("\n") if "error:" in row])


def test_another_programs_error_is_no_run(sqlite):
    sqlite.run("ingest", "-", input="a.c:3:1: error: expected ';'\nerror: failed to open a.o\n",
               status=3)


@pytest.mark.parametrize("name", ["pframes", "pframes_gpu_duration", "metrics_three_tables",
                                  "metrics_overlap", "pdrawcalls"])
def test_a_metric_table_whose_tabs_became_spaces(sqlite, name):
    def stored(run):
        return [sorted((row[1:] for row in sqlite.sql(statement) if row[0] == run), key=str)
                for statement in (
                    "SELECT id, mode, status FROM runs",
                    "SELECT run_id, metric, value FROM measurements",
                    "SELECT run_id, frame, duration_ns, cpu_ns, gpu_ns, pixels FROM frames",
                    "SELECT run_id, frame, call_no, function, cpu_ns, gpu_ns, pixels FROM calls")]

    text = (CAPTURES / f"glretrace/modes/{name}.txt").read_text()
    for form in (text, text.expandtabs(8), text.replace("\t", " "),
                 text.replace("PU ", "PU\xa0")):
        sqlite.run("ingest", "-", input=form)
    assert stored(1) == stored(2) == stored(3) == stored(4)


def test_a_drivers_names_need_two_spaces_between_them(sqlite):
    table = "# GPU Busy{}EU Active\nframe 1 2\nframe 3 4\n"
    assert "two spaces" in sqlite.run("ingest", "-", input=table.format(" "), status=3).stderr
    sqlite.run("ingest", "-", input=table.format("  "))
    assert sqlite.sql("SELECT metric, total FROM counter_stats ORDER BY 1") == [
        ("EU Active", 6), ("GPU Busy", 4)]
