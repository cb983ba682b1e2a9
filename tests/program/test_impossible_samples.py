"""Readings that cannot be true, and gaps between rows, stay out of every summary."""
import pytest
from pytest import approx

from harness import Warehouse
from harness.logs import (MS, SECOND, diagnostics, ingest, mangohud, measurements, nvidia, series,
                          values)
from harness.storage import tamper

WRAPPED_MS = 2**64 / 10_000


def snapshots(rows):
    """MangoHud at 100 fps; a row is the time in ms and the GPU's watts."""
    return "fps,frametime,gpu_power,elapsed\n" + "".join(
        f"100,10,{watts},{ms * MS}\n" for ms, watts in rows)


SPIKE = snapshots([(100, 190), (200, 481516), (300, 210), (400, 200)])
SESSIONS = nvidia([(f"{hour}:00:0{second}", 0, watts) for hour in (10, 16)
                   for second, watts in enumerate([100, 110, 150])])


def test_a_spike_is_kept_counted_and_left_out(warehouse):
    assert "gpu_power_w of 481516, outside 0 to 5000" in ingest(warehouse, SPIKE)
    assert values(warehouse, "gpu_power_w") == [190, 210, 200]
    assert measurements(warehouse) == approx(
        {"fps": 100, "monitor.gpu_power_w": 200, "gpu_energy_per_frame_j": 2})
    assert warehouse.sql("SELECT metric, time_ns, value FROM impossible_samples") == [
        ("gpu_power_w", 100 * MS, 481516)]
    assert diagnostics(warehouse) == {"impossible_sample": 1}
    assert warehouse.rows("samples", 1, "--metric", "gpu_power_w")[0]["max_value"] == 210


@pytest.mark.parametrize("title, metric, good, bad", [
    ("utilization.gpu [%]", "gpu_busy_pct", 100, 65535),
    ("temperature.gpu", "gpu_temp_c", -20, 511),
    ("temperature.gpu", "gpu_temp_c", 105, -273),
    ("clocks.gr [MHz]", "gpu_freq_mhz", 3100, 2**32 - 1),
    ("power.draw [W]", "gpu_power_w", 1400, -1),
    ("power.limit [W]", "gpu_power_limit_w", 600, 4294967),
    ("memory.used [MiB]", "gpu_memory_used_bytes", 0, 2**44),
])
def test_each_kind_has_a_range(sqlite, title, metric, good, bad):
    ingest(sqlite, f"{title}\n{good}\n{bad}\n", "--period", "1s")
    assert measurements(sqlite) == {f"monitor.{metric}": good}


def test_a_wrapped_counter_in_any_column_of_frameview(sqlite):
    rows = [[0.01 * (row + 1), 10, 10, 40, 5] for row in range(9)]
    for row, column in (2, 1), (3, 2), (4, 3), (5, 4):
        rows[row][column] = WRAPPED_MS
    rows[7][1] = 2**32 / 10_000
    ingest(sqlite, "TimeInSeconds,MsBetweenPresents,MsBetweenDisplayChange,MsPCLatency,MsGPUBusy\n"
           + "".join(",".join(map(str, row)) + "\n" for row in rows))
    assert diagnostics(sqlite) == {"impossible_sample": 2, "impossible_frame_time": 3}
    assert {row["metric"]: row["mean_value"] for row in sqlite.rows("samples", 1)} == {
        "between_display_change_ns": 10 * MS, "pc_latency_ns": 40 * MS}
    assert measurements(sqlite)["fps"] == approx(100)


def test_sessions_in_one_file_weigh_as_long_as_they_ran(warehouse):
    assert "a gap of 21597 s from 3 s on" in ingest(warehouse, SESSIONS)
    assert series(warehouse, "gpu_power_w") == [
        ((start + second) * SECOND, SECOND, watts) for start in (0, 6 * 3600)
        for second, watts in enumerate([100, 110, 150])]
    assert measurements(warehouse) == {"monitor.gpu_power_w": 120}


def test_a_gap_counts_once_for_all_gpus(sqlite):
    ingest(sqlite, nvidia([(f"10:0{minute}:0{second}", gpu, 100 * gpu + 10 + second)
                           for minute in range(3) for second in range(3) for gpu in range(2)]))
    assert diagnostics(sqlite) == {"gap": 2}
    assert measurements(sqlite) == {"monitor.gpu0.gpu_power_w": 11, "monitor.gpu1.gpu_power_w": 111}


def test_a_slow_or_late_logger_has_no_gaps(sqlite):
    ingest(sqlite, nvidia([(f"1{hour}:00:00", 0, 100) for hour in range(4)]))
    ingest(sqlite, snapshots([(50, 1), (100, 1), (150, 1), (900, 1), (950, 1)]))
    assert sqlite.sql("SELECT * FROM diagnostics") == []


def test_a_row_that_ends_its_interval_stays_at_its_time(sqlite):
    ingest(sqlite, snapshots([(100, 10), (200, 10), (60_000, 50), (60_100, 10)]))
    assert series(sqlite, "gpu_power_w")[2] == (59_900 * MS, 100 * MS, 50)
    assert measurements(sqlite)["monitor.gpu_power_w"] == 20
    ingest(sqlite, "# time\trender%\tops\n1\t10\t0\n2\t10\t0\n600\t50\t0\n601\t10\t0\n")
    assert measurements(sqlite, 2) == {"monitor.rcs0.engine_busy_pct": 20}


def test_a_gap_between_frames(sqlite):
    later = mangohud([10] * 20, start_ms=60_000).split("elapsed\n")[1]
    ingest(sqlite, mangohud([10] * 20) + later)
    assert series(sqlite, "gpu_power_w") == [(0, 200 * MS, 20), (60 * SECOND, 200 * MS, 20)]
    assert measurements(sqlite)["monitor.gpu_freq_mhz"] == (4 * 1000 + 16 * 500) / 20
    assert diagnostics(sqlite) == {"gap": 1}


def test_a_gap_does_not_hide_the_unit_of_presentmons_clock(sqlite):
    starts = [0, 10, 20, 30, 3_600_000, 3_600_010]
    ingest(sqlite, "TimeInSeconds,MsBetweenPresents,GPUPower\n" + "".join(
        f"{(ms + 10) / 1000},10,50\n" for ms in starts))
    assert sqlite.sql("SELECT start_ns FROM frames ORDER BY frame") == [(ms * MS,) for ms in starts]
    assert series(sqlite, "gpu_power_w", "::0x0") == [(0, 40 * MS, 50),
                                                      (3600 * SECOND, 20 * MS, 50)]


def everything(warehouse):
    return [sorted(warehouse.sql(f"SELECT * FROM {relation}")) for relation in
            ("samples", "impossible_samples", "measurements", "diagnostics")] + [
        warehouse.sql("SELECT build, metric, value FROM series ORDER BY 1, 2")]


def test_an_upgrade_corrects_what_was_stored_unchecked(warehouse):
    for build, log in enumerate([SPIKE, SESSIONS, snapshots([(100, 5), (200, 7)])]):
        ingest(warehouse, log, "--build", build)
    expected = everything(warehouse)
    tamper(warehouse, """
        DELETE FROM sample_corrections;
        DELETE FROM diagnostics;
        DELETE FROM checksums WHERE relation IN ('sample_corrections', 'diagnostics');
        UPDATE measurement_records SET value = 12233 WHERE run_id < 3 AND metric <> 'fps';
        UPDATE fit_method SET version = 1""")
    assert "upgrading the warehouse" in warehouse.run("runs").stderr
    assert everything(warehouse) == expected
    warehouse.run("fit", "--all")
    assert everything(warehouse) == expected
    warehouse.run("verify")


def test_a_copy_has_the_corrections(warehouse, tmp_path):
    ingest(warehouse, SPIKE)
    ingest(warehouse, SESSIONS)
    copy = Warehouse(tmp_path / "copy.db", tmp_path)
    warehouse.run("copy", warehouse.location, copy.location)
    assert everything(copy) == everything(warehouse)
