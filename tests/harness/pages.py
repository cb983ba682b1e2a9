"""The report in Chromium, as a file and from the server."""
import csv
import json
import re
from contextlib import ExitStack

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait

from harness.browser import start_browser
from harness.server import serve


def results(warehouse, rows):
    with open(warehouse.folder / "results.csv", "w") as file:
        csv.writer(file).writerows([("device", "workload", "build", "metric", "value"), *rows])
    warehouse.run("ingest", "results.csv")


def step_at_six(device, workload, build="{}"):
    """Ten builds of three repetitions, with medians of 100 ms and then 150 ms."""
    return [(device, workload, build.format(n), "time_ns", (100 if n < 6 else 150) * 10**6 + noise)
            for n in range(1, 11) for noise in (-10**6, 0, 10**6)]


class Page:
    def __init__(self, browser, is_live, servers):
        self.browser, self.is_live, self.servers = browser, is_live, servers

    def open(self, warehouse, *words):
        if self.is_live:
            self.address = self.servers.enter_context(serve(warehouse))
        else:
            warehouse.run("report", *words, "-o", "report.html")
            self.address = (warehouse.folder / "report.html").as_uri()
        self.visit("")

    def visit(self, view):
        """As someone does who was sent a link."""
        self.browser.get("about:blank")
        self.browser.get(self.address + view)
        return self.title()

    def title(self):
        self.wait(lambda: self.all("main[aria-busy=false] h1:not(.old)"))
        return self.find("h1").text

    def view(self):
        return self.browser.execute_script("return location.hash")

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def within(self, section, selector):
        return self.find(f'section[aria-label^="{section}"] {selector}')

    def table(self, section):
        titles, *rows = self.browser.execute_script(
            "return [...arguments[0].rows].map(row => [...row.cells].map(c => c.textContent))",
            self.within(section, "table"))
        return [{title: cell.replace("\xa0", " ").strip() for title, cell in zip(titles, row)}
                for row in rows]

    def facts(self):
        return {name.text: value.text for name, value in zip(self.all("dt"), self.all("dd"))}

    def commands(self):
        return [code.text for code in self.all('section[aria-label^="On the command"] code')]

    def wait(self, condition):
        return WebDriverWait(self.browser, 60, 0.02).until(lambda _: condition())

    def leave(self, action):
        """Does something that leads to another view, and waits for that."""
        self.browser.execute_script("document.querySelector('h1').className = 'old'")
        action()
        return self.title()

    def follow(self, text):
        return self.leave(self.browser.find_element("partial link text", text).click)

    def push(self, label):
        self.browser.find_element("xpath", f"//button[.='{label}' and not(@hidden)]").click()

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def tooltip(self):
        return self.find("#tooltip").text

    def with_module(self, name, script):
        """What a script gives that has one of the page's own modules as `module`."""
        return self.browser.execute_async_script(
            f"import(arguments[0]).then(async module => {{ {script} }}).then(arguments[1])",
            self.address + name if self.is_live else name)

    def lanes(self, run):
        """A timeline's: the name of each, whether it heads others, and its spans' phases."""
        data = json.dumps(self.address + "data.js" if self.is_live else "data.js")
        return self.with_module("timeline_model.js", f"""
            const part = await (await import({data})).load("run", {run});
            return module.timelineLanes(part).lanes.map(
              lane => [lane.name, lane.heads, lane.spans.map(span => span.phase)]);""")


@pytest.fixture(scope="module", name="browser")
def browser_fixture():
    with start_browser() as started:
        yield started


def watched_page(browser, is_live):
    """Fails if the page logs anything, or asks anyone else for anything."""
    with ExitStack() as servers:
        page = Page(browser, is_live, servers)
        yield page
        browser.get("about:blank")
    logged, network = browser.get_log("browser"), browser.get_log("performance")
    assert logged == []
    events = [json.loads(entry["message"])["message"] for entry in network]
    asked = [event["params"]["request"]["url"] for event in events
             if event["method"] == "Network.requestWillBeSent"
             and event["params"]["documentURL"].startswith(("file:", "http:"))]
    own = r"http://127\.0\.0\.1:.*" if is_live else r"file:.*/report\.html"
    assert asked and all(re.fullmatch(own + "|data:.*", url) for url in asked)


@pytest.fixture(params=["file", "served"], name="page")
def page_fixture(browser, request):
    yield from watched_page(browser, request.param == "served")


@pytest.fixture(name="file_page")
def file_page_fixture(browser):
    yield from watched_page(browser, False)


@pytest.fixture(name="served_page")
def served_page_fixture(browser):
    yield from watched_page(browser, True)
