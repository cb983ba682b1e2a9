"""For tests of the store: known runs, what a warehouse holds, and ways at it from outside."""
import os
import random
import re
import sqlite3
import subprocess
from contextlib import closing

from . import CAPTURES, PROGRAM, ROOT, Warehouse, environment
from .kernel_traces import i915_perf_stream
from .postgres import BINARIES
from .simulated import HEADER

POWERLESS = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def write_profile(warehouse, build, frames=4, calls=25):
    """Writes profiles/BUILD.prof. Returns its number of calls and their total CPU time."""
    chance, lines, clock, total = random.Random(build), [HEADER], 1000, 0
    for number in range(frames * calls):
        took = chance.randrange(1, 10**5)
        lines.append(f"call {number} 0 0 {clock} {took} 0 0 0 0 0 {number % 3} "
                     f"{chance.choice(['glDrawArrays', 'glClear', 'glUniform1f'])}\n")
        lines += ["frame_end\n"] * (number % calls == calls - 1)
        clock, total = clock + took, total + took
    lines.append(f"Rendered {frames} frames in 100 secs, average of {frames / 100} fps\n")
    warehouse.write(f"profiles/{build}.prof", "".join(lines))
    return frames * calls, total


def ingest_words(*builds):
    return ["ingest", "--workload", "w", "--layout", "**/{build}.prof",
            *([f"profiles/{build}.prof" for build in builds] or ["profiles"])]


def store_profiles(warehouse, *builds, **size):
    """Returns what totals() should then say of them."""
    expected = {build: write_profile(warehouse, build, **size) for build in builds}
    warehouse.run(*ingest_words(*builds))
    return expected


def store_other_detail(warehouse):
    """One run with counters, requests, samples and an attachment, which it returns."""
    trace = "".join(
        f"game 7 [000] {seqno}.00{step}000: i915:i915_request_{event}: dev=0, engine=0:0, hw_id=3, "
        f"ctx=20, seqno={seqno}{more}\n" for seqno in range(1, 80) for step, (event, more) in
        enumerate([("add", ""), ("in", ", prio=0, port=0"), ("out", ", completed?=1")]))
    attachment = i915_perf_stream(600)
    warehouse.run("ingest", "--one-run", "--workload", "other", "--build", "b0",
                  CAPTURES / "glretrace/modes/pframes.txt", CAPTURES / "monitors/intel_gpu_mon.log",
                  warehouse.write("perf.txt", trace), warehouse.write("a.i915-dat", attachment))
    return attachment


def totals(warehouse):
    """Each build's number of calls and their CPU time, from the calls themselves."""
    return {build: (calls, total) for build, calls, total in warehouse.sql(
        "SELECT build, calls, total FROM runs LEFT JOIN (SELECT run_id, count(*) AS calls, "
        "sum(cpu_ns) AS total FROM calls GROUP BY run_id) AS c ON run_id = id")}


def is_file(warehouse):
    return not warehouse.location.startswith("postgresql:")


def tamper(warehouse, script):
    """Runs SQL with a stock client. Returns what PostgreSQL prints."""
    if is_file(warehouse):
        with closing(sqlite3.connect(warehouse.location)) as database:
            database.executescript(script)
        return None
    return subprocess.run([BINARIES / "psql", "-XAtq", "-v", "ON_ERROR_STOP=1", warehouse.location],
                          input=script, text=True, check=True, stdout=subprocess.PIPE).stdout


def empty(warehouse):
    if is_file(warehouse):
        for path in warehouse.folder.glob("warehouse.db*"):
            path.unlink()
    else:
        tamper(warehouse, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")


def contents(warehouse, tables):
    """All rows of `runs` and of `tables`, with labels and hashes in place of ids."""
    runs = {row.pop("id"): row for row in warehouse.rows("sql", "SELECT * FROM runs")}
    captures = dict(warehouse.sql("SELECT id, hash FROM captures"))
    found = {"runs": sorted(map(repr, runs.values()))}
    for table in tables:
        rows = warehouse.rows("sql", f"SELECT * FROM {table}")
        for row in rows:
            row["run_id"] = tuple(runs[row["run_id"]][key] for key in ("workload", "build"))
            for key in {"id", "capture_id"} & set(row):
                row[key] = captures[row[key]]
        found[table] = sorted(repr(sorted(row.items())) for row in rows)
    return found


def run_under(wrapper, warehouse, *words, **options):
    """LeakSanitizer does not work under a tracer, nor without its usual rights."""
    return subprocess.run([*map(str, wrapper), PROGRAM, *map(str, words)], cwd=warehouse.folder,
                          env={**environment(warehouse.location), "LSAN_OPTIONS": "detect_leaks=0"},
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300,
                          **options)


def write_call(target):
    """The system call through which every change reaches a warehouse."""
    return "pwrite64" if is_file(target) else "sendto"


def count_writes(warehouse, *words):
    log = warehouse.folder / "strace.log"
    done = run_under(["strace", "-o", log, "-e", write_call(warehouse)], warehouse, *words)
    assert done.returncode == 0, done.stderr
    return log.read_text().count(write_call(warehouse) + "(")


def kill_at_write(number, warehouse, *words):
    """Kills the program as it is about to make its `number`th write, if it makes that many."""
    call = write_call(warehouse)
    done = run_under(["strace", "-o", "/dev/null", "-e", call, "-e",
                      f"inject={call}:error=EIO:signal=KILL:when={number}"], warehouse, *words)
    assert done.returncode in (0, -9), done.stderr
    return done.returncode == -9


def undo_migration(warehouse):
    """Makes it a warehouse of a release without kernel traces. Returns the tables it then lacks."""
    path = ROOT / "migrations/sqlite/0004_requests.sql"
    tables = re.findall(r"^CREATE TABLE (\w+)", path.read_text(), re.M)
    tamper(warehouse, f"DELETE FROM framehouse_migrations WHERE name = '{path.name}';" + "".join(
        f"DROP TABLE {table}{'' if is_file(warehouse) else ' CASCADE'};" for table in tables))
    return tables


def let_read(warehouse):
    """Runs configs/read-only-role.sql. Returns the warehouse as that role sees it."""
    def as_role(role):
        return Warehouse(warehouse.location.replace("//lab@", f"//{role}@"), warehouse.folder)

    tamper(as_role("admin"), (ROOT / "configs/read-only-role.sql").read_text())
    return as_role("framehouse_reader")


def write_results(warehouse, name, builds):
    """Three repetitions of each of these builds' numbers. From build 7 on it is a fifth slower."""
    return warehouse.write(name, "device,workload,build,metric,value\n" + "".join(
        f"eve,w,b{build},fps,{(100 if build < 7 else 80) + random.Random(3 * build + i).random()}\n"
        for build in builds for i in range(3)))
