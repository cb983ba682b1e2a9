"""DuckDB's shell as the peer of an ingest."""
import os
import shutil
import subprocess

from .bench import measure, remove_database, report

COLUMNS = ["kind", "no", "gpu_start", "gpu_dura", "cpu_start", "cpu_dura", "vsize_start",
           "vsize_dura", "rss_start", "rss_dura", "pixels", "program", "name"]
TYPES = {name: "VARCHAR" if name in ("kind", "name") else "BIGINT" for name in COLUMNS}
CALLS = f"""SELECT * EXCLUDE (kind) FROM read_csv(getenv('FILES'),
    delim = ' ', header = false, skip = 1, columns = {TYPES}, auto_detect = false,
    null_padding = true, ignore_errors = true) WHERE kind = 'call'"""


def load(database, select, files, rows):
    """Seconds to make the table `loaded` of `select`, or None without DuckDB.

    It reads getenv('FILES'), a path or a pattern, and must give so many `rows`.
    """
    if not shutil.which("duckdb"):
        print("  DuckDB is absent, so there is no peer: install conda-forge's duckdb-cli")
        return None
    os.environ["FILES"] = str(files)
    cost = measure(["duckdb", database, f"CREATE TABLE loaded AS {select}"],
                   before=lambda: remove_database(database))
    assert int(subprocess.check_output(["duckdb", "-csv", "-noheader", database,
                                        "SELECT count(*) FROM loaded"])) == rows
    version = subprocess.check_output(["duckdb", "--version"], text=True).split()[0]
    report(f"DuckDB {version}: read_csv", cost.seconds, "s")
    return cost.seconds
