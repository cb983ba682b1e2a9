"""What is particular to one server: passwords in URIs, and results that stream."""
import resource

import pytest

from harness.storage import run_under, store_profiles


@pytest.mark.parametrize("uri", [
    "postgresql://lab:{secret}@{server}/missing", "postgresql://lab:{secret}%zz@{server}/x",
    "postgresql://lab:{secret}@[{server}/x", "postgresql://lab:a@{secret}@{server}/x",
    "postgresql://lab:{secret}/b@{server}/x", "postgresql://lab:1/{secret}@{server}/x",
    "postgresql://lab:{secret}?a@{server}/x", "postgresql://lab%3A{secret}@{server}/x",
    "postgresql://127.0.0.1:{secret}/x", "postgresql://{server}/x&password={secret}",
    "postgresql://{server}?password=a@{secret}", "postgresql://{server}/x?password={secret}&bad",
    "postgresql://{server}/x?pasword={secret}", "postgresql://lab@{server}/x?password={secret}",
    "postgersql://lab:{secret}@{server}/x", "postgresql:/lab:{secret}@{server}/x",
    "lab:{secret}@{server}/x", "host=127.0.0.1 password={secret}"])
def test_password_in_a_bad_uri(sqlite, cluster, uri):
    uri = uri.format(secret="hunter2", server=f"127.0.0.1:{cluster.port}")
    store_profiles(sqlite, "b1")
    for words in (["ingest", "--db", uri, "profiles"], ["copy", sqlite.location, uri],
                  ["backup", uri]):
        done = sqlite.run(*words, status=None)
        assert done.returncode in (2, 4) and "hunter2" not in done.stdout + done.stderr
    assert "hunter2" not in (cluster.folder / "log").read_text()
    assert not list(sqlite.folder.rglob("*hunter2*"))


@pytest.mark.unsanitized
def test_large_result_streams(postgres):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (40 << 20, 40 << 20))

    store_profiles(postgres, "b1")
    done = run_under([], postgres, "sql", "--format", "csv",
                     "SELECT repeat('x', 200) AS x FROM generate_series(1, 400000)",
                     preexec_fn=cap_memory)
    assert done.returncode == 0 and done.stdout.count("\n") == 400001
