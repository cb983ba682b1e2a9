"""INTEL_MEASURE's rows become work items."""
import csv
import gzip
from collections import Counter

import pytest

from harness import CAPTURES
from harness.logs import diagnostics, ingest, items
from harness.mesa_timings import INTEL_HEADER, intel_row, ticks_to_ns, write_intel_measure

SAMPLES = CAPTURES / "intel-measure"
IRIS = (SAMPLES / "iris-25.0.csv").read_text()


def load(warehouse, *rows, header=INTEL_HEADER, status=0):
    return ingest(warehouse, header + "".join(rows), name="measure.csv", status=status)


def nanoseconds(row):
    return int(row["time_us"].replace(".", ""))


def frames_of(numbers):
    return [intel_row(1000 * n + 1000, 1000 * n + 1960, frame=frame, batch=n)
            for n, frame in enumerate(numbers)]


def test_each_row_is_an_item(warehouse):
    assert "warning" not in load(warehouse, header=IRIS)
    assert items(warehouse, "kind, shader, start_ns, duration_ns, self_ns, frame") == [
        (row["type"], None if row["fs"] == "0x0" else row["fs"], 80 * int(row["draw_start"]),
         nanoseconds(row), nanoseconds(row), None) for row in csv.DictReader(IRIS.splitlines())]
    assert warehouse.sql("SELECT mode, status FROM runs") == [("intel-measure", "complete")]
    assert warehouse.value("SELECT count(*) FROM frames") == 0


def test_addresses_are_no_shaders(sqlite):
    sqlite.run("ingest", SAMPLES / "iris-22.3.csv")
    load(sqlite, intel_row(10, 20, fs="0x8105bebf"), intel_row(30, 40, fs="0x5640f25a0760"))
    assert sqlite.sql("SELECT count(*), count(shader) FROM work_items") == [(14, 0)]


def test_frames_get_the_time_of_their_rows(sqlite):
    path = sqlite.folder / "long.csv"
    write_intel_measure(path, 3500)
    sqlite.run("ingest", path)
    by_frame, by_shader = Counter(), Counter()
    for row in csv.DictReader(path.open()):
        by_frame[int(row["frame"])] += nanoseconds(row)
        by_shader[row["cs" if row["type"] == "compute" else "fs"]] += nanoseconds(row)
    assert dict(sqlite.sql("SELECT frame, gpu_ns FROM frames")) == by_frame
    assert dict(sqlite.sql("SELECT coalesce(shader, '0x0'), sum(self_ns) FROM work_items "
                           "GROUP BY 1")) == by_shader


@pytest.mark.parametrize("numbers, frames, has_startup", [
    ([0, 0, 1, 2], [0, 0, 1, 2], 1),
    ([600, 601, 600, 602], [0, 1, 0, 2], 0),
    ([600, 600], [0, 0], 0),
    ([0, 0], [None, None], 0),
    ([0, 1, 2, 0, 1], [None] * 5, 0),
])
def test_frames_count_from_the_first_in_the_file(sqlite, numbers, frames, has_startup):
    warnings = load(sqlite, *frames_of(numbers))
    assert [frame for frame, in items(sqlite, "frame")] == frames
    assert sqlite.value("SELECT has_startup FROM captures") == has_startup
    assert ("each count their own" in warnings) == (len(numbers) == 5)


def test_rows_that_touch_do_not_overlap(sqlite):
    edges = [10**11 + 7 * n * n for n in range(200)]
    load(sqlite, *(intel_row(start, end) for start, end in zip(edges, edges[1:])))
    assert items(sqlite, "start_ns, self_ns, depth") == [
        (ticks_to_ns(start), ticks_to_ns(end - start), 0) for start, end in zip(edges, edges[1:])]


def test_the_counter_wraps(sqlite):
    last = 2**36 - 960
    load(sqlite, intel_row(last - 1920, last), intel_row(last, 960, busy=1920),
         intel_row(960, 2880))
    assert items(sqlite, "start_ns, self_ns") == [
        (ticks_to_ns(last + 1920 * n), 100_000) for n in (-1, 0, 1)]


def test_rows_merged_by_shader_keep_it(sqlite):
    assert "warning" not in load(
        sqlite, intel_row(10, 20, "hiz clear"), intel_row(30, 400, events=9, vs="0x1", fs="0xa"),
        intel_row(410, 900, events=4, vs="0x1", fs="0xb"))
    assert items(sqlite, "shader") == [(None,), ("0xa",), ("0xb",)]
    assert sqlite.value("SELECT mode FROM runs") == "intel-measure+by-shader"


@pytest.mark.parametrize("second", [{"render_pass": 8, "fs": "0xb"}, {"batch": 2, "fs": "0xb"},
                                    {"fs": "0xa"}], ids=["rt", "batch", "interval"])
def test_other_merged_rows_blame_no_shader(sqlite, second):
    assert "INTEL_MEASURE=draw" in load(sqlite, intel_row(30, 400, events=9, fs="0xa"),
                                        intel_row(410, 900, events=9, **second))
    assert items(sqlite, "shader") == [(None,), (None,)]
    assert sqlite.value("SELECT mode FROM runs") == "intel-measure+merged"


@pytest.mark.parametrize("interval", [1, 10])
def test_a_row_for_each_frame_leaves_idle_time_out(sqlite, interval):
    load(sqlite, *(intel_row(192_000 * n, 192_000 * n + 96_000, frame=n * interval, batch=5 * n,
                             events=80, idle=96_000, busy=19_200) for n in (1, 2, 3)))
    assert items(sqlite, "start_ns, duration_ns, frame") == [
        (10**7 * n, 10**6, n - 1 if interval == 1 else None) for n in (1, 2, 3)]


def test_lost_rows_make_the_run_incomplete(sqlite):
    first, second = frames_of([0, 1])
    warning = "WARNING: Buffered data exceeds INTEL_MEASURE limit: 1024. Data has been dropped.\n"
    assert "line 3 says: WARNING" in load(sqlite, first, warning, second)
    assert sqlite.value("SELECT status FROM runs") == "incomplete"
    assert len(items(sqlite, "kind")) == 2


def test_other_output_on_stderr_is_counted(sqlite):
    first, second = frames_of([0, 1])
    load(sqlite, first, "Loading level 2, please wait\n", second,
         header="libEGL: hi\n" + INTEL_HEADER)
    assert sqlite.value("SELECT status FROM runs") == "complete"
    assert diagnostics(sqlite) == {"other_lines": 1}


@pytest.mark.parametrize("lost", [2, 5, 8, 30, 75])
def test_a_cut_file_keeps_its_whole_rows_and_frames(sqlite, lost):
    assert "cut off on line 5" in load(sqlite, "".join(frames_of([0, 1, 2, 2]))[:-lost])
    assert items(sqlite, "frame, duration_ns") == [(0, 50_000), (1, 50_000), (2, 50_000)]
    assert sqlite.sql("SELECT frame FROM frames WHERE partial = 1") == [(2,)]
    assert sqlite.value("SELECT status FROM runs") == "incomplete"


def test_a_cut_compressed_file_is_incomplete(sqlite):
    write_intel_measure(sqlite.folder / "long.csv", 5000)
    packed = gzip.compress((sqlite.folder / "long.csv").read_bytes())
    sqlite.run("ingest", sqlite.write("cut.csv.gz", packed[:len(packed) // 2]))
    assert sqlite.value("SELECT status FROM runs") == "incomplete"
    assert sqlite.sql("SELECT frame FROM frames WHERE partial = 1") == [(2,)]


@pytest.mark.parametrize("resave", [
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.replace(",", ";").replace(".", ","),
    lambda text: "Timings of Tuesday\n\n" + text.replace(",", "\t").rstrip(),
    lambda text: text.replace("0\n", "\n").rstrip(),
])
def test_a_file_that_was_saved_again_gives_the_same(sqlite, resave):
    load(sqlite, header=IRIS)
    assert "warning" not in load(sqlite, header=resave(IRIS))
    first, second = (sqlite.sql("SELECT kind, shader, start_ns, duration_ns FROM work_items "
                                f"WHERE run_id = {run} ORDER BY start_ns") for run in (1, 2))
    assert first == second


@pytest.mark.parametrize("row, cause", [
    ("x0,0x0,0.880,15.120\n", "overwrite each other"),
    (intel_row(10, 20).replace("10,", "1.00013E+09,", 1), "all its digits"),
    (intel_row(10, 20, fs="0x81zz"), "'0x81zz' in column 'fs'"),
    (intel_row(10, 20).replace("0.520", "fast"), "'fast' in column 'time_us'"),
    (intel_row(10, 20, kind=""), "no type"),
    ("\0\0\0" + intel_row(10, 20), "NUL"),
])
def test_a_damaged_row_is_refused_with_its_line(sqlite, row, cause):
    message = load(sqlite, intel_row(1, 2), row, intel_row(30, 40), status=3)
    assert "measure.csv:3: " in message and cause in message


def test_a_table_without_gpu_times_is_refused(sqlite):
    header = "draw_start,frame,batch,batch_size,event_index,event_count,type,count\n"
    assert "'cpu'" in load(sqlite, "5,0,1,64,0,1,draw,3\n", header=header, status=3)
    assert "times no GPU work" in load(sqlite, status=3)
