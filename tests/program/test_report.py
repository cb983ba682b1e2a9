"""What the report's views show and where they lead, as a file and from the server."""
import csv
import re
import shlex
import statistics

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from harness import BEACH, CAPTURES, HISTORY, gl_scenes
from harness.commits import SimulatedDriver
from harness.firefox import Firefox
from harness.gpu_work import SCENE, write_scene
from harness.pages import (browser_fixture, file_page_fixture, page_fixture,  # noqa: F401
                           results, served_page_fixture, step_at_six)
from harness.server import serve

KERNEL = CAPTURES / "kernel"
VIRTUAL = KERNEL / "i915/sim-virtual.perf.txt"
HOSTILE = "\"'</script><img src=x onerror=alert(1)>{{}}\x1b[31m"
PREEMPTED_PHASE = 5


def store_beach(warehouse):
    """From b4 on, the water's shader is slower."""
    warehouse.run("ingest", "--device", "lab", "--workload", "beach", BEACH / "beach.trace")
    warehouse.run("ingest", "--device", "lab", "--workload", "beach", "--layout", "{build}/*",
                  BEACH)


def test_from_a_regression_to_its_culprit(warehouse, page):
    warehouse.run("ingest", "--device", "lab", "--workload", "desktop", "--layout", "{build}/*",
                  HISTORY / "desktop")
    warehouse.run("ingest", "--device", "lab", "--workload", "gears", "--build", "b12",
                  HISTORY / "gears/b12")
    page.open(warehouse)
    [regression] = page.table("Open regressions")
    assert regression["builds"] == "b07 → b08"
    assert regression["culprit"].startswith("glBindTexture")
    assert [(row[""], row["lab"][:2]) for row in page.table("Build b12")] == [
        ("desktop", "re"), ("gears", "ok")]
    page.wait(lambda: len((page.find("polyline").get_attribute("points") or "").split()) == 12)

    assert page.follow(regression["metric"]) == "desktop on lab"
    assert "The time of glBindTexture" in page.find("main").text
    assert [(step["builds"], step["direction"]) for step in page.table("Steps")] == [
        ("b07 → b08", "worse")]
    assert page.follow("→") == "Step at b08: desktop on lab"
    assert page.follow("Compare b07 with b08") == "b07 → b08: desktop on lab"
    assert page.table("Culprits")[0]["function"] == "glBindTexture"
    assert page.table("By function")[0]["calls b08"] == "828"
    assert {row["program"] for row in page.table("By program")} == {"0", "1"}

    page.within("Frame by frame", ".chart").send_keys(Keys.END)
    assert re.fullmatch(r"frame 99\nb07: [\d.]+ ms\nb08: [\d.]+ ms", page.tooltip())
    frame = page.table("By frame")[0]["frame"]
    assert page.leave(page.within("By frame", "td a").click) == f"Frame {frame}: desktop on lab"
    assert f"framehouse frame 19 {frame} 22" in page.commands()
    if page.is_live:
        assert "glBindTexture" in {row["function"] for row in page.table("What grew most")}
    assert page.follow("run 22") == "Run 22: desktop on lab"
    assert page.table("Costliest calls")
    assert page.leave(page.browser.back).startswith("Frame")


def test_a_regression_opens_the_evidence_of_all_builds(sqlite, page):
    """One run a build, scattered so that the two at the step alone prove nothing."""
    times = [100, 104, 96, 102, 98, 101, 99, 103, 97, 105, 112, 118, 115, 119, 113, 117, 116, 114]
    results(sqlite, [("eve", "game", n, "time_ns", ms * 10**6) for n, ms in enumerate(times, 1)])
    page.open(sqlite)
    assert page.follow("→") == "Step at 11: game on eve"
    columns = "from", "to", "builds", "lowest median", "highest median"
    assert [tuple(map(side.get, columns)) for side in page.table("The two sides")] == [
        ("1", "10", "10", "96.0 ms", "105 ms"), ("11", "18", "8", "112 ms", "119 ms")]
    change = statistics.median(times[10:]) / statistics.median(times[:10]) - 1
    assert page.find(".tile").text == f"{change:+.1%}\nworse"
    page.follow("Compare 10 with 11")
    assert f"there is a step here: time_ns {change:+.1%}" in page.find("main").text


def test_each_figure_of_a_build_is_labelled_and_the_same_at_any_size(sqlite, file_page):
    runs = {1: [10, 20, 160], 2: [40, 50, 500]}
    results(sqlite, [("eve", "game", build, "time_ns", ms * 10**6)
                     for build in runs for ms in runs[build]])
    means = [f"{statistics.geometric_mean(times):.3g} ms" for times in runs.values()]
    for size in "0", "8MB":
        file_page.open(sqlite, "--size", size)
        file_page.follow("ok")
        assert [(row["median"], row["mean"]) for row in file_page.table("Builds")] == [
            ("50.0 ms", means[1]), ("20.0 ms", means[0])]
        file_page.follow("with 1")
        [row] = file_page.table("Measurements")
        assert (row["mean 1"], row["mean 2"], row["ratio"]) == (*means, "3.150")


def test_numbers_read_as_on_the_command_line(sqlite, page):
    expected = {"a_ns": (7, "7 ns"), "b_ns": (999.7, "1.00 µs"), "c_ns": (23_849_000, "23.8 ms"),
                "d_bytes": (1000, "1000 B"), "e_bytes": (5.5 * 2**20, "5.50 MiB"),
                "f_pct": (12.34, "12.3%"), "fps": (0.01234, "0.0123 fps"),
                "g": (1234.5678, "1234.57"), "h_ns": (7125, "7.12 µs")}
    results(sqlite, [("eve", "game", 1, name, value) for name, (value, _) in expected.items()])
    page.open(sqlite)
    for run, (name, (_, text)) in enumerate(expected.items(), 1):
        page.visit(f"#run?id={run}")
        assert page.table("Measurements") == [{"metric": name, "value": text}]
        assert text in sqlite.run("show", run).stdout
    assert page.with_module("numbers.js", "return [-950, 0, 899, 950, 32900].map("
                            "percent => module.readableChange(percent))") == [
        "-950.0%", "+0.0%", "+899.0%", "10.5x", "330x"]


def test_the_guilty_shader_is_near(warehouse, page):
    store_beach(warehouse)
    page.open(warehouse, "--size", 0)
    assert page.follow("source").startswith("Shader ")
    assert gl_scenes.WATER.strip() in [
        source.get_attribute("textContent").strip() for source in page.all("pre")]
    assert [row["build"] for row in page.table("Cost")] == ["b1", "b2", "b3", "b4", "b5", "b6"]
    assert page.within("History", "canvas") and page.table("Used in")[0]["workload"] == "beach"
    assert page.leave(page.within("Steps", "td a").click) == "Step at b4: beach on lab"
    page.follow("alone")
    assert [title.text for title in page.all("h3")] == ["CPU time per frame", "Frame time"]


def test_a_shaders_statistics_stand_beside_its_source(sqlite, page):
    store_beach(sqlite)
    [event] = sqlite.rows("regressions")
    for build, instructions in ("b3", 40), ("b4", 400):
        sqlite.run("ingest", "--device", "lab", "--build", build, sqlite.write(
            "statistics.txt", f"{event['shader']} - FS shader: {instructions} inst\n"))
    page.open(sqlite)
    page.follow("source")
    assert [(row["build"], row["instructions"]) for row in page.table("Statistics")] == [
        ("b3", "40"), ("b4", "400")]


@pytest.mark.parametrize("is_live", [False, True])
def test_the_main_path_in_firefox(sqlite, tmp_path, is_live):
    store_beach(sqlite)
    sqlite.run("report", "-o", "report.html")
    with serve(sqlite) as address, Firefox(tmp_path / "profile") as firefox:
        firefox.ask("Navigate", url=address if is_live else (tmp_path / "report.html").as_uri())
        firefox.click("//a[contains(., 'slower calls')]")
        assert firefox.text("//h1[contains(., 'Step')]") == "Step at b4: beach on lab"
        firefox.ask("ElementSendKeys", id=firefox.find("//*[@class='chart']"), text=Keys.END)
        assert firefox.text("//*[@id='tooltip']").startswith("build b6\nmedian: ")
        firefox.click("//a[contains(., 'alone')]")
        firefox.click("//section[@aria-label='Culprits']//td[@data-title='shader']/a")
        assert firefox.text("(//pre)[last()]").split() == gl_scenes.WATER.split()
        firefox.ask("Back")
        assert firefox.text("//h1[contains(., '→')]") == "b3 → b4: beach on lab"


def test_a_shift_of_a_whole_device(sqlite, page):
    results(sqlite, [row for game in "abcd" for row in step_at_six("eve", game)])
    page.open(sqlite)
    assert page.follow("all workloads of the device") == "Step at 6: all of eve"
    assert page.facts()["Evidence"].startswith("it may be the machine or the build")
    assert sorted((row["workload"], row["change"]) for row in page.table("All that moved")) == [
        (game, "+50.0%") for game in "abcd"]


def test_a_changed_picture(sqlite, page):
    for build, look in ("b1", "aaaaa"), ("b2", "aabab"):
        sqlite.run("ingest", "--device", "lab", "--workload", "game", "--build", build,
                   sqlite.write("md5", "".join(letter * 32 + "\n" for letter in look)))
    page.open(sqlite)
    assert page.follow("rendering changed") == "Step at b2: game on lab"
    assert page.facts()["Picture"] == "2 of 5 frames look different, from frame 2"


def test_a_bisection(warehouse, page):
    driver = SimulatedDriver(warehouse)
    driver.change_from("c19", glClear=1.25)
    warehouse.run("bisect", "farm.json", "c01", "c32", "--list", "commits.txt")
    page.open(warehouse)
    assert page.table("Bisections")[0]["first bad"] == "c19"
    assert page.leave(page.within("Bisections", "td a").click).startswith("Bisection of c01")
    assert "the first bad commit is c19" in page.facts()["Conclusion"]
    replays = page.table("Replays")
    assert [row["commit"] for row in replays] == [build for build, _ in driver.replays()]
    assert all((float(row["against the good end"][:-1]) > 12) == (row["commit"] >= "c19")
               for row in replays)
    assert page.follow("Compare c18 with c19").startswith("c18 → c19")


def test_devices_with_other_build_names_are_not_missing(sqlite, page):
    results(sqlite, [("eve", "game", f"a{n}", "fps", 60) for n in range(3)]
            + [("kevin", "game", f"b{n}", "fps", 60) for n in range(3)])
    page.open(sqlite)
    assert [cell[:2] for cell in page.table("Each device")[0].values()] == ["ga", "ok", "ok"]
    assert [label.text for label in page.all(".matrix th small")] == ["a2 on main", "b2 on main"]


def test_names_are_text_in_every_view(sqlite, page):
    results(sqlite, step_at_six(HOSTILE, HOSTILE, "{}<img src=x>"))
    sqlite.run("ingest", VIRTUAL, "--device", HOSTILE, "--build", "10<img src=x>",
               "--tag", "note=" + HOSTILE)
    sqlite.run("triage", 1, "investigating", "--note", HOSTILE, "--bug", "javascript:alert(1)")
    page.open(sqlite, "device=" + HOSTILE)
    for link in "Overview", "time_ns", "→", "alone", "Histories", "Runs", "timeline":
        page.follow(link)
        assert HOSTILE.replace("\x1b", "\\x1b") in page.find("main").text
        assert not page.all("img, a[href^=javascript]")


def test_a_selection_and_a_size_narrow_a_file(sqlite, file_page):
    results(sqlite, step_at_six("eve", "game") + step_at_six("secret-board", "game"))
    file_page.open(sqlite, "device=eve,build=3", "--size", 0)
    assert "secret-board" not in (sqlite.folder / "report.html").read_text()
    assert file_page.table("Build 3")[0]["eve"].startswith("ok")
    file_page.follow("time_ns")
    file_page.follow("with 8")
    assert "framehouse compare workload=game,device=eve" in file_page.commands()[0]
    file_page.leave(file_page.find(".subtitle a").click)
    assert file_page.table("Measurements") == [{"metric": "time_ns", "value": "149 ms"}]
    assert file_page.visit("#run?id=31") == "This cannot be shown"
    assert "such as 8MB" in sqlite.run("report", "--size", "8 apples", "-o", "-", status=2).stderr


def test_a_server_shows_any_build_and_what_is_new(warehouse, served_page):
    results(warehouse, step_at_six("eve", "game"))
    served_page.open(warehouse)
    served_page.leave(lambda: Select(served_page.find("select")).select_by_visible_text("3"))
    assert served_page.table("Build 3")[0]["eve"].startswith("ok")
    served_page.follow("Runs")
    served_page.leave(lambda: Select(served_page.find("select")).select_by_visible_text("2"))
    assert [row["run"] for row in served_page.table("Runs")] == ["6", "5", "4"]
    results(warehouse, [("eve", "other", 11, "fps", 60)])
    assert served_page.leave(lambda: served_page.find("form input").send_keys("31\n")) == (
        "Run 31: other on eve")


def test_a_kernel_trace_has_what_the_commands_give(warehouse, page):
    trace = KERNEL / "i915/sim-virtual-preempted.perf.txt"
    warehouse.run("ingest", trace)
    with open(trace.with_name("sim-virtual-preempted.truth.csv")) as file:
        truth = list(csv.DictReader(file))
    page.open(warehouse)
    page.follow("timeline")
    engines = {row["engine"]: row for row in page.table("Engines")}
    assert "255:254" in engines and int(engines["GPU"]["requests"]) == len(truth)
    assert [(row["process"], row["busy %"]) for row in page.table("Processes")] == [
        (row["process"], f"{row['busy_pct']:.1f}%")
        for row in warehouse.rows("engines", 1, "--by", "process")][:10]

    lanes = page.lanes(1)
    assert sum(phases.count(PREEMPTED_PHASE) for _, _, phases in lanes) == sum(
        int(request["times_preempted"]) for request in truth) > 0
    lane, phases = next((place, phases) for place, (_, _, phases) in enumerate(lanes)
                        if PREEMPTED_PHASE in phases)
    page.find("canvas.timeline").send_keys(Keys.DOWN * (lane + 1),
                                           "n" * (phases.index(PREEMPTED_PHASE) + 1))
    assert page.tooltip().startswith("preempted: ")


def test_every_command_of_a_comparison_answers(sqlite, page):
    for build, name in ("b1", "base"), ("b2", "slow"):
        sqlite.run("ingest", "--workload", "game", "--build", build,
                   KERNEL / f"guest/k6.12-{name}.dat")
    page.open(sqlite)
    page.follow("ok")
    page.follow("with b1")
    assert [command.split()[1] for command in page.commands()] == ["compare", "explain"]
    assert all(sqlite.rows(*shlex.split(command)[1:]) for command in page.commands())


def test_a_timeline_shows_every_request(warehouse, page):
    warehouse.run("ingest", VIRTUAL)
    with open(VIRTUAL.with_name("sim-virtual.truth.csv")) as file:
        truth = list(csv.DictReader(file))
    page.open(warehouse)
    page.follow("timeline")
    heads = [(name, len(phases)) for name, heads, phases in page.lanes(1) if heads]
    assert sum(count for name, count in heads if name.startswith("engine")) == len(truth)
    assert heads[-1][0] == "virtual engine 255:254"
    page.find("canvas.timeline").send_keys(Keys.DOWN, "n")
    assert re.match(r"running: [\d.]+ .s\n.*context \d+, seqno \d+\non engine", page.tooltip())


def test_gpu_work_is_drawn_listed_and_compared(warehouse, page):
    for build, slower in ("b1", {}), ("b2", {"0xa1000002": 2}):
        write_scene(warehouse.folder / build, build, slower=slower)
        warehouse.run("ingest", "--workload", "game", "--build", build, build)
    page.open(warehouse)
    page.follow("timeline")
    assert [len(phases) for _, _, phases in page.lanes(2)] == [12, 3 * 12, len(SCENE) * 12]
    page.find("canvas.timeline").send_keys(Keys.DOWN * 3, "n")
    assert re.match(r"draw_indexed: [\d.]+ µs\nScene/Shadows\nshader 0xa1000001\nframe 0\n",
                    page.tooltip())
    assert page.table("Costliest GPU work")[0]["shader"] == "0xa1000002"
    assert page.table("Passes")[0]["label"] == "Scene/Lighting"

    page.leave(page.within("Slowest frames", "td a").click)
    commands = page.commands()
    assert commands and all(warehouse.rows(*shlex.split(command)[1:]) for command in commands)
    if page.is_live:
        assert [row["shader"][-1] for row in page.table("Costliest")[:4]] == list("3224")
    page.leave(page.browser.back)
    page.follow("frame_gpu_cost_ns")
    page.follow("with b1")
    assert page.table("Culprits")[0]["shader"] == "0xa1000002"
    assert page.table("By pass")[0]["label"] == "Scene/Lighting"
    assert page.follow("0xa1000002") == "Shader 0xa1000002"


def test_a_file_needs_no_warehouse(sqlite, file_page):
    file_page.open(sqlite, CAPTURES / "glretrace/modes/pcpu.txt")
    assert "there is no history" in file_page.find("main").text
    assert file_page.leave(file_page.within("Runs", "td a").click).startswith("Run 1: pcpu")
    assert file_page.within("Frames", "canvas")


def test_an_empty_warehouse_says_what_to_ingest(sqlite, served_page):
    results(sqlite, step_at_six("eve", "game"))
    sqlite.run("delete", "device=eve", "--yes")
    assert "framehouse ingest" in sqlite.run("report", "-o", "report.html", status=2).stderr
    assert not list(sqlite.folder.glob("report*"))
    served_page.open(sqlite)
    assert "framehouse ingest" in served_page.find("main").text
