"""u_trace's events become the same work items in each of its forms."""
import json
import re
from collections import defaultdict

import pytest

from harness import CAPTURES
from harness.logs import diagnostics, ingest, items
from harness.mesa_timings import FORMS, Context, event, write_u_trace

SAMPLES = CAPTURES / "u-trace"
EVENTS = {".json": r'"event": "(?P<name>\w+)",\n"time_ns": "(?P<ns>\d+)"',
          ".txt": r"(?P<ns>\d{16}) +\S+ (?P<name>\w+)", ".csv": r",(?P<ns>\d+),(?P<name>[a-z]\w+),"}


@pytest.fixture(params=FORMS)
def form(request):
    return request.param


def load(warehouse, *texts, status=0):
    return ingest(warehouse, "".join(texts), name="trace", status=status)


def one_batch(form, *events):
    context = Context(form)
    return context.start() + context.batch(list(events)) + context.end()


def frames(warehouse):
    return [frame for frame, in items(warehouse, "frame")]


class Player:
    """Lets contexts draw in turn: a draw of 100 ns in each batch."""

    def __init__(self):
        self.now = 1000

    def draw(self, context, *more):
        self.now += 1000
        return context.batch([event(self.now, "start_draw"), event(self.now + 100, "end_draw"),
                              *(event(self.now + 200, name) for name in more)])

    def frames(self, context, count):
        return "".join(self.draw(context) + context.end_frame() for _ in range(count))


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*[nvt]")), ids=lambda path: path.name)
def test_samples_give_an_item_for_each_pair(warehouse, path):
    begun, pairs = defaultdict(list), []
    for found in re.finditer(EVENTS[path.suffix], path.read_text()):
        phase, _, kind = found["name"].removeprefix("intel_").partition("_")
        if phase in ("begin", "start"):
            begun[kind].append(int(found["ns"]))
        elif phase == "end":
            pairs.append((kind, begun[kind][-1], int(found["ns"]) - begun[kind].pop()))
    assert "warning" not in warehouse.run("ingest", path).stderr
    assert sorted(items(warehouse, "kind, start_ns, duration_ns")) == sorted(pairs)
    assert set(frames(warehouse)) == ({0, 1, 2} if "turnip" in path.name else {None})
    assert warehouse.sql("SELECT mode, status FROM runs") == [("u-trace", "complete")]


def test_the_forms_agree(sqlite):
    for form in FORMS:
        write_u_trace(sqlite.folder / form, 2501, form)
        assert "warning" not in sqlite.run("ingest", form).stderr
    first, *others = (items(sqlite, "frame, depth, kind, shader, start_ns, self_ns", run)
                      for run in (1, 2, 3))
    assert len(first) == 2501 and others == [first, first]
    assert sqlite.sql("SELECT frame, gpu_ns FROM frames WHERE run_id = 1") == [
        (frame["frame"], sum(batch["duration_ns"] for batch in frame["batches"]))
        for frame in json.loads((sqlite.folder / "json").read_text())]


def test_kinds_lose_their_prefixes_and_keep_their_shaders(sqlite, form):
    sha1 = "5f" * 20
    assert "warning" not in load(sqlite, one_batch(
        form, event(10, "intel_begin_draw"), event(11, "framebuffer", width=4),
        event(12, "start_tile"),
        event(20, "intel_end_draw", count=3, vs_hash="0x1", fs_hash="0xbeef"),
        event(30, "si_begin_compute"), event(40, "si_end_compute", cs_hash=0, shader_id=4),
        event(50, "start_compute", cs_sha1=sha1), event(60, "end_compute"),
        event(70, "radv_begin_DrawIndexed", vs_sha1=sha1, fs_sha1=""),
        event(80, "radv_end_DrawIndexed"), event(90, "begin_sync_end_x"),
        event(99, "end_sync_end_x")))
    assert items(sqlite, "kind, shader") == [
        ("draw", "0xbeef"), ("compute", None), ("compute", sha1), ("DrawIndexed", None),
        ("sync_end_x", None)]


@pytest.mark.parametrize("label", ["Shadows", 'The "sky", {lit}, fs_hash=0x1', "C:\\ré"])
def test_labels_are_read_unescaped(sqlite, form, label):
    load(sqlite, one_batch(
        form, event(10, "start_cmd_buffer_annotation", len=5, str=label, dummy=0),
        event(20, "end_cmd_buffer_annotation"), event(30, "intel_begin_cmd_buffer_annotation"),
        event(40, "intel_end_cmd_buffer_annotation", dummy=0, str=label)))
    assert items(sqlite, "label, shader") == [(label, None)] * 2


def test_a_long_or_broken_label_is_still_text(sqlite, form):
    text = one_batch(form, event(10, "start_annotation", str="?" + "é" * 300),
                     event(20, "end_annotation"))
    sqlite.run("ingest", sqlite.write("trace", text.encode().replace(b"?", b"\xff")))
    assert items(sqlite, "label") == [("\ufffd" + "é" * 99 + "\ufffd",)]


def test_pairs_need_not_nest_or_share_a_batch(sqlite, form):
    context = Context(form)
    load(sqlite, context.start(),
         context.batch([event(12, "begin_stall"), event(10, "begin_pass"), event(20, "end_stall")]),
         context.batch([event(30, "begin_draw"), event(40, "end_pass"), event(50, "end_draw")]))
    assert items(sqlite, "kind, duration_ns") == [("pass", 30), ("stall", 8), ("draw", 20)]


def test_what_makes_no_item_is_counted(sqlite, form):
    context = Context(form)
    odd = [event(0, "begin_blit"), event(5, "end_blit"), event(6, "end_pass"),
           event(7, "begin_copy"), event(2**64 - 1, "end_copy"),
           event(8, "intel_begin_queue_annotation"), event(9, "intel_end_queue_annotation"),
           *(event(10 + n, "begin_lost") for n in range(1200))]
    load(sqlite, context.start(), context.batch(odd), "Loading, please wait\n",
         Player().draw(context))
    assert items(sqlite, "kind") == [("draw",)]
    assert diagnostics(sqlite) == {"unpaired_events": 1201, "untimed_events": 2, "queue_labels": 1,
                                   "other_lines": 1}


@pytest.mark.parametrize("first", [0, 40])
def test_frames_count_from_the_first_in_the_file(sqlite, form, first):
    context = Context(form, frame=first)
    load(sqlite, context.start(), Player().frames(context, 3))
    assert frames(sqlite) == [0, 1, 2]
    assert sqlite.value("SELECT has_startup FROM captures") == (first == 0)


def test_a_context_that_follows_another_carries_on_counting(sqlite, form):
    player, contexts = Player(), [Context(form) for _ in range(3)]
    load(sqlite, *(context.start() + player.frames(context, count) + context.end()
                   for context, count in zip(contexts, [2, 2, 3])))
    assert frames(sqlite) == list(range(7))


def test_a_loading_context_counts_for_the_frame_in_progress(sqlite, form):
    player, main, loader = Player(), Context(form), Context(form)
    load(sqlite, main.start(), player.frames(main, 1), player.draw(main), loader.start(),
         player.draw(loader), player.draw(main), player.draw(loader), player.frames(main, 1),
         player.draw(main), player.draw(loader), loader.end(), player.frames(main, 2))
    assert frames(sqlite) == [0, 1, 1, 1, 1, 1, 2, 2, 2, 3]


@pytest.mark.parametrize("named", [False, True])
def test_contexts_that_draw_at_once_need_their_names(sqlite, form, named):
    player = Player()
    fast, slow = (Context(form, number if named else None) for number in (1, 2))
    load(sqlite, fast.start(), slow.start(), *(
        player.draw(fast) + player.frames(slow, 1) + player.frames(fast, 2) for _ in range(3)))
    assert frames(sqlite) == ([0, 0, 0, 1, 2, 2, 2, 3, 4, 4, 4, 5] if named else [None] * 12)
    assert diagnostics(sqlite) == ({} if named else {"unclear_frames": 1})


def test_intels_own_frame_event_is_believed_and_is_no_item(sqlite, form):
    player, context = Player(), Context(form)
    load(sqlite, context.start(), *(
        player.draw(context, *more) + context.end_frame()
        for more in [["intel_begin_frame"], ["intel_end_frame"], ["intel_end_frame"], []]))
    assert items(sqlite, "kind, frame") == [("draw", 0), ("draw", 0), ("draw", 1), ("draw", None)]


@pytest.mark.parametrize("cut_after", ["000000", "intel_end_dr", "0xbe"])
def test_a_cut_file_keeps_its_whole_items_and_frames(sqlite, form, cut_after):
    context = Context(form)
    whole = context.start() + Player().frames(context, 2)
    last = context.batch([event(8000, "intel_begin_batch"), event(8100, "intel_begin_blorp"),
                          event(8200, "intel_end_blorp"), event(8300, "intel_begin_draw"),
                          event(90_000_000, "intel_end_draw", fs_hash="0xbeef")])
    assert "cut off" in load(sqlite, whole, last[:last.rindex(cut_after) + len(cut_after)])
    assert items(sqlite, "kind, frame") == [("draw", 0), ("draw", 1), ("blorp", 2)]
    assert sqlite.sql("SELECT frame FROM frames WHERE partial = 1") == [(2,)]
    assert sqlite.value("SELECT status FROM runs") == "incomplete"


@pytest.mark.parametrize("name, resave", [
    ("turnip.json", lambda text: json.dumps(json.loads(text))),
    ("turnip.json", lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True)),
    ("iris-25.0.json", lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip()),
    ("iris-25.0.txt", lambda text: "Tuesday\r\n" + text.replace("\n", "\r\n\r\n").rstrip()),
    ("turnip-26.1.csv", lambda text: text.replace(",", ";").replace("frame", "Frame").rstrip()),
])
def test_a_file_that_was_saved_again_gives_the_same(sqlite, name, resave):
    sqlite.run("ingest", SAMPLES / name)
    load(sqlite, resave((SAMPLES / name).read_text()))
    columns = "frame, kind, start_ns, self_ns"
    assert items(sqlite, columns, 2) == items(sqlite, columns)
    assert sqlite.sql("SELECT DISTINCT status FROM runs") == [("complete",)]


@pytest.mark.parametrize("good, bad", [("7777", "77x7"), ("end_blit", "end_bl%t"), ("7777", "7\0")])
def test_a_damaged_event_is_refused_with_its_line(sqlite, form, good, bad):
    text = one_batch(form, event(10, "begin_blit"), event(7777, "end_blit"))
    line = text[:text.index(good)].count("\n") + 1
    named = int(re.search(r"trace:(\d+): ", load(sqlite, text.replace(good, bad, 1), status=3))[1])
    assert named - line in ((0, 1, 2) if form == "json" else (0,))


def test_a_json_event_without_its_time_is_refused(sqlite):
    text = one_batch("json", event(10, "begin_blit"), event(20, "end_blit"))
    assert 'no "time_ns"' in load(sqlite, re.sub('"time_ns.*\n', "", text, count=1), status=3)


def test_limits_and_empty_files_are_named(sqlite, form):
    many = one_batch(form, *(event(10, f"begin_kind{n}") for n in range(1001)))
    assert "more than 1000 kinds" in load(sqlite, many, status=3)
    assert "times no GPU work" in load(sqlite, one_batch(form, event(10, "surface")), status=3)
