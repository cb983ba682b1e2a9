#!/usr/bin/env python3
"""Prints docs/schema.md, from the comments in the SQL.

The comment above a CREATE describes the relation; a view is left out if it starts with "Internal".
A column's meaning is the comment that ends its last line, and goes on in comments aligned below.
A view's column without one has the meaning of the column of that name that it is selected from.
These comments stand for more:

    in runs                     it refers to a row of that relation
    as in frames                the meaning of the column of this name there
    the same                    the meaning of the column before it
    the same four for GPU time  from here on, a gpu_ column means what its cpu_ twin does
"""
import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

INTRODUCTION = """\
# Schema

These relations have the same rows on SQLite and PostgreSQL. Other tables are internal and may
change. What was not measured is NULL, never 0. Durations are nanoseconds, times of day are UTC text
such as 2024-03-05T09:15:00Z, and a flag is 0 or 1. [Statistics](statistics.md) defines the figures,
and [Kernel traces](kernel-traces.md) those of requests and engines. `./dev format` writes this page
from the comments in the SQL.

Everything but `calls` works in any stock client. On SQLite, `calls` needs the extension, which is
build/framehouse.so, or framehouse/framehouse.so in the library folder once installed:

    sqlite3 framehouse.db '.load build/framehouse' 'SELECT count(*) FROM calls WHERE run_id = 1'

Give `run_id`, and `frame` if you can, when you query `calls`: only those blocks or rows are then
read."""

# A released migration never changes, so these two hold what its comments do not tell a user.
# None takes the comment above the table.
PUBLIC_TABLES = {
    "setups": None,
    "tags": "A run's free text.",
    "captures": "The files that runs were read from.",
    "diagnostics": None,
    "branches": "The lines on which builds are put in order.",
    "metrics": "What is known of a metric, apart from its values.",
    "frames": "Every stream of every capture.",
    "calls": "The calls that profiles list.",
    "counter_stats": "A summary of each counter of a run.",
    "stalls": None,
    "pictures": None,
    "shaders": None,
    "program_shaders": None,
}
REWORDED = {
    ("captures", "unmeasured"): "internal: a bit for each column of calls that was 0 throughout",
    ("metrics", "name"): "what other relations give as metric",
    ("frames", "cpu_ns"): "the sum over its calls' possible values, or as reported",
    ("frames", "gpu_ns"): "as cpu_ns; for GPU work, the sum of its self times",
    ("frames", "pixels"): "samples that passed, summed in the same way",
}

# The other relations follow these, in the order they are created.
FIRST = """runs setups tags captures diagnostics builds branches measurements capture_measurements
metrics frames measured_frames calls counters counter_stats samples""".split()

STRING_OR_COMMENT = re.compile(r"'[^']*'|--.*")

# A column's name and its meaning, which is "" if it has none.
Columns = dict[str, str]


@dataclass
class Relation:
    description: str
    columns: Columns


Relations = dict[str, Relation]


def blank(text: str) -> str:
    return re.sub(r".", " ", text)


class Source:
    """A file of SQL, in which places are offsets."""

    def __init__(self, path: Path) -> None:
        self.text = path.read_text()
        self.code = STRING_OR_COMMENT.sub(
            lambda match: blank(match[0]) if match[0][0] == "-" else "'" * len(match[0]), self.text)

    def outline(self, start: int) -> str:
        """The code from `start` to the end of its statement or parenthesis, at its own offsets,
        with all that is nested in further parentheses blanked."""
        kept, depth = [" " * start], 0
        for character in self.code[start:]:
            depth -= character == ")"
            if depth < 0 or character == ";":
                break
            kept.append(" " if depth else character)
            depth += character == "("
        return "".join(kept)

    def comment_above(self, place: int) -> str:
        lines = re.findall(r"^(?:--.*\n)*\Z", self.text[:place], re.M)[0].splitlines()
        return " ".join(line[2:].strip() for line in lines)

    def comment_after(self, place: int) -> str:
        line_start = self.text.rfind("\n", 0, place) + 1
        line = self.text[line_start:].partition("\n")[0]
        for match in STRING_OR_COMMENT.finditer(line):
            if match[0].startswith("--"):
                aligned = rf"--.*(?:\n {{{match.start()}}}--.*)*"
                comment = re.findall(aligned, self.text[line_start + match.start():])[0]
                return " ".join(part.strip()[2:].strip() for part in comment.splitlines())
        return ""


def items(outline: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """The parts of a list between its commas."""
    return re.compile(r"[^,\s](?:[^,]*[^,\s])?").finditer(outline, start, end)


def resolve(written: list[tuple[str, str, str]], known: Relations) -> Columns:
    """Gives each name its meaning, from its own comment or else from what it inherits."""
    columns: Columns = {}
    previous, gpu_as_cpu = "", False
    for name, comment, inherited in written:
        twin = name.replace("gpu_", "cpu_")
        if re.fullmatch(r"the same (\w+ )?for GPU time", comment):
            comment, gpu_as_cpu = "", True
        if gpu_as_cpu and not comment and twin in columns:
            comment = columns[twin].replace("CPU", "GPU")
        elif comment == "the same":
            comment = previous
        elif (other := re.fullmatch(r"as in (\w+)", comment)) and other[1] in known:
            comment = known[other[1]].columns.get(name, comment)
        columns[name] = previous = comment or inherited
    return columns


def table_columns(source: Source, table: str, start: int, known: Relations) -> Columns:
    outline = source.outline(start)
    written = []
    for item in items(outline, start, len(outline)):
        name = item[0].split()[0]
        if name.islower():  # else a constraint
            comment = REWORDED.get((table, name)) or source.comment_after(item.end())
            written.append((name, comment, ""))
    return resolve(written, known)


def selected_from(source: Source, outline: str, start: int, known: Relations) -> dict[str, Columns]:
    """The relations and subqueries of the FROM clause at `start`, by their aliases."""
    clause = outline[:start] + re.split(
        r"\b(?:WHERE|GROUP|HAVING|WINDOW|ORDER|LIMIT)\b", outline[start:])[0]
    entry = re.compile(r"(?:\bFROM\b|\bJOIN\b|,)\s*(?:(\w+)|(\()\s*\))(?:\s+(?:AS\s+)?([a-z]\w*))?")
    found = {}
    for match in entry.finditer(clause, start):
        name, subquery, alias = match.groups()
        if subquery:
            found[alias] = select_columns(source, match.end(2), known)
        elif name in known:
            found[alias or name] = known[name].columns
    return found


def select_columns(source: Source, start: int, known: Relations) -> Columns:
    """Of a compound, the first SELECT speaks."""
    outline = re.split(r"\b(?:UNION|EXCEPT|INTERSECT)\b", source.outline(start))[0]
    select = re.search(r"\bSELECT\b(?:\s+DISTINCT\b)?(.*?)(?:(?<!DISTINCT )\bFROM\b|\Z)",
                       outline, re.S)
    if not select:
        return {}
    for common in re.finditer(r"(\w+)\s*(?:\(\s*\)\s*)?AS[A-Z\s]*\(", outline[:select.start()]):
        known = {**known, common[1]: Relation("", select_columns(source, common.end(), known))}
    sources = selected_from(source, outline, select.end(1), known)

    written = []
    for item in items(outline, *select.span(1)):
        if star := re.fullmatch(r"(?:(\w+)\.)?\*", item[0]):
            written += [(name, "", meaning) for alias, columns in sources.items()
                        if star[1] in (None, alias) for name, meaning in columns.items()]
            continue
        name = re.split(r"[\s.]", item[0])[-1].strip('"')
        expression = re.sub(r"\bAS\s+\S+$", "", source.code[item.start():item.end()])
        inherited = ""
        if use := re.search(rf"(?:(\w+)\.)?\b{re.escape(name)}\b", expression):
            inherited = next((columns[name] for alias, columns in sources.items()
                              if use[1] in (None, alias) and name in columns), "")
        written.append((name, source.comment_after(item.end()), inherited))
    return resolve(written, known)


def read_tables(source: Source, known: Relations) -> None:
    for match in re.finditer(r"^CREATE TABLE (\w+) \(|^ALTER TABLE (\w+) ADD COLUMN (\w+)",
                             source.code, re.M):
        created, altered, column = match.groups()
        above = source.comment_above(match.start())
        if created:
            known[created] = Relation(PUBLIC_TABLES.get(created) or above,
                                      table_columns(source, created, match.end(), known))
        else:
            known[altered].columns[column] = above.removesuffix(".")


def read_views(source: Source, known: Relations) -> Iterator[str]:
    """Gives the names of the public ones."""
    for match in re.finditer(r"^CREATE VIEW (\w+)", source.code, re.M):
        above = source.comment_above(match.start())
        known[match[1]] = Relation(above, select_columns(source, match.end(), known))
        if not above.startswith("Internal"):
            yield match[1]


def read_public_relations() -> Relations:
    known: Relations = {}
    public = list(PUBLIC_TABLES)
    for path in [*sorted(ROOT.glob("migrations/sqlite/*.sql")),
                 ROOT / "schema/store/sqlite/calls_table.sql"]:
        read_tables(Source(path), known)
    for path in sorted(ROOT.glob("schema/views/*.sql")):
        public += read_views(Source(path), known)
    public.sort(key=lambda name: FIRST.index(name) if name in FIRST else len(FIRST))
    return {name: known[name] for name in public}


def problems(public: Relations) -> Iterator[str]:
    for name, relation in public.items():
        if not relation.columns:
            yield f"{name}: its columns cannot be read"
        for column, meaning in relation.columns.items():
            other = re.match(r"in (\w+)(:|$)", meaning)
            if not meaning:
                yield f"{name}.{column} has no meaning; give it a comment"
            elif re.match(r"the same\b|as in \w+$", meaning) or (other and other[1] not in public):
                yield f"{name}.{column}: '{meaning}' leads nowhere on the page"


def markdown(text: str) -> str:
    """Names with an underscore become code, and pages become links."""
    text = re.sub(r"(?<![\w'`])([a-z][a-z0-9]*_\w+)", r"`\1`", text)
    text = re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", text)
    return text[:1].upper() + text[1:]


def cell(column: str, meaning: str) -> str:
    if other := re.fullmatch(r"in (\w+)", meaning):
        meaning = f"the {column.removesuffix('_id').replace('_', ' ')}, in `{other[1]}`"
    return markdown(meaning).replace("|", r"\|")


def page(public: Relations) -> Iterator[str]:
    """Neighbours with the same columns share a section, and those with one meaning a row."""
    yield INTRODUCTION
    for columns, group in groupby(public, lambda name: public[name].columns):
        names = list(group)
        yield "## " + ", ".join(names)
        for name in names:
            if public[name].description:
                lead = f"`{name}`: " if len(names) > 1 else ""
                yield textwrap.fill(lead + markdown(public[name].description), 100,
                                    break_on_hyphens=False)
        rows = ["| Column | Meaning |", "| --- | --- |"]
        for meaning, alike in groupby(columns, lambda column: cell(column, columns[column])):
            rows.append(f"| {', '.join(f'`{column}`' for column in alike)} | {meaning} |")
        yield "\n".join(rows)


if __name__ == "__main__":
    relations = read_public_relations()
    if found := list(problems(relations)):
        sys.exit("\n".join(found))
    print("\n\n".join(page(relations)))
