"""Reads users' JSON within a limit. Errors give the line and column, and never quote the file."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .limits import Limit
from .report import Error, quoted


def parse_json(
    text: str,
    path: Path,
    limit: Limit,
    code: str,
    on_constant: Callable[[str], object] | None = None,
) -> Any:
    """Parses the text of `path`, or raises an Error with `code`.

    `on_constant` is called for NaN and Infinity, which are otherwise read as floats.
    """
    if sum(map(text.count, ",[{")) > limit.values:
        raise limit.refusal(path, f"{limit.values:,} values")
    try:
        return json.loads(text, parse_constant=on_constant)
    except json.JSONDecodeError as error:
        cause = f"is not valid JSON: {error}"
    except ValueError:
        cause = "has a number of thousands of digits; shorten it"
    except RecursionError:
        cause = "is nested too deeply; check that it is the right file"
    raise Error(code, f"{quoted(path)} {cause}")


def member(entries: Mapping[Any, Any], key: str, default: object = None) -> Any:
    """Looks up a key. If no key is spelt exactly so, one in another letter case will do."""
    if key in entries:
        return entries[key]
    key = key.lower()
    for name in entries:
        if str(name).lower() == key:
            return entries[name]
    return default
