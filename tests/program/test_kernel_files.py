"""The forms in which kernel traces come, whole and damaged."""
import csv
import gzip
import random
import struct
import subprocess

import pytest

from harness import CAPTURES, GUEST
from harness.kernel_traces import PAGE, Dat, Event, as_text, i915_perf_stream
from harness.storage import is_file

BASE = GUEST / "k6.12-base.dat"


def trace_cmd(*words):
    return subprocess.run(["trace-cmd", *map(str, words)], check=True, capture_output=True).stdout


def convert(source, target, version, compression="none"):
    trace_cmd("convert", "--file-version", version, "--compression", compression, "-i", source,
              "-o", target)
    return target


def requests(warehouse, path):
    [stored] = warehouse.rows("ingest", path)
    return warehouse.sql(
        "SELECT engine, context, seqno, process, pid, queued_at_ns, started_at_ns, ended_at_ns, "
        f"gpu_ns FROM requests WHERE run_id = {stored['run']} "
        "ORDER BY engine NULLS LAST, seqno, ended_at_ns")


def jobs(count):
    """Each takes 300 µs, and every hundredth follows a pause too long for an entry's own time."""
    return [Event(10**9 + n // 100 * 10**9 + n * 10**6 + after, cpu, 7, name,
                  {"entity": 64, "fence": 128, "name": "gfx", "id": n})
            for n in range(count)
            for after, cpu, name in [(0, 0, "drm_sched_job"), (50_000, 1, "drm_run_job"),
                                     (350_000, 2, "drm_sched_process_job")]]


def test_scheduler_requests_match_the_mock_gpu(warehouse):
    warehouse.run("ingest", BASE)
    truth = list(csv.DictReader((GUEST / "k6.12-base.truth.csv").open()))
    found = warehouse.sql("SELECT engine, requests, busy_ns FROM engine_stats ORDER BY engine")
    assert [row[0] for row in found] == ["copy", "gfx"]
    for engine, count, busy_ns in found:
        times = [int(job["hw_end_ns"]) - int(job["hw_start_ns"]) for job in truth
                 if job["ring"] == engine]
        assert count == len(times)
        assert 1 <= busy_ns / sum(times) < 1.05


@pytest.mark.parametrize("name", ["base", "instance", "overrun"])
def test_one_recording_gives_the_same_requests_in_any_form(sqlite, tmp_path, name):
    original = GUEST / f"k6.12-{name}.dat"
    report = trace_cmd("report", "-t", original)
    expected = requests(sqlite, original)
    assert len(expected) >= 150
    for form in (convert(original, tmp_path / "6.dat", 6), convert(original, tmp_path / "7.dat", 7),
                 sqlite.write("report.txt", report),
                 sqlite.write("crlf.txt", b"\xef\xbb\xbf" + report.replace(b"\n", b"\r\n\r\n"))):
        assert requests(sqlite, form) == expected, form
    assert sqlite.sql("SELECT DISTINCT status FROM runs") == [("complete",)]
    assert len(sqlite.sql("SELECT DISTINCT start_ns, duration_ns, events, lost_events "
                          "FROM trace_windows")) == 1


def test_tracefs_text_differs_only_in_resolution(sqlite):
    exact = requests(sqlite, GUEST / "k6.12-overrun.dat")
    rounded = requests(sqlite, GUEST / "k6.12-overrun.ftrace.txt.gz")
    assert len(rounded) == len(exact)
    for row, other in zip(rounded, exact):
        assert row[:5] == other[:5]
        assert row[5:] == pytest.approx(other[5:], abs=1000)
    assert sqlite.sql("SELECT count FROM diagnostics WHERE code = 'lost_events'") == [(2641,)] * 2


def test_perf_script(sqlite):
    found = requests(sqlite, GUEST / "k6.12-perf.script-ns.txt.gz")
    assert len(found) == 300
    assert {row[3:5] for row in found} == {("Render Thread", 188)}


@pytest.mark.parametrize("start, process", [
    ("  a [1] b-c/d:0-42  [003] 7.5: ", "a [1] b-c/d:0"),
    ("  game-42  (   40) [003] d..1. 7.500000: ", "game"),
    ("  game-42  (-------) [003] .... 7.500000: ", "game"),
    ("gpu:            game-42  [003] 7.500000000: ", "game"),
    ("  my game 2    40/42  [003] 7.500000:    1 drm_msm_gpu:", "my game 2"),
    ("  <...>-42  [003] 7.500000: ", None)])
def test_the_starts_of_lines(sqlite, start, process):
    sqlite.run("ingest", "-", input=f"cpus=4\n{start}msm_gpu_submit: id=1 pid=40 ring=0\n")
    assert sqlite.sql("SELECT process, pid, queued_at_ns FROM requests") == [
        (process, 42, 7_500_000_000)]


@pytest.mark.parametrize("order, long_size, instance", [
    ("<", 4, None), (">", 8, None), (">", 4, None), ("<", 8, "gpu")])
def test_byte_orders_and_word_sizes(sqlite, tmp_path, order, long_size, instance):
    dat = Dat(order, long_size).write(tmp_path / "trace.dat", jobs(250), instance=instance)
    found = requests(sqlite, dat)
    assert [(row[2], row[3], row[8]) for row in found] == [
        (n, "Render Thread", 300_000) for n in range(250)]
    assert requests(sqlite, sqlite.write("report.txt", trace_cmd("report", "-t", dat))) == found


def test_zlib_and_a_newer_trace_cmd(sqlite):
    packed = GUEST / "k6.12-overrun.zlib.dat"
    assert b"zlib\0" in packed.read_bytes()[:30]
    assert requests(sqlite, packed) == requests(sqlite, GUEST / "k6.12-overrun.dat")
    assert sqlite.sql("SELECT DISTINCT status FROM runs") == [("complete",)]


@pytest.mark.parametrize("layout", [{"overwrite_type": "char"}, {"page": 128 * 1024}],
                         ids=["Linux 7.1", "large sub-buffers"])
def test_newer_pages(sqlite, tmp_path, layout):
    dat = Dat(**layout).write(tmp_path / "6.dat", jobs(5000))
    for form in dat, convert(dat, tmp_path / "7.dat", 7, "zstd"):
        assert [(row[2], row[8]) for row in requests(sqlite, form)] == [
            (n, 300_000) for n in range(5000)]
    assert sqlite.sql("SELECT DISTINCT status FROM runs") == [("complete",)]


def test_a_guests_times_move_to_its_hosts_clock(sqlite, tmp_path):
    """Each CPU has an offset of its own, and that of the last grows by a thousandth."""
    cpus = [[(0, 7_000, 1, 0)], [(0, 9_000, 1, 0)], [(10**9, 0, 1, 0), (2 * 10**9, 10**6, 1, 0)]]
    dat = Dat().write(tmp_path / "guest.dat", jobs(2), options=[Dat().time_shift(cpus, True)])
    assert [row[5:8] for row in requests(sqlite, dat)] == [
        (1_000_007_000, 1_000_059_000, 1_000_350_350),
        (1_001_007_000, 1_001_059_000, 1_001_351_350)]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("interpolate", [False, True])
def test_a_guests_times_are_those_of_trace_cmd(sqlite, tmp_path, order, interpolate):
    chance = random.Random(3)
    cpus = [[(ns, chance.randrange(-9000, 9000) - 10**8, 3, 1)
             for ns in chance.sample(range(15 * 10**8, 5 * 10**9), count)] for count in (2, 3, 40)]
    writer = Dat(order)
    dat = writer.write(tmp_path / "guest.dat", jobs(500),
                       options=[writer.time_shift(cpus, interpolate)])
    found = requests(sqlite, dat)
    assert len(found) == 500 and found[0][5] == pytest.approx(1.4e9, abs=1e5)
    assert requests(sqlite, sqlite.write("report.txt", trace_cmd("report", "-t", dat))) == found


def test_damaged_corrections_are_reported(sqlite, tmp_path):
    number, data = Dat().time_shift([[(0, 5, 1, 0)] * 3], True)
    dat = Dat().write(tmp_path / "guest.dat", jobs(2), options=[(number, data[:40])])
    assert "a guest's clock" in sqlite.run("ingest", dat).stderr
    assert sqlite.sql("SELECT status FROM runs") == [("incomplete",)]


@pytest.mark.parametrize("mark", ["CPU:2 [LOST 5 EVENTS]", "CPU:2 [5 EVENTS DROPPED]"])
def test_a_request_is_not_timed_across_a_loss(sqlite, mark):
    events = jobs(3)
    text = as_text(events[:5]) + mark + "\n" + as_text(events[5:])
    assert "amid the trace" in sqlite.run("ingest", "-", input=text).stderr
    assert sqlite.sql("SELECT gpu_ns FROM requests ORDER BY seqno") == [
        (300_000,), (None,), (300_000,)]
    assert sqlite.value("SELECT lost_events FROM trace_windows") == 5


def test_another_instance_does_not_hide_an_overrun(sqlite):
    events = jobs(3)
    idle = [Event(0, cpu, 0, "cpu_idle", {}) for cpu in range(3)]
    sqlite.run("ingest", "-",
               input=as_text(idle) + "CPU:0 [EVENTS DROPPED]\n" + as_text(events))
    assert sqlite.value("SELECT start_ns FROM trace_windows") == events[0].ns


def test_unreadable_text_is_reported(sqlite):
    text = as_text(jobs(2))
    assert "line 7 is not an event" in sqlite.run("ingest", "-", input=text + "oops\n").stderr
    hidden = text.replace("0x80", "(____ptrval____)")
    assert "lacks a field" in sqlite.run("ingest", "-", input=hidden, status=3).stderr


def test_a_cut_line_is_left_out(sqlite):
    sqlite.run("ingest", "-", input=as_text(jobs(2))[:-12])
    assert sqlite.sql("SELECT status, (SELECT count(gpu_ns) FROM requests) FROM runs") == [
        ("incomplete", 1)]


@pytest.mark.parametrize("version, compression", [(6, "none"), (7, "none"), (7, "zstd")])
def test_a_cut_file_gives_what_is_readable(sqlite, tmp_path, version, compression):
    source = Dat().write(tmp_path / "source.dat", jobs(5000))
    whole = convert(source, tmp_path / "whole.dat", version, compression).read_bytes()
    counts = []
    for size in len(whole) // 2, len(whole) * 9 // 10, len(whole) - 1:
        found = requests(sqlite, sqlite.write("cut.dat", whole[:size]))
        assert {row[8] for row in found} <= {300_000, None}
        counts.append(sum(value is not None for row in found for value in row))
    assert 0 < counts[0] < counts[1] <= counts[2]
    assert sqlite.sql("SELECT DISTINCT status FROM runs") == [("incomplete",)]
    assert "cut" in sqlite.run("ingest", sqlite.write("cut.dat", whole[:60]), status=3).stderr


@pytest.mark.parametrize("damage", [
    bytes(PAGE), b"\xff" * PAGE,
    struct.pack("<QQIi", 10**9, 64, 1 << 5 | 29, -4).ljust(PAGE, b"\0")],
    ids=["zeroed", "oversized", "padding that leads back to itself"])
def test_a_damaged_page_is_skipped(sqlite, tmp_path, damage):
    whole = Dat().write(tmp_path / "trace.dat", jobs(1000)).read_bytes()
    sqlite.run("ingest", sqlite.write("trace.dat", whole[:-2 * PAGE] + damage + whole[-PAGE:]))
    assert sqlite.sql("SELECT status, count FROM runs, diagnostics "
                      "WHERE code = 'damaged_pages'") == [("incomplete", 1)]
    assert 700 < sqlite.value("SELECT count(*) FROM requests WHERE gpu_ns = 300000") < 1000


def test_no_damage_crashes_or_hangs(sqlite, tmp_path):
    shift = Dat().time_shift([[(n * 10**8, n, 1, 0) for n in range(50)]] * 3, True)
    small = Dat().write(tmp_path / "small.dat", jobs(150), options=[shift])
    originals = [small.read_bytes(), BASE.read_bytes(),
                 (GUEST / "k6.12-overrun.zlib.dat").read_bytes(),
                 convert(small, tmp_path / "7.dat", 7).read_bytes(),
                 gzip.decompress((GUEST / "k6.12-overrun.ftrace.txt.gz").read_bytes()),
                 (CAPTURES / "kernel/i915/sim-virtual-preempted.perf.txt").read_bytes()]
    chance = random.Random(5)
    for number in range(180):
        data = bytearray(originals[number % len(originals)])
        for _ in range(chance.choice([1, 10, 100])):
            at = chance.randrange(10, len(data) - 8)
            data[at:at + 4] = chance.choice([chance.randbytes(4), b"\xff" * 4, bytes(4), b"9999"])
        sqlite.write(f"damaged/{number}", data)
    assert sqlite.run("ingest", "damaged", status=None).returncode in (0, 3)
    assert sqlite.value("SELECT count(*) FROM runs") > 100
    assert sqlite.value("SELECT count(*) FROM engine_stats WHERE busy_pct > 100") == 0


def test_too_many_engines_are_refused(sqlite):
    text = "".join(f"a-1 [000] 1.0: msm_gpu_submit: id={n} ring={n}\n" for n in range(1001))
    assert "1000 engines" in sqlite.run("ingest", "-", input=text, status=3).stderr


def test_a_slower_build_shows_in_a_comparison(sqlite):
    rows = {row["metric"]: row for row in sqlite.rows("compare", BASE, GUEST / "k6.12-slow.dat")}
    assert 10 < rows["engine.gfx.batch_ns"]["percent"] < 30


def test_an_i915_dat_comes_out_as_it_went_in(warehouse):
    stream = i915_perf_stream(600)
    warehouse.run("ingest", warehouse.write("counters.i915-dat", stream))
    warehouse.run("ingest", warehouse.write("cut.i915-dat", stream[:-5]))
    assert [(row["status"], row["size_bytes"]) for run in (1, 2)
            for row in warehouse.rows("attachment", run)] == [
        ("complete", len(stream)), ("incomplete", len(stream) - 5)]
    warehouse.run("attachment", 1, "counters.i915-dat", "-o", "again")
    if is_file(warehouse):
        warehouse.run("attachment", 1, "counters.i915-dat", "-o", warehouse.location, status=2)
    assert (warehouse.folder / "again").read_bytes() == stream
