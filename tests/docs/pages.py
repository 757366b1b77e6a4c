"""The manual's pages, and the examples in them."""

import re
import shlex
from textwrap import dedent
from typing import NamedTuple

from tests.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_FENCE = re.compile(r"^ *```(\S*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    text: str
    line: int

    def commands(self):
        """The words of each line of a shell block."""
        lines = self.text.replace("\\\n", " ").splitlines()
        return [words for line in lines if (words := shlex.split(line, comments=True))]


def blocks(page):
    text = page.read_text("utf-8")
    return [
        Block(found[1], dedent(found[2]), text.count("\n", 0, found.start(2)))
        for found in _FENCE.finditer(text)
    ]


def prose(page):
    return _FENCE.sub("", page.read_text("utf-8"))


def write_job_file(page, block, words, folder):
    """A .toml that a command names is the page's last such block before it, or else its first."""
    jobs = [other for other in blocks(page) if other.language == "toml"]
    for name in (word for word in words if word.endswith(".toml") and jobs):
        earlier = [job for job in jobs if job.line < block.line]
        (folder / name).write_text((earlier or jobs[:1])[-1].text, "utf-8")
