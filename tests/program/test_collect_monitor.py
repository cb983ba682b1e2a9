"""The sensors that `collect` reads, on constructed copies of /sys."""
import json

import pytest

from harness.devices import farm, lab_fixture, rendered  # noqa: F401


def sample_values(warehouse):
    values = {}
    for metric, value in warehouse.sql("SELECT metric, value FROM samples WHERE source = ''"):
        values.setdefault(metric, set()).add(round(value, 6))
    return values


def test_the_monitor_reads_the_sensors_that_there_are(warehouse, lab):
    eve = lab.device("eve")
    (eve.root / "proc").unlink()
    stat = eve.write("proc/stat", "cpu  100 0 100 1000 0 0 0 0 0 0")
    for path, value in {
            "drm/card0/gt_act_freq_mhz": 850, "drm/card0/gt_cur_freq_mhz": 900,
            "drm/card0/device/gpu_busy_percent": 73,
            "drm/card0/device/hwmon/hwmon2/temp1_input": 61500,
            "drm/card1/device/devfreq/ff9a.gpu/cur_freq": 400_000_000,
            "power_supply/AC/online": 0, "power_supply/BAT0/status": "Discharging",
            "power_supply/BAT0/current_now": 1_500_000, "power_supply/BAT0/voltage_now": 8_000_000,
            "powercap/intel-rapl:0/name": "package-0",
            "powercap/intel-rapl:0/max_energy_range_uj": 10_000_000}.items():
        eve.write(f"sys/class/{path}", value)
    energy = eve.write("sys/class/powercap/intel-rapl:0/energy_uj", 9_000_000)
    command = (f"echo 'cpu  150 10 115 1010 10 2 3 0 0 0' >new; mv new {stat}; "
               f"echo 2000000 >new; mv new {energy}; sleep 1; {rendered(50)}")
    lab.collect(warehouse, farm(eve, command=command, monitor="100ms"), "--build", "b1")

    values = sample_values(warehouse)
    del values["package_power_w"]
    assert values == {
        "gpu_freq_mhz": {850}, "gpu_freq_requested_mhz": {900}, "gpu_busy_pct": {73},
        "gpu_temp_c": {61.5}, "battery_power_w": {12},
        "cpu_user_pct": {60}, "cpu_system_pct": {20}, "cpu_busy_pct": {80}}
    assert warehouse.value("SELECT sum(value * duration_ns) / 1e9 FROM samples "
                           "WHERE metric = 'package_power_w'") == pytest.approx(3)
    assert warehouse.sql("SELECT DISTINCT metric, value FROM samples WHERE source = 'card1'") == [
        ("gpu_freq_mhz", pytest.approx(400))]
    assert warehouse.sql("SELECT id, mode FROM runs") == [(1, "benchmark")]


def test_intel_gpu_top_joins_the_run_and_speaks_for_the_clock(sqlite, lab):
    eve = lab.device("eve")
    eve.write("sys/class/drm/card0/gt_act_freq_mhz", 850)
    sample = {"period": {"duration": 100.0, "unit": "ms"},
              "frequency": {"requested": 700.0, "actual": 650.0, "unit": "MHz"}}
    eve.tool("intel_gpu_top", f"""
import signal, sys, time
signal.signal(signal.SIGINT, lambda *_: sys.exit(print({json.dumps([sample] * 3)!r})))
open("started", "w").write(" ".join(sys.argv[1:]))
time.sleep(100)""", interpreter="/usr/bin/python3")
    command = "until [ -s started ]; do sleep 0.1; done; sleep 0.3"
    lab.collect(sqlite, farm(eve, command=command, monitor="100ms"), "--build", "b1")
    assert (eve.home / "started").read_text() == "-J -s 100"
    assert sample_values(sqlite)["gpu_freq_mhz"] == {650}
    assert eve.leftovers() == []


INTEL = {"gt_act_freq_mhz": 300, "power/rc6_residency_ms": 0}
RADEON = {"device/hwmon/hwmon2/freq1_input": 2_400_000_000,
          "device/hwmon/hwmon2/power1_average": 95_000_000}
NVIDIA = {"device/vendor": "0x10de", "device/drm/renderD129/dev": "226:129"}
PRIMARY = {"device/boot_vga": 1}
GPU_TOP = {"period": {"duration": 500.0, "unit": "ms"}, "frequency": {"actual": 350.0},
           "power": {"GPU": 0.2, "Package": 20.0}, "engines": {"Render/3D": {"busy": 4.0}}}


@pytest.fixture(params=["dash", "busybox", "mksh"])
def eve(request, lab):
    return lab.device("eve", shell=request.param)


def install(device, folder, files):
    for path, value in files.items():
        device.write(f"sys/class/{folder}/{path}", value)


def monitor(warehouse, lab, device, counters=()):
    """The GPUs' and the package's means. The workload moves `counters` to their values."""
    moves = "".join(f"echo {value} >new; mv new {device.root}/sys/class/{path}; "
                    for path, value in dict(counters).items())
    done = lab.collect(warehouse, farm(device, command=f"{moves}sleep 0.7; {rendered(50)}",
                                       monitor="100ms"), "--build", "b1")
    means = {metric.removeprefix("monitor."): round(value, 6) for metric, value in warehouse.sql(
        "SELECT metric, value FROM measurements WHERE metric LIKE 'monitor.%'")}
    del means["cpu_busy_pct"]
    return means, done.stderr


def joules(warehouse, metric):
    return warehouse.value(
        f"SELECT sum(value * duration_ns) / 1e9 FROM samples WHERE metric = '{metric}'")


def test_the_discrete_gpu_that_worked_speaks_for_a_hybrid_machine(sqlite, lab, eve):
    install(eve, "drm/card0", INTEL | PRIMARY)
    install(eve, "drm/card1", RADEON | {"device/gpu_busy_percent": 40})
    eve.tool("intel_gpu_top", f"echo '{json.dumps(GPU_TOP)}'")
    means, said = monitor(sqlite, lab, eve)
    assert means == {"gpu_freq_mhz": 2400, "gpu_power_w": 95, "gpu_busy_pct": 40,
                     "package_power_w": 20, "card0.gpu_freq_mhz": 350, "card0.gpu_power_w": 0.2,
                     "card0.rc6_pct": 0, "card0.rcs.engine_busy_pct": 4}
    assert sqlite.value("SELECT value FROM tags WHERE key = 'working_gpu'") == "card1"
    assert "warning" not in said


def test_the_integrated_gpu_speaks_when_the_discrete_one_rests(sqlite, lab):
    eve = lab.device("eve")
    install(eve, "drm/card0", RADEON | {"device/gpu_busy_percent": 0})
    install(eve, "drm/card1", INTEL | PRIMARY)
    eve.tool("intel_gpu_top", f"echo '{json.dumps(GPU_TOP)}'")
    assert monitor(sqlite, lab, eve)[0] == {
        "gpu_freq_mhz": 350, "gpu_power_w": 0.2, "rc6_pct": 0, "rcs.engine_busy_pct": 4,
        "package_power_w": 20, "card0.gpu_freq_mhz": 2400, "card0.gpu_power_w": 95,
        "card0.gpu_busy_pct": 0}


def test_intel_gpu_top_speaks_for_a_discrete_intel_card(sqlite, lab):
    eve = lab.device("eve")
    install(eve, "drm/card0", INTEL | PRIMARY)
    install(eve, "drm/card1", INTEL | {"device/hwmon/hwmon4/name": "i915"})
    eve.tool("intel_gpu_top", f"echo '{json.dumps(GPU_TOP)}'")
    means, _ = monitor(sqlite, lab, eve)
    assert (means["gpu_freq_mhz"], means["card0.gpu_freq_mhz"]) == (350, 300)


@pytest.mark.parametrize("asleep_ms, source", [(0, "card0."), (1_000_000, "")])
def test_a_gpu_without_sensors_may_have_worked_unless_it_slept(sqlite, lab, asleep_ms, source):
    eve = lab.device("eve")
    install(eve, "drm/card0", INTEL | PRIMARY)
    install(eve, "drm/card1", NVIDIA | {"device/power/runtime_suspended_time": 0})
    install(eve, "drm/card2", {"device/drm/renderD130/dev": "226:130"})  # vgem, as on ChromeOS
    means, said = monitor(sqlite, lab, eve,
                          {"drm/card1/device/power/runtime_suspended_time": asleep_ms})
    assert means == {f"{source}gpu_freq_mhz": 300, f"{source}rc6_pct": 0}
    assert ("unclear which GPU did the work" in said) == bool(source)


@pytest.mark.parametrize("channels, expected", [([1, 2], 30), ([2], 20)])
def test_xe_gives_the_power_of_the_card_or_else_its_package(sqlite, lab, eve, channels, expected):
    chip = "drm/card0/device/hwmon/hwmon3"
    install(eve, chip, {"temp2_input": 61_000, "temp3_input": 70_000, "in1_input": 800,
                        **{f"energy{channel}_input": 5_000_000 for channel in channels}})
    install(eve, "drm/card0/device/tile0/gt0",
            {"freq0/act_freq": 2850, "freq0/cur_freq": 2900, "gtidle/idle_residency_ms": 100})
    spent = {1: 35_000_000, 2: 25_000_000}
    means, _ = monitor(sqlite, lab, eve,
                       {f"{chip}/energy{channel}_input": spent[channel] for channel in channels})
    assert means.pop("gpu_power_w") > 0 and joules(sqlite, "gpu_power_w") == pytest.approx(expected)
    assert means == {"gpu_temp_c": 61, "gpu_freq_mhz": 2850, "gpu_freq_requested_mhz": 2900,
                     "rc6_pct": 0}


def test_the_energy_of_an_i915_card_is_not_mixed_with_its_tile(sqlite, lab):
    eve = lab.device("eve")
    chips = "drm/card0/device/hwmon"
    install(eve, chips, {"hwmon9/name": "i915", "hwmon9/energy1_input": 0,
                         "hwmon10/name": "i915_gt0", "hwmon10/energy1_input": 0})
    monitor(sqlite, lab, eve, {f"{chips}/hwmon9/energy1_input": 30_000_000,
                               f"{chips}/hwmon10/energy1_input": 20_000_000})
    assert joules(sqlite, "gpu_power_w") == pytest.approx(30)


@pytest.mark.parametrize("has_rapl", [False, True])
def test_the_power_of_an_apu_is_that_of_its_package(sqlite, lab, has_rapl):
    eve = lab.device("eve")
    install(eve, "drm/card0/device/hwmon/hwmon2", {"in1_input": 650, "power1_input": 15_000_000})
    if has_rapl:
        install(eve, "powercap/intel-rapl:0",
                {"name": "package-0", "energy_uj": 0, "max_energy_range_uj": 10**10})
        means, _ = monitor(sqlite, lab, eve, {"powercap/intel-rapl:0/energy_uj": 3_000_000})
        assert list(means) == ["package_power_w"]
        assert joules(sqlite, "package_power_w") == pytest.approx(3)
    else:
        assert monitor(sqlite, lab, eve)[0] == {"package_power_w": 15}


@pytest.mark.parametrize("name", ["3d00000.gpu", "1c00000.qcom,kgsl-3d0"])
def test_the_clock_of_adreno_is_found_beside_the_card(sqlite, lab, eve, name):
    install(eve, "drm/card0", {"device/uevent": "DRIVER=msm_dpu"})
    install(eve, "devfreq", {f"{name}/cur_freq": 585_000_000, "1d84000.ufshc/cur_freq": 75_000_000,
                             "soc:qcom,gpubw/cur_freq": 762})
    install(eve, "thermal/thermal_zone9", {"type": "gpuss0-thermal", "temp": 48_500})
    assert monitor(sqlite, lab, eve)[0] == {"gpu_freq_mhz": 585, "gpu_temp_c": 48.5}


def test_an_impossible_reading_neither_counts_nor_chooses_the_gpu(sqlite, lab):
    eve = lab.device("eve")
    install(eve, "drm/card0", INTEL | PRIMARY)
    install(eve, "drm/card1", {"device/gpu_busy_percent": 65535,
                               "device/power/runtime_suspended_time": 0})
    means, said = monitor(sqlite, lab, eve,
                          {"drm/card1/device/power/runtime_suspended_time": 1_000_000})
    assert means == {"gpu_freq_mhz": 300, "rc6_pct": 0}
    assert "gpu_busy_pct of 65535" in said


OWN_PID = 5000
# The first may have begun before the workload changed a file.
AWAIT_TWO_READINGS = """readings() { grep -c '^time' "${FRAMEHOUSE_OUTPUT%/*}/monitor"; }
enough=$(($(readings) + 2)); until [ "$(readings)" -ge $enough ]; do sleep 0.05; done; """


def with_processes(device, last_pid=5100):
    """A /proc in which the monitor is OWN_PID, on a machine that has a render node."""
    (device.root / "proc").unlink()
    device.write("proc/self/stat", f"{OWN_PID} (sh) R 1")
    device.write("proc/loadavg", f"0.10 0.20 0.30 2/300 {last_pid}")
    device.write("sys/class/drm/renderD128/dev", "226:128")


def fdinfo(driver, client, **fields):
    fields = {"driver": driver, "client_id": client, **fields}
    return "pos:\t0\nflags:\t02100002\n" + "\n".join(
        f"drm-{key.replace('_', '-')}:\t{value}" for key, value in fields.items())


def watch_clients(warehouse, lab, device, files):
    """`files` has the successive fdinfo of each (pid, descriptor)."""
    steps = {}
    for (pid, descriptor), texts in files.items():
        info = device.write(f"proc/{pid}/fdinfo/{descriptor}", texts[0])
        (device.root / f"proc/{pid}/fd").mkdir(exist_ok=True)
        (device.root / f"proc/{pid}/fd/{descriptor}").symlink_to("/dev/null")
        for step, text in enumerate(texts[1:]):
            later = device.write(f"later/{pid}.{descriptor}.{step}", text)
            steps.setdefault(step, []).append(f"mv {later} {info}; ")
    command = "".join(AWAIT_TWO_READINGS + "".join(moves) for moves in steps.values())
    lab.collect(warehouse, farm(device, command=command + AWAIT_TWO_READINGS + rendered(50),
                                monitor="100ms"), "--build", "b1")


def busy_ms(warehouse):
    return dict(warehouse.sql("SELECT source, sum(value * duration_ns) / 1e8 FROM samples "
                              "WHERE metric = 'engine_busy_pct' GROUP BY source"))


def gpu_samples(warehouse):
    return set(warehouse.sql("SELECT metric, source, value FROM samples"))


def test_xe_gives_its_load_in_cycles(sqlite, lab, eve):
    def xe(rcs, vcs, total, memory):
        return fdinfo("xe", 3, pdev="0000:03:00.0", total_vram0=memory, active_vram0=0,
                      cycles_rcs=rcs, total_cycles_rcs=total, cycles_vcs=vcs,
                      total_cycles_vcs=total, engine_capacity_vcs=2)

    with_processes(eve)
    watch_clients(sqlite, lab, eve, {(5002, 4): [xe(100, 0, 9000, "16 MiB"),
                                                 xe(850, 1000, 10_000, "16384 KiB")]})
    assert gpu_samples(sqlite) == {
        ("engine_busy_pct", "rcs", 75), ("engine_busy_pct", "vcs", 50), ("gpu_busy_pct", "", 75),
        ("client_vram0_total_bytes", "", 16 << 20), ("client_vram0_active_bytes", "", 0),
        ("gpu_memory_used_bytes", "", 16 << 20)}
    assert sqlite.value(
        "SELECT value FROM measurements WHERE metric = 'monitor.rcs.engine_busy_pct'") == 75


@pytest.mark.parametrize("last_pid, workload, stranger", [(5100, 5003, 5200), (40, 33, 700)])
def test_each_client_of_the_workload_counts_once(sqlite, lab, eve, last_pid, workload, stranger):
    def i915(client, *render_ms):
        return [fdinfo("i915", client, engine_render=f"{ms * 10**6} ns", total_system0="9 MiB",
                       resident_system0="1 MiB") for ms in render_ms]

    with_processes(eve, last_pid)
    stepping_back = i915(7, 9000, 9020, 9005, 9030)
    watch_clients(sqlite, lab, eve, {
        (5002, 4): stepping_back, (5002, 5): stepping_back, (workload, 4): i915(8, 0, 12),
        (stranger, 4): i915(9, 0, 50), (900, 4): i915(10, 0, 50)})
    assert busy_ms(sqlite) == {"rcs": pytest.approx(30 + 12)}
    assert sample_values(sqlite)["gpu_memory_used_bytes"] == {2 << 20}


def test_a_client_belongs_to_the_card_in_its_slot(sqlite, lab, eve):
    with_processes(eve)
    install(eve, "drm/card0", INTEL | PRIMARY | {"device/uevent": "PCI_SLOT_NAME=0000:00:02.0"})
    install(eve, "drm/card1", {"device/gpu_busy_percent": 40,
                               "device/uevent": "DRIVER=amdgpu\nPCI_SLOT_NAME=0000:03:00.0"})
    watch_clients(sqlite, lab, eve, {
        (5002, 4): [fdinfo("i915", 1, pdev="0000:00:02.0", engine_copy=f"{ns} ns")
                    for ns in (0, 2_000_000)],
        (5002, 5): [fdinfo("amdgpu", 1, pdev="0000:03:00.0", engine_compute=f"{ns} ns",
                           memory_vram="2048 KiB", resident_vram="2 MiB", memory_gtt="\t4 KiB")
                    for ns in (0, 25_000_000)]})
    assert busy_ms(sqlite) == {"card0.bcs": pytest.approx(2), "compute": pytest.approx(25)}
    values = sample_values(sqlite)
    assert values["gpu_busy_pct"] == {40}
    assert values["gpu_memory_used_bytes"] == {(2048 + 4) * 1024}
