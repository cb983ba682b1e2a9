"""What is exported is compared with the captures themselves."""
import csv
import json
import re
import sqlite3
from xml.etree import ElementTree

import pytest

from harness import CAPTURES, MODES
from harness.storage import run_under

HOSTILE = "a\"b'</script>\x1b[31m\\"


def replay_lines(text):
    return [line for line in text.splitlines() if line.startswith(("call ", "frame_end", "Rend"))]


def calls_of(path):
    """frame, number, gpu start, gpu time, cpu start, cpu time and function of each call line."""
    frame = 0
    for line in path.read_text().splitlines():
        frame += line == "frame_end"
        if line.startswith("call "):
            words = line.split()
            yield (frame, *map(int, words[1:6]), words[-1])


def tracks_of(trace):
    events = json.loads(trace)["traceEvents"]
    names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    tracks, ends = {}, {}
    for event in (e for e in events if e["ph"] == "X"):
        start, length = round(event["ts"] * 1000), round(event["dur"] * 1000)
        assert start >= ends.get(event["tid"], start), "Perfetto drops slices that overlap"
        ends[event["tid"]] = start + length
        tracks.setdefault(names[event["tid"]], []).append((start, length, event))
    return tracks


def test_a_profile_has_the_lines_of_the_original(warehouse):
    names = ["pcpu", "pgpu", "ppd", "pmem", "all_classic", "pcpu_default_filter", "loop",
             "loop_teardown", "partial_last_frame", "pframe_times_pcpu", "killed"]
    for run, name in enumerate(names, 1):
        warehouse.run("ingest", MODES / f"{name}.txt")
        exported = warehouse.run("export", "profile", run).stdout
        original = (MODES / f"{name}.txt").read_text()
        assert replay_lines(exported) == replay_lines(original[:original.rindex("\n")]), name


def test_a_range_of_frames(sqlite):
    exported = sqlite.run("export", "profile", MODES / "pcpu.txt", "--frames", "3-4").stdout
    frames = (MODES / "pcpu.txt").read_text().split("frame_end\n")
    assert exported.split("\n", 1)[1] == f"{frames[3]}frame_end\n{frames[4]}frame_end\n"
    tracks = tracks_of(sqlite.run("export", "trace", MODES / "pcpu.txt", "--frames", "3-4").stdout)
    for slices in tracks.values():
        assert {event["args"]["frame"] for _, _, event in slices} == {3, 4}
    for kind in "profile", "trace":
        late = sqlite.run("export", kind, MODES / "pcpu.txt", "--frames", "20", status=2)
        assert "go from 0 to 19" in late.stderr and not late.stdout


def test_a_trace_has_every_possible_call_to_the_nanosecond(warehouse):
    warehouse.run("ingest", MODES / "pcpu_pgpu.txt", "--workload", HOSTILE)
    done = warehouse.run("export", "trace", 1)
    tracks, calls = tracks_of(done.stdout), list(calls_of(MODES / "pcpu_pgpu.txt"))

    def slices(track):
        return [(start, length, e["name"], e["args"]["call_no"]) for start, length, e in track]

    assert slices(tracks["calls on the CPU"]) == [(c[4], c[5], c[6], c[1]) for c in calls]
    assert slices(tracks["calls on the GPU"]) == [
        (c[2], c[3], c[6], c[1]) for c in calls if c[2] and 0 <= c[3] < 10**9]
    assert "left out 3 impossible times" in done.stderr
    assert [e["name"] for _, _, e in tracks["frames"]] == [f"frame {n}" for n in range(20)]
    assert HOSTILE in json.loads(done.stdout)["traceEvents"][-1]["args"]["name"]


def test_a_plain_database_needs_no_extension(warehouse):
    for name, build in ("pcpu_pgpu", "1"), ("gears", "2"), ("pcpu", "3"):
        warehouse.run("ingest", MODES / f"{name}.txt", "--build", build, "--tag", "note=" + HOSTILE)
    warehouse.run("export", "sqlite", "build=1", "3", "1", "-o", "plain.db")
    plain = sqlite3.connect(warehouse.folder / "plain.db")
    assert plain.execute("SELECT id, build FROM runs").fetchall() == [(1, "1"), (3, "3")]
    assert plain.execute("SELECT DISTINCT value FROM tags").fetchall() == [(HOSTILE,)]
    assert plain.execute("SELECT frame, call_no, gpu_ns, cpu_ns, function FROM calls "
                         "WHERE run_id = 3 ORDER BY position").fetchall() == [
        (c[0], c[1], None, c[5], c[6]) for c in calls_of(MODES / "pcpu.txt")]
    assert plain.execute("SELECT sum(cpu_ns) FROM function_stats WHERE run_id = 1").fetchone() == (
        sum(c[5] for c in calls_of(MODES / "pcpu_pgpu.txt")),)


@pytest.mark.parametrize("words, message", [
    ("profile 1 -o out", "run 1 has no calls (its mode is benchmark); ingest the output of"),
    ("trace 1 -o out", "run 1 has no times"),
    ("sqlite 1", "add -o FILE"),
    ("sqlite 1 -o kept", "kept exists"),
    ("profile 1 -o kept", "has no calls"),
    ("trace 1 -o warehouse.db", "warehouse.db is being read"),
    ("pdf 1", "not 'pdf'"),
])
def test_a_refusal_leaves_the_files_as_they_were(sqlite, words, message):
    sqlite.run("ingest", MODES / "benchmark.txt")
    kept = sqlite.write("kept", "precious")
    assert message in sqlite.run("export", *words.split(), status=2).stderr
    assert kept.read_text() == "precious" and sqlite.value("SELECT count(*) FROM runs") == 1
    assert {path.name.split(".db")[0] for path in sqlite.folder.iterdir()} == {"kept", "warehouse"}


@pytest.mark.parametrize("words", ["export trace in.prof -o", "report in.prof -o"])
def test_a_capture_that_is_read_is_not_overwritten(sqlite, words):
    text = (MODES / "pcpu.txt").read_text()
    capture = sqlite.write("in.prof", text)
    assert "is being read" in sqlite.run(*words.split(), capture, status=2).stderr
    assert capture.read_text() == text


def test_the_gate_does_not_write_over_the_warehouse(sqlite):
    sqlite.run("ingest", "-", input="build,metric,value\nb1,fps,60\nb2,fps,60\n")
    assert "is being read" in sqlite.run("check", "build=b2", "--junit", "warehouse.db",
                                         status=2).stderr
    assert sqlite.value("SELECT count(*) FROM runs") == 2


def test_a_trace_has_requests_and_counters(warehouse):
    warehouse.run("ingest", CAPTURES / "kernel/i915/sim-virtual-preempted.perf.txt")
    with open(CAPTURES / "kernel/i915/sim-virtual-preempted.truth.csv") as file:
        truth = {(int(row["ctx"]), int(row["seqno"])): 1000 * int(row["hw_run_us"])
                 for row in csv.DictReader(file)}
    trace = warehouse.run("export", "trace", 1).stdout
    tracks, ran = tracks_of(trace), dict.fromkeys(truth, 0)
    for _, length, event in tracks["2:0 running"] + tracks["2:1 running"]:
        ran[event["args"]["context"], event["args"]["seqno"]] += length
    assert ran == pytest.approx(truth, abs=50_000)
    assert {"255:254 queued", "255:254 runnable", "255:254 waited for"} <= set(tracks)
    assert [e["args"]["value"] for e in json.loads(trace)["traceEvents"] if e["ph"] == "C"] == [
        300, 650, 1000]


def test_no_time_in_a_trace_is_negative(sqlite):
    sqlite.run("ingest", "--offset=-2s", MODES / "pcpu.txt")
    done = sqlite.run("export", "trace", 1)
    tracks, calls = tracks_of(done.stdout), list(calls_of(MODES / "pcpu.txt"))
    assert min(start for slices in tracks.values() for start, _, _ in slices) == 0
    shift = int(re.search(r"times are (\d+) ns later", done.stderr)[1])
    assert [start for start, _, _ in tracks["calls on the CPU"]] == [
        call[4] - 2 * 10**9 + shift for call in calls]


@pytest.mark.parametrize("signal", ["INT", "TERM", "HUP"])
@pytest.mark.parametrize("call, words", [
    ("write", "export trace 1 -o out"), ("pwrite64", "export sqlite -o out"),
    ("pwrite64", "backup out")])
def test_a_signal_leaves_no_partial_file(sqlite, signal, call, words):
    sqlite.run("ingest", MODES / "pcpu.txt")
    done = run_under(["strace", "-y", "-o", "calls.log", "-e", call, "-e",
                      f"inject={call}:signal={signal}:when=12"], sqlite, *words.split())
    assert "out.part-" in (sqlite.folder / "calls.log").read_text()
    assert done.returncode < 0 and not list(sqlite.folder.glob("out*"))


def test_a_noncharacter_in_a_label_leaves_xml_readable(sqlite):
    sqlite.run("ingest", "--device", "a\uffff\ufffe", "-",
               input="build,metric,value\n1,t_ms,1\n2,t_ms,2\n")
    sqlite.run("check", "build=2", "--junit", "check.xml", status=None)
    sqlite.run("plot", "history", "-o", "history.svg")
    for name in "check.xml", "history.svg":
        root = ElementTree.parse(sqlite.folder / name).getroot()
        assert r"a\xef\xbf\xbf\xef\xbf\xbe" in ElementTree.tostring(root, "unicode")
