"""Each monitor format, against numbers worked out here."""
import bz2
import csv
import io
import json
import random
import statistics
import subprocess

import pytest
from pytest import approx

from harness import CAPTURES
from harness.logs import (MS, SECOND, diagnostics, ingest, mangohud, measurements, series, tags,
                          values)

LOGS = CAPTURES / "monitors"


@pytest.mark.parametrize("unit_ns", [1000, MS])
def test_mangohud_frames_in_either_unit(warehouse, unit_ns):
    ingest(warehouse, mangohud([10, 10, 20, 10, 50], unit_ns), name="game_2024-03-05_09-15-00.csv")
    assert warehouse.sql("SELECT start_ns, duration_ns FROM frames ORDER BY frame") == [
        (0, 10 * MS), (10 * MS, 10 * MS), (20 * MS, 20 * MS), (40 * MS, 10 * MS),
        (50 * MS, 50 * MS)]
    assert series(warehouse, "gpu_freq_mhz") == [(0, 50 * MS, 1000), (50 * MS, 50 * MS, 500)]
    assert series(warehouse, "memory_used_bytes") == [(0, 100 * MS, 1.5 * 2**30)]
    assert series(warehouse, "gpu_temp_c") == []
    assert values(warehouse, "fan") == [7]
    measured = measurements(warehouse)
    assert (measured["fps"], measured["monitor.gpu_freq_mhz"]) == (50, 750)
    assert measured["gpu_energy_per_frame_j"] == approx(0.4)
    assert "monitor.fan" not in measured
    assert warehouse.sql("SELECT workload, mode, captured_at FROM runs") == [
        ("game", "mangohud", "2024-03-05T09:15:00Z")]
    assert tags(warehouse).items() >= {"gpu": "llvmpipe (LLVM 15.0.6, 256 bits)", "kernel": "6.1",
                                       "driver_version": "22.3.6"}.items()


def test_mangohud_snapshots_are_not_frames(sqlite):
    ingest(sqlite, mangohud([4, 5, 6], interval_ms=100, start_ms=250))
    assert sqlite.value("SELECT count(*) FROM frames") == 0
    assert series(sqlite, "frame_time_ns") == [
        (250 * MS, 100 * MS, 4 * MS), (350 * MS, 100 * MS, 5 * MS), (450 * MS, 100 * MS, 6 * MS)]
    assert measurements(sqlite)["fps"] == approx(200)


def test_titles_in_words_above_a_row_of_units(sqlite):
    ingest(sqlite, "FPS,Frame Time,GPU Core Clock,Elapsed\n,ms,MHz,ns\n100,10,900,100000000\n")
    assert measurements(sqlite) == {"fps": 100, "monitor.gpu_freq_mhz": 900}


def test_mangohud_0_5_counts_microseconds(sqlite):
    ingest(sqlite, "fps,cpu_load,gpu_load,elapsed\n100,5,50,100000\n50,5,70,200000\n")
    assert series(sqlite, "frame_time_ns") == [(0, 100 * MS, 10 * MS),
                                               (100 * MS, 100 * MS, 20 * MS)]


def test_real_mangohud_logs(sqlite):
    for run, name in enumerate(["mangohud-per-frame.csv.zst", "mangohud-versioned.csv"], 1):
        text = subprocess.check_output(["zstd", "-dcf", LOGS / name], text=True)
        micros = [int(row["frametime"]) for row in csv.DictReader(
            io.StringIO(text[text.index("fps,frametime"):]))]
        sqlite.run("ingest", LOGS / name)
        assert sqlite.sql(f"SELECT count(*), sum(duration_ns) FROM frames WHERE run_id = {run}") \
            == [(len(micros), sum(micros) * 1000)]
        assert measurements(sqlite, run)["fps"] == approx(1e6 / statistics.mean(micros))


def test_uptime_as_a_snapshots_frame_time_is_kept_and_left_out(sqlite):
    log = LOGS / "mangohud-sampled.csv"
    micros = [int(line.split(",")[1]) for line in log.read_text().splitlines()[3:]]
    assert "left out of the summaries" in sqlite.run("ingest", log).stderr
    assert max(values(sqlite, "frame_time_ns")) == micros[0] * 1000
    assert measurements(sqlite)["fps"] == approx(1e6 / statistics.mean(micros[1:]))
    [row] = sqlite.rows("samples", 1, "--metric", "frame_time_ns")
    assert row["max_value"] == max(micros[1:]) * 1000


@pytest.mark.parametrize("row", [0, 20])
def test_an_impossible_frame_is_counted_even_in_a_longer_log(sqlite, row):
    lines = mangohud([100] * 200).splitlines()
    lines[3 + row] = lines[3 + row].replace("10,100,", "0.0667,15000,")
    ingest(sqlite, "\n".join(lines))
    assert sqlite.sql("SELECT frame, duration_ns FROM frames WHERE impossible = 1") == [
        (row, 15 * SECOND)]
    assert diagnostics(sqlite) == {"impossible_frame_time": 1}
    assert measurements(sqlite)["fps"] == approx(10)


@pytest.mark.parametrize("cut, frames, status", [
    (1, 4, "complete"), (2, 3, "incomplete"), (9, 3, "incomplete"), (20, 3, "incomplete")])
def test_a_cut_log_keeps_its_whole_rows(sqlite, cut, frames, status):
    ingest(sqlite, mangohud([10] * 4)[:-cut])
    assert sqlite.sql("SELECT (SELECT count(*) FROM frames), status FROM runs") == [
        (frames, status)]


def test_mangohud_summary_is_skipped(sqlite):
    [row] = sqlite.rows("ingest", LOGS / "mangohud_summary.csv")
    assert row["outcome"] == "skipped" and "MangoHud summary" in row["reason"]


def gpu_top_sample(period_ms, mhz, client='"name": "game"'):
    return f"""{{
\t"period": {{ "duration": {period_ms}, "unit": "ms" }},
\t"frequency-gt1": {{ "requested": 1100.0, "actual": {mhz}, "unit": "MHz" }},
\t"power": {{ "GPU": 0.0, "Package": 9.5, "unit": "W" }},
\t"fan": {{ "speed": 1200, "unit": "rpm" }},
\t"engines": {{
\t\t"Render/3D/0": {{ "busy": 80.5, "sema": 1.0, "wait": 2.0, "unit": "%" }},
\t\t"[unknown]/0": {{ "busy": 3.0, "sema": 0.0, "wait": 0.0, "unit": "%" }}
\t}},
\t"clients": {{ "4294879639": {{
\t\t{client},
\t\t"pid": "42",
\t\t"memory": {{ "system": {{ "total": "4096", "resident": "1024" }} }},
\t\t"engine-classes": {{ "Video": {{ "busy": "20.25", "unit": "%" }} }}
\t}} }}
}}"""


@pytest.mark.parametrize("opening, between, closing", [
    ("[\n", ",\n", "\n]\n"), ("[", "\n", "]"), ("", ",\n", "\n"), ("", "", ""), ("[", ",", ",")])
def test_gpu_top_json_in_every_framing(sqlite, opening, between, closing):
    samples = [gpu_top_sample(10, 100), gpu_top_sample(990, 1100)]
    assert "warning" not in ingest(sqlite, opening + between.join(samples) + closing)
    assert series(sqlite, "gpu_freq_mhz", "gt1") == [(0, 10 * MS, 100), (10 * MS, 990 * MS, 1100)]
    assert values(sqlite, "client_busy_pct", "game:42:vcs") == [20.25] * 2
    assert values(sqlite, "client_system_resident_bytes", "game:42") == [1024] * 2
    assert values(sqlite, "fan_speed") == [1200] * 2
    assert measurements(sqlite) == approx({
        "monitor.gt1.gpu_freq_mhz": 1090, "monitor.gt1.gpu_freq_requested_mhz": 1100,
        "monitor.package_power_w": 9.5, "monitor.rcs0.engine_busy_pct": 80.5,
        "monitor.unknown0.engine_busy_pct": 3})


def test_gpu_top_json_with_unescaped_names_and_cut_off(sqlite):
    text = gpu_top_sample(1000, 300, r'"name": "Z:\a "b""')
    assert "cut off on line 19" in ingest(sqlite, text + ",\n" + text[:100])
    assert values(sqlite, "client_busy_pct", r'Z:\a "b":42:vcs') == [20.25]
    assert sqlite.value("SELECT status FROM runs") == "incomplete"


GPU_TOP_HEADER = """\
 Freq MHz      IRQ RC6     Power W           VCS/1
 req  act       /s   %   gpu   pkg       %  se  wa
"""
GPU_TOP_TEXT = GPU_TOP_HEADER + """\
 100   50       19   0  0.03 18.80  100.00   0   0
1100 1000 XXXXXXXX   5  6.00 13.00   90.00   1   2
""" + GPU_TOP_HEADER + """\
1100  800       51  15  4.00 12.00   70.00   3   4
"""
GPU_TOP_CSV = """\
Freq MHz req,Freq MHz act,IRQ /s,RC6 %,Power W gpu,Power W pkg,VCS/1 %,VCS/1 se,VCS/1 wa
100,50,19,0,0.03,18.8,100,0,0
1100,1000,,5,6,13,90,1,2
1100,800,51,15,4,12,70,3,4
"""


@pytest.mark.parametrize("text", [GPU_TOP_TEXT, GPU_TOP_CSV], ids=["text", "csv"])
def test_gpu_top_tables_take_their_time_from_the_period(sqlite, text):
    ingest(sqlite, text, "--period", "500ms")
    assert series(sqlite, "gpu_freq_mhz") == [(0, 0, 50), (0, 500 * MS, 1000),
                                              (500 * MS, 500 * MS, 800)]
    assert values(sqlite, "interrupts_per_s") == [19, 51]
    assert values(sqlite, "engine_wait_pct", "vcs1") == [0, 2, 4]
    assert measurements(sqlite) == {
        "monitor.gpu_freq_mhz": 900, "monitor.gpu_freq_requested_mhz": 1100, "monitor.rc6_pct": 10,
        "monitor.gpu_power_w": 5, "monitor.package_power_w": 12.5,
        "monitor.vcs1.engine_busy_pct": 80}


def test_gpu_top_table_without_a_period_has_no_times(sqlite):
    assert "--period" in ingest(sqlite, GPU_TOP_TEXT)
    assert sqlite.sql("SELECT DISTINCT time_ns, duration_ns FROM samples") == [(None, None)]
    assert "cannot be placed" in sqlite.run("samples", 1, "--from", 1).stderr


def test_intel_gpu_mon(warehouse):
    log = LOGS / "intel_gpu_mon.log"
    rows = [[float(cell) for cell in line.split()] for line in log.read_text().splitlines()
            if not line.startswith("#")]
    warehouse.run("ingest", log)
    assert values(warehouse, "cpu_busy_pct") == approx([row[1] + row[2] for row in rows])
    assert values(warehouse, "battery_rate_ma") == [row[3] for row in rows]
    assert values(warehouse, "ring_queued_bytes", "rcs0") == [row[5] for row in rows]
    assert values(warehouse, "engine_busy_pct", "vcs0") == [row[8] for row in rows]
    assert values(warehouse, "engine_busy_pct", "bcs0") == [row[10] for row in rows]
    assert series(warehouse, "vs_invocation_count")[:2] == [
        (0, 8020 * MS, 52557), (8020 * MS, SECOND, 93148)]
    assert tags(warehouse) == {"command": "glxgears"}


def test_old_gpu_top_table_and_a_command_that_failed(sqlite):
    stderr = ingest(sqlite, "# time\trender%\tops\tbitstr%\tops\tbitstr%\tops\t\n"
                            "1.01\t 40\t8\t-1\t-1\t  7\t9\t\n# game exited with status 256\n")
    assert "failed: the profiled command exited with status 1" in stderr
    assert series(sqlite, "engine_busy_pct", "vcs0") == [(0, 1010 * MS, 7)]
    assert values(sqlite, "ring_queued_bytes", "vcs0") == [9]


def presentmon(titles, cells):
    """The compositor presents most, then the game, whose address is padded in two ways."""
    presents = [("dwm.exe,1,0x0", 5)] * 6 + [("chat.exe,3,0x0", 30)] + [
        (f"Game.exe,2,{address}", ms)
        for address, ms in [("0x00AB", 10), ("0xab", 20), ("0xAB", 10), ("0xAB", 10)]]
    clocks, rows = {}, []
    for stream, ms in presents:
        start = clocks.get(stream[0], 0)
        clocks[stream[0]] = start + ms
        rows.append((start, f"{stream},{cells(start, ms)}\n"))
    return f"Application,ProcessID,SwapChainAddress,{titles}\n" + "".join(
        row for _, row in sorted(rows))


PRESENTMON = {
    "1.x": presentmon("TimeInSeconds,msBetweenPresents,msGPUActive,GPUPower",
                      lambda start, ms: f"{(start + ms) / 1000},{ms},4,{ms}"),
    "2.0": presentmon("CPUStartQPC,CPUBusy,CPUWait,GPUBusy,GPUPower",
                      lambda start, ms: f"{10**12 + start * 10_000},{ms - 1},1,4,{ms}"),
    "2.1": presentmon("CPUStartTime,FrameTime,GPUBusy,GPUPower",
                      lambda start, ms: f"{start},{ms},4,{ms}"),
    "other tick rate": presentmon("CPUStartQPC,FrameTime,GPUBusy,GPUPower",
                                  lambda start, ms: f"{10**12 + start * 24_000},{ms},4,{ms}"),
    "2.3.1": presentmon("TimeInMs,MsBetweenPresents,MsBetweenAppStart,MsGPUBusy,GPUPower",
                        lambda start, ms: f"{start + ms},{ms},NA,4,{ms}"),
}


@pytest.mark.parametrize("version", PRESENTMON)
def test_presentmon_measures_the_game(sqlite, version):
    assert "Game.exe:2:0xab with 4 frames is measured" in ingest(sqlite, PRESENTMON[version])
    assert sqlite.sql("SELECT count(*), count(DISTINCT stream) FROM frames") == [(11, 3)]
    assert sqlite.sql("SELECT start_ns, duration_ns, gpu_ns FROM measured_frames "
                      "ORDER BY frame") == [
        (start * MS, ms * MS, 4 * MS) for start, ms in [(0, 10), (10, 20), (30, 10), (40, 10)]]
    measured = measurements(sqlite)
    assert measured["fps"] == approx(80)
    assert {name: value for name, value in measured.items() if "monitor." in name} == {
        "monitor.gpu_power_w": approx(14)}


def test_process_chooses_the_stream(warehouse):
    for run, (process, fps) in enumerate([("GAME", 80), ("dwm.exe", 200), ("3", 100 / 3)], 1):
        stderr = ingest(warehouse, PRESENTMON["1.x"], "--process", process, "--workload", "w")
        assert "warning" not in stderr
        assert measurements(warehouse, run)["fps"] == approx(fps)
    assert "it has Game.exe:2:0xab, chat.exe:3:0x0" in ingest(
        warehouse, PRESENTMON["1.x"], "--process", "nobody", status=3)


def test_presentmons_relatives(sqlite):
    ingest(sqlite, "//GameName=Demo\nApplication,TimeInSeconds,MsBetweenPresents,MsUntilDisplayed,"
                   "MsPCLatency,GPU0Temp(C),Motherboard,GPU #\n"
                   'a.exe,0.01,90000,0,NA,60,"Board, Inc.",1\n'
                   "a.exe,0.02,10,15,2.5,60\na.exe,0.03,10,0,NA,70")
    assert tags(sqlite) == {"gamename": "Demo", "motherboard": "Board, Inc.", "gpu_count": "1"}
    assert sqlite.sql("SELECT impossible FROM frames ORDER BY frame") == [(1,), (0,), (0,)]
    assert values(sqlite, "until_displayed_ns", "a.exe::0x0") == [15 * MS]
    assert values(sqlite, "pc_latency_ns", "a.exe::0x0") == [2.5 * MS]
    assert measurements(sqlite).items() >= {"fps": 100, "monitor.gpu_temp_c": 65}.items()


NVIDIA_HEADER = ("timestamp, name, power.draw [W], power.limit [W], clocks.current.sm [MHz], "
                 "memory.used [MiB], temperature.gpu, clocks_event_reasons.sw_power_cap\n")
NVIDIA = NVIDIA_HEADER + """\
2025/04/24 23:59:59.500, Card, 20.50 W, 250.00 W, 300 MHz, 2 MiB, 40, Not Active
2025/04/25 00:00:00.500, Card, 100.50 W, 250.00 W, 1800 MHz, 4 MiB, N/A, Active
""" + NVIDIA_HEADER + """\
2025/04/25 00:00:02.500, Card, [N/A], 250.00 W, 1500 MHz, 4 MiB, [Unknown Error], Active
"""


def test_nvidia_smi(warehouse):
    ingest(warehouse, NVIDIA)
    assert series(warehouse, "gpu_freq_mhz") == [
        (0, SECOND, 300), (SECOND, 2 * SECOND, 1800), (3 * SECOND, 2 * SECOND, 1500)]
    assert values(warehouse, "clocks_event_reasons_sw_power_cap") == [0, 1, 1]
    assert measurements(warehouse) == approx({
        "monitor.gpu_power_w": 221.5 / 3, "monitor.gpu_power_limit_w": 250,
        "monitor.gpu_freq_mhz": 1380, "monitor.gpu_temp_c": 40,
        "monitor.gpu_memory_used_bytes": 3.6 * 2**20})
    assert warehouse.value("SELECT captured_at FROM runs") == "2025-04-24T23:59:59Z"


def test_nvidia_smi_with_several_gpus_or_one_column(sqlite):
    ingest(sqlite, "index, temperature.gpu\n0, 40\n1, 60\n0, 42\n1, 66\n", "--period", "1s")
    assert series(sqlite, "gpu_temp_c", "gpu1") == [(0, SECOND, 60), (SECOND, SECOND, 66)]
    assert measurements(sqlite) == {"monitor.gpu0.gpu_temp_c": 41, "monitor.gpu1.gpu_temp_c": 63}
    ingest(sqlite, "power.draw [W]\n10.00 W\n20.00 W\n")
    assert measurements(sqlite, 2) == {"monitor.gpu_power_w": 15}


@pytest.mark.parametrize("name", ["default", "german-locale", "leading-comma"])
def test_mesa_overlay_windows(sqlite, name):
    log = LOGS / f"overlay-{name}.csv"
    header, *lines = log.read_text().splitlines()
    rows = [dict(zip(header.split(", "), line.removeprefix(", ").split(", "))) for line in lines]
    expected = [(int(row["frame_timing(us)"]) * 1000, float(row["fps"].replace(",", ".")))
                for row in rows]
    sqlite.run("ingest", log)
    assert [row[1:] for row in series(sqlite, "fps")] == expected
    assert measurements(sqlite) == {
        "fps": approx(sum(ns * fps for ns, fps in expected) / sum(ns for ns, _ in expected))}


def test_mesa_overlay_frames(sqlite):
    log = LOGS / "overlay-per-frame.csv"
    micros = [int(line.split(", ")[4]) for line in log.read_text().splitlines()[2:]]
    sqlite.run("ingest", log)
    assert sqlite.sql("SELECT duration_ns FROM frames ORDER BY frame") == [
        (us * 1000,) for us in micros]


@pytest.mark.parametrize("times", [[900_000, 700_000, 0, 800_000], [0, 0, 0, 0]])
def test_mesa_overlay_gpu_timing_is_the_frames_gpu_time(sqlite, times):
    ingest(sqlite, "device, format, fps, frame, frame_timing(us), gpu_timing(ns)\n"
           "0, 0, 250.00, 2, 4000, 5\n" + "".join(f"0, 0, 500.00, 1, 2000, {ns}\n" for ns in times))
    assert sqlite.sql("SELECT gpu_ns FROM frames ORDER BY frame") == [(ns or None,) for ns in times]
    assert measurements(sqlite).get("frame_gpu_median_ns") == (times[-1] or None)
    assert values(sqlite, "gpu_timing_ns") == [5, *times]


def test_piglit_gives_a_run_for_each_trace(warehouse):
    results = json.loads(bz2.decompress((LOGS / "piglit-results.json.bz2").read_bytes()))
    times = results["tests"]["trace@gl-llvmpipe@demos@glxgears.trace"]["images"][0]["frame_times"]
    results["tests"]["trace@gl-llvmpipe@skipped.trace"] = {"result": "skip"}
    results["tests"]["trace@gl-llvmpipe@empty.trace"] = {
        "result": "pass", "images": [{"frame_times": None}]}
    ingest(warehouse, json.dumps(results), "--build-from", "driver_version")
    assert warehouse.sql("SELECT device, workload, build, status FROM runs ORDER BY id") == [
        ("gl-llvmpipe", "demos/glxgears.trace", "22.3.6", "complete"),
        ("gl-llvmpipe", "demos/unreadable.trace", "22.3.6", "failed"),
        ("gl-llvmpipe", "empty.trace", "22.3.6", "failed")]
    assert warehouse.sql("SELECT gpu_ns FROM frames ORDER BY frame") == [(ns,) for ns in times]
    assert measurements(warehouse)["frame_gpu_median_ns"] == statistics.median(times)


def test_every_number_is_the_nearest_double(sqlite):
    rng = random.Random(6)
    cells = [f"{rng.uniform(-1, 1) * 10 ** rng.randint(-3, 19):.{rng.randint(0, 19)}f}"
             for _ in range(5000)] + ["+1", ".5", "5.", "1E+11", "9007199254740993"]
    ingest(sqlite, "fan.speed [rpm]\n" + "\n".join(cells), "--period", 1)
    assert [float(value) for value in values(sqlite, "fan_speed_rpm")] == list(map(float, cells))


def as_german_spreadsheet(text):
    """Every row is padded to the widest, and only numbers change their decimal mark."""
    rows = list(csv.reader(io.StringIO(text), skipinitialspace=True,
                           delimiter="\t" if "\t" in text else ","))
    width = max(map(len, rows))
    return "".join(";".join(
        [cell.replace(".", ",") if cell.replace(".", "", 1).isdigit() else cell for cell in row]
        + [""] * (width - len(row))) + "\r\n" for row in rows)


RESAVED = {
    "windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "titled": lambda text: ("Tuesday's run\n\n" + text + "\n\n").encode(),
    "fenced": lambda text: f"```\n{text}```\n".encode(),
    "capitals": lambda text: text.upper().encode(),
    "german": lambda text: as_german_spreadsheet(text).encode(),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("text", [
    mangohud([10.5, 11.125, 20, 10, 50]), GPU_TOP_CSV, PRESENTMON["1.x"],
    NVIDIA.replace(" W,", ","), (LOGS / "intel_gpu_mon.log").read_text(),
    (LOGS / "overlay-leading-comma.csv").read_text(),
], ids=["mangohud", "gpu_top", "presentmon", "nvidia", "gpu_mon", "overlay"])
def test_a_log_saved_again_gives_the_same_numbers(sqlite, text):
    def stored(run):
        return measurements(sqlite, run), sqlite.sql(
            "SELECT metric, lower(source), time_ns, duration_ns, value FROM samples "
            f"WHERE run_id = {run} ORDER BY 1, 2, 3, 5")

    ingest(sqlite, text)
    expected = stored(1)
    assert all(expected)
    for run, (form, save) in enumerate(RESAVED.items(), 2):
        ingest(sqlite, save(text), "--build", form,
               *(["--encoding", "UTF-16"] if form == "utf-16" else []))
        assert stored(run) == expected, form


THREE_FRAMES = mangohud([10, 10, 10])
BURSTS = "timestamp, temperature.gpu\n" + "".join(
    f"2025/04/24 12:00:0{second}.0{gpu}0, 40\n" for second in range(4) for gpu in range(2))


@pytest.mark.parametrize("text, message", [
    ((LOGS / "mangohud-german.csv").read_text(), "log:4: the row has 14 cells and the header 12"),
    ("os,cpu,gpu,ram,kernel,driver\nLinux,a,b,1,5.6,c\n88.3,12,100,169\n", "before 0.5"),
    (THREE_FRAMES.replace("7,20000000", "7,5"), "log:5: time runs backwards"),
    (THREE_FRAMES.replace("7,20000000", "7"), "log:5: the row has 8 cells"),
    (THREE_FRAMES.replace("7,20000000", "7,N/A"), "log:5: 'N/A' in column 'elapsed'"),
    (THREE_FRAMES.replace("12.5", "busy"), "log:4: 'busy' in column 'cpu_load' is not a number"),
    (THREE_FRAMES.replace("1.5", "1e300"), "log:4: '1e300' in column 'ram_used' is too large"),
    (mangohud([]), "log:3: the log has no whole row"),
    ("fps;frametime;elapsed\n100;10,125;1\n", "log:2: '10,125' in column 'frametime' is ambiguous"),
    (NVIDIA.replace("2025/04/24 23:59:", "59:"), "log:2: '59:59.500' is not a timestamp"),
    (PRESENTMON["2.1"] + "Total,,,1,2,3,4\n", "log:13: the row has no process id"),
    ("time\tops\trender%\n1\t2\t3\n", "log:1: a column 'ops' must follow"),
    (BURSTS, "add 'index'"),
    (GPU_TOP_TEXT.split("\n", 1)[1], "log:1: this line has the items of 5 groups"),
    (gpu_top_sample(10, "1oo"), "log:3: bad JSON"),
    (gpu_top_sample(-10, 100), "log:16: the sample that ends here has no possible period"),
    (gpu_top_sample(10, '"fast"'), "'fast' for 'frequency-gt1 actual' is not a number"),
    ('{"tests": {"trace@a@b": {"images": [{"frame_times": ["x"]}]}}}', "frame time 0 of 'b'"),
], ids=lambda value: value if "\n" not in value else "")
def test_bad_logs_are_refused_with_the_cause(sqlite, text, message):
    assert message in ingest(sqlite, text, status=3)
    assert sqlite.value("SELECT count(*) FROM runs") == 0
