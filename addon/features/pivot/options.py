from dataclasses import dataclass

from ...core.options import (
    bake_option,
    bake_size_option,
    collection_option,
    option,
    overwrite_option,
    selected_only_option,
    validate,
)
from ...core.report import Error
from .format.channels import PRESETS, Pairing, parse_pairing

ORDER_KEY = "SelectionOrder"  # an object's custom property, as other add-ons store it
STIFFNESS_KEY = "WindStiffness"  # a part's custom property: 0 gives as usual, and 1 stands still
ORDERS = {
    "height": ("Height", "From the lowest pivot to the highest"),
    "distance": ("Distance from Cursor", "From the pivot nearest the 3D cursor outwards"),
    "level": ("Level", "Roots first, then their children, and so on"),
    "name": ("Name", "In the order of the objects' names"),
}

_OUTPUT = "Output"
_MESH = "Mesh"
_MATERIALS = "Godot Materials"
_RIGGING = "Rigging"


def _roots_option(needs: str = "") -> str:
    return option(
        "ground",
        "Roots",
        "Where the plant starts",
        group=_RIGGING,
        choices={
            "ground": ("On the Ground", "The parts that start at the plant's lowest level"),
            "cursor": ("At the 3D Cursor", "The parts at the 3D cursor, as for a hanging plant"),
        },
        needs=needs,
    )


def _limit_levels_option(needs: str = "") -> bool:
    return option(
        False,
        "Four Levels",
        "Join deeper parts to their ancestor, as Unreal's shader follows only four levels",
        group=_RIGGING,
        needs=needs,
    )


@dataclass(frozen=True, kw_only=True)
class FoliageOptions:
    roots: str = _roots_option()
    limit_levels: bool = _limit_levels_option()

    def __post_init__(self) -> None:
        validate(self)


@dataclass(frozen=True, kw_only=True)
class PivotOptions:
    selected_only: bool = selected_only_option()
    collection: str | None = collection_option()

    target: str = option(
        "godot",
        "Engine",
        "Whose axes and units the textures have",
        group=_OUTPUT,
        choices={
            "godot": ("Godot", "Godot's axes and metres, with shaders that read the textures"),
            "unreal": ("Unreal", "Unreal's axes and centimetres"),
        },
    )
    textures: tuple[str, ...] = option(
        PRESETS["foliage"], "Textures", "Each as RGB+ALPHA, such as PivotPoint+Index", group=_OUTPUT
    )
    name: str | None = option(
        None,
        "Name",
        "How the files' names start. Auto: as the first root, or the plant that it was cut from",
        group=_OUTPUT,
    )
    order: str = option(
        "stored",
        "Selection Order",
        "Use the order that the objects have stored, or number them for this bake",
        group=_OUTPUT,
        choices={"stored": ("Stored", "Use the numbers that the parts have been given"), **ORDERS},
    )
    seed: int = option(0, "Random Seed", "Changes every part's random value", group=_OUTPUT)
    separate: bool = option(
        False,
        "Separate Plants",
        "Give each plant a model and textures of its own, about its own origin",
        group=_OUTPUT,
    )
    overwrite: bool = overwrite_option(_OUTPUT)

    uv_layer: int = option(
        1, "UV Layer", "The place of the lookup UV map, from 0", group=_MESH, min=1, max=7
    )
    in_place: bool = option(
        False, "In Place", "Add the UV map to the parts, and leave no merged mesh", group=_MESH
    )
    save_model: bool = option(
        True, "Save Model", "Save the merged mesh: .glb for Godot, .fbx for Unreal", group=_MESH
    )

    bake: bool = bake_option(_MATERIALS, needs="save_model")
    bake_size: int | None = bake_size_option(_MATERIALS)

    auto_rig: bool = option(
        False, "Auto Rig", "Cut plants into parented parts, for this bake only", group=_RIGGING
    )
    roots: str = _roots_option("auto_rig")
    limit_levels: bool = _limit_levels_option("auto_rig")

    def __post_init__(self) -> None:
        validate(self)
        if self.auto_rig and self.in_place:
            raise Error(
                "BAD_OPTION",
                "auto_rig leaves no parts in the scene for in_place to change; "
                "use Rig Foliage first, or bake to a merged mesh",
            )
        if not self.pairings:
            raise Error("BAD_OPTION", "textures is empty; name one, such as PivotPoint+Index")

    @property
    def pairings(self) -> list[Pairing]:
        return list(dict.fromkeys(parse_pairing(text) for text in self.textures if text.strip()))
