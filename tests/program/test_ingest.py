"""Where captures come from: wrappers, archives, folders and standard input."""
import bz2
import gzip
import lzma
import os
import pty
import shutil
import subprocess
import tarfile
import time
import zipfile

import pytest

from harness import CAPTURES

PROFILE = CAPTURES / "glretrace/modes/pcpu.txt"
HARVEST = CAPTURES / "glretrace/harvest"
CALLS = PROFILE.read_text().count("\ncall ")


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


def two_gzip_streams(data):
    return gzip.compress(data[:5000]) + gzip.compress(data[5000:])


COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstd]
NAMES = ["gz", "bz2", "xz", "zst"]


@pytest.mark.parametrize("compress", COMPRESSORS + [two_gzip_streams], ids=NAMES + ["gz+gz"])
def test_compression_is_recognised_by_content(sqlite, compress):
    sqlite.run("ingest", sqlite.write("pcpu.bin", compress(PROFILE.read_bytes())))
    assert sqlite.sql("SELECT status, calls FROM captures") == [("complete", CALLS)]
    assert sqlite.rows("ingest", PROFILE)[0]["outcome"] == "present"


@pytest.mark.parametrize("compress", COMPRESSORS, ids=NAMES)
def test_damaged_compression_is_refused(sqlite, compress):
    packed = bytearray(compress(PROFILE.read_bytes()))
    packed[len(packed) // 2] ^= 4
    assert "bad.bin" in sqlite.run("ingest", sqlite.write("bad.bin", packed), status=3).stderr
    assert sqlite.value("SELECT count(*) FROM runs") == 0


def test_a_wrong_gzip_checksum_is_refused(sqlite):
    packed = bytearray(gzip.compress(PROFILE.read_bytes()))
    packed[-6] ^= 1
    assert "damaged" in sqlite.run("ingest", sqlite.write("bad.gz", packed), status=3).stderr


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress, zstd], ids=["gz", "xz", "zst"])
def test_cut_compression_is_incomplete(sqlite, compress):
    packed = compress(lzma.open(CAPTURES / "glretrace/large-sample.txt.xz").read(1_000_000))
    sqlite.run("ingest", sqlite.write("cut.bin", packed[:len(packed) * 3 // 4]))
    [(status, calls)] = sqlite.sql("SELECT status, calls FROM captures")
    assert status == "incomplete" and calls > 5000


def write_tar(path, members):
    with tarfile.open(path, "w:xz") as archive:
        for name, source in members.items():
            archive.add(source, name)


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, source in members.items():
            archive.write(source, name)


@pytest.mark.parametrize("write", [write_tar, write_zip])
def test_an_archive_is_like_a_folder(warehouse, tmp_path, write):
    packed = warehouse.write("inner", gzip.compress((PROFILE.parent / "gears.txt").read_bytes()))
    write(tmp_path / "runs", {"eve/fast/1.2/a.txt": PROFILE, "eve/slow/1.10/b.txt.gz": packed,
                              "notes": warehouse.write("notes", "nothing to see\n")})
    done = warehouse.run("ingest", "--layout", "{device}/{clock}/{build}/*", "runs")
    assert "stored 2 new runs from 2 files; 0 already present, 1 skipped" in done.stderr
    assert warehouse.sql("SELECT device, workload, build, key, value FROM runs "
                         "JOIN tags ON run_id = id ORDER BY id") == [
        ("eve", "a", "1.2", "clock", "fast"), ("eve", "b", "1.10", "clock", "slow")]


def test_a_cut_archive_is_reported(sqlite, tmp_path):
    with tarfile.open(tmp_path / "runs.tar", "w") as archive:
        archive.add(PROFILE.parent / "gears.txt", "whole")
        archive.add(PROFILE, "cut")
    os.truncate(tmp_path / "runs.tar", 60000)
    assert "cut off" in sqlite.run("ingest", "runs.tar", status=3).stderr
    assert sqlite.sql("SELECT workload, status FROM runs ORDER BY id") == [
        ("whole", "complete"), ("cut", "incomplete")]


def test_standard_input(warehouse):
    warehouse.run("ingest", "--workload", "piped", "-", input=PROFILE.read_text())
    assert warehouse.sql("SELECT workload, calls FROM runs r JOIN captures c ON run_id = r.id") == [
        ("piped", CALLS)]


def test_encoding(sqlite):
    path = sqlite.write("wide.txt", PROFILE.read_text().encode("utf-16"))
    assert "--encoding" in sqlite.run("ingest", path, status=3).stderr
    sqlite.run("ingest", "--encoding", "UTF-16", path)
    assert sqlite.value("SELECT count(*) FROM calls") == CALLS


@pytest.mark.parametrize("encoding", ["UTF-16LE", "UTF-16BE"])
def test_the_advice_for_utf_16_without_a_mark_works(sqlite, encoding):
    path = sqlite.write("wide.txt", PROFILE.read_text().encode(encoding))
    assert f"--encoding {encoding}" in sqlite.run("ingest", path, status=3).stderr
    sqlite.run("ingest", "--encoding", encoding, path)


@pytest.mark.parametrize("content", [
    b"\x7fELF\x02\x01\x01" + bytes(99), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", bytes(512),
    b"1\0\0\0" * 20])
def test_a_binary_file_gets_no_advice(sqlite, content):
    stderr = sqlite.run("ingest", sqlite.write("blob", content), status=3).stderr
    assert "the format is not recognised\n" in stderr


def test_only_writing_creates_a_warehouse(sqlite):
    assert sqlite.rows("ingest", "--dry-run", PROFILE)[0]["outcome"] == "new"
    assert sqlite.rows("compare", PROFILE, PROFILE.parent / "pcpu_pgpu.txt")
    assert "no warehouse" in sqlite.run("runs", status=4).stderr
    assert os.listdir(sqlite.folder) == []


def test_delete_frees_the_space(sqlite):
    sqlite.run("ingest", PROFILE)
    before = os.path.getsize(sqlite.location)
    sqlite.run("ingest", CAPTURES / "glretrace/large-sample.txt.xz")
    assert os.path.getsize(sqlite.location) > before + 1_000_000
    sqlite.run("delete", 2)
    assert os.path.getsize(sqlite.location) < before + 100_000
    assert sqlite.value("SELECT count(*) FROM calls") == CALLS


def test_progress_shows_on_a_terminal(sqlite):
    ours, theirs = pty.openpty()
    text = PROFILE.read_text()
    with sqlite.start("ingest", "-", stdin=subprocess.PIPE, stderr=theirs) as ingest:
        for start in range(0, len(text), 10000):
            ingest.stdin.write(text[start:start + 10000])
            ingest.stdin.flush()
            time.sleep(0.15)
        ingest.communicate()
    assert "iB/s" in os.read(ours, 65536).decode()


@pytest.mark.parametrize("archived", [False, True])
def test_a_harvest_folder(warehouse, tmp_path, archived):
    folder = shutil.copytree(HARVEST, tmp_path / "out")
    record = folder / "software_info_crostini_lab-alpha-001.json"
    record.write_text(record.read_text().replace('"codename"', '"buildId": "R120", "codename"'))
    shutil.copy(folder / "demo.trace.20240305-102200.crostini.prof",
                folder / "old.trace.20240101-080000.crostini.prof")
    warehouse.run("ingest", shutil.make_archive(folder, "gztar", folder) if archived else folder)
    guest = "lab-alpha-001/crostini"
    assert warehouse.sql("SELECT device, workload, build, status, captured_at FROM runs "
                         "ORDER BY captured_at, device") == [
        (guest, "old.trace", "unknown", "complete", "2024-01-01T08:00:00Z"),
        (guest, "demo.trace", "R120", "complete", "2024-03-05T10:15:00Z"),
        ("lab-alpha-002/crouton", "demo.trace", "unknown", "complete", "2024-03-05T10:15:00Z"),
        (guest, "demo.trace", "R120", "complete", "2024-03-05T10:22:00Z"),
        (guest, "demo.trace", "R120", "failed", "2024-03-05T10:30:00Z")]
    tags = dict(warehouse.sql("SELECT key, value FROM tags JOIN runs ON id = run_id "
                              "WHERE captured_at = '2024-03-05T10:22:00Z'"))
    assert tags.items() >= {
        "exec_env": "crostini", "kernel": "6.1.0", "hwid": "ALPHA-ABCD A1B-C2D-E3F",
        "driver_version": "22.3.6", "renderer": "llvmpipe (LLVM 15.0.6, 256 bits)",
        "command": "DISPLAY=:0 glretrace -b /home/lab/traces/demo.trace"}.items()


def test_build_from_a_tag(warehouse):
    done = warehouse.run("ingest", "--build-from", "driver_version", PROFILE,
                         HARVEST / "demo.trace.20240305-102200.crostini.prof", status=3)
    assert "no tag 'driver_version'" in done.stderr
    assert warehouse.sql("SELECT build FROM runs") == [("22.3.6",)]


@pytest.mark.parametrize("order", [1, -1])
def test_the_primary_capture_is_chosen_by_format(warehouse, order):
    first, second = [PROFILE, PROFILE.parent / "benchmark.txt"][::order]
    warehouse.run("ingest", "--workload", "added", first)
    warehouse.run("ingest", "--run", 1, second)
    warehouse.run("ingest", "--workload", "together", "--one-run", first, second)
    fps = float(PROFILE.read_text().split()[-2])
    assert [(row["mode"], row["fps"]) for row in warehouse.rows("runs")] == [("cpu", fps)] * 2
    other = warehouse.run("ingest", "--run", 1, PROFILE.parent / "pgpu.txt", status=3)
    assert "one replay only" in other.stderr
