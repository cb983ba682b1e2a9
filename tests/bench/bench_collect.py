"""Downloading, eight devices at once, and the monitor's cost, with OpenSSH servers on loopback."""
import json
import os
import subprocess
import time

from harness import PROGRAM, ROOT
from harness.bench import measure, remove_database, report
from harness.devices import USER, Lab, farm

DOWNLOAD_MB = 300
MONITOR_SECONDS = 10


def download(lab, folder):
    """The file is in no known format, so that only its transfer is timed."""
    device = lab.device("source", settings="Subsystem sftp internal-sftp")
    (device.home / "files").mkdir()
    (device.home / "files/large").write_bytes(b"x" + os.urandom(DOWNLOAD_MB * 10**6))
    url = f"ssh://{device.address}/~/files"
    ours = measure(["env", f"HOME={lab.home}", PROGRAM, "ingest", url],
                   folder / "download.db", runs=3)
    theirs = measure(["sftp", "-q", "-F", "none", "-P", device.port, "-i", lab.key,
                      "-o", "IdentitiesOnly=yes", "-o", f"UserKnownHostsFile={lab.known_hosts}",
                      f"{USER}@127.0.0.1:files/large", folder / "copy"], runs=3)
    report("download, with logging in", DOWNLOAD_MB / ours.seconds, "MB/s")
    report("  OpenSSH's sftp", DOWNLOAD_MB / theirs.seconds, "MB/s")
    report("  our rate over sftp's", theirs.seconds / ours.seconds, at_least=0.5)
    report("  our memory", ours.megabytes, "MB")


def eight_devices(lab, folder):
    configuration, location = folder / "farm.json", folder / "farm.db"
    devices = [lab.device(f"device{number}") for number in range(8)]
    configuration.write_text(json.dumps(farm(*devices, command="sleep 5")))
    cost = measure(["env", f"HOME={lab.home}", PROGRAM, "collect", configuration, "--build", "b1"],
                   location, runs=3, before=lambda: remove_database(location))
    report("eight devices with a workload of 5 s", cost.seconds, "s", at_most=8)


def monitor(lab):
    """Its start-up, and the sleep processes that it has waited for, count too."""
    device = lab.device("watched")
    for path in ["drm/card0/gt_act_freq_mhz", "drm/card0/gt_cur_freq_mhz",
                 "drm/card0/power/rc6_residency_ms", "drm/card0/device/gpu_busy_percent",
                 "drm/card0/device/hwmon/hwmon0/temp1_input", "power_supply/BAT0/power_now",
                 "powercap/intel-rapl:0/energy_uj", "powercap/intel-rapl:0/max_energy_range_uj"]:
        device.write(f"sys/class/{path}", 123456789)
    device.write("sys/class/power_supply/BAT0/status", "Discharging")
    device.write("sys/class/powercap/intel-rapl:0/name", "package-0")
    process = subprocess.Popen(["sh", ROOT / "collect/device/monitor.sh", "1"],
                               env={"sysroot": device.root}, stdout=subprocess.DEVNULL)
    time.sleep(MONITOR_SECONDS + 0.5)
    process.kill()
    usage = os.wait4(process.pid, 0)[2]
    report("the monitor at its default interval, with 7 sensors",
           100 * (usage.ru_utime + usage.ru_stime) / MONITOR_SECONDS, "% of a core", at_most=1)


def run(folder):
    with Lab(folder) as lab:
        download(lab, folder)
        eight_devices(lab, folder)
        monitor(lab)
