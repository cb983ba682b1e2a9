"""A build's folder must be what the replay runs on. The driver is Debian's llvmpipe."""
import shutil
from pathlib import Path

import pytest

from harness.devices import GEARS, display_fixture, farm, lab_fixture, rendered  # noqa: F401

[SYSTEM_DRIVER] = Path("/usr/lib").glob("*/dri/swrast_dri.so")
LIBDRM = SYSTEM_DRIVER.parents[1] / "libdrm.so.2"
REPLAY = f"{shutil.which('glretrace')} -b {GEARS}"

# What Mesa does from 24.2 on.
IGNORING_DRIVERS_PATH = f"(unset LIBGL_DRIVERS_PATH; {REPLAY})"


def collect(warehouse, lab, device, display, command, files, status=0, put=shutil.copy):
    """Gives what is said beside the progress. The folder is reached by a symbolic link."""
    for place, library in files.items():
        (device.home / "mesa 24" / place).mkdir(parents=True, exist_ok=True)
        put(library, device.home / "mesa 24" / place / library.name)
    (device.home / "current").symlink_to("mesa 24")
    configuration = farm(device, command=command, environment=display.variables, repetitions=2,
                         builds=[{"name": "b1", "folder": "~/current"}])
    done = lab.collect(warehouse, configuration, status=status)
    assert device.leftovers() == []
    return [line for line in done.stderr.splitlines() if line.startswith(("warning", "error"))]


@pytest.mark.parametrize("put", [shutil.copy, lambda library, link: link.symlink_to(library)],
                         ids=["copy", "link"])
def test_the_driver_of_the_folder_runs(sqlite, lab, display, put):
    assert collect(sqlite, lab, lab.device("eve"), display, REPLAY, {"lib/dri": SYSTEM_DRIVER},
                   put=put) == []
    assert sqlite.sql("SELECT build, mode, status FROM runs") == [
        ("b1", "benchmark", "complete")] * 2


@pytest.mark.parametrize("shell", ["dash", "busybox", "mksh"])
def test_the_driver_of_the_system_does_not_pass_for_a_build(sqlite, lab, display, shell):
    eve = lab.device("eve", shell=shell)
    [error] = collect(sqlite, lab, eve, display, IGNORING_DRIVERS_PATH,
                      {"lib/dri": SYSTEM_DRIVER, "lib": LIBDRM}, status=4)
    assert f"it ran on {SYSTEM_DRIVER}, not on a driver in ~/current" in error
    assert sqlite.sql("SELECT id FROM runs") == []


def test_a_build_of_another_library_may_use_the_driver_of_the_system(sqlite, lab, display):
    assert collect(sqlite, lab, lab.device("eve"), display, IGNORING_DRIVERS_PATH,
                   {"lib": LIBDRM}) == []


@pytest.mark.parametrize("command, doubt", [
    (rendered(50), "it loaded nothing from ~/current"),
    (f"{IGNORING_DRIVERS_PATH} >/dev/null; {REPLAY}", f"~/current, it loaded {SYSTEM_DRIVER}"),
    (f'{rendered(50)}; exec rm "$LD_DEBUG_OUTPUT".*', "cannot check that the driver"),
], ids=["neither", "both", "no log"])
def test_a_doubt_about_the_driver_is_a_warning(sqlite, lab, display, command, doubt):
    [warning] = collect(sqlite, lab, lab.device("eve"), display, command,
                        {"lib/dri": SYSTEM_DRIVER})
    assert warning.startswith("warning") and doubt in warning
