"""Describes what is odd about a file's header, lines or names, and what MCprep would make of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .... import _native
from ....core.names import valid_text
from ....core.report import Error, Report, counted, quoted

MESH_SWAP_EXPORTERS = ("mineways", "jmc2obj", "cmc2obj")


@dataclass(frozen=True)
class Problem:
    code: str
    message: str
    misread: bool  # MCprep fails, or gets a wrong value
    key: str = ""


# code: (whether MCprep misreads it, message)
_QUIRKS = {
    "BYTE_ORDER_MARK": (
        True,
        "a byte-order mark makes MCprep lose every value; save as UTF-8 without one",
    ),
    "MARKER_SPELLING": (True, "MCprep only sees a marker in capitals, with a space after the #"),
    "HEADER_TOO_LATE": (
        True,
        "MCprep stops looking at the first geometry past line 100; move the header to the top",
    ),
    "NO_END_MARKER": (False, "the header should end with # COMMON_MC_OBJ_END"),
    "NOT_UTF8": (True, "MCprep fails on text that is not UTF-8; save the file as UTF-8"),
    "KEY_CASE": (True, "MCprep ignores {key}; write it in lower case, with the colon right after"),
    "UNKNOWN_KEY": (False, "{key} is no key of version 1; MCprep ignores it"),
    "REPEATED_KEY": (False, "{key} is given again; the last value counts"),
    "KEY_ORDER": (False, "{key} is out of the standard's order, which MCprep forgives"),
    "WHITESPACE": (True, "MCprep turns the tab or repeated spaces in {key} into one space"),
    "SWITCH_SPELLING": (True, "MCprep reads {key} as false; write true in lower case"),
    "TUPLE_SPELLING": (
        True,
        "MCprep misreads {key}; write it as (1, 2, 3), with brackets and a space after each comma",
    ),
    "INTEGER_SPELLING": (True, "MCprep misreads {key}; write whole numbers without a point"),
    "TEXTURE_TYPE_SPELLING": (True, "MCprep reads {key} as ATLAS; write it in capitals"),
}


def warn_of_encoding(path: Path, report: Report) -> None:
    report.warn(
        "NOT_UTF8",
        f"{quoted(path.name)} has text that is not UTF-8, so names show ? for those bytes; "
        "save it and its MTL as UTF-8",
    )


def checked_name(name: str, path: Path, report: Report) -> str:
    """Returns a name from `path` as Blender can hold it. Warns if it was not UTF-8."""
    if valid_text(name) != name:
        warn_of_encoding(path, report)
    return valid_text(name)


def warn_of_flaws(path: Path, file: "_native.JoinedObj", report: Report) -> None:
    def warn(code: str, flaws: "_native.ObjFlaws", outcome: str) -> None:
        if flaws.count:
            report.warn(
                code,
                f"{quoted(path)} has {counted(flaws.count, 'broken line')}, such as "
                f"{_example(flaws)}; {outcome}. Export it again if the model looks wrong",
                flaws.count,
            )

    skipped = "such faces were skipped, and such numbers read as far as they go or as 0"
    warn("BROKEN_GEOMETRY", file.shape_flaws, skipped)
    kept = "the faces were kept, without those UVs, normals or colours"
    warn("BROKEN_ATTRIBUTES", file.surface_flaws, kept)


def flaw_error(path: Path, flaws: "_native.ObjFlaws") -> Error:
    cure = "the file is damaged or was cut short, so export it again"
    return Error(flaws.code, f"{quoted(path)}: {_example(flaws)}; {cure}")


def _example(flaws: "_native.ObjFlaws") -> str:
    return f"line {flaws.line}: {flaws.example.decode(errors='replace')}"


def describe_quirk(code: str, line: int, key: str) -> Problem:
    misread, message = _QUIRKS[code]
    return Problem(code, f"line {line}: {message.format(key=key)}", misread, key)


def find_value_problems(values: Mapping[str, Any], keys: Iterable[str]) -> list[Problem]:
    """Lists the missing keys, and the values that are spelt correctly but may cause trouble."""
    problems = [
        Problem("MISSING_KEY", f"{key} is missing; MCprep takes 0, false or NULL for it", True, key)
        for key in keys
        if key not in values
    ]

    def check(key: str, is_odd: bool, code: str, message: str, *, misread: bool = False) -> None:
        if key in values and is_odd:
            problems.append(Problem(code, message, misread, key))

    corners = values.get("export_bounds_min", ()), values.get("export_bounds_max", ())
    check(
        "export_bounds_min",
        any(low > high for low, high in zip(*corners, strict=False)),
        "BOUNDS_SWAPPED",
        "export_bounds_min is above export_bounds_max on an axis",
    )
    check("version", values.get("version") != 1, "VERSION", "MCprep reads any version as version 1")
    check("z_up", bool(values.get("z_up")), "Z_UP", "MCprep imports a Z-up world on its side")
    check(
        "exporter",
        values.get("exporter") not in MESH_SWAP_EXPORTERS,
        "NO_MESH_SWAP",
        "MCprep offers Mesh Swap only when the exporter is " + " or ".join(MESH_SWAP_EXPORTERS),
    )
    for key in ("exporter", "world_name", "world_path"):
        check(
            key,
            not values.get(key, "").isascii(),
            "NOT_ASCII",
            f"{key} is not ASCII, which MCprep on Windows may garble or fail on",
        )
    return problems
