"""Frames wait on disk: many take little memory, can still be revised, and end at the limit."""
import json
import statistics
import subprocess

import pytest
from pytest import approx

from harness import PROGRAM
from harness.bench import measure
from harness.logs import MS, ingest, measurements

FRAMES = 600_000
RENDERED = f"Rendered {FRAMES} frames in 100000 secs, average of 12 fps\n"


def frame_ms(frame):
    return 5 + frame * 7919 % 1009 % 13


# A header, the lines of a frame that lasts `ms` until `end` ms, and what follows the frames.
SOURCES = {
    "mangohud": ("fps,frametime,elapsed\n",
                 lambda ms, end: f"{1000 // ms},{ms},{end * MS}\n", ""),
    "presentmon": ("Application,ProcessID,SwapChainAddress,TimeInSeconds,MsBetweenPresents\n",
                   lambda ms, end: f"a,1,0x1,{end / 1000},{ms}\n", ""),
    "overlay": ("frame, frame_timing(us)\n", lambda ms, end: f"1, {ms * 1000}\n", ""),
    "profile": ("# call no cpu_start cpu_dura program name\n",
                lambda ms, end: f"call {end} {(end - 1) * MS} {MS} 0 glFlush\nframe_end\n",
                RENDERED),
    "capframex": ('{"Runs": [{"CaptureData": {"MsBetweenPresents": [',
                  lambda ms, end: f"{',' if end > ms else ''}{ms}.0", "]}}]}"),
    "table": ("#\tCPU Start\n", lambda ms, end: f"frame\t{(end - ms + 1) * MS}\n", RENDERED),
}


@pytest.mark.unsanitized
@pytest.mark.parametrize("engine, source", [
    *(("sqlite", source) for source in SOURCES), ("postgres", "mangohud")])
def test_many_frames_take_little_memory(request, engine, source):
    warehouse = request.getfixturevalue(engine)
    header, lines_of, trailer = SOURCES[source]
    times = [frame_ms(frame) for frame in range(FRAMES)]
    path = warehouse.folder / "frames.txt"
    with open(path, "w") as file:
        file.write(header)
        end = 0
        for ms in times:
            end += ms
            file.write(lines_of(ms, end))
        file.write(trailer)
    # The first command on a new file has a larger cache of pages.
    warehouse.run("ingest", warehouse.write("first.csv", "metric,value\nt_ms,1\n"))
    cost = measure([PROGRAM, "ingest", path], warehouse.location, runs=1)
    assert cost.megabytes < 70  # as an array, the frames would add 53 MB
    found = measurements(warehouse, 2)
    assert found["frame_time_median_ns"] == statistics.median(times) * MS
    assert found["frame_time_p99_ns"] == sorted(times)[FRAMES * 99 // 100] * MS
    assert warehouse.value("SELECT count(*) FROM frames") == FRAMES


@pytest.mark.unsanitized
@pytest.mark.parametrize("header, line", [
    ("# call no cpu_dura program name", "frame_end"),
    ("#\tcall no\tprogram\tname\tCPU Duration", "frame_end"),
    ("fps,frametime,elapsed", "100,10,0"),
    ('{"Runs": [{"CaptureData": {"MsBetweenPresents": [', "1," * 100),
], ids=["profile", "table", "log", "json"])
def test_endless_frames_are_refused_at_the_limit(sqlite, header, line):
    with subprocess.Popen(["sh", "-c", 'echo "$0"; exec yes "$1"', header, line],
                          stdout=subprocess.PIPE) as endless:
        with sqlite.start("ingest", "-", stdin=endless.stdout) as process:
            assert "more than 10000000" in process.communicate(timeout=200)[1]
    assert process.returncode == 3


def test_a_frame_is_revised_long_after_it_was_read(sqlite):
    """The program's own frame takes over the interval of the one generated from its present."""
    others = 10_000
    ingest(sqlite, "Application,ProcessID,SwapChainAddress,TimeInSeconds,MsBetweenPresents,"
           "FrameType\ngame,1,0x1,1,20,Intel XeSS-FG\n"
           + "".join(f"dwm.exe,2,0x2,{1 + n / 100},10,Application\n" for n in range(others))
           + "game,1,0x1,1,20,Application\n")
    assert sqlite.sql("SELECT frame, duration_ns FROM frames WHERE stream LIKE 'game%' "
                      "ORDER BY frame") == [(0, None), (1, 20 * MS)]
    assert measurements(sqlite)["fps"] == approx(50)
    sqlite.run("verify")


def capframex(indent=None, **arrays):
    return json.dumps({"Info": {"Comment": 'say "[' + "1," * 9000 + '\\'},
                       "Runs": [{"CaptureData": arrays}]}, indent=indent)


@pytest.mark.parametrize("indent", [None, 1])
def test_long_arrays_are_read_as_short_ones(sqlite, indent):
    times = [frame_ms(frame) for frame in range(9000)]
    busy = [(None, "NaN", 2, "3")[frame % 4] if frame > 5000 else 0 for frame in range(9000)]
    ingest(sqlite, capframex(indent, MsBetweenPresents=times, GpuActive=busy, CpuActive=[0] * 9000,
                             PresentMode=['a,]"'] * 8000 + [{"b": [1, 2]}] * 1000))
    assert sqlite.sql("SELECT duration_ns, cpu_ns, gpu_ns FROM frames ORDER BY frame") == [
        (ms * MS, None, None if gpu in (None, "NaN") else int(gpu) * MS)
        for ms, gpu in zip(times, busy)]
    assert sqlite.value("SELECT value FROM tags").startswith('say "[1,1,')


def test_more_long_arrays_than_stay_parsed(sqlite):
    runs = [{"CaptureData": {"MsBetweenPresents": [run + 1, "gap", 7]}} for run in range(1100)]
    ingest(sqlite, json.dumps({"Runs": runs}).replace('"gap"', " " * 9000 + "5"))
    assert sqlite.sql("SELECT duration_ns FROM frames ORDER BY run_id, frame") == [
        (ms * MS,) for run in range(1100) for ms in (run + 1, 5, 7)]


@pytest.mark.parametrize("wrong, message", [
    ("7000,,", ":7009: bad JSON"), ("7000 x,", ":7009: bad JSON"),
    ('"x",', "value 7001 of 'MsBetweenPresents' is 'x'"), ("7000]]", ":7009: bad JSON")])
def test_a_fault_in_a_long_array_is_placed(sqlite, wrong, message):
    text = capframex(1, MsBetweenPresents=list(range(9000)))
    assert text.splitlines()[7008].strip() == "7000,"
    bad = sqlite.write("bad.json", text.replace(" 7000,", wrong))
    assert message in sqlite.run("ingest", bad, status=3).stderr
