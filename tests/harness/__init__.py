"""What the tests and benchmarks share: where things are, and how to run the program."""
import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("FRAMEHOUSE_BUILD", "build")
PROGRAM = BUILD / "framehouse"
CAPTURES = ROOT / "tests/captures"
BEACH = CAPTURES / "glretrace/beach"
GUEST = CAPTURES / "kernel/guest"
HISTORY = CAPTURES / "glretrace/history"
MODES = CAPTURES / "glretrace/modes"


def environment(location):
    """GLib's own allocator would hide errors from the sanitizers."""
    return {**os.environ, "FRAMEHOUSE_DB": str(location), "TZ": "UTC", "LC_ALL": "C.UTF-8",
            "PATH": f"{BUILD}:{os.environ['PATH']}", "CAPTURES": str(CAPTURES),
            "G_SLICE": "always-malloc", "G_DEBUG": "fatal-warnings",
            "ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
            "TSAN_OPTIONS": f"exitcode=99:suppressions={ROOT}/tests/thread_suppressions.txt"}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


class Warehouse:
    """The real program, on one warehouse, run in a folder of its own."""

    def __init__(self, location, folder):
        self.location = str(location)
        self.folder = Path(folder)

    def start(self, *words, wrapper=(), **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "env": environment(self.location), **options}
        return subprocess.Popen([*wrapper, PROGRAM, *map(str, words)], cwd=self.folder, text=True,
                                **options)

    def run(self, *words, status=0, input="", **options):
        """Checks the exit status, unless that is None."""
        with self.start(*words, stdin=subprocess.PIPE, **options) as process:
            try:
                out, err = process.communicate(input, timeout=300)
            finally:
                process.kill()
        assert status in (None, process.returncode), f"exit {process.returncode}: {err}"
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def rows(self, *words, **options):
        return json.loads(self.run(*words, "--format", "json", **options).stdout)

    def sql(self, statement):
        return [tuple(row.values()) for row in self.rows("sql", statement)]

    def value(self, statement):
        [[value]] = self.sql(statement)
        return value

    def set_policy(self, *rules, status=0):
        return self.run("policy", self.write("policy.json", json.dumps({"rules": rules})),
                        status=status)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path
