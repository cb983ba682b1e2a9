"""The examples of docs/clients.md, against the profiles' own lines."""
import csv
import json
import re
import subprocess
from collections import Counter

import pytest

from harness import BUILD, HISTORY, ROOT, environment
from harness.storage import is_file, let_read

# A stock client cannot load an extension that needs a sanitizer's runtime.
pytestmark = pytest.mark.unsanitized

SERVER = "postgresql://framehouse_reader@db.example/lab"
RUNS = len(list(HISTORY.glob("*/*/*")))


@pytest.fixture
def demo(warehouse):
    """Where the page says that the warehouse is."""
    warehouse.run("ingest", "--device", "lab", "--layout", "{workload}/{build}/*", HISTORY)
    (warehouse.folder / "build").mkdir()
    (warehouse.folder / "build/framehouse.so").symlink_to(BUILD / "framehouse.so")
    if is_file(warehouse):
        warehouse.run("backup", "build/demo.db")
        return warehouse
    return let_read(warehouse)


def run_examples(demo, language, command, more=""):
    other_engine = "postgresql:" if is_file(demo) else "demo.db"
    blocks = re.findall(f"```{language}\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.S)
    script = "".join(block for block in blocks if other_engine not in block) + more
    done = subprocess.run([*command, "-c", script.replace(SERVER, demo.location)], text=True,
                          cwd=demo.folder, env=environment(demo.location), capture_output=True)
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    return done.stdout


def calls_of_run_22():
    """Each one's frame, function and CPU time."""
    text = subprocess.check_output(["zstd", "-dc", HISTORY / "desktop/b08/run1.txt.zst"], text=True)
    frame = 0
    for words in map(str.split, text.splitlines()):
        if words[0] == "frame_end":
            frame += 1
        elif words[0] == "call":
            yield frame, words[-1], int(words[5])


def test_pandas(demo):
    found = json.loads(run_examples(demo, "python", ["/usr/bin/python3"], """
print(json.dumps({
    "recent": int((runs.stored_at > pd.Timestamp.now("UTC") - pd.Timedelta(days=1)).sum()),
    "shape": costs_ms.shape, "step": costs_ms.desktop["b08"] / costs_ms.desktop["b07"],
    "costliest": costliest.to_dict(),
    "worse": list(compared.query("verdict == 'worse'").metric)}))"""))
    times = Counter()
    for frame, function, cpu_ns in calls_of_run_22():
        times[function] += cpu_ns if frame else 0
    assert found["costliest"] == dict(times.most_common(3))
    assert (found["recent"], found["shape"]) == (RUNS, [12, 2])
    assert found["step"] > 3
    assert "cpu_cost_ns" in found["worse"]


def test_the_shells(demo):
    counts = Counter(function for _, function, _ in calls_of_run_22())
    commonest = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:3]
    assert list(csv.reader(run_examples(demo, "sh", ["bash", "-e"]).splitlines())) == [
        *([function, str(count)] for function, count in commonest), [str(RUNS)]]
