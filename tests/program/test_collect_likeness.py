"""`collect` says when runs that pass for repetitions were not made alike."""
from harness.devices import farm, lab_fixture, rendered  # noqa: F401

GLXINFO = """
[ -e hung ] && renderer=llvmpipe || renderer='Mesa Intel(R) UHD Graphics 615'
echo "OpenGL renderer string: $renderer"
echo "OpenGL version string: 4.6 (Compatibility Profile) Mesa $(cat version)"
"""


def warnings(done):
    return [line for line in done.stderr.splitlines() if line.startswith("warning")]


def test_runs_of_another_environment_are_pointed_out(warehouse, lab):
    eve = lab.device("eve")

    def collect(environment, *words, **settings):
        configuration = farm(eve, command="echo Rendered 9 frames in 1 secs, average of $FPS fps",
                             environment=environment, **settings)
        return lab.collect(warehouse, configuration, "--build", "b1", *words)

    secret = "it's\nexport hunter2"
    assert not warnings(collect({"FPS": 100, "TOKEN": secret}))
    assert not warnings(collect({"TOKEN": secret, "FPS": "100"}))
    assert warnings(collect({"FPS": 100, "TOKEN": secret, "EMPTY": ""}))
    assert warnings(collect({}))
    assert "hunter2" not in str(warehouse.sql("SELECT * FROM tags"))
    for words in [["--dry-run"], []]:
        [warning] = warnings(collect({"FPS": 30, "TOKEN": secret}, *words))
        assert "another environment" in warning and '"variants"' in warning

    variants = [{"name": name, "environment": {"FPS": name}} for name in ["30", "100"]]
    done = collect({}, variants=variants)
    assert ([row["fps"] for row in done.rows], warnings(done)) == ([30, 100], [])

    warehouse.run("exclude", warning.split()[-1])
    done = collect({"FPS": 30, "TOKEN": secret})
    assert ([row["fps"] for row in done.rows], warnings(done)) == ([30], [])

    warehouse.run("relabel", "build=b1", "--untag", "environment_hash")
    assert not warnings(collect({"FPS": 1}))


def test_runs_of_another_driver_folder_or_glretrace_are_pointed_out(sqlite, lab):
    eve = lab.device("eve")
    for name in ["glretrace", "glretrace-12"]:
        eve.tool(name, rendered(50))
    assert not warnings(lab.collect(sqlite, farm(eve), "--build", "b1"))
    [warning] = warnings(lab.collect(sqlite, farm(eve, glretrace="glretrace-12"), "--build", "b1"))
    assert "replayed by glretrace," in warning
    [warning] = warnings(lab.collect(sqlite, farm(eve, builds=[{"name": "b1", "folder": "/opt"}])))
    assert "made with the system's driver" in warning


def test_repetitions_on_another_driver_are_pointed_out(sqlite, lab):
    eve = lab.device("eve")
    eve.tool("glxinfo", GLXINFO)
    configuration = farm(eve, command=rendered(50))
    said = []
    for version in ["24.0.5", "24.0.5", "24.1.0"]:
        (eve.home / "version").write_text(version)
        said.append(warnings(lab.collect(sqlite, configuration, "--build", "b1", "--more", 1)))
    assert said == [[], [], ["warning: eve: the repetitions of build b1 differ in driver_version: "
                             "'24.0.5' and '24.1.0'"]]


def test_a_fall_back_to_software_after_a_fault_is_noticed(sqlite, lab):
    eve = lab.device("eve")
    eve.tool("glxinfo", GLXINFO)
    command = f"[ -e ran -a ! -e hung ] && touch hung && exit 1; touch ran; {rendered(50)}"
    done = lab.collect(sqlite, farm(eve, command=command, repetitions=3), "--build", "b1", status=4)
    [warning] = warnings(done)
    assert "differ in renderer: 'Mesa Intel(R) UHD Graphics 615' and 'llvmpipe'" in warning
