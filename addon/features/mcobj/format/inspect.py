"""What `meshport inspect` says of an OBJ file."""

from pathlib import Path

from ....core.report import Error, Inspection, Report, quoted
from .header import read_header, spell


def inspect_obj(path: Path) -> Inspection:
    header = read_header(path)
    if header is None:
        raise Error(
            "NO_HEADER",
            f"{quoted(path)} has no CommonMCOBJ header, so MCprep takes it for an old export; "
            "`meshport obj` writes one",
        )
    report = Report(files=[path], stats={"header": header.values()})
    for problem in header.problems:
        report.warn(problem.code, problem.message)
    lines = [f"{key}: {spell(value)}" for key, value in header.values().items()]
    return Inspection(report, lines, valid=not any(problem.misread for problem in header.problems))
