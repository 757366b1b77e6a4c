"""The one reader of users' JSON. Its errors give a place and a cure, and never quote the file."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .limits import Limit
from .report import Error, quoted

# What stands where the parser stopped, with the character before it that is no space.
_CURES = (
    (r".[\u2018\u2019\u201c\u201d\u201e']", 'use straight double quotes, as in "name"'),
    (r".[\s\ufeff\u200b]", "retype the odd space there"),
    (r".(/[/*]|#)", "remove the comment, as JSON has none"),
    (r",[]}]|.,\s*[]}]", "remove the comma before the bracket"),
    (r".(?i:true|false|null|none)\b", "write true, false and null in small letters"),
    (r".[-+\u2212.\d]", "write numbers as in -0.5, with a comma between two of them"),
    (r".$", "it is empty or cut short, so save it again"),
)
_STRING_CURES = {
    "Invalid \\": "write paths with /, or double each backslash",
    "Invalid control": "close the quotes, or remove the tab or line break inside them",
    "Unterminated": "close the quotes",
}


def parse_json(
    text: str,
    path: Path,
    limit: Limit,
    code: str,
    on_constant: Callable[[str], object] | None = None,
) -> Any:
    """`on_constant` is given NaN and Infinity, which are otherwise read as floats."""
    if sum(map(text.count, ",[{")) > limit.values:
        raise limit.refusal(path, f"{limit.values:,} values")
    try:
        return json.loads(text, parse_constant=on_constant)
    except json.JSONDecodeError as error:
        cause = f"is not valid JSON at line {error.lineno}, column {error.colno}; {_cure(error)}"
    except ValueError:
        cause = "has a number of thousands of digits; shorten it"
    except RecursionError:
        cause = "is nested too deeply; check that it is the right file"
    raise Error(code, f"{quoted(path)} {cause}")


def member(entries: Mapping[Any, Any], key: str, default: object = None) -> Any:
    """In any letter case, if none is spelt exactly so."""
    if key in entries:
        return entries[key]
    key = key.lower()
    for name in entries:
        if str(name).lower() == key:
            return entries[name]
    return default


def _cure(error: json.JSONDecodeError) -> str:
    for start, cure in _STRING_CURES.items():
        if error.msg.startswith(start):
            return cure
    before = error.doc[: error.pos].rstrip()[-1:] or "^"
    place = before + error.doc[error.pos : error.pos + 80]
    cures = (cure for sign, cure in _CURES if re.match(sign, place))
    return next(cures, "check the quotes, commas and brackets there")
