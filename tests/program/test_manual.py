"""The manual against the program, and the layout of the code against the manual."""
import re
import shlex
import shutil
import subprocess

import pytest

from harness import CAPTURES, PROGRAM, ROOT, environment
from harness.schema import described_columns

DOCS = ROOT / "docs"


def generated(form, source):
    return subprocess.check_output([ROOT / "scripts/manual.py", form, source], text=True,
                                   env=environment(""))


def shell(warehouse, script, folder=None):
    return subprocess.run(["bash", "-euo", "pipefail", "-c", script], text=True, input="",
                          cwd=folder or warehouse.folder, env=environment(warehouse.location),
                          capture_output=True)


@pytest.mark.unsanitized
def test_the_command_reference_is_current():
    assert (DOCS / "commands.md").read_text() == generated("markdown", PROGRAM), "run ./dev format"


def test_the_schema_page_is_current():
    page = subprocess.check_output([ROOT / "scripts/schema_doc.py"], text=True)
    assert (DOCS / "schema.md").read_text() == page, "run ./dev format"


def test_the_described_columns_are_the_real_ones(warehouse):
    warehouse.run("ingest", CAPTURES / "glretrace/modes/benchmark.txt")
    assert "runs" in described_columns()
    for name, columns in described_columns().items():
        header = warehouse.run("sql", f"SELECT * FROM {name} LIMIT 0", "--format", "csv").stdout
        assert header.strip().split(",") == columns, name


def relations_named(statement):
    code = re.sub(r"--.*|'[^']*'|IS (NOT )?DISTINCT FROM", "", statement)
    lists = re.findall(r"\b(?:FROM|JOIN)\s+((?:\w+(?: AS \w+)?,\s*)*\w+)", code)
    own = re.findall(r"(\w+)(?: ?\([\w, ]*\))? AS (?:(?:NOT )?MATERIALIZED )?\(", code)
    return {entry.split()[0] for entries in lists for entry in entries.split(",")} - set(own)


def test_questions_read_only_what_is_described():
    """So a dashboard can ask whatever a command does."""
    described, internal = set(described_columns()), {}
    for path in [*(ROOT / "query").rglob("*.sql"), *(ROOT / "present").rglob("*.sql")]:
        statements = path.read_text().split("\n-- name: ")
        if names := set().union(*map(relations_named, statements)) - described:
            internal[path.relative_to(ROOT).as_posix()] = sorted(names)
    assert not internal, "\n".join(f"{path}: {names}" for path, names in sorted(internal.items()))


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
                for title in re.findall(r"^#+ (.*)", target.read_text(), re.M)], page.name


@pytest.mark.unsanitized
def test_the_tutorial(sqlite):
    blocks = re.findall(r"```sh\n(.*?)```", (DOCS / "tutorial.md").read_text(), re.S)
    done = shell(sqlite, f"export TMPDIR={sqlite.folder}\n" + "".join(blocks), ROOT)
    assert done.returncode == 0, done.stderr
    assert "glBindTexture, program 0: slower calls" in done.stdout
    assert "b08 fails with status 1" in done.stdout
    assert "// The water" in done.stdout


@pytest.mark.unsanitized
def test_the_examples_in_help(sqlite):
    """Each runs on the demo's warehouse. One that needs a server or a device is only parsed."""
    modes = CAPTURES / "glretrace/modes"
    for name, source in {"portal.prof": modes / "pcpu.txt", "before.prof": modes / "pcpu_pgpu.txt",
                         "after.prof": modes / "pcpu_pgpu_second.txt",
                         "policy.json": ROOT / "configs/policy.json"}.items():
        shutil.copy(source, sqlite.folder / name)
    (sqlite.folder / "history").symlink_to(CAPTURES / "glretrace/history")
    sqlite.run("ingest", "--device", "lab", "--layout", "{workload}/{build}/*", "history")
    original = shutil.copy(sqlite.location, sqlite.folder / "original")
    examples = re.findall(r"^    ((?:.*\| )?framehouse (?!.*\[OPTION).*)",
                          (DOCS / "commands.md").read_text(), re.M)
    assert len(examples) > 60
    failures = []
    for example in examples:
        words = shlex.split(example[example.index("framehouse "):])[1:]
        shutil.copy(original, sqlite.location)
        needs_more = "collect bisect shards engines samples attachment shader work serve".split()
        if words[0] in needs_more or re.search(r"://(?!bugs)| \| framehouse|plot samples", example):
            sqlite.run(*words, "--help")
        else:
            done = shell(sqlite, example)
            if done.returncode:
                failures.append(f"{example}: {done.stderr}")
    assert not failures, "\n".join(failures)


def test_completion(sqlite):
    def complete(*words):
        return shell(sqlite, f"""source {ROOT}/cli/completion.bash
            COMP_WORDS=(framehouse {shlex.join(words)}); COMP_CWORD={len(words)}
            _framehouse; echo "${{COMPREPLY[@]}}" """).stdout.split()

    assert complete("re") == ["regressions", "report", "relabel"]
    assert complete("--db", "x", "check", "--b") == ["--baseline", "--base-url", "--bisect"]
    assert complete("calls", "1", "--by", "p") == ["program", "pair"]
    assert complete("query", "slo") == ["slowest-calls"]


def test_each_layer_keeps_to_its_job():
    """The build itself refuses a call to a higher layer."""
    layers = "base", "schema", "track", "ingest", "query", "present", "collect"
    for path in (path for layer in layers for path in (ROOT / layer).rglob("*.[ch]")):
        text, folder = path.read_text(), path.parent.relative_to(ROOT).as_posix()
        assert not re.search(r"(?<![.>\w])(printf|puts|exit)\(", text), path
        assert "<sqlite3" not in text or folder == "schema/store/sqlite", path
        assert "<libpq" not in text or folder == "schema/store/postgres", path
    assert not list((ROOT / "ingest").rglob("*.sql"))
