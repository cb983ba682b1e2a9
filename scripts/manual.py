#!/usr/bin/env python3
"""Turns the program's own help, and docs/schema.md, into the other forms of the manual.

usage: manual.py markdown|man PROGRAM, or manual.py schema FILE
"""
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

OPTION = re.compile(r"^  (\S.*?)(?: {2,}|\s*\n {20,})(\S.*)$", re.M)


@dataclass
class Help:
    name: str
    usage: str
    description: str
    options: list[tuple[str, str]]
    examples: list[str]


def ask(program: str, *words: str) -> str:
    return subprocess.run([program, "help", *words], capture_output=True, text=True,
                          check=True).stdout


def read_help(program: str) -> tuple[list[tuple[str, str]], list[Help]]:
    """The options of every command, and each command's help without them."""
    listing, shared_text = ask(program).split("Options of every command:\n")
    shared = OPTION.findall(shared_text)
    commands = []
    for name in re.findall(r"^  (\S+)", listing, re.M):
        usage, rest = ask(program, name).removeprefix("usage: ").split("\n\n", 1)
        description, options, examples = re.split(r"\n\n(?:Options|Examples):\n", rest)
        own = [option for option in OPTION.findall(options) if option not in shared]
        commands.append(Help(name, usage, description, own,
                             [line.strip() for line in examples.splitlines()]))
    return shared, commands


def markdown_options(options: list[tuple[str, str]]) -> Iterator[str]:
    if options:
        yield "| Option | Meaning |\n| --- | --- |\n" + "\n".join(
            "| `{}` | {} |".format(*(cell.replace("|", r"\|") for cell in option))
            for option in options)


def markdown(program: str) -> Iterator[str]:
    shared, commands = read_help(program)
    yield "# Commands"
    yield ("This page is the program's `--help`, written out by `./dev format`. "
           "[Results](results.md) describes\nselectors, output formats, columns and exit statuses. "
           "Every command takes these options:")
    yield from markdown_options(shared)
    for command in commands:
        yield f"## {command.name}"
        yield f"    {command.usage}"
        yield re.sub(r"([*<])", r"\\\1", command.description)
        yield from markdown_options(command.options)
        yield "\n".join(f"    {example}" for example in command.examples)


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"^\.", r"\\&.", escaped, flags=re.M).replace("\n\n", "\n.PP\n")


def roff_list(items: list[tuple[str, str]]) -> Iterator[str]:
    for term, meaning in items:
        yield f".TP\n\\fB{roff(term)}\\fR\n{roff(meaning)}"


def man(program: str) -> Iterator[str]:
    shared, commands = read_help(program)
    yield ".TH FRAMEHOUSE 1\n.SH NAME\nframehouse \\- a warehouse for GPU performance captures"
    yield ".SH SYNOPSIS\n.B framehouse\n[OPTION...] COMMAND [ARGUMENT...]\n.SH DESCRIPTION"
    yield roff("framehouse stores GPU captures, and says which build got slower and which frame, "
               "shader program and call is to blame.\n\nA RUN, A or B is a run's id (12), a "
               "selector (device=eve,build=b07) or a capture file.")
    yield ".SH OPTIONS"
    yield from roff_list(shared)
    yield ".SH COMMANDS"
    for command in commands:
        yield f".SS {roff(command.usage)}\n{roff(command.description)}"
        yield from roff_list(command.options)
        yield ".PP\n.RS\n.EX\n" + roff("\n".join(command.examples)) + "\n.EE\n.RE"
    yield ".SH EXIT STATUS"
    yield from roff_list([("0", "done"), ("1", "check failed"), ("2", "wrong usage"),
                          ("3", "an input was refused"), ("4", "the store or a device failed"),
                          ("5", "check --strict could not decide")])
    yield ".SH SEE ALSO\n.BR framehouse\\-schema (7),\nand the manual in share/doc/framehouse."


def schema(path: str) -> Iterator[str]:
    yield ".TH FRAMEHOUSE-SCHEMA 7\n.SH NAME\nframehouse\\-schema \\- the relations of a warehouse"
    plain = re.sub(r"`|\[(.*?)\]\(.*?\)", lambda match: match[1] or "", Path(path).read_text())
    for block in plain.strip().split("\n\n"):
        if block.startswith("#"):
            yield ".SH " + roff(block.lstrip("# "))
        elif block.startswith("|"):
            rows = [line.strip("| ").split(" | ") for line in block.splitlines()[2:]]
            yield from roff_list([(row[0], "; ".join(row[1:])) for row in rows])
        elif block.startswith("    "):
            yield f".PP\n.EX\n{roff(block)}\n.EE"
        else:
            yield f".PP\n{roff(block)}"


if __name__ == "__main__":
    form, source = sys.argv[1:]
    parts = {"markdown": markdown, "man": man, "schema": schema}[form](source)
    sys.stdout.buffer.write((("\n\n" if form == "markdown" else "\n").join(parts) + "\n").encode())
