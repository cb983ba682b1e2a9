"""gfxreconstruct and RenderDoc under `collect`. They are the real ones, on lavapipe."""
import csv
import json
import lzma
import os
import re
import shutil
import subprocess
import tarfile

import pytest

from harness import CAPTURES, ROOT
from harness.devices import GEARS, display_fixture, farm, lab_fixture, local  # noqa: F401
from harness.logs import tags
from harness.vulkan import (CUBE_FRAMES, LAVAPIPE, SCENE, WITHOUT_TEXTURES, Scene, record_cube,
                            slow_present)

SCRIPT = ROOT / "collect/device/time_draws.py"
MEASUREMENT_FILE = CAPTURES / "benchmarks/gfxrecon-2025.json"


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("scene"))


@pytest.fixture(scope="module")
def cube(tmp_path_factory, display):
    return record_cube(tmp_path_factory.mktemp("cube"), display)


def lavapipe(trace, **settings):
    return local(**{"workloads": [str(trace)], "environment": LAVAPIPE, **settings})


def history(count, first_bad, good, bad):
    return [{"name": f"b{number}", "environment": bad if number >= first_bad else good}
            for number in range(1, count + 1)]


def work_of(scene):
    return [(kind, markers, scene.hashes.get(shader)) for kind, markers, shader in SCENE]


def test_each_trace_gets_its_replayer_and_its_driver_s_tags(warehouse, lab, display, cube, scene):
    eve = lab.device("eve")
    variables = {**LAVAPIPE, **display.variables}
    lab.collect(warehouse, farm(eve, workloads=[str(GEARS), str(cube), str(scene.path)],
                                environment=variables), "--build-from", "driver_version")

    gl_info = subprocess.check_output(["glxinfo", "-B"], env={**os.environ, **variables}, text=True)
    mesa = re.search(r"OpenGL version string: .* Mesa (\S+)", gl_info)[1]
    assert warehouse.sql("SELECT workload, mode, build, status FROM runs ORDER BY id") == [
        ("gears.trace", "benchmark", mesa, "complete"),
        ("cube.gfxr", "benchmark", mesa, "complete"),
        ("scene.rdc", "renderdoc", mesa, "complete")]
    assert warehouse.value(
        "SELECT value FROM measurements WHERE run_id = 2 AND metric = 'frames'") == CUBE_FRAMES
    assert warehouse.sql("SELECT kind, label, shader FROM work_items WHERE duration_ns > 0 "
                         "ORDER BY start_ns") == work_of(scene)
    gl, *vulkan = (tags(warehouse, run) for run in [1, 2, 3])
    for each in vulkan:
        assert (each["renderer"], each["vulkan_driver"]) == (gl["renderer"], "llvmpipe")
        assert re.fullmatch(r"1\.\d\.\d+", each["vulkan_version"]) and "gl_version" not in each
    assert eve.leftovers() == []


def test_regressions_names_the_shader_that_a_driver_setting_slowed(sqlite, lab, scene):
    builds = history(8, 5, WITHOUT_TEXTURES, {})
    lab.collect(sqlite, farm(lab.device("eve"), workloads=[str(scene.path)], builds=builds,
                             environment=LAVAPIPE, repetitions=3, monitor=False))
    assert {(row["build"], row["function"], row["shader"]) for row in sqlite.rows("regressions")
            if row["shader"]} == {("b5", "vkCmdDraw", scene.hashes["water.frag"])}


def bisect(warehouse, configuration):
    names = [build["name"] for build in configuration["builds"]]
    warehouse.write("farm.json", json.dumps(configuration))
    warehouse.write("builds.txt", "\n".join(names) + "\n")
    [row] = warehouse.rows("bisect", "farm.json", names[0], names[-1], "--list", "builds.txt")
    return row


def test_bisect_names_the_build_and_the_shader(sqlite, scene):
    row = bisect(sqlite, lavapipe(scene.path, builds=history(4, 3, WITHOUT_TEXTURES, {})))
    assert (row["build"], row["shader"]) == ("b3", scene.hashes["water.frag"])


def test_bisect_follows_the_frame_rate_of_gfxreconstruct(sqlite, cube, display, tmp_path):
    row = bisect(sqlite, lavapipe(cube, builds=history(3, 3, {}, slow_present(tmp_path)),
                                  environment={**LAVAPIPE, **display.variables}))
    assert (row["build"], row["metric"]) == ("b3", "fps")


def gate(warehouse, lab, configuration):
    return lab.collect(warehouse, configuration, "--until-decided", "--build", "b2", "--baseline",
                       "build=b1", status=1).rows


def test_the_gate_fails_a_build_for_its_shader(sqlite, lab, scene):
    rows = gate(sqlite, lab, lavapipe(scene.path, builds=history(2, 2, WITHOUT_TEXTURES, {})))
    assert (scene.hashes["water.frag"], "worse") in {(row["shader"], row["verdict"])
                                                     for row in rows}


def test_the_gate_fails_a_build_for_its_frame_rate(sqlite, lab, cube, display, tmp_path):
    rows = gate(sqlite, lab, lavapipe(cube, builds=history(2, 2, {}, slow_present(tmp_path)),
                                      environment={**LAVAPIPE, **display.variables}))
    assert ("fps", "worse") in {(row["metric"], row["verdict"]) for row in rows}


def test_the_script_runs_by_hand(sqlite, scene):
    table = subprocess.check_output([SCRIPT, "--replays", "1", scene.path], text=True,
                                    env={**os.environ, **LAVAPIPE, "HOME": str(sqlite.folder)})
    rows = csv.DictReader(line for line in table.splitlines() if not line.startswith("#"))
    assert [(row["kind"], row["markers"] or None, row["shader"] or None)
            for row in rows] == work_of(scene)
    sqlite.run("ingest", sqlite.write("scene.csv", table))
    assert sqlite.value("SELECT count(*) FROM work_items") == len(SCENE)


def test_what_renderdoc_cannot_do_is_a_failed_run(sqlite, lab, scene):
    cut = sqlite.write("cut.rdc", scene.path.read_bytes()[:500])
    assert "RenderDoc cannot replay" in lab.collect(sqlite, lavapipe(cut), status=4).stderr
    bare = sqlite.write("python", '#!/bin/sh\nexec /usr/bin/python3 -S "$@"\n')
    bare.chmod(0o755)
    done = lab.collect(sqlite, lavapipe(scene.path, renderdoc_python=str(bare)), status=4)
    assert "cannot import RenderDoc's module" in done.stderr
    assert sqlite.sql("SELECT mode, status FROM runs") == [("renderdoc", "failed")] * 2


def test_a_trace_is_known_by_its_content_however_it_is_packed(sqlite, lab, cube, scene):
    sqlite.write("frame.xz", lzma.compress(scene.path.read_bytes()))
    shutil.copy(cube, sqlite.folder / "misnamed.trace")
    with tarfile.open(sqlite.folder / "game.tar.gz", "w:gz") as archive:
        archive.add(cube, "game/cube.gfxr")
    plan = lab.collect(sqlite, local(workloads=["frame.xz", "misnamed.trace", "game.tar.gz"]),
                       "--dry-run").rows
    assert [row["command"].split()[0] for row in plan] == [
        "/usr/bin/python3", "gfxrecon-replay", "gfxrecon-replay"]


def test_debian_s_gfxreconstruct_has_no_frame_times_but_the_overlay_does(sqlite, lab, display,
                                                                         cube):
    done = lab.collect(sqlite, lavapipe(cube, measure=["frame-times", "overlay"],
                                        environment={**LAVAPIPE, **display.variables}), status=4)
    assert "has no --measurement-file and so gives no frame times" in done.stderr
    assert sqlite.sql("SELECT mode, status FROM runs") == [("mesa-overlay", "complete")]
    # The overlay's first row covers two frames.
    assert sqlite.value("SELECT count(*) FROM frames WHERE duration_ns > 0") == CUBE_FRAMES - 2


@pytest.mark.parametrize("arguments, frame_range", [
    ([], f"--measurement-frame-range 2-{CUBE_FRAMES + 1}"), (["--mfr", "10-15"], "--mfr 10-15")])
def test_a_newer_gfxreconstruct_is_asked_for_frame_times(sqlite, lab, cube, arguments, frame_range):
    eve = lab.device("eve")
    eve.tool("new replay", f"""
        [ "$1" != --help ] || {{ echo '  --measurement-file <file>'; exit 255; }}
        echo "$@" >arguments
        until [ "$1" = --measurement-file ]; do shift; done
        cp {MEASUREMENT_FILE} "$2"
        cat {MEASUREMENT_FILE.with_suffix(".txt")}""")
    lab.collect(sqlite, farm(eve, workloads=[str(cube)], arguments=arguments, monitor=False,
                             gfxrecon_replay="new replay"))
    assert (eve.home / "arguments").read_text().startswith(f"{frame_range} --measurement-file /")
    durations = json.loads(MEASUREMENT_FILE.read_text())["frame_range"]["frame_durations"]
    assert sqlite.sql("SELECT duration_ns FROM frames ORDER BY frame") == list(zip(durations))
    assert sqlite.sql("SELECT mode, status FROM runs") == [("benchmark", "complete")]


SUMMARY = """Devices:
GPU0:
    deviceType         = PHYSICAL_DEVICE_TYPE_CPU
    deviceName         = llvmpipe (LLVM 15.0.6, 256 bits)
GPU1:
    apiVersion         = 4206816 (1.3.224)
    deviceType         = PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
    deviceName         = AMD Radeon RX 6800 (RADV NAVI21)
    driverName         = radv
    driverInfo         = Mesa 24.1.0-devel (git-3f9c2ab)
"""
SECOND_GPU = "GPU2:\n\tdeviceType = PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU\n\tdeviceName = Other\n"


@pytest.mark.parametrize("more", ["", SECOND_GPU], ids=["one GPU", "two"])
def test_the_tags_are_those_of_the_first_real_gpu(sqlite, lab, more):
    eve = lab.device("eve")
    eve.tool("vulkaninfo", f"cat <<END\n{SUMMARY}{more}END")
    done = lab.collect(sqlite, farm(eve, workloads=[
        {"name": "job", "command": "true", "api": "vulkan"}], monitor=False))
    assert tags(sqlite).items() >= {
        "renderer": "AMD Radeon RX 6800 (RADV NAVI21)", "vulkan_driver": "radv",
        "vulkan_version": "1.3.224", "driver_version": "24.1.0-devel (git-3f9c2ab)"}.items()
    assert ("Vulkan has several GPUs" in done.stderr) == bool(more)


@pytest.mark.parametrize("magic, setting, message", [
    ("GFXR", {"pictures": True}, "pictures: gfxrecon-replay, which replays 'a', cannot take"),
    ("RDOC", {"pictures": {"every": 2}}, "pictures: RenderDoc, which replays 'a', cannot take"),
    ("GFXR", {"frame_loop": "1-2,3"}, "frame_loop: gfxrecon-replay, which replays 'a', cannot"),
    ("RDOC", {"measure": {"draws": "opengl: GPU Duration"}}, "cannot read metrics"),
    ("GFXR", {"measure": "cpu"}, "benchmark, frame-times, u-trace, intel-measure, overlay"),
    ("RDOC", {"measure": "overlay"}, "has only: gpu, u-trace, intel-measure\n"),
    ("at", {"measure": "overlay"}, "measure: glretrace, which replays 'a', has only"),
])
def test_what_a_replayer_cannot_do_is_refused(sqlite, lab, magic, setting, message):
    done = lab.collect(sqlite, lavapipe(sqlite.write("a", magic), **setting), "--dry-run", status=3)
    assert message in done.stderr
