"""nvidia-smi's other forms, and logs that hold a message."""
import pytest

from harness.logs import SECOND, ingest, mangohud, measurements, series, values

FIELDS = "timestamp,name,utilization.gpu,memory.reserved,power.draw,clocks.gr"
HEADER = ("timestamp, name, utilization.gpu [%], memory.reserved [MiB], power.draw [W], "
          "clocks.current.graphics [MHz]\n")
ROWS = ("2025/03/04 10:15:00.250, Card, 40 %, 2 MiB, [N/A], 300 MHz\n"
        "2025/03/04 10:15:01.250, Card, 60 %, 2 MiB, 110.50 W, 900 MHz\n")
LOST = "Unable to determine the device handle for GPU0000:41:00.0: Unknown Error"
DMON = """\
#Date       Time        gpu    pwr  gtemp  mtemp     sm    mem    jpg     fb   bar1   pclk
#YYYYMMDD   HH:MM:SS    Idx      W      C      C      %      %      %     MB     MB    MHz
"""


def samples(warehouse, run):
    return warehouse.sql("SELECT metric, source, time_ns, duration_ns, value FROM samples "
                         f"WHERE run_id = {run} ORDER BY 1, 2, 3")


@pytest.mark.parametrize("units", [True, False])
def test_columns_stand_for_the_header(sqlite, units):
    rows = ROWS
    for unit in [] if units else [" %", " MiB", " W", " MHz"]:
        rows = rows.replace(unit, "")
    assert "give its --query-gpu as --columns" in ingest(sqlite, rows, status=3)
    ingest(sqlite, rows, "--columns", FIELDS)
    ingest(sqlite, HEADER + rows)
    assert samples(sqlite, 1) == samples(sqlite, 2)
    assert measurements(sqlite) == {"monitor.gpu_busy_pct": 50, "monitor.gpu_power_w": 110.5,
                                    "monitor.gpu_freq_mhz": 600}


@pytest.mark.parametrize("fields, message", [
    ("timestamp,name", "log:1: the row has 6 cells and --columns 2\n"),
    (FIELDS + ",index", "log:1: the row has 6 cells and --columns 7\n"),
    ("timestamp,name,power.draw,memory.used,clocks.gr,fan.speed", "'40 %' in column 'power.draw"),
])
def test_columns_that_do_not_fit(sqlite, fields, message):
    assert message in ingest(sqlite, ROWS, "--columns", fields, status=3)


def test_columns_want_rows_from_the_first_line(sqlite):
    assert "its first line must be a row" in ingest(sqlite, "Tuesday\n" + ROWS, "--columns", FIELDS,
                                                    status=3)


def test_columns_leave_other_files_alone(sqlite):
    for name, text in {"a.csv": ROWS, "b.csv": mangohud([10] * 3), "README": "Tuesday\n"}.items():
        sqlite.write(f"logs/{name}", text)
    sqlite.run("ingest", "--columns", FIELDS, "logs")
    assert sqlite.sql("SELECT mode FROM runs ORDER BY 1") == [("mangohud",), ("nvidia-smi",)]


def test_an_empty_column_does_not_hide_its_spare(sqlite):
    ingest(sqlite, "power.draw [W], power.draw.instant [W]\n[N/A], 10 W\n[N/A], 30 W\n")
    assert measurements(sqlite) == {"monitor.gpu_power_w": 20}


def test_dmon(sqlite):
    def tick(second, watts):
        return "".join(f" 20250304   10:15:0{second}      {gpu}    {watts + gpu}     50      -     "
                       "80     20      0    512      3   1800\n" for gpu in (0, 1))

    ingest(sqlite, DMON + tick(0, 100) + "\n" + tick(1, 120) + DMON + tick(3, 140))
    assert series(sqlite, "gpu_power_w", "gpu1") == [
        (0, SECOND, 101), (SECOND, 2 * SECOND, 121), (3 * SECOND, 2 * SECOND, 141)]
    assert measurements(sqlite).items() >= {
        "monitor.gpu0.gpu_power_w": 124, "monitor.gpu0.gpu_busy_pct": 80,
        "monitor.gpu0.gpu_temp_c": 50, "monitor.gpu0.gpu_freq_mhz": 1800,
        "monitor.gpu0.gpu_memory_used_bytes": 2**29}.items()
    assert sqlite.sql("SELECT status, captured_at FROM runs") == [
        ("complete", "2025-03-04T10:15:00Z")]


@pytest.mark.parametrize("text, options", [
    ("# gpu   pwr  temp\n# Idx     W     C\n    0    10    40\n    0    30    40\n",
     ["--period", "2s"]),
    ("#Time     gpu  pwr gtemp\n#HH:MM:SS Idx    W     C\n 23:59:59   0   10    40\n"
     " 00:00:01   0   30    40\n", []),
], ids=["no times", "past midnight"])
def test_dmon_without_dates(sqlite, text, options):
    ingest(sqlite, text, *options)
    assert series(sqlite, "gpu_power_w") == [(0, 2 * SECOND, 10), (2 * SECOND, 2 * SECOND, 30)]
    assert sqlite.value("SELECT captured_at FROM runs") is None


def test_pmon_is_not_taken_for_dmon(sqlite):
    pmon = "# gpu   pid  type   sm  mem  command\n    0    42     G   10    5  game\n"
    assert "not recognised" in ingest(sqlite, pmon, status=3)


@pytest.mark.parametrize("before, message, after, watts", [
    (HEADER + ROWS, LOST, "", [110.5]),
    (HEADER + ROWS, "GPU is lost, reboot", ROWS.replace(":15:0", ":15:1"), [110.5] * 2),
    ("power.draw [W]\n5 W\n", LOST, "", [5]),
    ("# gpu  pwr  gtemp\n    0    7     40\n", LOST, "", [7]),
    (mangohud([10] * 3), "Segmentation fault (core dumped)", "", [20]),
    ('{"period": {"duration": 9}, "power": {"GPU": 3}},\n', "Killed", "", [3]),
], ids=["at the end", "in the middle", "one column", "dmon", "mangohud", "intel_gpu_top"])
def test_a_message_leaves_a_log_incomplete(sqlite, before, message, after, watts):
    line = before.count("\n") + 1
    assert f"incomplete: line {line} says: {message}\n" in ingest(
        sqlite, f"{before}{message}\n{after}")
    assert values(sqlite, "gpu_power_w") == watts


def test_a_message_and_no_row(sqlite):
    assert f"no whole row; line 2 says: {LOST}" in ingest(sqlite, f"{HEADER}{LOST}\n", status=3)


def test_a_date_with_slashes(sqlite):
    ingest(sqlite, "metric,value,captured_at\na,1,2024/03/05\nb,1,2024/03/05 09:15:00\n")
    assert sqlite.sql("SELECT captured_at FROM runs ORDER BY id") == [
        ("2024-03-05T00:00:00Z",), ("2024-03-05T09:15:00Z",)]
    ingest(sqlite, "metric,value,captured_at\na,1,03/05/2024\n", status=3)
