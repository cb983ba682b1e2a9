"""Perfetto traces become work items, frames, samples, requests and tags."""
import random
import zlib

import pytest

from harness import CAPTURES
from harness import perfetto as pf
from harness.kernel_traces import TASKS, Event, as_text
from harness.logs import diagnostics, ingest, items, tags
from harness.perfetto import (BOOTTIME, BUFFER, BUFFER_ROW, COMPUTE, COMPUTE_ROW, DRAW, DRAW_ROW,
                              FRAME, FRAME_ROW, INTEL_CLOCK, LABEL, PASS, PASS_ROW, field, message,
                              packet, stage)

SEEDS = CAPTURES / "perfetto"
PLAIN = pf.interned({1: "queue", 2: "blit"})


def load(warehouse, *packets, options=(), status=0):
    return ingest(warehouse, b"".join(packets), *options, name="trace.pftrace", status=status)


def refusal(warehouse, *packets):
    return load(warehouse, *packets, status=3)


def frames(warehouse, columns):
    return warehouse.sql(f"SELECT {columns} FROM frames ORDER BY stream, frame")


def samples(warehouse, columns="time_ns, duration_ns, value"):
    return warehouse.sql(f"SELECT {columns} FROM samples "
                         "ORDER BY metric, source, time_ns, duration_ns NULLS FIRST")


def measurement(warehouse, metric):
    return warehouse.value(f"SELECT max(value) FROM measurements WHERE metric = '{metric}'")


def blit(ns, **header):
    return stage(ns, 10, 1, 2, **header)


def intel_frame(number, ns, **header):
    return b"".join([stage(ns + 20, 100, DRAW_ROW, DRAW, {"fs_hash": "0xa1"}, **header),
                     stage(ns + 10, 200, BUFFER_ROW, BUFFER, **header),
                     stage(ns, 300, FRAME_ROW, FRAME, {"frame": number}, **header)])


def test_intels_rows_fold_into_one_queue_and_nest(warehouse):
    messages = load(
        warehouse, pf.intel_definitions("my-2-game", more={LABEL: "shadows"}),
        stage(130, 20, DRAW_ROW, DRAW, {"vs_hash": "0xb2", "fs_hash": "0xa1"}),
        stage(160, 30, DRAW_ROW, DRAW, {"vs_hash": "0xb2", "fs_hash": "0"}),
        stage(120, 80, PASS_ROW, PASS), stage(110, 100, BUFFER_ROW, LABEL),
        stage(220, 40, COMPUTE_ROW, COMPUTE, {"cs_hash": "0xc3"}),
        stage(100, 200, BUFFER_ROW, BUFFER))
    assert items(warehouse, "depth, kind, label, shader, duration_ns, self_ns, frame") == [
        (0, "cmd_buffer", None, None, 200, 60, None),
        (1, "annotation", "shadows", None, 100, 20, None),
        (2, "render_pass", "shadows", None, 80, 30, None),
        (3, "draw_indexed", "shadows", "0xa1", 20, 20, None),
        (3, "draw_indexed", "shadows", None, 30, 30, None),
        (1, "compute", None, "0xc3", 40, 40, None)]
    assert set(items(warehouse, "queue")) == {("my-2-game-render0",)}
    assert "warning" not in messages


def test_names_that_intels_driver_makes_up_are_no_labels(sqlite):
    made_up = {LABEL: "draw_indexed(36)", LABEL + 1: "compute(8,8)", LABEL + 2: "draw(the sky)"}
    load(sqlite, pf.intel_definitions(more=made_up), stage(10, 5, DRAW_ROW, LABEL),
         stage(20, 5, COMPUTE_ROW, LABEL + 1), stage(30, 5, BUFFER_ROW, LABEL + 2),
         stage(5, 900, pf.QUEUE_ROW, LABEL + 2))
    assert items(sqlite, "kind, label") == [("draw_indexed", None), ("compute", None),
                                            ("annotation", "draw(the sky)")]
    assert diagnostics(sqlite) == {"queue_labels": 1}


def test_turnips_labels_join_the_queue_that_they_label(sqlite):
    load(sqlite, pf.listed(["GPU Queue 0", "GPU Queue 1", "Annotations"], ["Pass", "Binning"]),
         pf.interned({LABEL: "sky"}), stage(110, 50, [0], [0]), stage(120, 30, [1], [1]),
         stage(100, 70, [2], LABEL), stage(200, 5, [0], [1], more={17: "its own name"}))
    assert items(sqlite, "queue, kind, label, self_ns") == [
        ("GPU Queue 0", "annotation", "sky", 20), ("GPU Queue 0", "Pass", "sky", 50),
        ("GPU Queue 1", "Binning", None, 30), ("GPU Queue 0", "Binning", "its own name", 5)]


def test_each_process_has_its_own_queues_lists_and_clocks(sqlite):
    one, two = {"seq": 1, "pid": 7}, {"seq": 2, "pid": 8}
    load(sqlite, pf.snapshot({BOOTTIME: 1000, 64: 0}, **one), pf.listed(["Q"], ["A"], **one),
         pf.snapshot({BOOTTIME: 1000, 64: 500}, **two), pf.listed(["Q"], ["B"], **two),
         stage(0, 100, [0], [0], clock=64, **one), stage(510, 20, [0], [0], clock=64, **two),
         stage(2000, 20, [0], [0], seq=3, pid=8))
    assert items(sqlite, "queue, kind, start_ns, self_ns") == [
        ("Q #2", "A", 1000, 100), ("Q", "B", 1010, 20), ("Q", "B", 2000, 20)]


def test_intels_frame_stages_are_frames_and_no_items(warehouse):
    load(warehouse, pf.intel_definitions(), stage(500, 10, DRAW_ROW, DRAW), intel_frame(71, 2000),
         intel_frame(70, 1000), intel_frame(73, 4500), pf.present(1500, pid=42, seq=2),
         stage(2250, 200, FRAME_ROW, FRAME, {"frame": 71}), stage(2400, 7, DRAW_ROW, DRAW))
    assert frames(warehouse, "stream, frame, start_ns, duration_ns, gpu_ns") == [
        ("", 0, 1000, 1000, 200), ("", 1, 2000, None, 207), ("", 2, 4500, None, 200)]
    assert items(warehouse, "frame") == [(None,), (0,), (0,), (1,), (1,), (1,), (2,), (2,)]
    assert warehouse.value("SELECT workload FROM runs") == "vkgame"


def test_work_belongs_to_the_present_that_follows_its_submission(sqlite):
    game = {"seq": 2, "pid": 7}
    load(sqlite, pf.interned({1: "queue", 2: "blit"}, pid=7),
         *[blit(ns, submission=number, pid=7) for number, ns in
           [(0, 1100), (1, 2100), (2, 2200), (3, 2300), (4, 3600), (9, 3700), (None, 3800)]],
         pf.submit(900, 0, **game), pf.present(1000, **game), pf.submit(1500, 1, **game),
         pf.begin(1900, "wsi_QueuePresentKHR", **game), pf.begin(1910, "flush", **game),
         pf.end(1920, **game), pf.submit(1950, 2, **game), pf.end(2000, **game),
         pf.submit(2050, 3, **game), pf.present(3500, **game), pf.submit(3550, 4, **game),
         pf.submit(1500, 9, seq=3, pid=8), pf.present(1200, "eglSwapBuffers", seq=4, pid=7))
    assert items(sqlite, "frame") == [(0,), (1,), (1,), (2,), (None,), (None,), (None,)]
    assert frames(sqlite, "start_ns, duration_ns, gpu_ns, partial") == [
        (None, None, 10, 1), (1000, 1000, 20, 0), (2000, 1500, 10, 0)]


def test_queues_that_count_their_own_submissions_are_told_apart_by_time(sqlite):
    load(sqlite, PLAIN, pf.submit(100, 5), pf.present(200), pf.submit(900, 5), pf.present(1000),
         blit(150, submission=5), blit(950, submission=5))
    assert items(sqlite, "frame") == [(0,), (1,)]


def test_presents_by_interned_names_default_tracks_and_an_incremental_clock(sqlite):
    load(sqlite, packet({60: message({1: 4, 3: message({1: 7, 6: "/usr/bin/game"})})}),
         packet({60: message({1: 5, 5: 4})}),
         packet({12: field(2, pf.named({1: "eglSwapBuffers", 2: "other"})),
                 59: message({58: 64, 11: field(11, 5)})}, flags=pf.CLEARS),
         pf.snapshot({64: (10, 1, 1000), BOOTTIME: 50000}), pf.begin(1, 1), pf.end(2),
         pf.begin(3, 2), pf.end(4), packet(ns=5), pf.begin(6, 1), pf.end(1, track=6), pf.end(7))
    assert frames(sqlite, "start_ns, duration_ns") == [(None, None), (53000, 26000)]
    assert sqlite.value("SELECT workload FROM runs") == "game"


def test_a_frame_in_which_packets_were_lost_is_not_timed(sqlite):
    load(sqlite, pf.present(100), pf.present(200), packet(lost=1), pf.present(500), pf.present(600))
    assert frames(sqlite, "duration_ns") == [(None,), (100,), (None,), (100,)]


def two_programs():
    return [pf.process_tree({7: ["game"], 8: ["shell"]}),
            pf.intel_definitions(seq=1, pid=7), pf.intel_definitions(seq=2, pid=8),
            *[intel_frame(n, 1000 * n + 1000, seq=1, pid=7) for n in range(3)],
            *[stage(500 * n + 1000, 9, FRAME_ROW, FRAME, {"frame": n}, seq=2, pid=8)
              for n in range(5)], stage(1001, 5, DRAW_ROW, DRAW, seq=2, pid=8)]


@pytest.mark.parametrize("process, stream, fps, gpu_ns", [
    (None, "game:7", 1e6, 600), ("shell", "shell:8", 2e6, 5), ("8", "shell:8", 2e6, 5)])
def test_the_process_that_draws_most_is_measured_unless_another_is_named(
        sqlite, process, stream, fps, gpu_ns):
    load(sqlite, *two_programs(), options=["--process", process] if process else [])
    assert sqlite.sql("SELECT stream, sum(gpu_ns) FROM frames WHERE gpu_ns > 0 GROUP BY 1") == [
        (stream, gpu_ns)]
    assert measurement(sqlite, "fps") == pytest.approx(fps)
    assert ("several_streams" in diagnostics(sqlite)) == (not process)


def test_each_stream_can_be_a_run_and_an_unknown_process_is_refused(sqlite):
    load(sqlite, *two_programs())
    load(sqlite, *two_programs(), options=["--process", "shell"])
    assert sqlite.sql("SELECT workload FROM runs ORDER BY 1") == [("game",), ("shell",)]
    assert "it has game:7, shell:8" in load(sqlite, *two_programs(), options=["--process", "x"],
                                            status=3)


def test_androids_layers_are_streams(warehouse):
    halves = [pf.timeline_start(1000, 90, "app#1", 7), pf.timeline_start(1000, 91, predicted=True),
              pf.timeline_end(9000, 91)]
    for n in range(5):
        halves += [pf.timeline_start(1000 * n + 100, n), pf.timeline_end(1000 * n + 400, n)]
    for n in range(4):
        halves += [pf.timeline_start(1000 * n, 10 + n, "app#1", 7, dropped=n == 2),
                   pf.timeline_end(1000 * n + 1500 + n, 10 + n)]
    random.Random(1).shuffle(halves)
    load(warehouse, *halves)
    assert frames(warehouse, "stream, start_ns, duration_ns") == (
        [("(display)", 1000 * n + 100, 300) for n in range(5)] +
        [("app#1", 1000 * n, 1500 + n) for n in range(4)])
    assert measurement(warehouse, "fps") == pytest.approx(2 / 3000e-9)
    assert diagnostics(warehouse) == {"unfinished_frames": 1, "several_streams": 1}


def test_a_time_is_converted_by_the_latest_snapshot_that_is_not_after_it(sqlite):
    load(sqlite, PLAIN, *[blit(ns, clock=INTEL_CLOCK) for ns in (50, 199, 200, 300)],
         pf.snapshot({INTEL_CLOCK: 200, BOOTTIME: 7000}),
         pf.snapshot({INTEL_CLOCK: 100, BOOTTIME: 5000}), blit(1, clock=999), blit(None),
         blit(2**63))
    assert items(sqlite, "start_ns") == [(4950,), (5099,), (7000,), (7100,)]
    assert diagnostics(sqlite) == {"unknown_clock": 1, "untimed_events": 2}


def test_clocks_convert_in_two_steps_and_to_the_primary_one(sqlite):
    load(sqlite, pf.snapshot({3: 1000, 5: 100, 1: 1700000000 * 10**9}, primary=3),
         pf.snapshot({3: 9000, 5: 600}), pf.snapshot({5: 150, 200: 10}), PLAIN,
         blit(20, clock=200), blit(520, clock=200))
    assert items(sqlite, "start_ns") == [(1060,), (9060,)]
    assert sqlite.value("SELECT captured_at FROM runs") == "2023-11-14T22:13:20Z"


def test_a_snapshot_amid_a_submission_leaves_its_stages_nested(sqlite):
    gpu = {"clock": INTEL_CLOCK, "submission": 3}
    load(sqlite, pf.intel_definitions(), pf.snapshot({INTEL_CLOCK: 0, BOOTTIME: 1000}),
         pf.snapshot({INTEL_CLOCK: 150, BOOTTIME: 1190}), stage(110, 20, DRAW_ROW, DRAW, **gpu),
         stage(170, 25, DRAW_ROW, DRAW, **gpu), stage(100, 100, PASS_ROW, PASS, **gpu))
    assert items(sqlite, "depth, self_ns") == [(0, 55), (1, 20), (1, 25)]


def test_definitions_last_until_they_are_cleared_or_packets_are_lost(sqlite):
    load(sqlite, blit(1), PLAIN, blit(100), blit(110, seq=2),
         pf.interned({1: "queue", 3: "copy"}), blit(200), stage(300, 10, 1, 3),
         stage(400, 10, 1, 3, lost=1), stage(500, 10, 1, 3, flags=pf.NEEDS),
         PLAIN, blit(600, flags=pf.NEEDS), packet({41: 1}), blit(700))
    assert items(sqlite, "start_ns, kind") == [(100, "blit"), (300, "copy"), (600, "blit")]
    assert diagnostics(sqlite) == {"unresolved_stages": 5, "unresolved_packets": 1,
                                   "lost_packets": 1}


@pytest.mark.parametrize("name, above, below, value, metric, expected", [
    ("GpuBusy", 37, None, 12.5, "gpu_busy_pct", 12.5),
    ("GPU % Utilization", 37, None, 40, "gpu_busy_pct", 40),
    ("AvgGpuCoreFrequency", 13, None, 1200000000, "gpu_freq_mhz", 1200),
    ("GPU Frequency", None, 22, 6e8, "gpu_freq_mhz", 600),
    ("GPU Power", 28, None, 2500, "gpu_power_w", 2.5),
    ("GPUTime", b"\x14", None, 3, "gpu_time_ns", 3000),
    ("Read Total", 7, 21, 2**20, "read_total_mib_per_s", 1000),
    ("SlmReadBytes", 7, None, 64, "slm_read_bytes", 64),
    ("Counter C", None, None, 300, "counter_c_value", 300),
    ("Pixels", 26, None, 9, "pixels_count", 9),
    ("Acceleration", 27, [21, 21], -4, "acceleration", -4)])
def test_counters_get_the_common_names_and_units(sqlite, name, above, below, value, metric,
                                                 expected):
    load(sqlite, pf.describe_counters(pf.counter(3, name, above, below)),
         pf.counter_values(100, {3: value}))
    assert samples(sqlite, "metric, value") == [(metric, pytest.approx(expected))]


def test_a_value_covers_the_interval_before_it_and_omitted_zeros_count(warehouse):
    readings = {100: {0: 80}, 200: {0: 60}, 300: {0: 0}, 400: {}, 500: {}, 600: {0: 90},
                700: {0: 0}, 800: {7: 1}, 900: {}}
    load(warehouse, pf.describe_counters(pf.counter(0, "GpuBusy", 37), ns=0),
         *[pf.counter_values(ns, readings[ns]) for ns in reversed(readings)])
    assert samples(warehouse) == [(100, None, 80), (100, 100, 60), (200, 100, 0), (300, 200, 0),
                                  (500, 100, 90), (600, 100, 0), (700, 200, 0)]
    assert diagnostics(warehouse) == {"unresolved_counters": 1}


def test_interned_counters_belong_to_their_sequence_and_gpus_are_sources(sqlite):
    load(sqlite, pf.intern_counters(1, 0, pf.counter(1, "A", forwards=True), seq=1),
         pf.intern_counters(1, 1, pf.counter(1, "B"), seq=2),
         *[pf.counter_values(ns, {1: ns + seq}, iid=1, seq=seq)
           for ns in (10, 30) for seq in (1, 2)],
         pf.counter_values(50, {1: float("nan")}, iid=1, seq=2))
    assert samples(sqlite, "metric, source, time_ns, duration_ns, value") == [
        ("a", "gpu0", 10, 20, 11), ("a", "gpu0", 30, 20, 31),
        ("b", "gpu1", 10, None, 12), ("b", "gpu1", 10, 20, 32)]
    assert diagnostics(sqlite) == {"impossible_sample": 1}


def test_counter_values_may_name_their_gpu(sqlite):
    load(sqlite, pf.describe_counters(pf.counter(1, "A")),
         *[pf.counter_values(10, {1: 5 + gpu}, gpu=gpu) for gpu in (0, 1)])
    assert samples(sqlite, "metric, source, value") == [("a", "gpu0", 5), ("a", "gpu1", 6)]


def test_frequencies_and_memory_hold_until_the_next(sqlite):
    load(sqlite, pf.frequency(100, 300000), pf.bundle(0, [
        pf.kernel_event(200, 0, 332, {1: 0, 2: 600000}),
        pf.kernel_event(400, 0, 509, {1: 900, 2: 0}),
        pf.kernel_event(410, 0, 340, {1: 0, 2: 0, 3: 4096}),
        pf.kernel_event(420, 0, 340, {1: 0, 2: 77, 3: 1024}),
        pf.kernel_event(500, 0, 3, {2: "x"})]))
    assert samples(sqlite, "metric, time_ns, duration_ns, value") == [
        ("gpu_freq_mhz", 100, 100, 300), ("gpu_freq_mhz", 200, 200, 600),
        ("gpu_freq_mhz", 400, 100, 900), ("gpu_memory_used_bytes", 410, 90, 4096)]
    assert measurement(sqlite, "monitor.gpu_freq_mhz") == pytest.approx(600)
    assert diagnostics(sqlite) == {}


def test_more_values_than_are_sorted_at_once_come_in_order(sqlite):
    """Two batches whose times interleave."""
    counters, times = range(100), [*range(1000, 0, -2), *range(1, 2400, 2), *range(1002, 2401, 2)]
    values = field(52, field(2, [message({1: number, 2: 5}) for number in counters]))
    load(sqlite, pf.describe_counters(*[pf.counter(n, f"c{n}") for n in counters]),
         *[field(1, field(8, 10 * ns) + values) for ns in times])
    assert sqlite.sql("SELECT duration_ns, count(*) FROM samples GROUP BY 1 ORDER BY 1") == [
        (None, 100), (10, 100 * 2399)]


def test_gpus_and_the_kernel_become_tags(sqlite):
    load(sqlite, PLAIN, blit(5), packet({45: field(1, field(3, "6.12.3"))}),
         pf.gpu_info({1: "Arc A770", 2: "Intel", 3: "DG2", 4: "Xe",
                      6: message({1: "driver_version", 2: "25.0.7"})}, {1: b"odd \xff"}))
    assert tags(sqlite) == {
        "kernel": "6.12.3", "gpu": "Arc A770", "gpu_vendor": "Intel", "gpu_model": "DG2",
        "gpu_architecture": "Xe", "driver_version": "25.0.7", "gpu1": "odd \ufffd"}


def requests(warehouse, columns="engine, queued_at_ns, started_at_ns, gpu_ns"):
    return warehouse.sql(f"SELECT {columns} FROM requests ORDER BY run_id, queued_at_ns")


def test_the_schedulers_numbered_events_are_merged_from_all_cpus(warehouse):
    old, new = {1: 2**64 - 8, 2: 2**64 - 64, 4: 7, 6: "gfx"}, {1: "copy", 4: "card0", 5: 3, 6: 1}
    load(warehouse,
         pf.bundle(2, [pf.kernel_event(400, 0, 413, {1: old[2]}),
                       pf.kernel_event(950, 0, 592, {1: 3, 2: 1})]),
         pf.bundle(1, [pf.kernel_event(150, 9, 412, old), pf.kernel_event(600, 9, 594, new)]),
         pf.bundle(0, [pf.kernel_event(100, 7, 411, old), pf.kernel_event(500, 8, 593, new)]),
         pf.process_tree({6: ["/bin/game", "-x"]}, [(7, "render", 6), (8, None, 6)]))
    assert requests(warehouse, "engine, process, pid, queued_at_ns, gpu_ns") == [
        ("gfx", "render", 7, 100, 250), ("copy", "game", 8, 500, 350)]
    assert measurement(warehouse, "gpu.busy_pct") == pytest.approx(100 * 600 / 850)
    assert warehouse.value("SELECT mode FROM runs") == "kernel"


@pytest.mark.parametrize("write", [pf.spelled_bundle, pf.described_bundle])
def test_generic_events_give_what_the_same_events_give_as_text(sqlite, write):
    i915 = {"dev": 0, "class": 2, "instance": 1, "ctx": 4, "seqno": 9}
    amdgpu = {"timeline": "gfx", "context": 5, "seqno": 6}
    events = [Event(10**9 + 1000 * us, cpu, 7, name, fields) for us, cpu, name, fields in [
        (10, 0, "i915_request_add", i915), (20, 1, "i915_request_in", {**i915, "port": 0}),
        (50, 0, "i915_request_out", {**i915, "completed": 1}), (60, 1, "amdgpu_cs_ioctl", amdgpu),
        (70, 0, "amdgpu_sched_run_job", amdgpu), (95, 1, "dma_fence_signaled", amdgpu),
        (99, 0, "cpu_idle", {"state": 1})]]
    load(sqlite, pf.process_tree({}, [(7, TASKS[7], 7)]),
         *[write(cpu, [event for event in events if event.cpu == cpu]) for cpu in (1, 0)])
    sqlite.run("ingest", sqlite.write("trace.txt", as_text(events)))
    assert requests(sqlite, "engine, process, gpu_ns") == 2 * [("2:1", TASKS[7], 30000),
                                                               ("gfx", TASKS[7], 25000)]
    assert sqlite.sql("SELECT count(*), events FROM trace_windows GROUP BY 2") == [(2, 7)]


def test_kgsls_ticks_are_anchored_by_its_sync_event(sqlite):
    ms, ticks_per_ms = 10**6, 19200
    load(sqlite, pf.bundle(0, [
        pf.kernel_event(9 * ms, 7, 534, {1: 1, 2: 42}),
        pf.kernel_event(10 * ms, 7, 536, {1: 1, 2: 42, 3: 100 * ticks_per_ms}),
        pf.kernel_event(20 * ms, 7, 537,
                        {1: 1, 2: 42, 6: 102 * ticks_per_ms, 7: 105 * ticks_per_ms})]))
    assert requests(sqlite) == [("ring0", 9 * ms, 12 * ms, 3 * ms)]


def test_the_kernels_own_clock_its_losses_and_unknown_events(sqlite):
    job, local = {1: "gfx", 5: 3, 6: 1}, {5: 3, 6: 100, 7: 5100}
    load(sqlite,
         pf.bundle(0, [pf.kernel_event(200, 7, 593, job), pf.kernel_event(210, 7, 594, job)],
                   local),
         pf.bundle(1, [pf.kernel_event(205, 7, 70000, {1: 1}),
                       pf.kernel_event(300, 0, 592, {1: 3, 2: 1})], {3: 1, **local}))
    assert requests(sqlite) == [("gfx", 5200, 5210, 90)]
    assert diagnostics(sqlite) == {"lost_events": 1, "shortened_window": 1, "undescribed_events": 1}


@pytest.mark.parametrize("compress", [pf.deflated, pf.zstd_compressed,
                                      lambda *each: pf.deflated(pf.zstd_compressed(*each))])
def test_compressed_packets_longer_than_the_head_are_read_in_place(sqlite, compress):
    noise = packet({900: random.Random(1).randbytes(200000)})
    load(sqlite, compress(PLAIN, noise, blit(100)), blit(200), compress(blit(300)))
    assert items(sqlite, "start_ns") == [(100,), (200,), (300,)]


@pytest.mark.parametrize("kept", [1, 3, 5, 9])
def test_a_cut_file_keeps_its_whole_packets(sqlite, kept):
    whole = PLAIN + blit(100)
    assert f"ends within the packet at byte {len(whole)}" in load(sqlite, whole, blit(200)[:kept])
    assert items(sqlite, "start_ns") == [(100,)]
    assert sqlite.value("SELECT status FROM runs") == "incomplete"


DAMAGE = {
    "tag": (b"\x12\x00", "its header is damaged"),
    "length": (b"\x0a" + b"\xff" * 11, "its header is damaged"),
    "wire type": (field(1, b"\x43"), "it is damaged"),
    "overrun": (packet({53: b"\x32\x7f\x00"}), "it is damaged"),
    "wrong type": (packet({53: field(2, "long")}), "it is damaged"),
    "checksum": (field(1, field(50, zlib.compress(blit(1))[:-1] + b"?")), "compressed data is dam"),
    "short deflate": (field(1, field(50, zlib.compress(blit(1))[:-6])), "compressed data is dam"),
    "empty deflate": (field(1, field(50, b"")), "compressed data is dam"),
    "short zstd": (field(1, field(133, b"\x28\xb5\x2f\xfd\x04")), "compressed data is dam"),
    "content": (pf.deflated(blit(1)[:-2]), "it is damaged"),
    "size": (b"\x0a" + pf.varint(2**26 + 1), "longer than 64 MiB"),
    "nesting": (pf.deflated(pf.deflated(pf.deflated(blit(1)))), "more than 2 times over"),
    "expansion": (pf.deflated(pf.deflated(packet({900: bytes(2**23)}))), "1000 times its size"),
    "cpu": (pf.bundle(8192, []), "more than 8192 CPUs"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_file_is_refused_with_the_offset(sqlite, name):
    damage, cause = DAMAGE[name]
    messages = refusal(sqlite, PLAIN, blit(100), damage, blit(200))
    assert f"the packet at byte {len(PLAIN + blit(100))}: " in messages and cause in messages


LIMITS = {
    "100000 sequences": lambda: [field(1, field(10, number)) for number in range(100001)],
    "250000 distinct names": lambda: [pf.interned({n: f"n{n}" for n in range(250001)})],
    "1000000 ids in use": lambda: [packet({53: field(7, b"\x12\x00" * 1000000)})],
    "1000 queues": lambda: [blit(1, pid=pid) for pid in range(1, 1002)],
    "10000 streams": lambda: [pf.present(20, pid=pid) for pid in range(1, 10002)],
    "10000 counters": lambda: [pf.frequency(1, 1, gpu) for gpu in range(10001)],
    "1000000 readings": lambda: [pf.snapshot({6: 1, 3: 2}), packet({6: b"\x0a\x00" * 999999})],
}


@pytest.mark.parametrize("limit", LIMITS)
def test_a_file_past_a_limit_is_refused(sqlite, limit):
    assert f"more than {limit}" in refusal(sqlite, PLAIN, *LIMITS[limit]())


def test_a_trace_with_nothing_of_the_gpu_is_refused_with_the_reason(sqlite):
    assert "record gpu.renderstages" in refusal(sqlite, pf.snapshot({6: 1}), pf.begin(5, "main"))
    assert "is not defined" in refusal(sqlite, blit(1))


@pytest.mark.parametrize("text", [
    "\n\n@a@b@c@d@e", "\n\n@a@b@c@d@e\n\nP1P2P3P4P5\n", "\n" * 70000, "\n\t@\x1b[0m\a\b\r\n",
    "\n━━━ results ━━━\n" + "@a" * 40000, "\n\0\n\0a\0b\0"], ids=range(6))
def test_text_that_starts_with_a_blank_line_is_no_trace(sqlite, text):
    assert "the format is not recognised" in refusal(sqlite, text.encode())


def test_the_benchmarks_trace_has_what_it_promises(sqlite):
    pf.write_stages(sqlite.folder / "big.pftrace", 1000)
    assert "warning" not in sqlite.run("ingest", "big.pftrace").stderr
    assert sqlite.sql("SELECT count(*), count(frame), max(depth), count(DISTINCT shader) "
                      "FROM work_items") == [(1000, 1000, 2, pf.SHADERS)]
    assert frames(sqlite, "duration_ns") == [(pf.FRAME_NS,)] * 4 + [(None,)]


def test_the_seeds_are_small_and_fill_every_relation(sqlite):
    seeds = sorted(SEEDS.glob("*.pftrace"))
    assert len(seeds) == len(pf.seeds()) and all(seed.stat().st_size < 4000 for seed in seeds)
    sqlite.run("ingest", *seeds)
    assert [sqlite.value(f"SELECT count(DISTINCT run_id) FROM {relation}")
            for relation in ("work_items", "frames", "samples", "requests")] == [3, 4, 3, 1]
