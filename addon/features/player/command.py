"""From a skin to a file: builds a player, in place of whatever was open, and writes it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...core.files import read_bytes
from ...core.options import make_options, option, overwrite_option, validate
from ...core.output import Output
from ...core.report import Error, Progress, Report, Steps, portion, quoted
from ..gamecube.api import VMD
from ..mcobj.api import OBJ
from ..scene.api import SCENE
from .api import attach_model, create_player, pose_player
from .format.skin import Skin, load_skin

_EXPORTERS = {exporter.suffix: exporter for exporter in (OBJ, SCENE, VMD)}
OUTPUT_SUFFIXES = (".blend", ".glb", ".png", *_EXPORTERS)


@dataclass(frozen=True, kw_only=True)
class PictureOptions:
    size: tuple[int, int] = option(
        (480, 640), "Size", "Width and height in pixels", group="Picture", min=4, max=8192
    )
    azimuth: float = option(
        -30.0,
        "Azimuth",
        "Where the camera is, in degrees: 0 in front, 90 at the player's left, 180 behind",
        group="Picture",
        min=-360,
        max=360,
    )
    elevation: float = option(
        12.0, "Elevation", "How far it looks down, in degrees", group="Picture", min=-90, max=90
    )
    samples: int = option(
        8, "Samples", "More give smoother shadows, and take longer", group="Picture", min=1
    )

    def __post_init__(self) -> None:
        validate(self)


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    overwrite: bool = overwrite_option("Output")

    def __post_init__(self) -> None:
        validate(self)


class Held(NamedTuple):
    item: Path
    options: Mapping[str, Any]  # of attach_model


def project_skin(path: Path) -> Skin | None:
    """The skin in a Blockbench skin project, or None for any other file."""
    from .format.items import skin_of_project

    data = skin_of_project(path) if path.suffix.lower() == ".bbmodel" else None
    return None if data is None else load_skin(data, name=path.stem)


def skin_steps(
    skin: Path,
    path: Path,
    *,
    player: Mapping[str, Any],
    pose: str | None,
    held: Sequence[Held],
    picture: Mapping[str, object],
    overwrite: bool = False,
) -> Steps[Report]:
    """`player` and `picture` are options. The suffix of `path` chooses the format."""
    view = make_options(PictureOptions, picture)
    suffix = path.suffix.lower()
    if suffix not in OUTPUT_SUFFIXES:
        kinds = ", ".join(OUTPUT_SUFFIXES)
        raise Error("BAD_OPTION", f"{quoted(path)} names no format; end it in one of {kinds}")
    inputs = [skin, *(item for item, _ in held)]
    inputs += [Path(name) for name in (pose, player.get("cape")) if name]
    read_bytes(skin, 1)  # a wrong path need not wait for Blender

    from ...blender.context.inputs import start_empty
    from ...blender.context.model_files import model_file
    from ...blender.context.paths import is_packed, open_files
    from .blender.portrait import render_portrait

    yield Progress(0, "Building the player")
    report = Report()
    inputs += open_files()
    start_empty(skin.stem)
    armature = create_player(project_skin(skin) or skin, report=report, **player)
    report.stats.pop("transparent_bounces_raised_to", None)  # no news in a scene of our own
    for item, placing in held:
        attach_model(armature, item, report=report, **placing)
    pose_player(armature, pose, report=report)
    if suffix == ".png" and is_packed(path):  # a texture that a held model names
        inputs.append(path)

    if suffix in _EXPORTERS:
        options = {"armatures": False} if suffix == ".vmd" and pose else {}  # its bones are at rest
        options |= {"overwrite": overwrite} if suffix != ".vmd" else {}  # which is one file
        steps = _EXPORTERS[suffix].steps(path, None, options, inputs)
        exported = yield from portion(steps, 0.2, 1)
        exported.warnings[:0] = report.warnings
        exported.stats = report.stats | exported.stats
        return exported
    yield Progress(0.2, "Rendering" if suffix == ".png" else "Writing")
    with Output(inputs) as output, output.open(path, root=True) as file:
        is_picture = suffix == ".png"
        file.write(
            render_portrait(path, **asdict(view)) if is_picture else model_file(path, report)
        )
    report.files = output.files
    return report
