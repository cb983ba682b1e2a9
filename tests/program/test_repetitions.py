"""One capture is one repetition, however it is relabelled and however often it is read."""
import gzip
import random

import pytest

from harness import CAPTURES, MODES, Warehouse
from harness.storage import contents, write_profile

MONITOR = CAPTURES / "monitors/intel_gpu_mon.log"
LABELS = "--workload", "game", "--build", "1"
TABLES = "captures frames measurements samples calls call_stats diagnostics".split()


def frame_log(frames):
    """A MangoHud log, and its frame rate."""
    draw, elapsed_ns = random.Random(1), 0
    lines = ["os,cpu,gpu,ram,kernel,driver,cpuscheduler\n", "Debian,cpu,gpu,1,6.1,Mesa,\n",
             "fps,frametime,cpu_load,gpu_load,cpu_temp,gpu_temp,elapsed\n"]
    for _ in range(frames):
        took_us = draw.randrange(5000, 15000)
        elapsed_ns += 1000 * took_us
        lines.append(f"{1e6 / took_us:.4f},{took_us / 1000},10,50,40,60,{elapsed_ns}\n")
    return "".join(lines), frames * 1e9 / elapsed_ns


def ingest_log(warehouse, name, frames, *more):
    return warehouse.run("ingest", *LABELS, warehouse.write(name, frame_log(frames)[0]), *more)


def fps_of_build(warehouse):
    return warehouse.sql("SELECT runs, value FROM series WHERE metric = 'fps'")


@pytest.mark.parametrize("lengths", [(3, 5, 8), (20, 300, 301), (1000, 4000, 9000)])
def test_a_grown_log_replaces_its_beginning(warehouse, lengths):
    ingest_log(warehouse, "game.csv", lengths[0], "--tag", "kept=yes")
    for frames in lengths[1:]:
        done = ingest_log(warehouse, f"renamed-{frames}.csv", frames)
        assert "replaces its beginning in run 1" in done.stderr
        assert fps_of_build(warehouse) == [(1, pytest.approx(frame_log(frames)[1]))]
        assert warehouse.sql("SELECT run_id, count(*) FROM frames GROUP BY 1") == [(1, frames)]
    assert warehouse.sql("SELECT run_id, value FROM tags WHERE key = 'kept'") == [(1, "yes")]
    warehouse.run("verify")


def test_a_grown_profile_leaves_what_the_whole_one_would(warehouse, tmp_path):
    write_profile(warehouse, "whole", frames=40)
    text = (tmp_path / "profiles/whole.prof").read_bytes()
    words = "ingest", *LABELS, "--one-run", "game.prof.gz", MONITOR
    for part in text[:len(text) // 3], text:
        warehouse.write("game.prof.gz", gzip.compress(part))
        warehouse.run(*words)
    fresh = Warehouse(tmp_path / "fresh.db", tmp_path)
    fresh.run(*words)
    assert warehouse.sql("SELECT id, status FROM runs") == [(1, "complete")]
    grown, expected = contents(warehouse, TABLES), contents(fresh, TABLES)
    assert [grown[table] for table in TABLES] == [expected[table] for table in TABLES]
    warehouse.run("verify")


def test_a_grown_log_stays_in_the_run_that_it_was_added_to(warehouse):
    warehouse.run("ingest", *LABELS, MODES / "pcpu.txt")
    for frames in 10, 200:
        warehouse.run("ingest", "--run", 1, warehouse.write("game.csv", frame_log(frames)[0]))
    assert warehouse.sql("SELECT run_id, frames FROM captures ORDER BY id") == [(1, 20), (1, 200)]


def test_a_pruned_run_can_grow(warehouse):
    ingest_log(warehouse, "game.csv", 10)
    warehouse.run("prune", "build=1", "--before", "2100-01-01")
    ingest_log(warehouse, "game.csv", 200)
    assert fps_of_build(warehouse) == [(1, pytest.approx(frame_log(200)[1]))]
    warehouse.run("verify")


def test_appended_replays_are_each_stored_once(sqlite):
    replay = (MODES / "pcpu.txt").read_text()
    for count in 1, 2, 3:
        sqlite.run("ingest", *LABELS, sqlite.write("all.txt", replay * count))
        assert sqlite.value("SELECT count(*) FROM runs") == count


def test_only_an_exact_beginning_under_the_same_labels_is_replaced(sqlite):
    text = frame_log(300)[0]
    sqlite.run("ingest", *LABELS, sqlite.write("edited.csv", text[:-2] + "1\n"))
    sqlite.run("ingest", *LABELS, "--device", "other", sqlite.write("other.csv", text))
    assert "replaces" not in ingest_log(sqlite, "game.csv", 400).stderr
    assert sqlite.sql("SELECT frames FROM captures ORDER BY id") == [(300,), (300,), (400,)]


def test_a_beginning_that_comes_second_is_pointed_out(sqlite):
    ingest_log(sqlite, "game.csv", 400)
    assert "run 1 has the same labels" in ingest_log(sqlite, "part.csv", 300).stderr


def ingest_on(warehouse, device, *more):
    warehouse.run("ingest", *LABELS, "--device", device, "--one-run", MODES / "pcpu.txt", *more)


def test_relabelling_onto_the_same_content_folds_the_runs(warehouse):
    ingest_on(warehouse, "lab", "--tag", "fan=on")
    ingest_on(warehouse, "lab-typo", "--tag", "fan=off", "--tag", "room=2")
    ingest_on(warehouse, "lab-other-typo")
    done = warehouse.run("relabel", 3, 2, "--device", "lab")
    assert done.stderr.count("same content and labels as run 1") == 2
    assert warehouse.sql("SELECT DISTINCT run_id FROM calls") == [(1,)]
    assert warehouse.sql("SELECT DISTINCT runs FROM series") == [(1,)]
    assert warehouse.sql("SELECT run_id, key, value FROM tags ORDER BY key") == [
        (1, "fan", "on"), (1, "room", "2")]
    warehouse.run("verify")


def test_folding_loses_no_capture(warehouse):
    ingest_on(warehouse, "lab")
    ingest_on(warehouse, "typo", MONITOR)
    warehouse.run("relabel", 2, "--device", "lab")
    assert warehouse.sql("SELECT run_id, count(*) FROM captures GROUP BY 1") == [(2, 2)]

    ingest_on(warehouse, "typo", warehouse.write("game.csv", frame_log(10)[0]))
    assert "exclude one first" in warehouse.run("relabel", 3, "--device", "lab", status=2).stderr
    assert warehouse.sql("SELECT id, device FROM runs ORDER BY id") == [(2, "lab"), (3, "typo")]
    warehouse.run("exclude", 2)
    warehouse.run("relabel", 3, "--device", "lab")

    copy = Warehouse(warehouse.folder / "copy.db", warehouse.folder)
    for _ in range(2):
        warehouse.run("copy", warehouse.location, copy.location)
        assert copy.sql("SELECT excluded FROM runs ORDER BY id") == [(1,), (0,)]


def test_repetitions_on_different_renderers_are_pointed_out(sqlite):
    sqlite.run("ingest", "-", input="build,metric,value,renderer,job\n1,fps,60,UHD,7\n"
               "1,fps,61,UHD,8\n2,fps,59,UHD,9\n2,fps,8,llvmpipe,10\n")
    for words in ["compare", "build=1", "build=2"], ["check", "build=2"]:
        said = sqlite.run(*words, status=None).stderr
        assert said.count("differ in their tag") == 1
        assert "in build 2 differ in their tag renderer" in said
