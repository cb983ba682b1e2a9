"""The installed program, away from the source tree."""
import os
import subprocess

import pytest

from harness import BUILD, CAPTURES


@pytest.mark.unsanitized
def test_meson_install(tmp_path):
    def run(*words):
        return subprocess.check_output(words, cwd=tmp_path, text=True,
                                       env={"PATH": os.environ["PATH"]})

    def installed(pattern):
        [path] = (tmp_path / "root").rglob(pattern)
        return path

    run("meson", "install", "--no-rebuild", "-C", BUILD, "--destdir", tmp_path / "root")
    program = installed("bin/framehouse")
    run(program, "ingest", "--layout", "{workload}/{build}/*", CAPTURES / "glretrace/history")
    assert "glBindTexture" in run(program, "regressions")
    assert run("sqlite3", "framehouse.db", f".load {installed('framehouse.so')}",
               "SELECT count(*) FROM calls WHERE run_id = 1") == "11830\n"
    assert ".SS framehouse explain" in installed("man1/framehouse.1").read_text()
    assert ".SH build_comparison" in installed("man7/framehouse-schema.7").read_text()
    assert installed("completions/framehouse").is_file()
