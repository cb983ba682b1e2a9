"""gfxreconstruct, glmark2, vkmark, piglit's output and Google Benchmark."""
import csv
import io
import json
import re
import statistics

import pytest
from pytest import approx

from harness import CAPTURES
from harness.logs import measurements, tags

SAMPLES = CAPTURES / "benchmarks"
RATE = "Replay FPS: 30.000000 fps, 2.000000 seconds, 60 frames, framerange 1-60\n"
DEATH = "Replay has encountered a fatal error and cannot continue: device lost\n"


def sample(name):
    return (SAMPLES / name).read_text()


def ingest(warehouse, text, *words, **options):
    return warehouse.run("ingest", warehouse.write("results", text), *words, **options)


def values(warehouse, metric):
    return dict(warehouse.sql("SELECT workload, value FROM measurements JOIN runs ON id = run_id "
                              f"WHERE metric = '{metric}'"))


def statuses(warehouse):
    return warehouse.sql("SELECT workload, status FROM runs ORDER BY id")


def up_to(text, end):
    return text[:text.index(end) + len(end)]


def test_gfxrecon_gives_what_a_benchmark_of_glretrace_does(warehouse):
    warehouse.run("ingest", SAMPLES / "gfxrecon-0.9.18.txt",
                  CAPTURES / "glretrace/modes/benchmark.txt")
    assert measurements(warehouse) == {"fps": approx(60 / 2.047187), "frames": 60}
    assert measurements(warehouse).keys() == measurements(warehouse, 2).keys()
    assert warehouse.sql("SELECT DISTINCT mode, status FROM runs") == [("benchmark", "complete")]


def test_the_two_outputs_of_gfxrecon_make_one_run(warehouse):
    durations = json.loads(sample("gfxrecon-2025.json"))["frame_range"]["frame_durations"]
    warehouse.run("ingest", "--one-run", *SAMPLES.glob("gfxrecon-2025.*"))
    assert warehouse.sql("SELECT value FROM measurements WHERE metric = 'fps'") == [
        (approx(5 / 0.1001),)]
    assert measurements(warehouse)["frame_time_median_ns"] == statistics.median(durations)
    assert "startup_ns" not in measurements(warehouse)
    assert warehouse.sql("SELECT frame, duration_ns FROM frames ORDER BY frame") == list(
        enumerate(durations, 10))
    assert tags(warehouse)["timed_frames"] == "10-14"


def test_a_replay_that_dies_after_its_range_fails_the_run(sqlite):
    ingest(sqlite, DEATH, SAMPLES / "gfxrecon-2025.json", "--one-run")
    assert sqlite.sql("SELECT status FROM runs") == [("failed",)]


@pytest.mark.parametrize("output, expected", [
    ("[gfxrecon] FATAL - no window\n" + DEATH, ["failed"]),
    (DEATH + "[gfxrecon] FATAL - no window\n", ["failed"]),
    ("[gfxrecon] ERROR - Failed to read file header\n", ["failed"]),
    ("File did not contain any frames\n", ["failed"]),
    ("[gfxrecon] ERROR - survived\n" + RATE + "[gfxrecon] WARNING - late\n", ["complete"]),
    ("[gfxrecon] WARNING - then killed\n", ["incomplete"]),
    (RATE[:-20], ["incomplete"]),
    (RATE + DEATH + "Total time: 2.0 seconds\n" + RATE, ["complete", "failed", "complete"]),
])
def test_how_a_replay_of_gfxrecon_ended(sqlite, output, expected):
    ingest(sqlite, output)
    assert [status for _, status in statuses(sqlite)] == expected


def test_restoring_a_trimmed_trace_is_its_startup(sqlite):
    ingest(sqlite, "Load time:  0.250000 seconds\nTotal time: 2.250000 seconds\n" + RATE)
    assert measurements(sqlite)["startup_ns"] == 250e6


@pytest.mark.parametrize("whole", [3, 4000])
def test_a_cut_measurement_file_keeps_its_whole_frames(sqlite, whole):
    durations = list(range(10_000_000, 10_005_000))
    text = json.dumps({"frame_range": {
        "start_frame": 7, "end_frame": 5007, "frame_count": 5000, "duration": 51.0, "fps": 98.0,
        "frame_durations": durations}}, sort_keys=True, indent=2)
    ingest(sqlite, up_to(text, str(durations[whole]))[:-2])
    assert statuses(sqlite) == [("results", "incomplete")]
    assert sqlite.sql("SELECT min(frame), count(*), sum(duration_ns) FROM frames") == [
        (7, whole, sum(durations[:whole]))]


def test_each_scene_and_the_score_is_a_series(warehouse):
    warehouse.run("ingest", SAMPLES / "glmark2-all.txt")
    times = re.findall(r"\[(\w+)\] (\S+): FPS: \d+ FrameTime: (\S+)", sample("glmark2-all.txt"))
    assert len(times) == 5
    assert values(warehouse, "fps") == {
        f"glmark2/{scene}:{options}": approx(1000 / float(ms)) for scene, options, ms in times}
    assert values(warehouse, "score") == {"glmark2": 16}
    assert measurements(warehouse, 2) == {
        "fps": approx(1000 / 535.532), "frame_cpu_user_ns": 44_527_000,
        "frame_cpu_system_ns": 36_551_000, "shader_compile_ns": 121_232_000,
        "monitor.cpu_busy_pct": 100}
    assert tags(warehouse, 2).items() >= {
        "vendor": "Mesa/X.org", "renderer": "llvmpipe (LLVM 15.0.6, 256 bits)",
        "driver_version": "22.3.6", "benchmark_version": "2023.01"}.items()


@pytest.mark.parametrize("text, file", [("glmark2-all.txt", "glmark2-all.csv"),
                                        ("glmark2-failures.txt", "glmark2-failures.xml")])
def test_a_results_file_says_what_the_text_does(sqlite, text, file):
    def stored(build):
        runs = sqlite.sql("SELECT id, workload, workload_version, variant, mode, status FROM runs "
                          f"WHERE build = '{build}' ORDER BY id")
        return [(labels, measurements(sqlite, run), tags(sqlite, run)) for run, *labels in runs]

    sqlite.run("ingest", SAMPLES / text, "--build", "text")
    sqlite.run("ingest", SAMPLES / file, "--build", "file")
    assert len(stored("text")) >= 4 and stored("text") == stored("file")


@pytest.mark.parametrize("form", ["txt", "csv", "xml"])
def test_a_failed_scene_fails_the_score(sqlite, form):
    said = sqlite.run("ingest", SAMPLES / f"glmark2-failures.{form}").stderr
    assert statuses(sqlite) == [
        ("glmark2", "failed"), ("glmark2/build:duration=0.1", "complete"),
        ("glmark2/function:duration=0.1", "failed"), ("glmark2/texture:duration=0.1", "complete")]
    assert "unsupported scenes give no run; the first is shadow:duration=0.1" in said


def test_a_score_is_compared_only_with_those_of_the_same_scenes(sqlite):
    text = sample("vkmark.txt")
    ingest(sqlite, text + text.replace("9000", "8000") + text.replace("[cube]", "[clear]"))
    first, same, other = sqlite.sql(
        "SELECT workload_version FROM runs WHERE workload = 'vkmark' ORDER BY id")
    assert first == same != other


@pytest.mark.parametrize("words, suite", [([], "vkmark"), (["--workload", "mine"], "mine"),
                                          (["--layout", "**/{workload}"], "results")])
def test_scenes_stay_apart_whoever_names_the_workload(sqlite, words, suite):
    ingest(sqlite, sample("vkmark.txt"), *words)
    assert values(sqlite, "fps") == {f"{suite}/vertex:device-local=true": 9000,
                                     f"{suite}/effect2d:kernel=blur": 3000, f"{suite}/cube": 71}
    assert values(sqlite, "score") == {suite: 4023}


@pytest.mark.parametrize("vendor, packed, version", [
    ("0x1002", 24 << 22 | 1 << 12 | 5, "24.1.5"),
    ("0x10DE", 535 << 22 | 104 << 14 | 5 << 6, "535.104.05")])
def test_vkmark_names_its_driver(sqlite, vendor, packed, version):
    ingest(sqlite, sample("vkmark.txt").replace("0x1002", vendor).replace("100667397", str(packed)),
           "--build-from", "driver_version")
    assert sqlite.sql("SELECT DISTINCT build FROM runs") == [(version,)]
    assert tags(sqlite)["renderer"] == "Example GPU (RADV)"


@pytest.mark.parametrize("result, cause", [("Failed with exception: no memory", "no memory"),
                                           ("FPS: 0 FrameTime: inf ms", "below 1 FPS")])
def test_a_scene_of_vkmark_can_fail(sqlite, result, cause):
    done = ingest(sqlite, sample("vkmark.txt").replace("FPS: 71 FrameTime: 14.085 ms", result))
    assert statuses(sqlite)[-1] == ("vkmark/cube", "failed") and cause in done.stderr


@pytest.mark.parametrize("form, end, unfinished", [
    ("txt", "shading=phong: FPS: 3", 1), ("txt", "121.232 ms\n", 0),
    ("csv", 'phong","31","32.8', 1), ("csv", '\n"[shad', 0),
    ("xml", "<frame_time>15.7", 1), ("xml", "</benchmark>\n", 0)])
def test_a_cut_execution_keeps_its_whole_scenes(sqlite, form, end, unfinished):
    ingest(sqlite, up_to(sample(f"glmark2-all.{form}"), end))
    assert [status for _, status in statuses(sqlite)] == [
        "incomplete", "complete"] + ["incomplete"] * unfinished
    assert list(values(sqlite, "fps")) == ["glmark2/build:duration=0.4"]
    assert values(sqlite, "score") == {}


def test_a_score_that_may_lack_digits_is_not_taken(sqlite):
    ingest(sqlite, up_to(sample("vkmark.txt"), "Score: 40"))
    assert statuses(sqlite)[0] == ("vkmark", "incomplete") and values(sqlite, "score") == {}


@pytest.mark.parametrize("asked, cells, expected", [
    ("fps:cpu", "50,20.000,3.000,1.000,90", {"fps": 50, "frame_cpu_user_ns": 3e6}),
    ("cpu:shader", "20.000,3.000,1.000,90,7.000", {"fps": 50, "shader_compile_ns": 7e6})])
def test_the_command_line_tells_the_columns_apart(sqlite, asked, cells, expected):
    first = sample("glmark2-all.csv").splitlines()[0].replace("fps:cpu:shader", asked)
    ingest(sqlite, f"{first}\n[build] <default>,{cells},Success\n")
    assert measurements(sqlite, 2).items() >= expected.items()


def test_a_table_of_glmark2_saved_by_a_spreadsheet(sqlite):
    saved = io.StringIO()
    rows = list(csv.reader(io.StringIO(sample("glmark2-failures.csv"))))
    csv.writer(saved, delimiter=";").writerows(
        [re.sub(r"^(\d)\.(\d{3})$", r"\1,\2", cell) for cell in row] + [""] * (8 - len(row))
        for row in [["Nightly"], [], *rows])
    ingest(sqlite, "\ufeff" + saved.getvalue())
    assert values(sqlite, "fps") == {"glmark2/build:duration=0.1": approx(1000 / 2.609),
                                     "glmark2/texture:duration=0.1": 5694}


@pytest.mark.parametrize("name, metric, value", [("vkmark.txt", "score", 4023),
                                                 ("gfxrecon-2025.txt", "frames", 5)])
def test_output_copied_from_a_coloured_log(sqlite, name, metric, value):
    lines = sample(name).replace(": ", ":\u00a0").splitlines()
    ingest(sqlite, "".join(f"12:00:01 \x1b[32m{line}\x1b[0m\r\n" for line in lines))
    assert measurements(sqlite)[metric] == value
    assert {status for _, status in statuses(sqlite)} == {"complete"}


def test_scenes_cannot_be_one_run(sqlite):
    done = sqlite.run("ingest", "--one-run", SAMPLES / "vkmark.txt", status=3)
    assert "each of its results is a run" in done.stderr


def test_a_slower_scene_is_found(warehouse):
    for build, fps in [("b1", 3000), ("b2", 2000)]:
        for noise in range(5):
            ingest(warehouse, sample("vkmark.txt").replace(
                "3000 FrameTime: 0.333", f"{fps + noise} FrameTime: {1000 / (fps + noise):.3f}"),
                "--build", build)
    assert warehouse.sql("SELECT workload, metric FROM build_comparison "
                         "WHERE verdict = 'worse'") == [("vkmark/effect2d:kernel=blur", "fps")]


def piglit_times():
    result = json.loads(sample("piglit-profile.txt").split("PIGLIT:")[1])
    return result["images"][0]["frame_times"]


def test_the_output_of_piglit(warehouse):
    crash = {"images": [{"image_desc": "a/b.trace", "frame_times": None}], "result": "crash"}
    ingest(warehouse, sample("piglit-profile.txt") + f"PIGLIT: {json.dumps(crash)}\n")
    assert statuses(warehouse) == [("glmark/glmark.trace", "complete"), ("a/b.trace", "failed")]
    assert warehouse.sql("SELECT frame, gpu_ns FROM frames ORDER BY frame") == list(
        enumerate(piglit_times()))
    assert measurements(warehouse)["frame_gpu_median_ns"] == statistics.median(piglit_times())


@pytest.mark.parametrize("end, whole", [("372637, 46", 3), ("[frame_times] 46\n", 0)])
def test_cut_output_of_piglit(sqlite, end, whole):
    ingest(sqlite, up_to(sample("piglit-profile.txt"), end))
    assert sqlite.sql("SELECT status FROM runs") == [("incomplete",)]
    assert sqlite.sql("SELECT gpu_ns FROM frames") == [(ns,) for ns in piglit_times()[:whole]]


def google_report():
    return json.loads(sample("google-benchmark-1.7.json"))


def test_each_repetition_of_google_benchmark_is_a_run(warehouse):
    said = warehouse.run("ingest", SAMPLES / "google-benchmark-1.7.json").stderr
    assert statuses(warehouse) == (3 * [("bench/BM_Fill/64", "complete")] +
                                   3 * [("bench/BM_Fill/65536", "complete")] +
                                   3 * [("bench/BM_Skip", "failed")])
    rows = [row for row in google_report()["benchmarks"] if row["run_type"] == "iteration"]
    for run, row in enumerate(rows[:6], 1):
        scale = {"ns": 1, "us": 1000}[row["time_unit"]]
        assert measurements(warehouse, run) == approx({
            "real_time_ns": row["real_time"] * scale, "cpu_time_ns": row["cpu_time"] * scale,
            "bytes_per_second": row["bytes_per_second"], "draws": 3})
    assert measurements(warehouse, 7) == {} and "no device" in said
    assert warehouse.sql("SELECT DISTINCT captured_at FROM runs") == [("2026-12-25T17:51:41Z",)]


def test_the_median_stands_for_repetitions_that_were_left_out(sqlite):
    report = google_report()
    times = [row["real_time"] for row in report["benchmarks"][:3]]
    report["benchmarks"] = report["benchmarks"][3:7] + [
        {"name": "BM_Idle", "run_type": "iteration", "skipped": True, "real_time": 0}]
    said = ingest(sqlite, json.dumps(report)).stderr
    assert statuses(sqlite) == [("bench/BM_Fill/64", "complete")]
    assert measurements(sqlite)["real_time_ns"] == approx(statistics.median(times))
    assert "only aggregates" in said and "skipped themselves" in said


def test_a_cut_report_keeps_its_whole_repetitions(sqlite):
    ingest(sqlite, up_to(sample("google-benchmark-1.7.json"), '"cpu_time": 2.44'))
    assert statuses(sqlite) == 2 * [("bench/BM_Fill/64", "complete")] + [("bench", "incomplete")]


@pytest.mark.parametrize("name, good, bad, message", [
    ("gfxrecon-0.9.18.txt", "29.308511", "29,308511", ":2: the line is not"),
    ("gfxrecon-2025.json", "33400000", '"x"', "frame 12 is not a number"),
    ("gfxrecon-2025.json", '"fps"', '"fps', ":10: bad JSON"),
    ("gfxrecon-2025.json", '"frame_count": 5', '"frame_count": -5', "not negative"),
    ("vkmark.txt", "9000", "9x00", ":9: '9x00' for 'fps' is not a number"),
    ("vkmark.txt", "0.111", "-0.111", ":9: 'frame_time' cannot be"),
    ("vkmark.txt", "[cube]", "cube]", ":12: the result names no scene"),
    ("vkmark.txt", "4023", "40z3", ":14: '40z3' is not a score"),
    ("vkmark.txt", "blur", "b" * 1000, "longer than 1000 bytes"),
    ("vkmark.txt", "FPS: 71 FrameTime: 14.085 ms", "Validation: Success", "--validate"),
    ("glmark2-all.csv", '"31",', "", ":3: the row has 7 cells"),
    ("glmark2-all.csv", "Success", "Sucks", ":2: the row ends in 'Sucks'"),
    ("glmark2-all.xml", "91</fps>", "91</fsp>", ":15: bad XML"),
    ("glmark2-all.xml", "11.045", "11,045", ":16: '11,045' for 'frame_time'"),
    ("glmark2-all.xml", "<info>", "<a>" * 40, "nest more than 32"),
    ("piglit-profile.txt", "372637,", "372637;", ":4: what follows 'PIGLIT:' is not JSON"),
    ("google-benchmark-1.7.json", '"us"', '"ticks"', "'time_unit' of BM_Fill/65536"),
    ("google-benchmark-1.7.json", '"BM_Fill/64",', '"BM_Fill/64,', "bad JSON"),
], ids=lambda value: value[:30])
def test_a_damaged_file_is_refused(sqlite, name, good, bad, message):
    done = ingest(sqlite, sample(name).replace(good, bad, 1), status=3)
    assert message in done.stderr
    assert statuses(sqlite) == []
