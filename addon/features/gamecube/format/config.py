"""config.txt, which chooses how each vertex attribute is stored."""

from pathlib import Path
from typing import NamedTuple

from .... import _native
from ....core import limits
from ....core.files import plain_spaces, read_text
from ....core.report import Error, Report, quoted


class ConfigEntry(NamedTuple):
    """One line of the file. A fraction of None is the exporter's to choose."""

    type: str
    fraction: int | None
    where: str


def read_config(path: Path, report: Report) -> dict[str, ConfigEntry]:
    """Reads a config.txt. Returns its entries by attribute name, such as "texcoord0"."""
    try:
        lines = _native.parse_gx_config(plain_spaces(read_text(path, limits.CONFIG)).encode())
    except _native.Fault as fault:
        raise Error("BAD_CONFIG", f"{quoted(path)}, {fault.args[1]}") from None
    config = {}
    for attribute, stated in lines.items():
        where = f"{quoted(path.name)}, line {stated.line}"
        config[attribute] = ConfigEntry(stated.type, stated.fraction, where)
        if (forced := stated.forced_fraction) is not None:
            rule = (
                f"the hardware fixes {stated.type} normals at {forced} fraction bits"
                if forced
                else "floats have no fraction bits"
            )
            report.warn("FRACTION_IGNORED", f"{where}: {rule}, so the stated number is ignored")
    return config
