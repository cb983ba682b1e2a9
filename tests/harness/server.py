"""`framehouse serve` on a free port of loopback, and the parts of a report, served or written."""
import http.client
import json
import re
import signal
import tempfile
from contextlib import closing, contextmanager
from urllib.parse import urlsplit


@contextmanager
def serving(warehouse, *words, stop=signal.SIGTERM, **options):
    """Gives the process, with its `address`. After it has ended cleanly it has its `log` too."""
    with tempfile.TemporaryFile("w+") as log:
        with warehouse.start("serve", "--listen", "127.0.0.1:0", *words, stderr=log,
                             **options) as process:
            try:
                process.address = process.stdout.readline().strip()
                if process.address:
                    yield process
                    process.send_signal(stop)
                process.wait(timeout=60)
            finally:
                process.kill()
        log.seek(0)
        process.log = log.read()
    assert process.returncode == 0, f"exit {process.returncode}: {process.log}"


@contextmanager
def serve(warehouse, *words):
    """Gives the address, such as "http://127.0.0.1:4711/"."""
    with serving(warehouse, *words) as process:
        yield process.address


def connect(address):
    return closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=60))


def ask(address, path="", method="GET", **headers):
    with connect(address) as connection:
        connection.request(method, "/" + path, headers=headers)
        answer = connection.getresponse()
        answer.text = answer.read().decode()
    return answer


def part(address, name):
    answer = ask(address, "data?part=" + name)
    assert answer.status == 200, answer.text
    return json.loads(answer.text)


def parts_of(page):
    """Those that `report` wrote into a page, by name."""
    return {name: json.loads(text) for name, text in re.findall(
        r'<script type="application/json" id="(.*?)">(.*?)</script>', page)}
