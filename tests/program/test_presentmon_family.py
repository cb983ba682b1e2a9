"""Frame generation, FrameView's sensors, and CapFrameX's own files."""
import json

import pytest
from pytest import approx

from harness.logs import MS, diagnostics, ingest, measurements, series, tags, values
from harness.storage import tamper

STREAM = "::0x0"


def table(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def frameview(rows):
    """A row is the ms between presents, those between displays, and the multiplier."""
    timed, presented, displayed = [], 0, 20
    for between_presents, between_displays, multiplier in rows:
        presented += between_presents
        displayed += between_displays
        timed.append((presented / 1000, between_presents, between_displays,
                      displayed - presented if between_displays else 0, multiplier))
    return table("TimeInSeconds,MsBetweenPresents,MsBetweenDisplayChange,MsUntilDisplayed,"
                 "Frame Gen Multiplier", timed)


def durations(warehouse):
    return [ns and ns / MS
            for ns, in warehouse.sql("SELECT duration_ns FROM frames ORDER BY frame")]


def test_generated_bursts_are_timed_by_the_display(sqlite):
    ingest(sqlite, frameview([(0.5, 5, 3), (0.5, 5, 3), (14, 5, 3)] * 40))
    assert sqlite.sql("SELECT start_ns, duration_ns FROM frames ORDER BY frame") == [
        ((20 + 5 * frame) * MS, 5 * MS) for frame in range(120)]
    assert measurements(sqlite).items() >= {
        "fps": 200, "stutter_pct": 0, "low_1pct_fps": 200}.items()
    assert set(values(sqlite, "between_presents_ns", STREAM)) == {0.5 * MS, 14 * MS}


def test_an_upgrade_marks_generated_frames_that_were_timed_by_their_presents(warehouse):
    for between_displays, multiplier in (5, 3), (6, 3), (5, 1):
        ingest(warehouse, frameview([(5, between_displays, multiplier)] * 9))
    tamper(warehouse, """
        DELETE FROM diagnostics WHERE run_id = 1;
        DELETE FROM checksums WHERE run_id = 1 AND relation = 'diagnostics';
        UPDATE fit_method SET version = 1""")
    warehouse.run("fit", "--all")
    assert [diagnostics(warehouse, run) for run in (1, 2, 3)] == [
        {"timed_by_presents": 1}, {"timed_by_display": 9}, {}]
    warehouse.run("verify")


def test_only_rows_with_frame_generation_are(sqlite):
    ingest(sqlite, frameview([(10, 8, 1), (10, 12, 1), (1, 6, 2), (11, 0, 2), (1, 7, 2)]))
    assert durations(sqlite) == [10, 10, 6, None, 7]
    assert diagnostics(sqlite) == {"timed_by_display": 3}


@pytest.mark.parametrize("header, generated, drawn, expected", [
    ("TimeInMs,MsBetweenPresents", lambda t: (t, 20), lambda t: (t, 20), [None, 20]),
    ("TimeInMs,MsBetweenPresents", lambda t: (t - 10, 10), lambda t: (t, 10), [10, 10]),
    ("CPUStartTime,FrameTime", lambda t: (t, 0), lambda t: (t, 20), [None, 20]),
], ids=["one present", "a present each", "2.1"])
def test_generated_rows_have_no_work(sqlite, header, generated, drawn, expected):
    ingest(sqlite, table(f"Application,FrameType,{header},CPUBusy,GPUBusy,GPUWait", [
        row for t in range(20, 120, 20) for row in [("", "AMD AFMF", *generated(t), 0, 0, 0),
                                                    ("", "Application", *drawn(t), 19, 15, 2)]]))
    assert durations(sqlite) == expected * 5
    assert measurements(sqlite).items() >= {
        "frame_cpu_median_ns": 19 * MS, "frame_gpu_median_ns": 15 * MS}.items()
    assert set(values(sqlite, "gpu_wait_ns", STREAM)) == {2 * MS}
    assert diagnostics(sqlite) == {"generated_frames": 5}


@pytest.mark.parametrize("nvidia, amd, watts", [
    ("NA NA NA", "0 190 210", 200), ("0 0 0", "200 200 200", 200), ("140 NA 160", "9 9 9", 150)])
def test_power_is_that_of_the_vendor_with_readings(sqlite, nvidia, amd, watts):
    ingest(sqlite, table("MsBetweenPresents,NV Pwr(W) (API),AMDPwr(W) (API)",
                         zip([10] * 3, nvidia.split(), amd.split())))
    assert measurements(sqlite)["monitor.gpu_power_w"] == watts


@pytest.mark.parametrize("name, notes, time", [
    ("FrameView_a.exe_2025_03_04T101500_Log.csv", "", "2025-03-04T10:15:00Z"),
    ("CapFrameX-a.exe-2025-03-04T101500.csv", "//CreationDate=2025-03-04\n",
     "2025-03-04T10:15:00Z"),
    ("OCAT-a.exe-2025-03-04T101500.csv", "//CreationDate=2024/01/02\n//CreationTime=03:04:05\n",
     "2024-01-02T03:04:05Z"),
    ("CapFrameX-a.exe-2025-03-04T1155.csv", "", None),
    ("2025-03-04T101500/a.csv", "", None),
])
def test_when_it_was_captured(sqlite, name, notes, time):
    sqlite.run("ingest", sqlite.write(name, notes + table("MsBetweenPresents,Dropped", [(10, 0)])))
    assert sqlite.value("SELECT captured_at FROM runs") == time


def sensor(name, kind, *readings):
    return {"Name": name, "Type": kind, "Values": readings}


def session(*runs):
    return "\ufeff" + json.dumps({"Hash": "0", "Runs": runs, "Info": {
        "Id": "1", "ProcessName": "demo.exe", "CreationDate": "2025-03-04T10:15:00.1234567+01:00",
        "GPU": "Card", "GPUDriverVersion": "1.0", "Comment": None}})


def test_capframex_json(warehouse):
    first = {"CaptureData": {
        "TimeInSeconds": [0, 0.02, 0.03, 0.04], "MsBetweenPresents": [10, 20, 10, 10],
        "GpuActive": [4, 6, 6, 8], "CpuActive": [0, 0, 0, 0], "PcLatency": ["NaN", 30, 30, None],
        "Dropped": [False, True, False, False], "MsUntilDisplayed": [5], "QPCTime": []},
        "SensorData": None, "SensorData2": {
            "MeasureTime": sensor("MeasureTime", "Time", 0.01, 0.04),
            "BetweenMeasureTime": sensor("BetweenMeasureTime", "Time", 0.01, 0.03),
            "/gpu/0/clock/0": sensor("GPU Core", "Clock", 1000, 2000),
            "/gpu/0/load/0": sensor("GPU Core", "Load", 60, 100),
            "/gpu/0/temperature/0": sensor("GPU Core", "Temperature", 50, 54),
            "/gpu/0/power/0": sensor("GPU Power", "Power", 100, 481516),
            "/cpu/0/clock/1": sensor("CPU Core #1", "Clock", 4000, 4100)}}
    older = {"CaptureData": {"TimeInSeconds": [7, 7.025], "MsBetweenPresents": [25, 25]},
             "SensorData": {"MeasureTime": [7.05], "BetweenMeasureTimes": [0.05], "GpuPower": [80],
                            "VRamUsage": [512], "CpuTemp": []}}
    ingest(warehouse, session(first, older))
    assert warehouse.sql("SELECT workload, mode, captured_at FROM runs") == [
        ("demo.exe", "presentmon", "2025-03-04T09:15:00Z")] * 2
    assert tags(warehouse) == {"processname": "demo.exe", "gpu": "Card", "driver_version": "1.0"}
    assert warehouse.sql("SELECT start_ns, cpu_ns, gpu_ns FROM frames WHERE run_id = 1 "
                         "ORDER BY frame") == [
        (start * MS, None, gpu * MS) for start, gpu in [(0, 4), (10, 6), (30, 6), (40, 8)]]
    assert series(warehouse, "pc_latency_ns") == [(10 * MS, 30 * MS, 30 * MS)]
    assert values(warehouse, "dropped") == [0, 1, 0]
    assert series(warehouse, "cpu_core_1_mhz") == [(0, 10 * MS, 4000), (10 * MS, 30 * MS, 4100)]
    assert measurements(warehouse).items() >= {
        "fps": 80, "monitor.gpu_freq_mhz": 1750, "monitor.gpu_busy_pct": 90,
        "monitor.gpu_temp_c": 53, "monitor.gpu_power_w": 100}.items()
    assert diagnostics(warehouse) == {"unequal_array": 1, "impossible_sample": 1}
    assert measurements(warehouse, 2)["gpu_energy_per_frame_j"] == approx(80 / 40)
    assert series(warehouse, "gpu_memory_used_bytes") == [(0, 50 * MS, 2**29)]


@pytest.mark.parametrize("text, message", [
    (session({"CaptureData": {"MsBetweenPresents": []}}), "no frame times"),
    (session({"CaptureData": None}), "no frame times"),
    (session({"CaptureData": {"MsBetweenPresents": [1, "fast"]}}), "value 2 of 'MsBetweenPres"),
    (session({"CaptureData": {"MsBetweenPresents": [1, [2]]}}), "which is not a number"),
    (session({"CaptureData": {"MsBetweenPresents": [1]}})[:-9], "log:1: bad JSON"),
])
def test_bad_sessions_are_refused(sqlite, text, message):
    assert message in ingest(sqlite, text, status=3)
