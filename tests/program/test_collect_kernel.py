"""Kernel capture, on devices whose tracefs and recorders hand out real recordings."""
import subprocess

import pytest

from harness import GUEST, wait_until
from harness.devices import (GEARS, farm, lab_fixture, recorded_trace, rendered,  # noqa: F401
                             true_jobs)
from harness.kernel_traces import i915_perf_stream

EVENTS = ["gpu_scheduler/drm_run_job", "gpu_scheduler/drm_sched_job", "sched/sched_switch",
          "dma_fence/dma_fence_signaled"]
PERF_STREAM = i915_perf_stream(0)
CPUS = 12

# The recording comes in pieces, of which this puts the first before the CPUs' "pages".
TRACE_CMD = """
echo "$1" >>"$HOME/trace-cmd.log"
case $* in
"restore -c -k /dev/null -o "*) cp "$HOME/header" "$6" ;;
"restore -i "*) header=$3 output=$5 && shift 5 && cat "$header" "$@" >"$output" ;;
*) exit 1 ;;
esac
"""


def traceable(device, events=EVENTS):
    device.add_tracefs([*events, "irq/irq_handler_entry"], recorded_trace())
    whole = (GUEST / "k6.12-base.dat").read_bytes()
    (device.home / "header").write_bytes(whole[:-CPUS * 1000])
    for cpu in range(CPUS):
        folder = device.home / f"instance/per_cpu/cpu{cpu}"
        if cpu:
            folder.mkdir()
            (folder / "stats").write_text("entries: 0\n")
        (folder / "trace_pipe_raw").write_bytes(whole[(cpu - CPUS) * 1000:][:1000])
    device.tool("trace-cmd", TRACE_CMD)
    return device


def switched_on(instance):
    return sorted(str(switch.parent.relative_to(instance / "events"))
                  for switch in instance.glob("events/*/*/enable") if switch.read_text() == "1\n")


def test_the_host_is_traced_while_its_guest_replays(warehouse, lab):
    guest, host = lab.device("guest"), traceable(lab.device("host"))
    configuration = farm(guest, command=f"cp -r {host.instances}/* during; {rendered(50)}",
                         kernel={"folder": "traces", "buffer_kb": 123})
    configuration["devices"][0]["via"] = host.address
    lab.collect(warehouse, configuration, "--build", "b1")

    during = guest.home / "during"
    assert switched_on(during) == sorted(EVENTS)
    assert [(during / name).read_text() for name in
            ["tracing_on", "trace_clock", "buffer_size_kb"]] == ["1\n", "mono\n", "123\n"]
    assert (host.home / "removed/tracing_on").read_text() == "0\n"
    assert warehouse.sql("SELECT id, device, mode FROM runs") == [(1, "guest", "benchmark")]
    assert warehouse.value("SELECT count(*) FROM requests") == len(true_jobs())
    last_end_ns = max(int(job["hw_end_ns"]) for job in true_jobs())
    assert abs(warehouse.value("SELECT max(ended_at_ns) FROM requests")
               - (last_end_ns - 2.5e9)) < 0.3e9
    [kept] = warehouse.folder.glob("traces/job.*.guest.dat")
    assert kept.read_bytes() == (GUEST / "k6.12-base.dat").read_bytes()
    assert guest.leftovers() == host.leftovers() == []


def test_the_top_level_buffer_is_left_alone(sqlite, lab):
    """`trace-cmd extract` would empty it, even with -B."""
    eve = traceable(lab.device("eve"))
    eve.write("sys/kernel/tracing/buffer_subbuf_size_kb", 128)
    lab.collect(sqlite, farm(eve, command="true", kernel=True), "--build", "b1")
    assert set((eve.home / "trace-cmd.log").read_text().split()) == {"restore"}
    assert (eve.home / "removed/buffer_subbuf_size_kb").read_text() == "128\n"
    assert len(list(sqlite.folder.glob("kernel-traces/*.dat"))) == 1


def test_events_that_stay_in_the_buffer_fail_the_run(sqlite, lab):
    eve = traceable(lab.device("eve"))
    (eve.home / "instance/per_cpu/cpu3/stats").write_text("entries: 70\n")
    done = lab.collect(sqlite, farm(eve, command="true", kernel=True), "--build", "b1", status=4)
    assert "cannot save the trace" in done.stderr and eve.leftovers() == []


@pytest.mark.parametrize("tool", ["trace-cmd", "dd"])
def test_without_the_tools_the_text_is_taken(sqlite, lab, tool):
    eve = traceable(lab.device("eve"))
    eve.tool(tool, "exit 1")
    lab.collect(sqlite, farm(eve, command="true", kernel={"events": ["irq:*"]}), "--build", "b1")
    assert sqlite.value("SELECT count(*) FROM requests") == len(true_jobs())
    assert "irq/irq_handler_entry" in switched_on(eve.home / "removed")
    assert len(list(sqlite.folder.glob("kernel-traces/*.txt"))) == 1


def test_a_long_replay_that_fails_keeps_its_trace(sqlite, lab):
    guest = lab.device("guest")
    host = traceable(lab.device("host", settings="ClientAliveInterval 1\nClientAliveCountMax 2"))
    configuration = farm(guest, command="sleep 5; exit 1", kernel=True)
    configuration["devices"][0]["via"] = host.address
    assert "exit status 1" in lab.collect(sqlite, configuration, status=4).stderr
    assert sqlite.sql("SELECT status, count(*) FROM runs JOIN requests ON run_id = id "
                      "GROUP BY 1") == [("failed", len(true_jobs()))]


def test_the_tracepoints_are_checked(sqlite, lab):
    stock = traceable(lab.device("stock"), ["i915/i915_request_add"])
    full = traceable(lab.device("full"), ["i915/i915_request_add", "i915/i915_request_in"])
    phone = traceable(lab.device("phone"), ["kgsl/adreno_cmdbatch_retired"])
    bare = traceable(lab.device("bare"), ["sched/sched_switch"])
    configuration = farm(stock, full, phone, bare, lab.device("locked"), command="true")
    done = lab.collect(sqlite, configuration, "--kernel-trace", "--build", "b1", status=4)
    assert "stock: the kernel lacks i915's low-level" in done.stderr
    assert "full: the kernel lacks" not in done.stderr
    assert "the kernel has no GPU tracepoints" in done.stderr and bare.leftovers() == []
    assert "cannot reach tracefs" in done.stderr
    assert [row["runs"] for row in done.rows] == [1, 1, 1, 0, 0]


def test_the_capture_can_wait_for_enter(sqlite, lab):
    eve = traceable(lab.device("eve"))
    command = (f"cat {eve.instances}/*/tracing_on >before; "
               f"until grep -q 1 {eve.instances}/*/tracing_on; do sleep 0.05; done")
    with lab.start(sqlite, farm(eve, command=command), "--wait", "--build", "b1",
                   stdin=subprocess.PIPE) as process:
        assert "press Enter" in process.stderr.readline()
        wait_until(lambda: (eve.home / "before").exists() and (eve.home / "before").read_text())
        process.stdin.write("\n")
        process.stdin.flush()
        assert process.wait() == 0
    assert (eve.home / "before").read_text() == "0\n"


def test_the_capture_can_be_a_window_of_the_replay(sqlite, lab):
    eve = traceable(lab.device("eve"))
    command = "; ".join(f"until grep -q {state} {eve.instances}/*/tracing_on; do sleep 0.02; done"
                        for state in "010")
    lab.collect(sqlite, farm(eve, command=command, timeout=60, kernel={"delay": 1, "duration": 1}))
    assert sqlite.sql("SELECT status FROM runs") == [("complete",)]


def test_harvests_gpuvis_section(sqlite, lab):
    devices = [traceable(lab.device(name)) for name in ["looping", "plain"]]
    configuration = {"Harvest": {"traces": [str(GEARS)]}, "GpuVis": {
        "chromeosWorkingDir": "work", "localGpuVisDir": "vis", "frameLoop": "2-4,10",
        "runGpuVis": True, "chromeOSEnvVar": ["USE_I915_PERF=1", "I915_PERF_METRIC=ComputeBasic"]}}
    for number, (device, usage) in enumerate(zip(devices, ["--loop-begin=N", "--loop[=N]"]), 1):
        device.tool("glretrace", f"""[ "$1" != --help ] || exec echo '{usage}'
            until [ -s recorder ]; do sleep 0.05; done; echo "$@" >replayed; {rendered(50)}""")
        device.tool("i915-perf-recorder", f"""
import signal, sys, time
signal.signal(signal.SIGINT, lambda *_: sys.exit(open(sys.argv[-1], "wb", 0).write({PERF_STREAM})))
open("recorder", "w").write(" ".join(sys.argv[1:-1]))
time.sleep(100)""", interpreter="/usr/bin/python3")
        configuration[f"TargetDevice{number}"] = {"Device": {"name": device.name}, "Profile": {
            "sshConfig": {"addr": "127.0.0.1", "port": device.port, "username": "lab"},
            "profilerConfig": {"profCommand": "glretrace -b [[trace-file]] > [[prof-file]]"}}}
    viewer = sqlite.write("bin/gpuvis", '#!/bin/sh\necho "$@" >>opened\n')
    viewer.chmod(0o755)
    assert "only with --kernel-trace" in lab.collect(sqlite, configuration, "--dry-run").stderr
    done = lab.collect(sqlite, configuration, "--kernel-trace", "--build", "b1",
                       variables={"PATH": f"{viewer.parent}:/usr/bin:/bin"})

    assert [(device.home / "replayed").read_text().split()[:-1] for device in devices] == [
        ["-b", "--loop-begin=2", "--loop-end=4", "--loop-repeat-cnt=10"], ["-b"]]
    assert "plain: its glretrace has no --loop-begin" in done.stderr
    assert sorted(sqlite.sql("SELECT device, mode FROM runs")) == [
        ("looping", "benchmark+looped"), ("plain", "benchmark")]
    assert (devices[0].home / "recorder").read_text() == "-m ComputeBasic -k mono -o"
    assert sqlite.value("SELECT count(*) FROM captures WHERE format = 'i915-perf'") == 2
    assert [path.read_bytes() for path in sqlite.folder.glob("vis/*.i915-dat")] == [PERF_STREAM] * 2
    opened, kept = sqlite.folder / "opened", sorted(map(str, sqlite.folder.glob("vis/*")))
    wait_until(lambda: opened.exists() and sorted(opened.read_text().split()) == kept)
    assert [row["runs"] for row in done.rows] == [1, 1]
    assert devices[0].leftovers() == []
