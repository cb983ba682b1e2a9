"""u_trace and INTEL_MEASURE under `collect`. A stand-in for the driver hands out recordings."""
import pytest

from harness import CAPTURES, MODES, Warehouse
from harness.devices import display_fixture, farm, lab_fixture, local, rendered  # noqa: F401

U_TRACE = CAPTURES / "u-trace/iris-25.0.json"
OLD_U_TRACE = CAPTURES / "u-trace/iris-22.3.json"
INTEL_MEASURE = CAPTURES / "intel-measure/iris-25.0.csv"
PROFILE = MODES / "pgpu.txt"
WORK = "SELECT count(*), sum(self_ns) FROM work_items"


def replay_with(warehouse, lab, driver, measure, status=0, shell="dash", **settings):
    eve = lab.device("eve", shell=shell)
    eve.tool("glretrace", f'{driver}\n{rendered(50)}')
    done = lab.collect(warehouse, farm(eve, measure=measure, monitor=False, **settings),
                       status=status)
    assert eve.leftovers() == []
    return done


@pytest.mark.parametrize("measure, recording, driver, shell", [
    ("u-trace", U_TRACE, '[ "$MESA_GPU_TRACES" = print_json ] && cp {} "$MESA_GPU_TRACEFILE"',
     "dash"),
    ("u-trace", OLD_U_TRACE,
     '[ "$GPU_TRACE $GPU_TRACE_FORMAT" = "1 json" ] && cp {} "$GPU_TRACEFILE"', "mksh"),
    ("intel-measure", INTEL_MEASURE, 'cp {} "${{INTEL_MEASURE#draw,file=}}"', "busybox"),
], ids=["u_trace", "u_trace of 22.3", "INTEL_MEASURE"])
def test_the_recording_and_the_frame_rate_are_one_run(sqlite, lab, measure, recording, driver,
                                                      shell):
    replay_with(sqlite, lab, driver.format(recording), measure, shell=shell, repetitions=2,
                keep="kept")
    by_hand = Warehouse(sqlite.folder / "by-hand.db", sqlite.folder)
    by_hand.run("ingest", recording)

    assert sqlite.sql("SELECT mode, status FROM runs") == [(measure, "complete")] * 2
    assert sqlite.sql(f"{WORK} GROUP BY run_id") == by_hand.sql(WORK) * 2
    assert sqlite.sql("SELECT value FROM measurements WHERE metric = 'fps'") == [(50,)] * 2
    assert [path.read_bytes() for path in (sqlite.folder / "kept").iterdir()] == [
        recording.read_bytes()] * 2


def test_the_environment_may_choose_what_intel_measure_times(sqlite, lab):
    replay_with(sqlite, lab, f'cp {INTEL_MEASURE} "${{INTEL_MEASURE#draw,count=9,file=}}"',
                "intel-measure", environment={"INTEL_MEASURE": "draw,count=9"})


def test_a_real_driver_that_records_nothing_fails_its_runs(sqlite, lab, display):
    done = lab.collect(sqlite, local(measure=["u-trace", "intel-measure"],
                                     environment=display.variables), status=4)
    assert "u_trace recorded nothing" in done.stderr
    assert "INTEL_MEASURE recorded nothing" in done.stderr
    assert sqlite.sql("SELECT mode, status FROM runs ORDER BY id") == [
        ("u-trace", "failed"), ("intel-measure", "failed")]


@pytest.mark.parametrize("driver, measure, settings, problem", [
    ('printf "[\\n]\\n" >"$GPU_TRACEFILE"', "u-trace", {}, "u_trace recorded nothing"),
    (f'cp {U_TRACE} "$GPU_TRACEFILE"; cat {PROFILE}; exit', "u-trace", {},
     "a profile, which does not combine with u-trace"),
    (":", "intel-measure", {"work_folder": "~/a,b"}, "give another work_folder"),
], ids=["no events", "a profile too", "a comma"])
def test_a_failure_says_why(sqlite, lab, driver, measure, settings, problem):
    assert problem in replay_with(sqlite, lab, driver, measure, status=4, **settings).stderr
    assert sqlite.sql("SELECT mode, status FROM runs") == [(measure, "failed")]
