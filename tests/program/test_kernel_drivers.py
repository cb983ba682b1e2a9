"""Each driver's events become the right requests, from a trace.dat and from text alike."""
import csv
import re
from collections import defaultdict

import pytest

from harness import CAPTURES
from harness.kernel_traces import Dat, Event, as_text
from harness.logs import measurements

SIMULATED = CAPTURES / "kernel/i915"
START = 10**9


def event(us, tracepoint, pid=7, cpu=0, **fields):
    return Event(START + 1000 * us, cpu, pid, tracepoint, fields)


def i915(us, stage, ctx, seqno, engine=(0, 0), **fields):
    return event(us, "i915_request_" + stage, ctx=ctx, seqno=seqno,
                 **{"class": engine[0], "instance": engine[1]}, **fields)


def signal(us, context, seqno, cpu=0):
    return event(us, "dma_fence_signaled", 0, cpu, context=context, seqno=seqno)


@pytest.fixture(params=["dat", "text"])
def load(request, sqlite):
    """Ingests events, and returns the warnings."""
    def ingest(*events):
        events = sorted(events, key=lambda each: each.ns)
        path = sqlite.write("trace", as_text(events))
        if request.param == "dat":
            Dat().write(path, events)
        return sqlite.run("ingest", path).stderr
    return ingest


def timings(warehouse, columns="engine, seqno"):
    """With the start and the GPU time in microseconds."""
    return warehouse.sql(f"SELECT {columns}, (started_at_ns - {START}) / 1000, gpu_ns / 1000 "
                         "FROM requests ORDER BY engine, context, seqno")


@pytest.mark.parametrize("truth", sorted(SIMULATED.glob("*.truth.csv")), ids=lambda path: path.stem)
def test_i915_requests_match_the_model(sqlite, truth):
    sqlite.run("ingest", str(truth).replace("truth.csv", "perf.txt"))
    found = {(row["queued_at_ns"] // 1000, row["context"]): row
             for row in sqlite.rows("sql", "SELECT * FROM requests")}
    model = list(csv.DictReader(truth.open()))
    assert len(found) == len(model)
    for real in model:
        row = found[int(real["add_us"]), int(real["ctx"])]
        assert (row["engine"], bool(row["virtual_engine"])) == (real["engine"],
                                                                real["virtual"] == "1")
        assert row["preemptions"] == int(real["times_preempted"])
        assert row["wait_ns"] == 1000 * int(real["wait_us"])
        if not row["estimated"]:
            # The model takes up to 14 µs to save a context, during which it keeps the engine.
            assert row["gpu_ns"] / 1000 == pytest.approx(int(real["hw_run_us"]), abs=14)
            assert row["started_at_ns"] / 1000 == pytest.approx(int(real["hw_start_us"]), abs=2)
    busy, free_at = defaultdict(int), {}
    for engine, start, length in sqlite.sql("SELECT engine, start_ns, duration_ns "
                                            "FROM request_spans ORDER BY start_ns"):
        assert start >= free_at.get(engine, 0)
        free_at[engine] = start + length
        busy[engine] += length
    assert dict(sqlite.sql("SELECT engine, busy_ns FROM engine_stats")) == busy
    assert sum(row["gpu_ns"] for row in found.values()) == sum(busy.values())


def test_engines_agrees_with_trace_pl_where_requests_do_not_overlap(sqlite):
    printed = (SIMULATED / "sim-plain.tracepl.txt").read_text().split("## options")[1]
    rows = {row["engine"]: row for row in sqlite.rows("engines", SIMULATED / "sim-plain.perf.txt")}
    assert rows.pop("GPU")["busy_pct"] == pytest.approx(
        float(re.search(r"([\d.]+)% busy", printed)[1]), abs=0.2)
    assert len(rows) == 3
    for engine, row in rows.items():
        line = re.search(f"Ring{engine}: (.*)", printed)[1]
        batches, _, batch, *shares, submit, execute, save = map(float, re.findall(r"[\d.]+", line))
        assert row["batches"] == batches
        assert [row[name + "_ns"] / 1000 for name in ("batch", "submit", "execute", "save")
                ] == pytest.approx([batch, submit, execute, save], abs=0.011)
        assert [row[name + "_pct"] for name in ("idle", "busy", "runnable", "queued", "wait")
                ] == pytest.approx(shares, abs=0.1)


def test_guc_requests_end_at_their_signals(sqlite, load):
    count = 1200  # more than are held back in case an `out` follows
    load(*(each for n in range(count) for each in (
        i915(100 * n, "add", 1 + n % 2, n + 1), i915(100 * n + 10, "in", 1 + n % 2, n + 1),
        signal(100 * n + 70, 1 + n % 2, n + 1))))
    assert sqlite.sql("SELECT requests, busy_ns FROM engine_stats") == [(count, count * 60_000)]


def test_a_virtual_engine_under_guc_has_no_physical_one(sqlite, load):
    load(i915(0, "add", 1, 1, (2, 65534)), i915(10, "in", 1, 1, (2, 65534)), signal(40, 1, 1))
    assert timings(sqlite, "engine, virtual_engine") == [(None, "2:65534", 10, 30)]
    assert [(row["engine"], row["busy_pct"]) for row in sqlite.rows("engines", 1)] == [
        ("2:65534", 75), ("GPU", 75)]


def test_only_the_last_request_of_a_port_goes_in(sqlite, load):
    load(i915(0, "submit", 1, 1), i915(1, "submit", 1, 2), i915(10, "in", 1, 2),
         signal(30, 1, 1), i915(100, "out", 1, 2, completed=1))
    assert timings(sqlite, "seqno") == [(1, 10, 20), (2, 30, 70)]


def test_extending_a_running_context_is_no_preemption(sqlite, load):
    load(i915(10, "in", 1, 1), i915(20, "in", 1, 2), i915(22, "out", 1, 1, completed=0),
         signal(50, 1, 1), i915(90, "out", 1, 2, completed=1))
    assert timings(sqlite, "seqno, preemptions") == [(1, 0, 10, 40), (2, 0, 50, 40)]


def test_coalesced_requests_without_signals_share_their_time(sqlite, load):
    assert "evenly" in load(i915(0, "in", 1, 1), i915(1, "in", 1, 2), i915(2, "in", 1, 3),
                            i915(90, "out", 1, 3, completed=1))
    assert timings(sqlite, "estimated") == [(1, 0, 30), (1, 30, 30), (1, 60, 30)]


def test_old_i915_names_and_notifications(sqlite, load):
    def gem(us, stage, seqno):
        return event(us, "i915_gem_request_" + stage, ring=2, ctx=5, seqno=seqno,
                     global_seqno=700 + seqno)
    load(gem(0, "add", 1), gem(5, "in", 1), gem(6, "add", 2), gem(7, "in", 2),
         event(25, "intel_engine_notify", ring=2, seqno=701), gem(80, "out", 2))
    assert timings(sqlite) == [("ring2", 1, 5, 20), ("ring2", 2, 25, 55)]


def test_without_contexts_each_ring_is_one(sqlite, load):
    def gem(us, stage, ring, seqno):
        return event(us, "i915_gem_request_" + stage, ring=ring, seqno=seqno)
    load(gem(0, "wait_begin", 0, 900), gem(5, "wait_begin", 1, 900), gem(28, "notify", 0, 900),
         gem(30, "wait_end", 0, 900), gem(75, "wait_end", 1, 900), gem(90, "retire", 0, 900))
    assert sqlite.sql(f"SELECT engine, context, seqno, wait_ns, ended_at_ns - {START} "
                      "FROM requests ORDER BY engine") == [
        ("ring0", None, 900, 30_000, 28_000), ("ring1", None, 900, 70_000, None)]


def test_a_request_without_a_context_or_a_seqno_does_not_count_twice(sqlite):
    text = "".join(f"a-1 [000] 1.{n}: i915_gem_request_{stage}: dev=0, ring=0, seqno={seqno}\n"
                   for n, (stage, seqno) in enumerate([("add", 5), ("add", 0), ("retire", 5),
                                                       ("retire", 6)]))
    assert "lacks a field" in sqlite.run("ingest", "-", input="cpus=1\n" + text).stderr
    assert sqlite.sql("SELECT seqno, process FROM requests ORDER BY 1") == [(5, "a"), (6, None)]


def test_waits_count_once_and_only_when_they_end(sqlite, load):
    warnings = load(i915(0, "wait_end", 1, 1), i915(1, "retire", 1, 1), i915(5, "add", 1, 2),
                    i915(10, "wait_begin", 1, 2), i915(20, "wait_begin", 1, 2, pid=8),
                    i915(30, "wait_end", 1, 2), i915(40, "wait_end", 1, 2, pid=8),
                    i915(50, "wait_begin", 1, 2))
    assert "CONFIG_DRM_I915_LOW_LEVEL_TRACEPOINTS" in warnings
    assert sqlite.sql("SELECT requests, busy_ns, wait_ns FROM engine_stats") == [(2, None, 30_000)]


def amdgpu_job(queued, run, done, seqno, cpu=0):
    job = {"timeline": "gfx", "context": 11, "seqno": seqno}
    return [event(queued, "amdgpu_cs_ioctl", **job),
            event(run, "amdgpu_sched_run_job", 9, cpu, **job), signal(run + 1, 10, seqno, cpu),
            signal(done - 1, 0, seqno, cpu), signal(done, 11, seqno, cpu)]


def test_an_amdgpu_job_ends_at_its_finished_fence(sqlite, load):
    load(*amdgpu_job(0, 10, 100, 1), *amdgpu_job(5, 20, 130, 2))
    assert timings(sqlite, "process") == [("Render Thread", 10, 90), ("Render Thread", 100, 30)]


def test_a_job_that_the_scheduler_also_reports_counts_once(sqlite, load):
    job = {"entity": 64, "fence": 128, "name": "gfx", "id": 77}
    load(*amdgpu_job(0, 10, 100, 1), event(1, "drm_sched_job", **job),
         event(9, "drm_run_job", **job), event(99, "drm_sched_process_job", **job))
    assert timings(sqlite) == [("gfx", 1, 10, 90)]


def test_the_new_scheduler_keeps_two_gpus_apart(sqlite, load):
    def job(device, context, run, done):
        fields = {"dev": device, "name": "gfx_0.0.0", "fence_context": context, "fence_seqno": 1}
        return [event(0, "drm_sched_job_queue", **fields),
                event(run, "drm_sched_job_run", **fields),
                event(done, "drm_sched_job_done", **fields)]
    load(*job("0000:03:00.0", 5, 10, 60), *job("0000:0b:00.0", 6, 20, 100))
    assert timings(sqlite, "engine") == [("0000:03:00.0/gfx_0.0.0", 10, 50),
                                         ("0000:0b:00.0/gfx_0.0.0", 20, 80)]
    assert sqlite.value("SELECT value FROM measurements WHERE metric = 'gpu.busy_pct'") == 90


def xe_job(queued, run, done, queue, seqno, gt=0):
    job = {"guc_id": queue, "gt_id": gt, "seqno": seqno, "lrc_seqno": 5}
    return [event(queued - 1, "xe_sched_job_create", **{**job, "seqno": 0}),
            event(queued, "xe_sched_job_exec", **job), event(run, "xe_sched_job_run", 9, **job),
            event(done + 500, "xe_sched_job_free", 9, **job)]


def scheduler_job(names, queued, run, done, ring, number):
    job = {"name": ring, "entity": 64 * number, "fence": 128 * number, "id": 1,
           "fence_context": number, "fence_seqno": 1}
    return [event(us, name, pid, **job)
            for us, name, pid in zip((queued, run, done), names, (7, 9, 0))]


@pytest.mark.parametrize("names", [
    ("drm_sched_job", "drm_run_job", "drm_sched_process_job"),
    ("drm_sched_job_queue", "drm_sched_job_run", "drm_sched_job_done")])
@pytest.mark.parametrize("with_own_events", [False, True])
def test_xe_gives_latency_and_no_busy_time(sqlite, load, names, with_own_events):
    own = [*xe_job(1, 10, 101, 12, 1), *xe_job(5, 20, 105, 13, 1), *xe_job(7, 9, 37, 2, 1)]
    assert "does not say when a request starts" in load(
        *scheduler_job(names, 1, 10, 101, "rcs12", 1),
        *scheduler_job(names, 5, 20, 105, "rcs13", 2),
        *scheduler_job(names, 7, 9, 37, "bcs2", 3), *own * with_own_events)
    assert timings(sqlite, "engine, process, ended_at_ns - queued_at_ns") == [
        ("bcs", "Render Thread", 30_000, None, None),
        *[("rcs", "Render Thread", 100_000, None, None)] * 2]
    assert measurements(sqlite) == {
        f"engine.{engine}.latency_{rank}_ns": ns
        for engine, ns in [("rcs", 100_000), ("bcs", 30_000)] for rank in ("p50", "p99")}
    assert {row["busy_pct"] for row in sqlite.rows("engines", 1)} == {None}


def test_xes_own_events_have_no_end(sqlite, load):
    last = 2**32 - 1
    assert "gpu_scheduler" in load(*xe_job(1, 10, 100, 12, last),
                                   *xe_job(2, 30, 110, 12, last, gt=1),
                                   *xe_job(3, 120, 200, 12, 0)[:-1])
    assert sqlite.sql("SELECT engine, seqno, handed_at_ns - queued_at_ns, ended_at_ns, gpu_ns "
                      "FROM requests ORDER BY queued_at_ns") == [
        ("xe", last, 9000, None, None), ("xe", last, 28_000, None, None),
        ("xe", 0, 117_000, None, None)]
    assert sqlite.sql("SELECT code FROM diagnostics") == [("untimed_requests",)]


def test_msm_is_timed_by_the_gpu(sqlite, load):
    job = {"id": 4, "ringid": 1, "seqno": 9}
    load(event(0, "msm_gpu_submit", **job), event(10, "msm_gpu_submit_flush", ticks=1000, **job),
         event(900, "msm_gpu_submit_retired", start_ticks=1000 + 1920, elapsed=500_000, **job))
    assert timings(sqlite) == [("ring1", 9, 110, 500)]


def ticks(us):
    """Adreno's counter runs at 19.2 MHz, and started long before the trace's clock."""
    return 10**12 + us * 96 // 5


def kgsl_job(context, seqno, ring, handed, start, end, active=0):
    """The kernel hears of its end 50 µs late."""
    job = {"id": context, "timestamp": seqno, "rb_id": ring}
    return [event(handed - 5, "adreno_cmdbatch_queued", **job),
            event(handed, "adreno_cmdbatch_submitted", 9, ticks=ticks(handed), **job),
            event(end + 50, "adreno_cmdbatch_retired", 9, start=ticks(start), retire=ticks(end),
                  active=ticks(active) - ticks(0), **job)]


def test_kgsl_is_timed_by_the_gpu(sqlite, load):
    fence = event(0, "adreno_cmdbatch_queued", id=7, timestamp=0)
    marker = event(300, "adreno_cmdbatch_retired", id=8, timestamp=1, rb_id=2)
    assert "warning" not in load(fence, marker, *kgsl_job(7, 1, 2, 10, 100, 400),
                                 *kgsl_job(7, 2, 2, 20, 400, 950, active=500),
                                 event(50, "kgsl_pwrlevel", freq=587_500_000, prev_freq=10**8))
    assert timings(sqlite, "engine, context, seqno, process") == [
        ("ring2", 7, 1, "Render Thread", 100, 300), ("ring2", 7, 2, "Render Thread", 400, 500),
        ("ring2", 8, 1, None, None, None)]
    assert sqlite.sql("SELECT metric, value FROM samples") == [("gpu_freq_requested_mhz", 587.5)]


def test_a_preempted_kgsl_job_does_not_get_the_others_time(sqlite, load):
    compute = kgsl_job(3, 1, 4, 30, 150, 800)
    load(*kgsl_job(1, 1, 3, 10, 100, 900), *kgsl_job(2, 1, 0, 190, 200, 300),
         *kgsl_job(2, 2, 0, 490, 500, 700), *compute)
    assert timings(sqlite, "engine, preemptions") == [
        ("ring0", None, 200, 100), ("ring0", None, 500, 200), ("ring3", 2, 100, 500),
        ("ring4", None, 150, 650)]
    assert sqlite.sql(f"SELECT (start_ns - {START}) / 1000, duration_ns / 1000 FROM request_spans "
                      "WHERE engine = 'ring3' ORDER BY 1") == [(100, 100), (300, 200), (700, 200)]


def test_an_old_kgsl_has_one_ring_and_no_counter(sqlite):
    text = "".join(f"a-1 [000] 1.00{us:04}: adreno_cmdbatch_{stage}: ctx=3 ts={seqno} inflight=1\n"
                   for us, stage, seqno in [(10, "submitted", 1), (20, "submitted", 2),
                                            (100, "retired", 1), (130, "retired", 2)])
    sqlite.run("ingest", "-", input="cpus=1\n" + text)
    assert timings(sqlite) == [("ring0", 1, 10, 90), ("ring0", 2, 100, 30)]


def test_an_idle_cpu_does_not_shrink_the_window(sqlite, load):
    assert "warning" not in load(*amdgpu_job(0, 10, 110, 1), *amdgpu_job(800, 900, 1000, 2, cpu=1),
                                 amdgpu_job(850, 0, 0, 3)[0])
    assert sqlite.sql("SELECT busy_pct FROM engine_stats") == [(20,)]


def test_requests_that_lack_their_end_move_the_window(sqlite, load):
    assert "events were lost" in load(amdgpu_job(0, 0, 0, 1)[0], *amdgpu_job(700, 800, 900, 2, 1),
                                      event(1000, "cpu_idle"))
    assert sqlite.sql("SELECT duration_ns, skipped_ns FROM trace_windows") == [(200_000, 800_000)]
    assert sqlite.sql("SELECT requests, busy_pct FROM engine_stats") == [(1, 50)]


def test_lost_outs_are_not_taken_for_coalescing(sqlite, load):
    load(*(i915(100 * n, "in", 1 + n % 2, n) for n in range(6)), event(550, "cpu_idle", cpu=1),
         i915(600, "out", 2, 5, completed=1, cpu=1), i915(700, "in", 1, 6),
         i915(750, "out", 1, 6, completed=1, cpu=1))
    assert sqlite.sql("SELECT seqno, gpu_ns FROM requests WHERE gpu_ns > 0 ORDER BY seqno") == [
        (5, 100_000), (6, 50_000)]
    assert sqlite.sql("SELECT busy_pct FROM engine_stats") == [(50,)]


def test_frequencies_and_vblanks_become_samples(sqlite, load):
    load(*amdgpu_job(0, 10, 1000, 1), event(100, "intel_gpu_freq_change", freq=300),
         event(400, "intel_gpu_freq_change", freq=1100),
         *(event(us, "drm_vblank_event", crtc=crtc, seq=seq) for us, crtc, seq in
           [(0, 0, 1), (50, 1, 7), (160, 0, 2), (160, 1, 8), (480, 0, 4)]))
    assert sqlite.sql(f"SELECT metric, source, (time_ns - {START}) / 1000, duration_ns / 1000, "
                      "value FROM samples ORDER BY metric, source, time_ns") == [
        ("gpu_freq_requested_mhz", "", 100, 300, 300),
        ("gpu_freq_requested_mhz", "", 400, 600, 1100),
        ("vblank_interval_ns", "crtc0", 0, 160, 160_000),
        ("vblank_interval_ns", "crtc0", 160, 320, 160_000),
        ("vblank_interval_ns", "crtc1", 50, 110, 110_000)]
