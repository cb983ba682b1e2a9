"""The report under the mouse, the keys and a finger, and what its address keeps."""
import re

import pytest
from selenium.webdriver import ActionChains, Keys

from harness import CAPTURES, HISTORY
from harness.logs import nvidia_with_gaps
from harness.pages import browser_fixture, page_fixture, results, step_at_six  # noqa: F401

PHONE_WIDTH = 390


def staircase(warehouse):
    """Sixty builds, in which every sixth is a step."""
    results(warehouse, [("eve", "game", n, "time_ns", 100 * 1.3 ** (n // 6) + n % 2 / 10)
                        for n in range(60)])


def axis(page, name):
    return [label.text for label in page.all(f".dygraph-axis-label-{name}") if label.text]


def drag_over(page, chart, start, end):
    """From and to shares of its width."""
    left, right = (round((share - 0.5) * chart.size["width"]) for share in (start, end))
    (ActionChains(page.browser).move_to_element_with_offset(chart, left, 0).click_and_hold()
     .move_to_element_with_offset(chart, right, 0).release().perform())


def test_the_keyboard_alone_leads_to_a_step(sqlite, page):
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
    assert page.tooltip().splitlines() == [
        "build 6", "median: 150 ms", "level: 150 ms", "mean: 150 ms",
        "repetitions: 149 ms, 150 ms, 151 ms", "worse: +50.0%, new"]
    assert page.leave(lambda: page.press(Keys.ENTER)) == "Step at 6: game on eve"


def test_the_mouse_reads_a_chart_and_chooses_a_build(sqlite, page):
    results(sqlite, step_at_six("eve", "game"))
    page.open(sqlite)
    chart = page.find(".chart")
    pointer = ActionChains(page.browser)
    pointer.move_to_element_with_offset(chart, chart.size["width"] // 2 - 30, 0).perform()
    assert page.tooltip().startswith("build 10\nmedian: 150 ms")
    assert page.leave(pointer.click().perform) == "9 → 10: game on eve"


def test_pointing_at_a_spike_reads_it_and_a_table_lists_it(sqlite, page):
    spikes = {1234: 23.8, 2000: 15.0}
    header = "Application,ProcessID,SwapChainAddress,TimeInSeconds,MsBetweenPresents\n"
    sqlite.run("ingest", sqlite.write("log.csv", header + "".join(
        f"game.exe,1,0x1,{n / 100},{spikes.get(n, 7 + n % 7 / 10)}\n" for n in range(3000))))
    page.open(sqlite)
    page.visit("#run?id=1")
    assert [(row["frame"], row["duration"]) for row in page.table("Slowest frames")[:2]] == [
        ("1234", "23.8 ms"), ("2000", "15.0 ms")]
    chart = page.within("Frames", ".chart")
    x, top = page.browser.execute_script("""
        const canvas = arguments[0].querySelector("canvas"), { width, height } = canvas;
        const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
        const first = data.findIndex((red, i) => i % 4 === 0 && data[i + 2] - red > 60) / 4;
        return [first % width - width / 2, first / width - height / 2].map(Math.round)""", chart)
    for right, down in (-3, 0), (3, 0), (2, 60):
        pointer = ActionChains(page.browser)
        pointer.move_to_element_with_offset(chart, x + right, top + down).perform()
        assert re.fullmatch(r"frame 1234\n.*: 23.8 ms", page.tooltip())


def test_no_line_crosses_a_gap_in_a_log(sqlite, page):
    sqlite.run("ingest", sqlite.write("smi.csv", nvidia_with_gaps()))
    page.open(sqlite)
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


def test_a_zoom_has_its_own_y_axis_and_outlasts_keys_and_links(sqlite, page):
    staircase(sqlite)
    page.open(sqlite)
    page.follow("time_ns")
    assert axis(page, "y")[-1].endswith("µs")
    drag_over(page, page.find(".chart"), 0.2, 0.4)
    builds, times = axis(page, "x"), axis(page, "y")
    assert 6 < int(builds[0]) < int(builds[-1]) < 24
    assert times and all(100 <= int(time.removesuffix(" ns")) <= 250 for time in times)

    page.visit(page.view())
    assert (axis(page, "x"), axis(page, "y")) == (builds, times)
    page.find(".chart").send_keys(Keys.RIGHT)
    assert 6 < int(page.tooltip().split()[1]) <= int(builds[0]) and axis(page, "x") == builds
    page.press(Keys.END)
    assert page.tooltip().startswith("build 59") and int(axis(page, "x")[0]) > 40
    page.push("Show all")
    assert axis(page, "x")[0] == "0" and "zoom" not in page.view()


def test_labels_of_steps_do_not_overprint(sqlite, page, phone):
    staircase(sqlite)
    page.open(sqlite)
    page.follow("time_ns")
    labels = page.browser.execute_script("""
        const labels = [], { prototype } = CanvasRenderingContext2D, { fillText } = prototype;
        prototype.fillText = function (text, x, y) {
          labels.push([y, x, this.measureText(text).width]);
        };
        arguments[0].dispatchEvent(new KeyboardEvent("keydown", { key: "0" }));
        prototype.fillText = fillText;
        return labels""", page.find(".chart"))
    labels = sorted(set(map(tuple, labels)))
    assert len(labels) >= 6
    assert all(line != next_line or x + width < next_x
               for (line, x, width), (next_line, next_x, _) in zip(labels, labels[1:]))


def test_a_timeline_keeps_its_zoom(sqlite, page):
    sqlite.run("ingest", CAPTURES / "kernel/i915/sim-virtual.perf.txt")
    page.open(sqlite)
    page.follow("timeline")

    def drawn():
        return page.browser.execute_script("return document.querySelector('canvas').toDataURL()")

    whole = page.wait(lambda: len(drawn()) > 5000 and drawn())
    page.find("canvas.timeline").send_keys("+++", Keys.RIGHT)
    page.wait(lambda: re.search("zoom=[1-9]", page.view()))
    page.visit(page.view())
    assert page.wait(lambda: len(drawn()) > 5000 and drawn()) != whole
    page.push("Show all")
    page.wait(lambda: drawn() == whole)


def test_a_table_keeps_its_order_filter_length_and_place(sqlite, page):
    results(sqlite, [(device, f"game{n}", 1, "fps", 1 + n * 7 % 100)
                     for device in ("eve", "lab") for n in range(100)])
    page.open(sqlite)
    page.follow("Runs")
    page.push("fps")
    page.within("Runs", "input").send_keys("LAB/game")
    page.push("Show more")
    rows = page.table("Runs")
    assert [(row["device"], float(row["fps"].split()[0])) for row in rows] == [
        ("lab", fps) for fps in range(100, 0, -1)]

    last = page.within("Runs", "tr:last-child a")
    page.browser.execute_script("arguments[0].scrollIntoView()", last)
    place = page.browser.execute_script("return scrollY")
    page.leave(last.click)
    assert page.browser.execute_script("return scrollY") == 0
    page.leave(page.browser.back)
    assert page.browser.execute_script("return scrollY") == place > 1000
    page.visit(page.view())
    assert page.table("Runs") == rows


def test_a_filter_finds_the_build_of_a_run(sqlite, page):
    results(sqlite, step_at_six("eve", "game"))
    page.open(sqlite)
    page.follow("time_ns")
    page.within("Builds", "input").send_keys("23")
    assert [(row["build"], row["runs"]) for row in page.table("Builds")] == [("8", "22 23 24")]


def test_the_theme_outlasts_a_reload(sqlite, page):
    results(sqlite, step_at_six("eve", "game"))
    page.open(sqlite)

    def colour():
        return page.find("body").value_of_css_property("background-color")

    first = colour()
    page.find("#theme").click()
    second = colour()
    page.visit("")
    assert colour() == second != first


def test_a_long_note_leaves_its_row_low(sqlite, page):
    results(sqlite, step_at_six("eve", "game"))
    note = "It began with the new scheduler. " * 30
    sqlite.run("triage", 1, "investigating", "--note", note)
    page.open(sqlite)
    assert page.within("Open regressions", "tbody tr").size["height"] < 60
    page.follow("→")
    assert page.facts()["Note"] == note.strip()


class Phone:
    def __init__(self, browser):
        self.browser = browser
        self.ask = browser.execute_cdp_cmd

    def box(self, element):
        return self.browser.execute_script("return arguments[0].getBoundingClientRect()", element)

    def place(self, element, across):
        self.browser.execute_script("arguments[0].scrollIntoView({ block: 'center' })", element)
        box = self.box(element)
        return {"x": box["left"] + across * box["width"], "y": box["top"] + box["height"] / 2}

    def touch(self, *places):
        for kind, place in zip(["touchStart"] + ["touchMove"] * len(places), places):
            self.ask("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [place]})
        self.ask("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def shows(self, element):
        box = self.box(element)
        return 0 <= box["left"] < box["right"] <= PHONE_WIDTH


@pytest.fixture
def phone(browser):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": PHONE_WIDTH, "height": 700, "deviceScaleFactor": 1, "mobile": True})
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    yield Phone(browser)
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_a_phone_shows_the_culprit_and_nothing_covers_a_heading(sqlite, page, phone):
    sqlite.run("ingest", "--device", "lab", "--workload", "desktop", "--layout", "{build}/*",
               HISTORY / "desktop")
    page.open(sqlite)
    fields = 0
    for link, culprit in ("Overview", "td[data-title=culprit]"), ("slower calls", "dd"), (
            "alone", "td[data-title=function]"), ("22", "td[data-title=function]"):
        page.follow(link)
        assert phone.shows(page.find(culprit))
        assert page.browser.execute_script("return document.body.scrollWidth") == PHONE_WIDTH
        for field in page.all(".title input"):
            title, box = phone.box(field.find_element("xpath", "../h2")), phone.box(field)
            assert box["left"] >= title["right"] or box["top"] >= title["bottom"]
            fields += 1
    assert fields


def test_a_finger_reads_a_chart_chooses_and_scrolls(sqlite, page, phone):
    staircase(sqlite)
    page.open(sqlite)
    page.follow("time_ns")
    chart, builds = page.find(".chart"), axis(page, "x")
    start = phone.place(chart, 0.5)
    scrolled = page.browser.execute_script("return scrollY")
    phone.touch(*({"x": start["x"] - n, "y": start["y"] - 10 * n} for n in range(10)))
    page.wait(lambda: page.browser.execute_script("return scrollY") > scrolled + 30)
    assert axis(page, "x") == builds

    page.visit(page.view())
    for across in 0.3, 0.95, 0.6:
        before = page.tooltip()
        phone.touch(phone.place(page.find(".chart"), across))
        page.wait(lambda: page.tooltip().startswith("build") and page.tooltip() != before)
        assert phone.shows(page.find("#tooltip")) and page.view().startswith("#history")
    build = page.tooltip().split()[1]
    same_place = phone.place(page.find(".chart"), 0.6)
    assert f"{build}: game" in page.leave(lambda: phone.touch(same_place))


def test_a_finger_reads_a_timeline(sqlite, page, phone):
    sqlite.run("ingest", CAPTURES / "kernel/i915/sim-plain.perf.txt")
    page.open(sqlite)
    page.follow("timeline")
    page.visit(page.view())  # the mouse that clicked would hide the tooltip as the page scrolls
    phone.touch(phone.place(page.find("canvas.timeline"), 0.1))
    page.wait(lambda: "context" in page.tooltip() or "engine" in page.tooltip())
    assert phone.shows(page.find("#tooltip"))
