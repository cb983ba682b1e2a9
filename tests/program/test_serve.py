"""`serve`, as an HTTP client meets it, and the gate's links to it."""
import json
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

from harness import Warehouse, environment, wait_until
from harness.postgres import BINARIES, Cluster
from harness.server import ask, connect, part, serve, serving
from harness.simulated import from_build, ingest_history, write_history
from harness.storage import POWERLESS, let_read, store_profiles, tamper, write_results


def open_socket(address):
    return socket.create_connection((urlsplit(address).hostname, urlsplit(address).port), 60)


def add_workload(warehouse, name):
    warehouse.run("ingest", warehouse.write(
        "one.csv", f"device,workload,build,metric,value\neve,{name},b1,fps,60\n"))


def lists_workload(address, name):
    return f'"{name}"' in json.dumps(part(address, "warehouse"))


@pytest.fixture
def small(sqlite):
    add_workload(sqlite, "first")
    return sqlite


def store_regression(warehouse):
    write_history(warehouse, "game", range(1, 11), factor=from_build(7, "glClear", 3))
    ingest_history(warehouse)


def every_kind_of_part(warehouse):
    setup = warehouse.value("SELECT DISTINCT setup_id FROM runs")
    event = warehouse.value("SELECT min(event_id) FROM changes")
    series = warehouse.value("SELECT series_id FROM series_stats WHERE metric = 'fps'")
    base, build = (warehouse.value(f"SELECT DISTINCT build_id FROM runs WHERE build = '{name}'")
                   for name in (6, 7))
    return ["warehouse", "regressions-25", "matrix-0", f"matrix-{build}", f"runs-{build}", "series",
            f"history-{setup}", f"setup-{setup}", f"event-{event}", "run-1", "frame-2-5-1",
            f"compare-{setup}-{base}-{build}", "bisections", "measurements-1-0",
            f"measurements-0-{series}"]


def test_the_page_and_what_it_loads(small):
    with serve(small) as address:
        page = ask(address)
        files = re.findall(r'(?:src|href)="([\w.-]+\.(js|css))"', page.text)
        assert {ending for _, ending in files} == {"js", "css"}
        types = {"": "text/html", "data?part=warehouse": "application/json", "none": "text/plain",
                 **{name: "text/css" if ending == "css" else "text/javascript"
                    for name, ending in files}}
        for path, media_type in types.items():
            answer, head = ask(address, path), ask(address, path, "HEAD")
            assert answer.status == head.status == (404 if path == "none" else 200)
            assert answer.headers.get_content_type() == media_type
            assert int(head.headers["Content-Length"]) == len(answer.text.encode()) > 0
            policy = answer.headers["Content-Security-Policy"]
            assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
            assert "unsafe" not in policy
            assert [answer.headers[name] for name in (
                "X-Content-Type-Options", "Referrer-Policy", "Cache-Control")] == [
                    "nosniff", "no-referrer", "no-store"]


def test_builds_whose_metrics_are_all_ignored_are_still_broken_down(sqlite):
    sqlite.set_policy({"ignore": True})
    for build in "b1", "b2":
        store_profiles(sqlite, build)
    with serve(sqlite) as address:
        comparison = part(address, "compare-1-1-2")
    assert comparison["metrics"]["rows"] == 0
    assert comparison["functions"]["rows"] == sqlite.value(
        "SELECT count(DISTINCT function) FROM calls")


def test_what_names_nothing_is_not_found(warehouse):
    store_profiles(warehouse, "b1")
    names = ["", "run", "run-", "run-2", "run--1", "run-1-1", "run-" + "9" * 30, "run-1 OR 1=1",
             "setup-9", "history-9", "bisection-9",
             "event-5", "matrix-9", "runs-9", "compare-1-1-9", "frame-9-1-0", "<b>", b"\xff\x1b"]
    with serve(warehouse) as address:
        for path in ["data", "data?part", "data/", "report.sql", "report.c", "../report/report.sql",
                     "%2e%2e/plot/svg.css", *("data?part=" + quote(name) for name in names)]:
            answer = ask(address, path)
            assert (answer.status, answer.headers.get_content_type()) == (404, "text/plain"), path
        for text in "%", "0123abcd", "'\"", b"\xff\x1b":
            assert "missing" in part(address, "shader-" + quote(text))
        assert part(address, "run-1")


def test_only_small_requests_that_read(small):
    with serve(small) as address:
        for method in "POST", "PUT", "DELETE", "OPTIONS":
            answer = ask(address, "data?part=warehouse", method)
            assert (answer.status, answer.headers["Allow"]) == (405, "GET, HEAD")
        assert ask(address, **{"Content-Length": "1000000000"}).status == 413
        assert ask(address, **{"Transfer-Encoding": "chunked"}).status == 413
        assert ask(address, Cookie="x" * 8000).status == 200
        assert ask(address, Cookie="x" * 40000).status == 431
        assert ask(address, "x" * 40000).status == 414


def test_it_answers_only_to_its_names(small):
    known = ["localhost", "LocalHost:9", "127.0.0.1:80", "[::1]:8080", "127.0.0.2", "perf.example",
             "other.example:443"]
    unknown = ["rebound.example", "localhost.example", "a.perf.example", "localhost:80@a.example",
               "127.0.0.3", ""]
    with serve(small, "--listen", "127.0.0.2:0", "--host", "perf.example",
               "--host", "other.example") as address:
        assert re.fullmatch(r"http://127\.0\.0\.2:\d+/", address)
        for host in known + unknown:
            for path in "", "data?part=warehouse":
                assert ask(address, path, Host=host).status == (200 if host in known else 403), host
        with open_socket(address) as client:
            client.sendall(b"GET / HTTP/1.0\r\n\r\n")
            assert client.recv(100).split()[1] == b"400"


def test_on_every_address_it_warns_and_takes_any_number(small):
    with serving(small, "--listen", "0.0.0.0:0") as server:
        address = server.address.replace("0.0.0.0", "127.0.0.1")
        assert ask(address, Host="127.0.0.3:80").status == 200
        assert ask(address, Host="rebound.example").status == 403
    assert "can read the whole warehouse" in server.log


@pytest.mark.skipif(" lo\n" not in "".join(map(Path.read_text, Path("/proc/net").glob("if_inet6"))),
                    reason="loopback has no IPv6 address")
def test_ipv6(small):
    with serve(small, "--listen", "[::1]:0") as address:
        assert re.fullmatch(r"http://\[::1\]:\d+/", address)
        assert lists_workload(address, "first")


def test_what_keeps_it_from_starting(warehouse):
    def refusal(status, *words):
        return warehouse.run("serve", "--listen", "127.0.0.1:0", *words, status=status).stderr

    assert "there is no warehouse" in refusal(4)
    assert not list(warehouse.folder.iterdir())
    add_workload(warehouse, "first")
    for listen in "8080", "127.0.0.1", ":8080", "127.0.0.1:65536", "::1:8080", "perf.example:80":
        assert "--listen takes" in refusal(2, "--listen", listen)
    assert "--host takes" in refusal(2, "--host", "https://perf.example/")
    assert "--timeout takes" in refusal(2, "--timeout", "0")
    with serve(warehouse) as address:
        assert "another program is listening" in refusal(4, "--listen", urlsplit(address).netloc)


@pytest.mark.parametrize("ageing", [
    "UPDATE fit_method SET version = 1",
    "DELETE FROM framehouse_migrations WHERE name = (SELECT max(name) FROM framehouse_migrations)"])
def test_it_does_not_upgrade(warehouse, ageing):
    add_workload(warehouse, "first")
    tamper(warehouse, ageing)
    assert "'framehouse fit' upgrades it" in warehouse.run(
        "serve", "--listen", "127.0.0.1:0", status=4).stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_with_clients_connected_and_frees_its_port(small, stop):
    with ExitStack() as clients:
        with serving(small, stop=stop) as server:
            client = clients.enter_context(connect(server.address))
            for _ in range(2):
                client.request("GET", "/")
                answer = client.getresponse()
                assert answer.read() and not answer.will_close
        assert server.log == ""
        with serve(small, "--listen", urlsplit(server.address).netloc) as address:
            assert address == server.address


def test_idle_and_trickling_clients_are_dropped(small):
    with serve(small, "--timeout", "0.5s") as address:
        with open_socket(address) as idle, open_socket(address) as trickling:
            trickling.sendall(b"GET / HTTP/1.1\r\nCookie: ")
            with pytest.raises(ConnectionError):
                wait_until(lambda: trickling.sendall(b"x"))
            assert idle.recv(1) == b""


def test_connections_are_limited(small):
    def is_answered():
        try:
            return ask(address).status == 200
        except ConnectionError:
            return False

    with serve(small, "--timeout", "10min") as address:
        with ExitStack() as clients:
            for _ in range(256):
                client = clients.enter_context(connect(address))
                client.request("HEAD", "/")
                assert client.getresponse().status == 200
            assert not is_answered()
        wait_until(is_answered)


@pytest.mark.threaded
def test_many_clients_get_what_one_does(warehouse):
    store_regression(warehouse)
    names = every_kind_of_part(warehouse)
    with serve(warehouse, "--timeout", "5min") as address, ThreadPoolExecutor(20) as clients:
        together = list(clients.map(lambda name: part(address, name), sorted(names * 6)))
        alone = {name: part(address, name) for name in names}
    assert together == [alone[name] for name in sorted(names * 6)]
    assert "glClear" in json.dumps(alone["regressions-25"])


@pytest.mark.threaded
def test_it_shows_what_is_written_meanwhile(warehouse):
    add_workload(warehouse, "first")
    with serve(warehouse) as address, ThreadPoolExecutor(1) as writer:
        for name in "second", "third", "fourth":
            assert not lists_workload(address, name)
            writing = writer.submit(add_workload, warehouse, name)
            while not writing.done():
                assert lists_workload(address, "first")
            writing.result()
            assert lists_workload(address, name)
    warehouse.run("verify")


def test_the_file_stays_as_it_is(sqlite):
    store_regression(sqlite)
    names, before = every_kind_of_part(sqlite), Path(sqlite.location).read_bytes()
    with serve(sqlite) as address:
        for name in names:
            part(address, name)
    assert Path(sqlite.location).read_bytes() == before


@pytest.mark.unsanitized
def test_a_server_that_may_not_write_follows_the_file(small):
    """As the systemd unit runs it."""
    small.folder.chmod(0o555)
    with serving(small, wrapper=POWERLESS) as server:
        for name in "second", "third":
            small.folder.chmod(0o755)
            add_workload(small, name)
            small.folder.chmod(0o555)
            assert all(lists_workload(server.address, name) for _ in range(8))
            assert not list(small.folder.glob("warehouse.db-*"))
    small.folder.chmod(0o755)


def test_the_read_only_role_sees_the_same(postgres):
    store_regression(postgres)
    with serve(postgres) as owner, serve(let_read(postgres)) as reader:
        for name in every_kind_of_part(postgres):
            assert part(reader, name) == part(owner, name)


def test_it_outlives_a_restart_of_the_database(tmp_path):
    with Cluster() as cluster:
        uri = cluster.new_database().replace("lab@", "lab:hunter2@")
        warehouse = Warehouse(uri, tmp_path)
        add_workload(warehouse, "first")
        with serving(warehouse) as server:
            cluster.stop()
            cluster.start()
            assert all(lists_workload(server.address, "first") for _ in range(8))
            cluster.stop()
            down = ask(server.address, "data?part=warehouse")
            assert (down.status, ask(server.address).status) == (503, 200)
            cluster.start()
            assert all(lists_workload(server.address, "first") for _ in range(8))
    assert f"127.0.0.1:{cluster.port}" in down.text and down.text in server.log
    assert "hunter2" not in server.log


@contextmanager
def locked(postgres):
    """No query of runs gets an answer meanwhile."""
    with subprocess.Popen([BINARIES / "psql", "-XAtq", postgres.location], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as psql:
        print("BEGIN; LOCK runs; SELECT 1;", file=psql.stdin, flush=True)
        assert psql.stdout.readline() == "1\n"
        yield


def count_blocked(cluster):
    return int(cluster.psql("SELECT count(*) FROM pg_locks WHERE NOT granted"))


@pytest.mark.threaded
def test_queries_that_take_too_long_are_cancelled(postgres, cluster):
    add_workload(postgres, "first")
    with serve(postgres, "--timeout", "4s") as address, ThreadPoolExecutor(6) as clients:
        with locked(postgres):
            for answer in clients.map(ask, [address] * 6, ["data?part=run-1"] * 6):
                assert (answer.status, answer.text) == (
                    503, "the warehouse did not answer in time\n")
            wait_until(lambda: count_blocked(cluster) == 0)
        wait_until(lambda: '"first"' in ask(address, "data?part=warehouse").text)


@pytest.mark.threaded
def test_an_endless_query_of_a_file_is_cancelled(small):
    """The server could not end cleanly if it were not."""
    tamper(small, """DROP VIEW runs; CREATE VIEW runs AS SELECT * FROM original WHERE (
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n);
        """ + small.value("SELECT sql FROM sqlite_schema WHERE name = 'runs'").replace(
            "VIEW runs", "VIEW original"))
    with serve(small, "--timeout", "4s") as address:
        assert "in time" in ask(address, "data?part=run-1").text


@pytest.mark.threaded
def test_it_stops_in_the_middle_of_a_query(postgres, cluster):
    add_workload(postgres, "first")
    with ExitStack() as stack:
        with serve(postgres, "--timeout", "1h") as address:
            stack.enter_context(locked(postgres))
            stack.enter_context(open_socket(address)).sendall(
                b"GET /data?part=run-1 HTTP/1.1\r\nHost: localhost\r\n\r\n")
            wait_until(lambda: count_blocked(cluster) == 1)
        assert count_blocked(cluster) == 0


def links(warehouse, *words, **options):
    warehouse.run("check", *words, "--markdown", "gate.md", status=1, **options)
    summary = (warehouse.folder / "gate.md").read_text()
    return re.findall(r"^\| \[(\w+)\]\((\S+)\) \|", summary, re.M)


@pytest.mark.parametrize("baseline", [[], ["--baseline", "build=b6"]])
def test_the_gate_links_to_comparisons_and_to_what_is_missing(warehouse, baseline):
    warehouse.run("ingest", write_results(warehouse, "results.csv", range(1, 8)), warehouse.write(
        "gone.csv", "device,workload,build,metric,value\neve,gone,b6,fps,60\n"))
    [(setup, base), (_, build)] = warehouse.sql(
        "SELECT DISTINCT setup_id, build_id FROM runs WHERE workload = 'w' AND build > 'b5' "
        "ORDER BY build_id")
    url = "https://perf.example/a%20%28b%29%7C/"
    assert dict(links(warehouse, "build=b7", *baseline, "--base-url",
                      "https://perf.example/a (b)|")) == {
        "worse": f"{url}#compare?setup={setup}&base={base}&build={build}",
        "missing": f"{url}#overview?build={build}"}


def test_the_gate_links_to_a_step(sqlite):
    store_regression(sqlite)
    event = sqlite.value("SELECT event_id FROM changes WHERE function = 'glClear'")
    env = {**environment(sqlite.location), "FRAMEHOUSE_URL": "http://perf.example:8080/"}
    assert links(sqlite, "build=7", env=env)[0] == (
        "worse", f"http://perf.example:8080/#step?event={event}")
    assert not links(sqlite, "build=7", "--base-url", "", env=env)
    for url in "perf.example", "https://ada:secret@perf.example/", "https://perf.example/#run":
        assert "--base-url" in sqlite.run("check", "build=7", "--markdown", "gate.md",
                                          "--base-url", url, status=2).stderr
