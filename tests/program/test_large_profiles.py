"""A profile is cut into chunks for several threads, and nothing shows where."""
import pytest

from harness import Warehouse
from harness.profiles import grow_profile
from harness.simulated import HEADER
from harness.storage import contents

CALLS = 20_000
SUMMARY = "Rendered 400 frames in 100 secs, average of 4 fps\n"


def call_line(number, names=("glClear", "glDrawArrays", "glUniform1f")):
    memory = f"{number} 5 7 0" if number % 9000 == 8999 else "0 0 0 0"
    return (f"call {number} 0 0 {1000 + 500 * number} {number % 400 + 1} {memory} 0 {number % 5} "
            f"{names[number % len(names)]}\n")


def profile_lines(**options):
    """A call in every so many is not in the plain form, and warnings stand between the others."""
    lines = [HEADER]
    for number in range(CALLS):
        line = call_line(number, **options)
        lines.append(line.replace(" ", "\t") if number % 777 == 0 else line)
        lines += ["frame_end\n"] * (number % 50 == 49)
        lines += [f"{number}: warning: odd\n"] * (number % 3001 == 0)
    return lines + [SUMMARY]


def expected_calls(names=("glClear", "glDrawArrays", "glUniform1f")):
    return [(number, number // 50, names[number % len(names)], number % 400 + 1,
             number if number % 9000 == 8999 else None) for number in range(CALLS)]


def stored_calls(warehouse, run):
    return warehouse.sql("SELECT call_no, frame, function, cpu_ns, vsize_bytes FROM calls "
                         f"WHERE run_id = {run} ORDER BY position")


@pytest.mark.threaded
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
def test_replays_in_one_file_keep_their_own_calls(sqlite, line_end):
    other_names = ("glUniform1f", "glFlush")
    text = "".join(profile_lines() + profile_lines(names=other_names))
    sqlite.run("ingest", "--jobs", 4, sqlite.write("two.txt", text.replace("\n", line_end)))
    assert stored_calls(sqlite, 1) == expected_calls()
    assert stored_calls(sqlite, 2) == expected_calls(other_names)
    assert sqlite.sql("SELECT count FROM diagnostics WHERE code = 'replay_warning'") == [(7,), (7,)]


def test_a_line_longer_than_a_chunk(sqlite):
    lines = profile_lines()
    lines.insert(9000, "warning: " + "x" * 700_000 + "\n")
    sqlite.run("ingest", sqlite.write("long.txt", "".join(lines)))
    assert stored_calls(sqlite, 1) == expected_calls()


@pytest.mark.threaded
@pytest.mark.parametrize("jobs", [1, 4])
def test_a_bad_line_is_named_by_its_number(sqlite, jobs):
    lines = profile_lines()
    lines[17_000] = "call 1 0 0 5 x 0 0 0 0 0 1 glClear\n"
    done = sqlite.run("ingest", "--jobs", jobs, sqlite.write("bad.txt", "".join(lines)), status=3)
    assert "bad.txt:17001: 'x' is not a whole number" in done.stderr


def test_the_function_past_the_limit_is_named_by_its_line(sqlite):
    names = [f"gl{number}" for number in range(CALLS)]
    path = sqlite.write("many.txt", HEADER + "".join(call_line(n, names) for n in range(CALLS)))
    assert "many.txt:10002: 'gl10000'" in sqlite.run("ingest", path, status=3).stderr


@pytest.mark.optimised
@pytest.mark.threaded
def test_the_number_of_jobs_changes_nothing(tmp_path):
    grow_profile(tmp_path / "large.txt", 1)
    stored = []
    for jobs in 1, 7:
        warehouse = Warehouse(tmp_path / f"{jobs}.db", tmp_path)
        warehouse.run("ingest", "--jobs", jobs, "large.txt")
        stored.append(
            contents(warehouse, ["captures", "call_summaries", "call_features", "frames"]))
        del stored[-1]["runs"]
    assert stored[0]["call_features"] and stored[0] == stored[1]
