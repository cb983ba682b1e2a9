"""The table that framehouse-renderdoc writes."""
import csv

import pytest

from harness import CAPTURES

SCENE = (CAPTURES / "renderdoc/scene.csv").read_text()
HEADER = "event_id,kind,markers,shader,median_gpu_ns\n"
ITEMS = "SELECT kind, label, shader, duration_ns FROM work_items ORDER BY start_ns"


def items_of(text):
    rows = csv.DictReader(line for line in text.splitlines() if not line.startswith("#"))
    return [(row["kind"], row["markers"] or None, row["shader"] or None, int(row["median_gpu_ns"]))
            for row in rows]


@pytest.mark.parametrize("name", ["scene.csv", "vkcube.csv"])
def test_each_row_is_a_work_item_of_one_frame(warehouse, name):
    path = CAPTURES / "renderdoc" / name
    warehouse.run("ingest", path)
    items = items_of(path.read_text())
    total_ns = sum(item[-1] for item in items)
    assert warehouse.sql(ITEMS) == items
    assert warehouse.sql("SELECT frame, gpu_ns, duration_ns FROM frames") == [(0, total_ns, None)]
    assert warehouse.sql("SELECT mode, status FROM runs") == [("renderdoc", "complete")]
    assert warehouse.value("SELECT value FROM tags WHERE key = 'renderdoc_version'") == "1.24"


@pytest.mark.parametrize("lost", [3, len(SCENE.splitlines(keepends=True)[-1])],
                         ids=["digits", "a row"])
def test_a_cut_table_keeps_its_whole_rows(sqlite, lost):
    sqlite.run("ingest", sqlite.write("scene.csv", SCENE[:-lost]))
    assert sqlite.sql(ITEMS) == items_of(SCENE)[:-1]
    assert sqlite.value("SELECT status FROM runs") == "incomplete"


def test_a_draw_without_a_time_is_counted_and_one_of_no_length_is_not_nested(sqlite):
    done = sqlite.run("ingest", sqlite.write(
        "a.csv", HEADER + "1,vkCmdDraw,a,,\n2,vkCmdDraw,b,,0\n3,vkCmdDraw,c,,70\n"))
    assert "RenderDoc gave no time for event 1" in done.stderr
    assert sqlite.sql("SELECT label, depth, self_ns FROM work_items ORDER BY label") == [
        ("b", 0, 0), ("c", 0, 70)]


def test_a_table_without_times_is_a_failed_run(sqlite):
    sqlite.run("ingest", sqlite.write("a.csv", HEADER + "1,vkCmdDraw,,,\n"), status=None)
    assert sqlite.sql("SELECT status FROM runs") == [("failed",)]


@pytest.mark.parametrize("text, message", [
    (HEADER + "1,vkCmdDraw,,,fast\n", "a.csv:2: "),
    (HEADER + "1,,,,5\n", "a.csv:2: the row has no kind"),
    (HEADER + "1,vkCmdDraw,,1.2E+15,5\n", "a.csv:2: '1.2E+15' is no shader's hash"),
    ("event_id,kind,median_gpu_ns\n1,vkCmdDraw,5\n", "no column 'markers'"),
    (SCENE * 2, "a file holds one frame"),
], ids=["time", "kind", "shader", "header", "twice"])
def test_a_damaged_table_is_refused(sqlite, text, message):
    assert message in sqlite.run("ingest", sqlite.write("a.csv", text), status=3).stderr
