"""The report, in a browser: what it shows, where clicks and keys lead, and that it stays quiet."""
import csv
import json
import re

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from harness import CAPTURES
from harness.browser import start_browser
from harness.gpu_work import SCENE, write_scene

HISTORY = CAPTURES / "glretrace/history"
VIRTUAL = CAPTURES / "kernel/i915/sim-virtual.perf.txt"
HOSTILE = "\"'</script><img src=x onerror=alert(1)>{{data}}\x1b[31m"


@pytest.fixture(scope="module")
def browser():
    with start_browser() as started:
        yield started


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, warehouse, *words):
        warehouse.run("report", *words, "-o", "report.html")
        self.browser.get("about:blank")
        self.browser.get((warehouse.folder / "report.html").as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def within(self, section, selector):
        return self.find(f'section[aria-label^="{section}"] {selector}')

    def table(self, section):
        titles, *rows = self.browser.execute_script(
            "return [...arguments[0].rows].map(row => [...row.cells].map(c => c.textContent))",
            self.within(section, "table"))
        return [dict(zip(titles, row)) for row in rows]

    def wait(self, condition):
        return WebDriverWait(self.browser, 20, 0.02).until(lambda _: condition())

    def leave(self, action):
        """Does something that leads to another view, and waits for that."""
        self.browser.execute_script("document.querySelector('h1').className = 'old'")
        action()
        self.wait(lambda: not self.browser.find_elements("css selector", "h1.old"))
        return self.find("h1").text

    def follow(self, text):
        return self.leave(self.browser.find_element("partial link text", text).click)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def tooltip(self):
        return self.find("#tooltip").text


@pytest.fixture
def page(browser):
    yield Page(browser)
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = [event["params"]["request"]["url"] for event in events
             if event["method"] == "Network.requestWillBeSent"
             and event["params"]["documentURL"].startswith("file:")]
    assert asked and all(re.fullmatch(r"file:.*/report\.html|data:,", url) for url in asked)


def results(warehouse, rows):
    with open(warehouse.folder / "results.csv", "w") as file:
        csv.writer(file).writerows([("device", "workload", "build", "metric", "value"), *rows])
    warehouse.run("ingest", "results.csv")


def step_at_six(device, workload, build="{}"):
    """Ten builds of three repetitions, with medians of 100 ms and then 150 ms."""
    return [(device, workload, build.format(n), "time_ns", (100 if n < 6 else 150) * 10**6 + noise)
            for n in range(1, 11) for noise in (-10**6, 0, 10**6)]


def test_from_a_regression_to_its_culprit(warehouse, page):
    warehouse.run("ingest", "--device", "lab", "--workload", "desktop", "--layout", "{build}/*",
                  HISTORY / "desktop")
    warehouse.run("ingest", "--device", "lab", "--workload", "gears", "--build", "b12",
                  HISTORY / "gears/b12")
    page.open(warehouse)
    [regression] = page.table("Open regressions")
    assert regression["builds"].split() == ["b07", "→", "b08"]
    assert regression["culprit"].startswith("glBindTexture")
    assert [(row[""], row["lab"][:2]) for row in page.table("Build b12")] == [
        ("desktop", "re"), ("gears", "ok")]

    assert page.follow(regression["metric"]) == "desktop on lab"
    assert [(step["first after"], step["direction"]) for step in page.table("Steps")] == [
        ("b08", "worse")]
    assert page.follow("b07 → b08") == "b07 → b08: desktop on lab"
    assert page.table("Culprits")[0]["function"] == "glBindTexture"
    assert page.table("By function")[0]["calls b08"] == "828"
    assert {row["program"] for row in page.table("By program")} == {"0", "1"}
    assert len(page.table("By frame")) == 10

    page.within("Frame by frame", ".chart").send_keys(Keys.END)
    assert re.fullmatch(r"frame 99\nb07: [\d.]+ ms\nb08: [\d.]+ ms", page.tooltip())
    page.browser.refresh()
    assert page.follow("22") == "Run 22: desktop on lab"
    assert page.table("Costliest calls")
    assert page.leave(page.browser.back) == "b07 → b08: desktop on lab"


def test_the_keyboard_alone_leads_there(sqlite, page):
    results(sqlite, step_at_six("eve", "game"))
    page.open(sqlite)

    def tab_to(wanted):
        for _ in range(40):
            page.press(Keys.TAB)
            if wanted(page.browser.switch_to.active_element):
                return
        pytest.fail("Tab does not reach it")

    tab_to(lambda focused: focused.text == "time_ns")
    page.leave(lambda: page.press(Keys.ENTER))
    tab_to(lambda focused: focused.get_attribute("class") == "chart")
    page.press(Keys.RIGHT * 6)
    assert page.tooltip().splitlines() == ["build 6", "median: 150 ms", "level: 150 ms",
                                           "repetitions: 149 ms, 150 ms, 151 ms",
                                           "worse: +50.0%, new"]
    assert page.leave(lambda: page.press(Keys.ENTER)) == "5 → 6: game on eve"
    assert page.table("Measurements")[0]["verdict"] == "worse"


def test_the_mouse_reads_a_chart_and_the_theme_changes(sqlite, page):
    results(sqlite, step_at_six("eve", "game"))
    page.open(sqlite)
    colours = set()
    for _ in range(2):
        colours.add(page.find("body").value_of_css_property("background-color"))
        page.find("#theme").click()
    assert len(colours) == 2
    chart = page.find(".chart")
    pointer = ActionChains(page.browser)
    pointer.move_to_element_with_offset(chart, chart.size["width"] // 2 - 40, 0).perform()
    assert page.tooltip().startswith("build 10\nmedian: 150 ms")
    assert page.leave(pointer.click().perform) == "9 → 10: game on eve"


def test_tables_sort_and_filter(sqlite, page):
    values = {"a": 9e5, "b": 1e7, "c": 20, "ab": 3e9}
    results(sqlite, [("eve", name, 1, "time_ns", value) for name, value in values.items()])
    page.open(sqlite)
    page.follow("Histories")
    for expected in ["3.00 s", "10.0 ms", "900 µs", "20 ns"], ["20 ns", "900 µs", "10.0 ms"]:
        page.browser.find_element("xpath", "//button[.='latest']").click()
        assert [row["latest"] for row in page.table("Series")][:len(expected)] == expected
    page.within("Series", "input").send_keys("EVE b")
    assert [row["workload"] for row in page.table("Series")] == ["b", "ab"]


def test_names_are_text_in_every_view(sqlite, page):
    results(sqlite, step_at_six(HOSTILE, HOSTILE, "{}<img src=x>"))
    sqlite.run("ingest", VIRTUAL, "--device", HOSTILE, "--build", "10<img src=x>",
               "--tag", "note=" + HOSTILE)
    sqlite.run("triage", 1, "investigating", "--note", HOSTILE, "--bug", "javascript:alert(1)")
    page.open(sqlite, "device=" + HOSTILE)
    for link in "Overview", "time_ns", "→", "Histories", "Runs", "timeline":
        page.follow(link)
        assert HOSTILE.replace("\x1b", "\\x1b") in page.find("main").text
        assert not page.browser.find_elements("css selector", "img, a[href^=javascript]")


def test_a_selection_and_a_size_narrow_it(sqlite, page):
    results(sqlite, step_at_six("eve", "game") + step_at_six("secret-board", "game"))
    page.open(sqlite, "device=eve,build=3", "--size", 0)
    assert "secret-board" not in (sqlite.folder / "report.html").read_text()
    assert page.table("Build 3")[0]["eve"].startswith("ok")
    page.follow("time_ns")
    page.follow("with 8")
    assert page.table("Medians") == [
        {"metric": "time_ns", "8": "150 ms", "9": "150 ms", "change": "+0.0%"}]
    assert "framehouse explain device=eve,workload=game" in page.find("main").text


def test_a_timeline_shows_every_request_and_zooms(warehouse, page):
    warehouse.run("ingest", VIRTUAL)
    with open(VIRTUAL.with_name("sim-virtual.truth.csv")) as file:
        truth = list(csv.DictReader(file))
    page.open(warehouse)
    page.follow("timeline")
    lanes = page.browser.execute_script(
        "const part = readPart('run-1');"
        "return timelineLanes(part).lanes.filter(lane => lane.heads)"
        "  .map(lane => [lane.name, lane.spans.length])")
    assert sum(count for name, count in lanes if name.startswith("engine")) == len(truth)
    assert lanes[-1][0] == "virtual engine 255:254"

    canvas = page.find("canvas.timeline")
    canvas.send_keys(Keys.DOWN, "n")
    assert re.match(r"running: [\d.]+ .s\n.*context \d+, seqno \d+\non engine", page.tooltip())
    whole = canvas.screenshot_as_png
    canvas.send_keys("+++", Keys.RIGHT)
    page.wait(lambda: re.search("from=[1-9]", page.browser.current_url))
    assert canvas.screenshot_as_png != whole

    def drawn():
        return page.browser.execute_script("return document.querySelector('canvas').toDataURL()")

    page.browser.refresh()
    zoomed = page.wait(lambda: len(drawn()) > 5000 and drawn())
    page.browser.find_element("xpath", "//button[.='Show all']").click()
    page.wait(lambda: drawn() != zoomed and "from=0&" in page.browser.current_url)


def test_a_file_needs_no_warehouse(sqlite, page):
    page.open(sqlite, CAPTURES / "glretrace/modes/pcpu.txt")
    assert "there is no history" in page.find("main").text
    assert page.leave(page.within("Runs", "td a").click).startswith("Run 1: pcpu")
    assert page.within("Frames", "canvas")


def test_no_line_crosses_a_gap_in_a_log(sqlite, page):
    page.open(sqlite, sqlite.write("smi.csv", "timestamp, index, power.draw [W]\n" + "".join(
        f"2025/03/04 10:0{minute}:0{second}.000, 0, 100 W\n"
        for minute in range(3) for second in range(5))))
    page.leave(page.within("Runs", "td a").click)
    width, rgba = page.browser.execute_script(
        "const canvas = arguments[0], { width, height } = canvas;"
        "return [width, [...canvas.getContext('2d').getImageData(0, 0, width, height).data]]",
        page.within("Samples", "canvas"))
    # The grid is grey, so a pixel with colour is the curve's.
    columns = {pixel % width for pixel, (red, blue) in enumerate(zip(rgba[::4], rgba[2::4]))
               if abs(red - blue) > 60}
    pieces = [x for x in columns if x - 1 not in columns]
    assert len(pieces) == 3


def test_an_empty_warehouse_says_what_to_ingest(sqlite):
    results(sqlite, step_at_six("eve", "game"))
    sqlite.run("delete", "device=eve", "--yes")
    assert "framehouse ingest" in sqlite.run("report", "-o", "report.html", status=2).stderr
    assert not list(sqlite.folder.glob("report*"))


def test_gpu_work_is_drawn_listed_and_compared(warehouse, page):
    for build, slower in ("b1", {}), ("b2", {"0xa1000002": 2}):
        write_scene(warehouse.folder / build, build, slower=slower)
        warehouse.run("ingest", "--workload", "game", "--build", build, build)
    page.open(warehouse)
    page.follow("timeline")
    lanes = page.browser.execute_script(
        "return timelineLanes(readPart('run-2')).lanes.map(lane => lane.spans.length)")
    assert lanes == [12, 3 * 12, len(SCENE) * 12]
    page.find("canvas.timeline").send_keys(Keys.DOWN * 3, "n")
    assert re.match(r"draw_indexed: [\d.]+ µs\nScene/Shadows\nshader 0xa1000001\nframe 0\n",
                    page.tooltip())
    assert page.table("Costliest GPU work")[0]["shader"] == "0xa1000002"

    page.follow("frame_gpu_cost_ns")
    page.follow("with b1")
    assert page.table("Culprits")[0]["shader"] == "0xa1000002"
    assert page.table("By label")[0]["label"] == "Scene/Lighting"
