"""Devices with Dropbear and BusyBox, whose shell is BusyBox's or Android's mksh."""
import os
import shutil
import signal
import subprocess

import pytest

from harness import ROOT, wait_until
from harness.devices import (display_fixture, farm, lab_fixture, recorded_trace,  # noqa: F401
                             rendered, true_jobs)


@pytest.fixture(params=["busybox", "mksh"])
def board(request, lab):
    return lab.device("board", shell=request.param)


def test_a_real_trace_is_copied_replayed_and_monitored(sqlite, lab, board, display):
    board.write("etc/os-release", 'PRETTY_NAME="Buildroot"')
    board.write("sys/class/drm/card0/device/gpu_busy_percent", 73)
    board.tool("glretrace", f'sleep 0.3; exec {shutil.which("glretrace")} "$@"')
    configuration = farm(board, measure="cpu", monitor="50ms", environment=display.variables)
    assert "copied" in lab.collect(sqlite, configuration, "--build", "b1").stderr
    assert "copied" not in lab.collect(sqlite, configuration, "--build", "b2").stderr

    assert sqlite.sql("SELECT mode, status FROM runs") == [("cpu", "complete")] * 2
    assert sqlite.sql("SELECT DISTINCT value FROM tags WHERE key = 'os'") == [("Buildroot",)]
    assert sqlite.sql("SELECT DISTINCT value FROM samples WHERE metric = 'gpu_busy_pct'") == [(73,)]
    assert board.leftovers() == []


def test_settings_may_be_longer_than_dropbear_lets_a_command_be(sqlite, lab, board):
    text = "it's \"$HOME\" `id` \\ é\n" * 1000
    command = f'printf %s "$TEXT" >seen; {rendered(50)} # {"x" * 10_000}'
    lab.collect(sqlite, farm(board, command=command, environment={"TEXT": text}), "--build", "b1")
    assert (board.home / "seen").read_text() == text


def test_one_connection_serves_many_replays(sqlite, lab, board):
    lab.collect(sqlite, farm(board, command="true", monitor=False, repetitions=50), "--build", "b1")
    assert board.logins() == 1


def test_a_workload_that_hangs_is_ended(sqlite, lab, board):
    done = lab.collect(sqlite, farm(board, command="sleep 500 & sleep 500", timeout=1), status=4)
    assert "its timeout of 1 s" in done.stderr and board.leftovers() == []


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_behind_when_the_user_breaks_off(sqlite, lab, board, how):
    board.tool("glretrace", "touch started; sleep 500")
    with lab.start(sqlite, farm(board, keep_traces=False)) as process:
        wait_until((board.home / "started").exists)
        process.send_signal(how)
        process.communicate()
    wait_until(lambda: not board.leftovers())


def test_the_kernel_is_traced(sqlite, lab, board):
    board.add_tracefs(["gpu_scheduler/drm_run_job"], recorded_trace())
    lab.collect(sqlite, farm(board, command=rendered(50), kernel=True), "--build", "b1")
    assert sqlite.value("SELECT count(*) FROM requests") == len(true_jobs())
    assert board.leftovers() == []


def test_a_folder_is_ingested(sqlite, lab, board):
    for fps in 25, 50:
        (board.home / f"it's {fps}.txt").write_text(rendered(fps).removeprefix("echo ") + "\n")
    lab.run(sqlite, "ingest", f"ssh://{board.address}/~/")
    assert sqlite.sql("SELECT value FROM measurements WHERE metric = 'fps' ORDER BY 1") == [
        (25,), (50,)]


def test_room_is_counted_beyond_32_bits(sqlite, lab, board):
    board.tool("df", f"echo Filesystem; echo /dev/md0 {2**33} 0 {2**32 + 10} 0% /home")
    workload = {"trace": "big.trace", "command": "cp [[trace-file]] seen"}
    trace = sqlite.write("big.trace", os.urandom(1_000_000))
    lab.collect(sqlite, farm(board, workloads=[workload]), "--build", "b1")
    assert (board.home / "seen").read_bytes() == trace.read_bytes()


def test_mksh_knows_the_size_of_a_file_beyond_32_bits(tmp_path):
    size = 2**32 + 5
    with (tmp_path / "sparse").open("w") as file:
        file.truncate(size)
    script = (ROOT / "collect/device/prelude.sh").read_text() + "send big sparse"
    with subprocess.Popen(["mksh", "-c", script], cwd=tmp_path, stdout=subprocess.PIPE,
                          env={**os.environ, "PULSE_SECONDS": "1"}) as shell:
        assert shell.stdout.readline() + shell.stdout.readline() == b"\n@file %d big\n" % size
        shell.terminate()
