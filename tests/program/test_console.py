"""The console, on a pseudo-terminal and reading scripts."""
import fcntl
import json
import os
import pty
import re
import select
import statistics
import struct
import termios
import time

import pytest

from harness import MODES, environment

FIRST, SECOND = MODES / "pcpu_pgpu.txt", MODES / "pcpu_pgpu_second.txt"
PROMPT = "framehouse> "
UP, CTRL_C, CTRL_D, CTRL_U = "\x1b[A", "\x03", "\x04", "\x15"


class Terminal:
    def __init__(self, warehouse, *words):
        self.screen, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 200, 0, 0))
        variables = {**environment(warehouse.location), "TERM": "xterm", "NO_COLOR": "",
                     "HOME": str(warehouse.folder), "XDG_STATE_HOME": str(warehouse.folder)}
        self.process = warehouse.start(
            "console", *words, stdin=device, stdout=device, stderr=device, env=variables,
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY))
        os.close(device)
        self.unread = b""
        self.banner = self.type("")

    def until(self, text):
        while text.encode() not in self.unread:
            assert select.select([self.screen], [], [], 20)[0], self.unread
            self.unread += os.read(self.screen, 65536)
        shown, self.unread = self.unread.split(text.encode(), 1)
        return shown.decode().replace("\r", "")

    def type(self, keys, until=PROMPT):
        """What is shown until the console waits for keys again."""
        os.write(self.screen, keys.encode())
        shown = self.until(until)
        while until.endswith("> ") and termios.tcgetattr(self.screen)[3] & termios.ICANON:
            time.sleep(0.01)
        return shown

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            if not failure:
                os.write(self.screen, (CTRL_U + CTRL_D).encode())
                assert self.process.wait(60) == 0
        finally:
            self.process.kill()
            os.close(self.screen)


def stocked(warehouse):
    warehouse.run("ingest", FIRST, "--build", "old-1", "--workload", "desk\x1b[2Jtop")
    warehouse.run("ingest", SECOND, "--build", "new-2", "--workload", "desk\x1b[2Jtop")
    return warehouse


def answers(warehouse, script, *runs, status=0):
    out = warehouse.run("console", *runs, "--format", "json", input=script, status=status).stdout
    return [json.loads(array) for array in re.findall(r"^\[.*?\]$", out, re.M | re.S)]


def calls_in(path, frame=None):
    """The function, CPU time and GPU time of each call, of one frame or of all."""
    text = path.read_text()
    lines = (text if frame is None else text.split("frame_end")[frame]).splitlines()
    return [(words[-1], int(words[5]), int(words[3]))
            for words in map(str.split, lines) if words and words[0] == "call"]


def cpu_times(path, pattern):
    return [cpu for function, cpu, _ in calls_in(path) if re.search(pattern, function)]


def test_ctrl_c_cancels_the_query_and_keeps_the_prompt(warehouse):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n;"
    with Terminal(stocked(warehouse), 1, 2) as terminal:
        terminal.type(endless + "\n", until="FROM n;\r\n")
        time.sleep(1)
        assert "error: " in terminal.type(CTRL_C)
        assert "42" in terminal.type("SELECT 6 * 7 AS answer;\n")
        terminal.type("SELECT half\n", until="...> ")
        terminal.type("of a line", until="of a line")
        time.sleep(0.2)
        terminal.type(CTRL_C)
        assert "old-1" in terminal.type("runs\n")


def test_mistakes_get_hints_and_names_stay_text(sqlite):
    with Terminal(stocked(sqlite), "build=old-1") as terminal:
        assert "desk\\x1b[2Jtop" in terminal.banner and "1137" in terminal.banner
        for line, hint in [("show-cals", "did you mean 'show-calls'?"),
                           ("show-calls s=fast", "s= takes byCpu or byGpu"),
                           ("show-calls x=1", "it takes [p1|p2] [n=N]"),
                           ("list-calls", "name a frame"),
                           ("compare-profiles", "there is no p2"),
                           ("calls p2", "there is no p2"),
                           ("calls 'p1", "not closed"),
                           ("delete 1", "the console only reads"),
                           ("DELETE FROM tags;", "error: "),
                           ("runs --db other.db", "keeps to one warehouse"),
                           ("help frame", "--min-cpu"),
                           ("HELP Call-Stats", "usage: call-stats [p1|p2] [f=REGEX]"),
                           ("plot-frame-time f=GPU", "\x1b[36m")]:
            assert hint in terminal.type(line + "\n"), line


def test_tab_completes(warehouse):
    cases = {"show-frame-d": "show-frame-details ", "help compare-": "help compare-profiles ",
             "calls --so": "calls --sort ", "calls --by pr": "calls --by program ",
             "calls -f glLinkP": "calls -f glLinkProgram ", "plot dis": "plot distribution ",
             "call-stats F=gllinkp": "call-stats F=glLinkProgram ",
             "show-calls s=bygpua": "show-calls s=byGpuAvg ",
             "compare bui\to": "compare build=old-1 ", "query slow": "query slowest-calls ",
             "sql SELECT 1 FROM function_s": "sql SELECT 1 FROM function_stats ",
             "sql SELECT 1 FROM runs WHERE build = 'n":
                 "sql SELECT 1 FROM runs WHERE build = 'new-2'"}
    with Terminal(stocked(warehouse), 1, 2) as terminal:
        assert re.search("build=new-2|new-2 +old-1", terminal.type("show build=\t"))
        terminal.type(CTRL_U + "\n")
        for typed in cases:
            terminal.type(typed + "\t\n")
    saved = (warehouse.folder / "framehouse/history").read_text().replace("\\040", " ")
    assert saved.splitlines()[1:] == [line.strip() for line in cases.values()]


def test_history_outlives_the_console_and_holds_no_password(sqlite):
    with Terminal(stocked(sqlite)) as terminal:
        terminal.type("SELECT 111 * 5 AS product;\n")
        terminal.type("runs --db postgresql://lab:secret@/lab\n")
    assert "secret" not in (sqlite.folder / "framehouse/history").read_text()
    with Terminal(sqlite) as terminal:
        assert "555" in terminal.type(UP + UP + "\n")


def test_a_script_gets_what_the_command_line_gets(warehouse):
    stocked(warehouse)
    script = ("\ufeff# a comment\r\ncalls -n 3\r\n\r\nframe 4 --min-cpu 1us\nnonsense\n"
              "compare --by function\nSHOW P2\nSELECT ';' AS a, -- no end;\n"
              "  count(*) FROM calls;\nquit\nruns\n")
    assert answers(warehouse, script, 1, 2, status=2) == [
        warehouse.rows("calls", 1, "-n", 3), warehouse.rows("frame", 1, 4, "--min-cpu", "1us"),
        warehouse.rows("compare", 1, 2, "--by", "function"), warehouse.rows("show", 2),
        warehouse.rows("sql", "SELECT ';' AS a, count(*) FROM calls")]


def test_the_habits_of_analyze_on_files(sqlite):
    script = r"""show-prof
        call-stats P2 F=^gl\w*Uniform
        Show-Calls N=1 S=BYCPUMAX
        show-frames p2 n=1 s=byCpuAvg
        show-frame-details 3
        list-calls 0 f=Shader ct=0 GT=0
        compare-profiles s=byCpuAvg f=^glClear$
        plot-calls p1 f=glClear$
        swap-prof
        SELECT count(*) AS calls FROM calls"""
    both, pooled, [longest], [slowest], details, listed, [compared], plotted, swapped, [stored] = \
        answers(sqlite, script, FIRST, SECOND)

    assert [(p["name"], p["frames"], p["calls"]) for p in both] == [
        (str(path), 20, len(calls_in(path))) for path in (FIRST, SECOND)]
    times = cpu_times(SECOND, r"^gl\w*Uniform")
    assert list(pooled[0].values())[2:] == pytest.approx([
        len(times), statistics.mean(times), max(times), min(times), statistics.stdev(times),
        sum(times), 100 * sum(times) / sum(cpu_times(SECOND, ""))])
    assert longest["cpu_max_ns"] == max(cpu_times(FIRST, ""))
    assert slowest["cpu_ns"] == max(sum(c[1] for c in calls_in(SECOND, n)) for n in range(20))
    assert [(row["base_cpu_ns"], row["cpu_ns"]) for row in details] == [
        (a[1], b[1]) for a, b in zip(calls_in(FIRST, 3), calls_in(SECOND, 3))
        if min(a[1:]) >= 10_000 or min(b[1:]) >= 10_000] != []
    assert [(row["match"], row["function"]) for row in listed] == list(
        enumerate((c[0] for c in calls_in(FIRST, 0) if "Shader" in c[0]), 1))
    assert compared["ratio"] == pytest.approx(statistics.mean(cpu_times(FIRST, "^glClear$")) /
                                              statistics.mean(cpu_times(SECOND, "^glClear$")))
    assert [point["y"] for point in plotted] == [
        sum(c[0] == "glClear" for c in calls_in(FIRST, n)) for n in range(1, 20)]
    assert [p["name"] for p in swapped] == [str(SECOND), str(FIRST)]
    assert stored["calls"] == 2 * len(calls_in(FIRST)) and not list(sqlite.folder.iterdir())


def test_without_a_warehouse_it_says_what_to_do(sqlite):
    assert "ingest" in sqlite.run("console", status=None).stderr
