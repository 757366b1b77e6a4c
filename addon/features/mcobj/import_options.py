from dataclasses import dataclass

from ...core.options import option, validate

_GEOMETRY = "Geometry"


@dataclass(frozen=True, kw_only=True)
class ObjImportOptions:
    split: str = option(
        "auto",
        "Split By",
        "What becomes an object of its own",
        group=_GEOMETRY,
        choices={
            "auto": ("Auto", "By block type in a world that is split so, and otherwise by object"),
            "object": ("Object", "An object for each of the file's objects"),
            "group": ("Group", "An object for each of the file's objects and groups"),
            "material": (
                "Material",
                "An object for each material, which is usually a kind of block",
            ),
            "chunk": ("Chunk", "An object for each column of 16 x 16 blocks"),
            "none": ("Nothing", "One object for the whole file"),
        },
    )
    coincident_faces: str = option(
        "keep",
        "Doubled Faces",
        "What to do with a face that has the same vertices as an earlier one",
        group=_GEOMETRY,
        choices={
            "keep": ("Keep", "Keep every face, such as both sides of a plant"),
            "drop": ("Drop", "Keep only the first, so that nothing flickers"),
        },
    )
    move_near_origin: bool = option(
        True,
        "Move Near Origin",
        "Bring in a world that is over 8,192 blocks out, and line up the files of one world. "
        "Off leaves each file where it says it is",
        group="World",
    )

    replace: bool = option(
        False,
        "Replace Earlier Import",
        "Put the file's blocks into the objects of its earlier import, which keep their "
        "materials, placement, modifiers and children",
        group="World",
    )

    def __post_init__(self) -> None:
        validate(self)
