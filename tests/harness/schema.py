"""What docs/schema.md promises."""
import re

from . import ROOT


def described_columns():
    """By relation."""
    page = (ROOT / "docs/schema.md").read_text()
    sections = re.findall(r"^## (.*)\n((?:(?!#).*\n)*)", page, re.M)
    return {name: re.findall(r"\w+", " ".join(re.findall(r"^\| (`.*?) \|", body, re.M)))
            for names, body in sections for name in names.split(", ")}
