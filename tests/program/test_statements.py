"""Every statement compiles on both engines, also those on paths that no other test takes."""
import re
import sqlite3
import subprocess

from harness import ROOT
from harness.storage import is_file

LAYERS = "schema", "track", "query", "present"
# Its statement is a template, which the extension fills in.
TEMPLATE = "schema/store/sqlite/calls_table.sql"
PARAMETER = re.compile(r"'[^']*'|--[^\n]*|::\w+|(IN )?:([a-z_0-9]+)")


def statements(other_engine):
    """Those that read or change rows, by name."""
    for path in sorted(path for layer in LAYERS for path in (ROOT / layer).rglob("*.sql")):
        name = path.relative_to(ROOT).as_posix()
        if name == TEMPLATE or name.startswith(("schema/views", f"schema/store/{other_engine}")):
            continue
        first, *named = re.split(r"^-- name: (\w+)\n", path.read_text(), flags=re.M)
        for part, text in [("", first), *zip(named[::2], named[1::2])]:
            if re.match(r"(\s*--[^\n]*\n)*\s*(SELECT|WITH|INSERT|UPDATE|DELETE)\b", text):
                yield f"{name}:{part}", text


def with_nulls(text):
    """NULL fits any type, so the statement is held to its syntax and its names."""
    return PARAMETER.sub(lambda match: f"{match[1] or ''}(NULL)" if match[2] else match[0], text)


def test_every_statement_compiles(warehouse, cluster):
    warehouse.set_policy()
    found = dict(statements("postgres" if is_file(warehouse) else "sqlite"))
    assert len(found) > 150
    for name, text in found.items():
        explained = "EXPLAIN " + re.sub(r"\$\d", "NULL", with_nulls(text)).replace(
            "FROM %s", "FROM call_arrays")
        try:
            if is_file(warehouse):
                compile_on_sqlite(warehouse.location, explained)
            else:
                cluster.psql(explained, warehouse.location)
        except (sqlite3.Error, subprocess.CalledProcessError) as error:
            raise AssertionError(name) from error


def compile_on_sqlite(path, statement):
    """A table of the same columns stands in for `calls`, which needs the extension."""
    columns = (ROOT / TEMPLATE).read_text()
    with sqlite3.connect(path) as connection:
        connection.execute(re.sub(r"CREATE TABLE \w+", "CREATE TEMPORARY TABLE calls",
                                  re.search(r"CREATE TABLE.*?\n\)", columns, re.S)[0]))
        connection.execute(statement)


def test_every_statement_that_is_named_exists():
    sources = "".join(path.read_text() for layer in (*LAYERS, "collect", "cli")
                      for path in (ROOT / layer).rglob("*.[ch]"))
    named = set(re.findall(rf'"((?:{"|".join(LAYERS)})/[\w/]+):(\w+)"', sources))
    assert named
    for file, part in named:
        assert f"-- name: {part}\n" in (ROOT / f"{file}.sql").read_text(), f"{file}:{part}"
