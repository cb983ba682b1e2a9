"""Input past a stated limit is refused, under a cap on memory and on processor time."""
import gzip
import resource
import subprocess

import pytest

HEADER = "# call no cpu_dura program name\n"


def nested(depth):
    data = b"Rendered 1 frames in 1 secs, average of 1 fps\n"
    for _ in range(depth):
        data = gzip.compress(data)
    return data


def bomb():
    """Twenty gigabytes of blank lines."""
    def zstd(data):
        return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout
    return zstd(zstd(HEADER.encode()) + zstd((b" " * 99999 + b"\n") * 1000) * 200)


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (1536 << 20, 1536 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.unsanitized
@pytest.mark.parametrize("make, message", [
    (lambda: HEADER + "x" * 50_000_000, "longer than 1048576 bytes"),
    (lambda: "# call no name " + "c " * 2000 + "\n", "more than 1000 columns"),
    (lambda: HEADER + "".join(f"call {n} 5 0 gl{n}\n" for n in range(20000)), "10000 names"),
    (lambda: HEADER + "".join(f"call {n} 5 {n} glFlush\n" for n in range(2_000_000)),
     "500000 pairs"),
    (lambda: HEADER + "frame_end\n" * 10_000_001, "10000000 frames"),
    (lambda: '{"name": {"value": "x"}, "createTime": ' + "[" * 100000, "nesting too deep"),
    (lambda: nested(9), "wrapped more than 8 times"),
    (bomb, "expands more than 1000 times"),
], ids="line columns functions pairs frames json nesting expansion".split())
def test_refused(sqlite, make, message):
    done = sqlite.run("ingest", sqlite.write("input", make()), status=3, preexec_fn=cap)
    assert message in done.stderr
    assert sqlite.value("SELECT count(*) FROM runs") == 0


def test_the_deepest_nesting_that_is_allowed(sqlite):
    assert sqlite.rows("ingest", sqlite.write("input", nested(8)))[0]["outcome"] == "stored"
