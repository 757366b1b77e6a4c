"""The tables of docs/performance.md, which are the figures that a run is compared with."""

import re

_HEADER = "| Job | Figure |\n|---|---|\n"
_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


def figures(page, name):
    """The recorded figures of a benchmark, by label."""
    found = _section(name).search(page)
    rows = re.findall(r"^\| (.+?) \| (.+) \|$", found[1] if found else "", re.MULTILINE)
    return dict(rows[1:])


def with_results(page, name, results):
    """The page with a benchmark's table replaced."""
    rows = "".join(f"| {result.label} | {result.figure} |\n" for result in results)
    return with_section(page, name, _HEADER + rows)


def with_section(page, name, text):
    """Replaces the paragraph under `<!-- name -->`. A new name gets a heading at the page's end."""
    section = f"<!-- {name} -->\n\n{text}"
    page, count = _section(name).subn(lambda _: section, page)
    return page if count else f"{page}\n## {name}\n\n{section}"


def regressions(results, recorded):
    """The labels of the results that are worse than recorded, by more than their tolerance."""
    return {
        result.label
        for result in results
        if result.label in recorded and _is_worse(result, recorded[result.label])
    }


def _is_worse(result, recorded_figure):
    now, then = _first_number(result.figure), _first_number(recorded_figure)
    if now is None or then is None:
        return result.figure != recorded_figure
    factor = 1 + result.tolerance
    return now * factor < then if result.more_is_better else now > then * factor


def _first_number(figure):
    found = _NUMBER.search(figure)
    return float(found[0].replace(",", "")) if found else None


def _section(name):
    return re.compile(rf"^<!-- {re.escape(name)} -->\n\n((?:.+\n)*)", re.MULTILINE)
