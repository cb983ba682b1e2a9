"""Diff tests: each file in tests/cases is a shell session, which must read the same on each engine.

A line that starts with "$ " is a command, and "> " continues it. What it prints follows, then
"[N]" if its exit status is not 0. A line that starts with "#" is a comment. Commands run in an
empty folder, where $CAPTURES is tests/captures.
"""
import re
import subprocess

import pytest

from harness import ROOT, environment

CASES = sorted((ROOT / "tests/cases").glob("*.test"))


def replay(session, warehouse):
    for step in re.finditer(r"^\$ (.*\n(?:>.*\n)*)|^#.*\n|^\n(?=\n*[#$])", session, re.M):
        yield step[0]
        if step[1]:
            done = subprocess.run(["bash", "-o", "pipefail", "-c", re.sub(r"\n> ?", "\n", step[1])],
                                  cwd=warehouse.folder, env=environment(warehouse.location),
                                  stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT, text=True, timeout=300)
            yield done.stdout + (f"[{done.returncode}]\n" if done.returncode else "")


@pytest.mark.optimised
@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_case(case, warehouse):
    expected = case.read_text()
    assert "".join(replay(expected, warehouse)) == expected
