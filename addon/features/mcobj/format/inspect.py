"""What `meshport inspect` says of an OBJ file."""

from pathlib import Path

from .... import _native
from ....core.report import Error, Inspection, Report, quoted
from .header import read_header


def inspect_obj(path: Path) -> Inspection:
    header = read_header(path)
    if header is None:
        raise Error(
            "NO_HEADER",
            f"{quoted(path)} has no CommonMCOBJ header, so MCprep takes it for an old export; "
            "`meshport obj` writes one. A file in UTF-16 must first be saved as UTF-8",
        )
    report = Report(files=[path], stats={"header": header.values()})
    for problem in header.problems:
        report.warn(problem.code, problem.message)
    _, *entries, _ = _native.header_text(header.values(), b"").tobytes().splitlines()
    pairs = (entry.decode().removeprefix("# ").partition(":") for entry in entries)
    lines = [f"{key}: {value.removeprefix(' ')}" for key, _, value in pairs]
    return Inspection(report, lines, valid=not any(problem.misread for problem in header.problems))
