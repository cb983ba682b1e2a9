"""Plots are read back, as points, as Braille dots and as SVG paths."""
import csv
import re
import statistics
from xml.etree import ElementTree

import pytest

from harness import CAPTURES, MODES
from harness.logs import nvidia_with_gaps

HOSTILE = "a\"b</text>&\x1b[31m"
SVG = "{http://www.w3.org/2000/svg}"


def profile(times):
    """A profile whose frames take these times, in one call each."""
    lines, clock = ["# call no gpu_start gpu_dura cpu_start cpu_dura pixels program name"], 1
    for number, time in enumerate(times):
        lines += [f"call {number} 0 0 {clock} {time} 0 0 glClear", "frame_end"]
        clock += time
    seconds = clock / 1e9
    return "\n".join(lines) + (
        f"\nRendered {len(times)} frames in {seconds:g} secs, average of 60 fps\n")


def frames_of(path):
    return [[line.split() for line in frame.splitlines() if line.startswith("call ")]
            for frame in path.read_text().split("frame_end\n")[:-1]]


def curves(warehouse, *words):
    found = {}
    for row in warehouse.rows("plot", *words):
        found.setdefault((row["plot"], row["curve"]), []).append((row["x"], row["y"]))
    return list(found.values())


def test_frames_and_calls_agree_with_the_profile(warehouse):
    paths = [MODES / "pcpu_pgpu.txt", MODES / "pcpu_pgpu_second.txt"]
    for path in paths:
        warehouse.run("ingest", path)

    def expected(amount, first=1):
        return [[(n, amount(calls)) for n, calls in enumerate(frames_of(path))][first:]
                for path in paths]

    assert curves(warehouse, "frames", 1, 2, "--clock", "cpu") == expected(
        lambda calls: sum(int(call[5]) for call in calls))
    assert curves(warehouse, "calls", 1, 2, "--function", "^gl(Link|Draw)", "--frames", "0-") == \
        expected(lambda calls: sum(c[-1].startswith(("glLink", "glDraw")) for c in calls), 0)
    assert curves(warehouse, "calls", 1, 2, "--function", "Clear$", "--clock", "gpu",
                  "--frames", "0-") == expected(
        lambda calls: sum(int(c[3]) for c in calls if c[-1] == "glClear" and int(c[3]) < 1e9), 0)


def test_a_distribution_holds_every_frame(sqlite):
    times = [10**6 + n * n * 97 for n in range(500)]
    histogram, percentiles = curves(sqlite, "distribution", sqlite.write("p", profile(times)))
    assert sum(y for _, y in histogram) / 2 == pytest.approx(100)
    assert (histogram[0][0], histogram[-1][0]) == pytest.approx((times[1], times[-1]))
    assert [dict(percentiles)[p] for p in range(1, 100)] == pytest.approx(
        statistics.quantiles(times[1:], n=100, method="inclusive"))


def test_thinning_keeps_a_spike_and_a_dip(sqlite):
    times = [10**7] * 50_001
    times[12_501], times[37_501] = 5 * 10**7, 5000
    sqlite.run("ingest", sqlite.write("p", profile(times)))

    rows = [line[7:] for line in sqlite.run("plot", "frames", 1).stdout.splitlines()[2:17]]
    assert [len(rows[0].strip()), len(rows[-1].strip())] == [1, 1]
    assert [len(rows[0]), len(rows[-1])] == pytest.approx([92 / 4, 92 * 3 / 4], abs=1)

    svg = ElementTree.fromstring(sqlite.run("plot", "frames", 1, "-o", "-").stdout)
    [path] = [p.get("d") for p in svg.iter(SVG + "path") if "curve" in p.get("class")]
    heights = [float(y) for y in re.findall(r" ([\d.]+)", path)]
    top, usual, bottom = sorted(set(heights))
    assert len(heights) < 2000 and (bottom - top) / (bottom - usual) == pytest.approx(5, abs=0.02)


def test_names_stay_text(sqlite):
    sqlite.run("ingest", MODES / "pcpu.txt", "--workload", HOSTILE, "--build", "=1+1")
    shown = HOSTILE.replace("\x1b", "\\x1b")
    assert shown in sqlite.run("plot", "frames", 1).stdout
    sqlite.run("plot", "distribution", 1, "-o", "plot.svg")
    texts = [text.text for text in ElementTree.parse(sqlite.folder / "plot.svg").iter(SVG + "text")]
    assert any(shown in text for text in texts)


@pytest.mark.parametrize("words, message", [
    ("frames 1", "run 1 has no single frames (its mode is benchmark); ingest"),
    ("frames 2 --clock gpu", "run 2 has no gpu times (its mode is cpu); ingest the output of"),
    ("samples 2", "run 2 has no samples"),
    ("calls 2 --function vkQueue", "no function matches 'vkQueue'"),
    ("calls 2 --function (", "regular expression"),
    ("frames 2 --frames 50-", "go from 0 to 19"),
    ("frames 2 --function Draw", "does not take --function"),
    ("frames 2 --height 0", "from 2 to 1000"),
    ("frames", "usage: framehouse plot frames RUN [RUN2]"),
    ("pie 2", "not 'pie'"),
])
def test_what_is_missing_is_named(sqlite, words, message):
    sqlite.run("ingest", MODES / "benchmark.txt")
    sqlite.run("ingest", MODES / "pcpu.txt")
    done = sqlite.run("plot", *words.split(), status=2)
    assert message in done.stderr and not done.stdout


def test_a_history_has_its_repetitions_and_steps(warehouse):
    rows = [(build, (100 if build < 7 else 120) + noise)
            for build in range(1, 13) for noise in (-1, 0, 1)]
    warehouse.run("ingest", warehouse.write("results.csv", "device,workload,build,metric,value\n" +
                  "".join(f"eve,game,v{build},load_ms,{value}\n" for build, value in rows)))
    repetitions, medians, levels = curves(warehouse, "history")
    assert sorted(repetitions) == [(build - 1, value) for build, value in rows]
    assert medians == [(build - 1, value) for build, value in rows[1::3]]
    assert [(x, round(y)) for x, y in levels] == [(0, 100), (5.5, 100), (5.5, 120), (11, 120)]
    assert "▲ v7: +20.0%, worse" in warehouse.run("plot", "history", "-m", "load").stdout
    assert "no metric matches" in warehouse.run("plot", "history", "-m", "fps", status=2).stderr


def test_samples_are_drawn_as_they_were_logged(warehouse):
    log = CAPTURES / "monitors/mangohud-sampled.csv"
    lines = log.read_text().splitlines()
    logged = list(csv.DictReader(lines[[line[:4] for line in lines].index("fps,"):]))
    warehouse.run("ingest", log)
    [steps] = curves(warehouse, "samples", 1, "--metric", "^fps$")
    assert [y for _, y in steps[::2]] == pytest.approx([float(row["fps"]) for row in logged])
    assert [x for x, _ in steps] == sorted(x for x, _ in steps) and steps[0][0] == 0
    assert "there is: " in warehouse.run("plot", "samples", 1, "-m", "volts", status=2).stderr


def test_no_line_crosses_a_gap_in_a_log(sqlite):
    log = sqlite.write("smi.csv", nvidia_with_gaps())
    sqlite.run("plot", "samples", log, "-o", "power.svg")
    [curve] = [path for path in ElementTree.parse(sqlite.folder / "power.svg").iter(SVG + "path")
               if "curve" in path.get("class") and "L" in path.get("d")]
    assert curve.get("d").count("M") == 3
