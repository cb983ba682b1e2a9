"""`collect` on working devices: what is run, in which order, and what is stored."""
import hashlib
import json
import os
import pty
import re
import statistics
import subprocess
import tarfile
import termios

import pytest

from harness import ROOT
from harness.devices import (GEARS, display_fixture, farm, lab_fixture,  # noqa: F401
                             rendered)
from harness.logs import tags

VERSION = hashlib.sha256(GEARS.read_bytes()).hexdigest()[:16]


@pytest.mark.threaded
def test_two_devices_and_a_guest_replay_a_real_trace(warehouse, lab, display):
    eve, kevin, host = lab.device("eve"), lab.device("kevin"), lab.device("host")
    configuration = farm(eve, kevin, repetitions=2, environment=display.variables, keep="kept")
    configuration["devices"][1]["via"] = host.address
    done = lab.collect(warehouse, configuration, "--build", "b1", "--tag", "room=3")

    assert sorted(warehouse.sql(
        "SELECT device, workload, workload_version, mode, build, status FROM runs")) == [
        (name, "gears.trace", VERSION, "benchmark", "b1", "complete")
        for name in ["eve", "eve", "kevin", "kevin"]]
    printed = {name: statistics.median(
        float(re.fullmatch(r"Rendered 6 frames .* (\S+) fps\n", path.read_text())[1])
        for path in warehouse.folder.glob(f"kept/gears.trace.*.{name}.prof"))
        for name in ["eve", "kevin"]}
    assert [(row["device"], row["runs"], row["fps"], row["relative_pct"]) for row in done.rows] == [
        (name, 2, pytest.approx(fps), pytest.approx(100 * fps / printed["eve"]))
        for name, fps in printed.items()]
    described = tags(warehouse)
    assert (described["kernel"], described["room"]) == (os.uname().release, "3")
    assert "llvmpipe" in described["renderer"]
    assert described["gl_version"].endswith("Mesa " + described["driver_version"])
    assert host.logins() == 1
    assert eve.leftovers() == kevin.leftovers() == host.leftovers() == []

    again = lab.collect(warehouse, configuration, "--build", "b1")
    assert (again.rows, eve.logins()) == (done.rows, 1)
    more = lab.collect(warehouse, configuration, "--build", "b1", "--more", 1, "--device", "eve")
    assert [(row["device"], row["runs"]) for row in more.rows] == [("eve", 3)]
    assert "copied" in done.stderr and "copied" not in more.stderr


def test_every_way_to_measure(sqlite, lab, display):
    metrics = {"frames": "opengl: CPU Duration, [1, 1]", "draws": "opengl: Pixels Drawn"}
    measures = ["frame-times", "cpu", "gpu", "cpu+gpu", "merged", metrics]
    configuration = farm(lab.device("eve"), measure=measures, environment=display.variables)
    lab.collect(sqlite, configuration, "--build", "b1")

    assert [mode for mode, in sqlite.sql("SELECT mode FROM runs ORDER BY id")][:5] == measures[:5]
    dump = subprocess.run(["apitrace", "dump", GEARS], check=True, text=True, capture_output=True)
    lists = dump.stdout.count(" glCallList(")
    assert sqlite.sql("SELECT run_id, count(cpu_ns), count(gpu_start_ns) FROM calls "
                      "WHERE function = 'glCallList' AND run_id BETWEEN 2 AND 5 "
                      "GROUP BY 1 ORDER BY 1") == [
        (2, lists, 0), (3, 0, lists), (4, lists, lists), (5, lists, lists)]
    assert sqlite.sql("SELECT count(cpu_ns), count(gpu_ns) FROM frames "
                      "WHERE run_id = 6 AND partial = 0") == [(6, 6)]
    assert sqlite.value("SELECT count(pixels) FROM calls "
                        "WHERE run_id = 6 AND function = 'glCallList'") == lists
    assert "stored 0 new runs" in lab.collect(sqlite, configuration, "--build", "b1").stderr


def test_metrics_are_listed_and_checked(sqlite, lab, display):
    configuration = farm(lab.device("eve"), environment=display.variables,
                         measure=[{"calls": "opengl: GPU Duration, Teapots"}, "benchmark"])
    listed = lab.collect(sqlite, configuration, "--list-metrics").rows
    assert ("eve", "opengl", "[1,1]", "GPU Duration") in [tuple(row.values())[:4] for row in listed]
    assert not os.path.exists(sqlite.location)

    done = lab.collect(sqlite, configuration, "--build", "b1", status=4)
    assert "has no metric 'opengl: Teapots'" in done.stderr
    assert sqlite.sql("SELECT mode, status FROM runs") == [("benchmark", "complete")]


@pytest.mark.threaded
def test_variants_and_builds_take_turns(sqlite, lab):
    eve = lab.device("eve")
    for build in ["old", "new"]:
        (eve.home / f"mesa {build}/lib/dri").mkdir(parents=True)
        (eve.home / f"mesa {build}/lib/dri/iris_dri.so").touch()
    command = 'echo "$MODE${EMPTY-unset} ${LIBGL_DRIVERS_PATH%%:*}" >>order; ' + rendered(50)
    configuration = farm(
        eve, command=command, repetitions=2, environment={"EMPTY": ""},
        variants=[{"name": name, "environment": {"MODE": f"'{name}' $HOME"}} for name in "ab"],
        builds=[{"name": name, "folder": f"~/mesa {name}"} for name in ["old", "new"]])
    lab.collect(sqlite, configuration)

    turns = [(variant, build) for variant in "ab" for build in ["old", "new"]]
    turns += turns[::-1]
    assert sqlite.sql("SELECT variant, build FROM runs ORDER BY id") == turns
    assert (eve.home / "order").read_text().splitlines() == [
        f"'{variant}' $HOME {eve.home}/mesa {build}/lib/dri" for variant, build in turns]

    configuration["builds"] = [{"name": "gone", "folder": "/no/such/mesa"}]
    assert "no driver folder '/no/such/mesa'" in lab.collect(sqlite, configuration, status=4).stderr


@pytest.mark.threaded
def test_devices_work_at_the_same_time(sqlite, lab):
    devices = [lab.device(name) for name in ["a", "b"]]
    meet = (f'touch "{lab.folder}/met.$$"; '
            f'until [ "$(ls "{lab.folder}"/met.* | wc -l)" = 2 ]; do sleep 0.05; done')
    done = lab.collect(sqlite, farm(*devices, command=meet, timeout=60), "--build", "b1")
    assert [row["runs"] for row in done.rows] == [1, 1]


def test_any_command_on_this_machine(sqlite, lab):
    here = lab.device("here")
    lab.collect(sqlite, {"devices": ["local"], "environment": here.variables, "workloads": [
        {"name": "nap", "command": "echo dozing; sleep 0.3"},
        {"name": "same", "trace": str(GEARS),
         "command": f"cmp [[trace-file]] {GEARS} && {rendered(25)} >'[[prof-file]]'"}]},
        "--build", "b1")
    assert sqlite.sql("SELECT device, workload, mode FROM runs ORDER BY id") == [
        ("local", "nap", "command"), ("local", "same", "benchmark")]
    assert sqlite.value("SELECT value FROM measurements WHERE metric = 'wall_time_ns'") >= 0.29e9
    assert sqlite.value("SELECT value FROM measurements WHERE metric = 'fps'") == 25
    assert (here.logins(), here.leftovers()) == (0, [])


def test_a_trace_is_copied_only_when_the_device_lacks_its_content(sqlite, lab):
    eve = lab.device("eve")
    name = "it's a $(touch oops) \"trace\"; *.trace"
    trace = sqlite.write(name, os.urandom(5_000_000))
    configuration = farm(eve, trace_folder="~/my traces", work_folder="-work's", workloads=[
        {"trace": name, "command": "cp [[trace-file]] seen"}])

    def copied():
        done = lab.collect(sqlite, configuration, "--build", "b1", "--more", 1)
        assert (eve.home / "seen").read_bytes() == trace.read_bytes()
        return "copied" in done.stderr

    assert copied() and not copied()
    [cached] = (eve.home / "my traces").iterdir()
    cached.write_bytes(bytes(5_000_000))
    assert copied()
    cached.rename(cached.with_name(name))
    assert not copied()
    trace.write_bytes(b"recorded again")
    assert copied()
    assert sqlite.value("SELECT count(DISTINCT workload_version) FROM runs") == 2
    assert not (eve.home / "oops").exists() and eve.leftovers() == []


def test_free_space_is_checked(sqlite, lab):
    eve = lab.device("eve")
    eve.tool("df", "echo Filesystem 1024-blocks Used Available Capacity Mounted on; "
                   "echo my disk 1000 990 10 99% /home")
    done = lab.collect(sqlite, farm(eve), "--build", "b1", status=4)
    assert re.search(r"no room for gears.trace .* needs 62 KiB, and 10 are free", done.stderr)
    assert list((eve.home / ".cache/framehouse").iterdir()) == []


def test_the_device_is_described_and_names_its_build(sqlite, lab):
    eve = lab.device("eve")
    eve.write("etc/os-release", 'PRETTY_NAME="Chromium OS"\nVERSION_ID=120')
    eve.write("etc/lsb-release", "CHROMEOS_RELEASE_BOARD=eve\nCHROMEOS_RELEASE_VERSION=15662.0.0")
    eve.write("sys/class/drm/card0/device/uevent", "DRIVER=i915\nPCI_ID=8086:591E")
    for cpu in range(2):
        eve.write(f"sys/devices/system/cpu/cpu{cpu}/cpufreq/scaling_governor", "powersave")
    (eve.home / ".ssh").mkdir()
    (eve.home / ".ssh/rc").write_text("printf 'Welcome to the lab'\n")
    configuration = farm(eve, command=rendered(50), build_command="echo nightly-7")
    for words in [[], [], ["--build-from", "os_build"], ["--build", "mine"]]:
        lab.collect(sqlite, configuration, *words)

    assert sqlite.sql("SELECT build FROM runs ORDER BY id") == [
        ("nightly-7",), ("15662.0.0",), ("mine",)]
    assert tags(sqlite).items() >= {"os": "Chromium OS", "board": "eve", "gpu": "8086:591E",
                                    "kernel_driver": "i915", "governor": "powersave"}.items()


def test_a_terminal_shows_what_each_device_is_doing(sqlite, lab):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    configuration = farm(lab.device("eve"), lab.device("kevin"), command="true")
    with lab.start(sqlite, configuration, "--build", "b1", stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError):
            while True:
                shown += os.read(ours, 4096)
    os.close(ours)
    assert process.returncode == 0
    assert re.search(rb"eve +0/1  running job", shown) and re.search(rb"kevin +1/1  done", shown)


def harvest_device(device, guest, display, **profiler):
    return {"Device": {"NAME": device.name, "execEnv": guest}, "Profile": {
        "sshConfig": {"addr": "127.0.0.1", "port": device.port, "username": "lab"},
        "profilerConfig": {
            "targetTraceDir": "traces", "localProfileDir": "profiles",
            "targetDisplay": display.number, "profileNameSuffix": f".{guest}.prof",
            "profCommand": "glretrace -b [[trace-file]] > [[prof-file]]", **profiler}}}


def test_a_harvest_configuration_works_unchanged(sqlite, lab, display):
    alpha, beta, host = lab.device("alpha"), lab.device("beta"), lab.device("host")
    first = harvest_device(alpha, "crostini", display, profCommand="false")
    first["Profile"]["tunnelConfig"] = {
        "localPort": 9000, "targetHostAddr": "127.0.0.1", "targetPort": alpha.port,
        "server": {"addr": "127.0.0.1", "port": host.port, "username": "lab"}}
    first["Profile"]["sshConfig"].update(addr="localhost", port=9000)
    sqlite.write("lab/devices/alpha.json", json.dumps(first))
    sqlite.write("lab/devices/all.json", json.dumps({
        "TargetDevice1": {"include": "alpha.json"},
        "TargetDevice2": harvest_device(beta, "crouton", display, keepTraceOnTarget=True)}))
    sqlite.write("lab/harvest.json", """{
        // Its own keys win, in whatever case they are written.
        "TargetDevice1": {"Profile": {"PROFILERCONFIG": {
            "profcommand": "glretrace -b [[trace-file]] > [[prof-file]]"}}},
        /* Neither of these is a device. */
        "disabled_TargetDevice2": {}, "targetdevice2": {"Profile": 1},
        "include": ["devices/all.json"],
        "Harvest": {"traces": ["gs://bucket/gears.tar.bz2"], "traceCacheDir": "cache"},
        "DeviceInfoTool": {"uploadScript": "upload.py"}}""")
    words = ["collect", "lab/harvest.json", "--build", "b1", "--format", "json"]
    assert "gsutil cp gs://bucket/gears.tar.bz2 cache/gears.tar.bz2" in lab.run(
        sqlite, *words, status=3).stderr

    with tarfile.open(sqlite.write("cache/gears.tar.bz2", ""), "w:bz2") as archive:
        archive.add(sqlite.write("game_info.json", "{}"), "gears/game_info.json")
        archive.add(GEARS, "gears/game.trace")
    done = lab.run(sqlite, *words)
    assert "uploadScript is not run" in done.stderr
    assert [(row["device"], row["workload"], row["workload_version"], row["runs"],
             row["relative_pct"] == 100) for row in json.loads(done.stdout)] == [
        ("alpha/crostini", "gears", VERSION, 1, False), ("beta/crouton", "gears", VERSION, 1, True)]
    assert sorted(re.sub(r"\d{8}-\d{6}", "TIME", path.name)
                  for path in sqlite.folder.glob("profiles/*")) == [
        "gears.TIME.crostini.prof", "gears.TIME.crouton.prof"]
    assert [len(list(device.home.glob("traces/*"))) for device in [alpha, beta]] == [0, 1]
    assert host.logins() == 1


def test_a_dry_run_prints_the_plan_and_touches_nothing(sqlite, lab):
    eve = lab.device("eve")
    configuration = farm(eve, repetitions=3, measure="merged", arguments=["--headless", "a b"])
    [row] = lab.collect(sqlite, configuration, "--build", "b1", "--dry-run").rows
    assert (row["address"], row["stored"], row["to_run"]) == (eve.address, 0, 3)
    assert row["command"] == ("glretrace --pcpu --min-cpu-time=0 --headless 'a b' [[trace-file]]; "
                              "glretrace --pgpu --headless 'a b' [[trace-file]]")
    assert eve.logins() == 0 and not os.path.exists(sqlite.location)


@pytest.mark.parametrize("example", sorted(
    path.name for pattern in ["farm*.json", "harvest*.json"]
    for path in (ROOT / "configs").glob(pattern)))
def test_the_examples_are_valid(sqlite, lab, example):
    text = (ROOT / "configs" / example).read_text()
    sqlite.write(example, text)
    for name in re.findall(r'"(?:traces/)?([\w-]+\.(?:trace|gfxr|rdc))"', text):
        sqlite.write(f"traces/{name}", name)
    done = lab.run(sqlite, "collect", example, "--dry-run", variables={"LAB_PASSWORD": "secret"})
    assert re.search(r"would make [1-9]", done.stderr)


@pytest.mark.parametrize("change, message", [
    ({"repetitons": 2}, "repetitons: no such setting"),
    ({"repetitions": 0}, "repetitions: a whole number from 1 to"),
    ({"devices": []}, "it names no device"),
    ({"devices": ["local", "local"]}, "two devices are called 'local'"),
    ({"devices": [{"name": "eve"}]}, "devices[0].ssh: an address"),
    ({"devices": ["lab:hunter2@127.0.0.1"]}, "devices[0]: an address is [USER@]HOST[:PORT]"),
    ({"workloads": ["absent.trace"]}, "the trace 'absent.trace' is not a file"),
    ({"workloads": ["gs://bucket/a.trace"]}, "download 'gs://bucket/a.trace' first"),
    ({"workloads": [{"name": "a", "command": "cat [[trace-file]]"}]}, "workloads[0].trace"),
    ({"measure": ["cpu", "fast"]},
     "measure[1]: glretrace, which replays 'gears.trace', has only: benchmark, frame-times"),
    ({"measure": {"frames": "GPU Duration"}}, "measure.frames: \"BACKEND: NAME"),
    ({"environment": {"A;B": "1"}}, "environment.A;B: a variable's name"),
    ({"monitor": "1ms"}, "monitor: false, or an interval"),
    ({"frame_loop": "9-3,1"}, "frame_loop: FIRST-LAST,COUNT"),
    ({"kernel": {"events": ["../../x"]}}, "kernel.events[0]: SYSTEM/EVENT"),
    ({"include": "farm.json"}, "is there a loop?"),
    ({"TargetDevice1": {"profile": {}}}, "TargetDevice1.Profile: it is needed"),
])
def test_a_bad_configuration_is_refused_with_its_place(sqlite, lab, change, message):
    configuration = {"devices": ["local"], "workloads": [str(GEARS)], **change}
    done = lab.collect(sqlite, configuration, "--dry-run", status=3)
    assert "farm.json: " in done.stderr and message in done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_script_cleans_up_when_a_signal_comes_just_as_it_ends(shell, tmp_path):
    script = (ROOT / "collect/device/prelude.sh").read_text() + """
        make_work_folder .
        ls
        trap 'kill $$; clean_up' EXIT"""
    # It also waits for every process that could still write to the pipes.
    done = subprocess.run([shell, "-c", script], cwd=tmp_path, capture_output=True, timeout=30,
                          env={**os.environ, "PULSE_SECONDS": "1"})
    assert done.stdout.startswith(b"framehouse."), done.stderr
    assert list(tmp_path.iterdir()) == []
