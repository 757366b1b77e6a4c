"""Finds the texture and the animations of a geometry file, which names neither."""

import os
from pathlib import Path

from ..find_inside import find_inside

MAX_SEARCHED = 50_000  # files and folders under one `textures` or `animations`
_MODEL_FOLDERS = ("geo", "geo_models", "models")
_MAX_LEVELS = 5


def mob_name(path: Path) -> str:
    return path.stem[:-4] if path.stem.lower().endswith(".geo") else path.stem


def find_texture(model: Path) -> Path | None:
    name = mob_name(model)
    return _find(model, "textures", [f"{name}.png", f"{name}_texture.png"])


def find_animations(model: Path) -> Path | None:
    name = mob_name(model)
    return _find(model, "animations", [f"{name}.animation.json", f"{name}.animations.json"])


def _find(model: Path, kind: str, names: list[str]) -> Path | None:
    """Looks beside the model, and then in the folder `kind` of its pack or mod."""
    if found := find_inside(model.parent, names):
        return found
    models = next((p for p in model.parents[:_MAX_LEVELS] if p.name in _MODEL_FOLDERS), None)
    if models is None:
        return None
    root, below = models.parent, model.parent.relative_to(models)
    if root.name == "geckolib" and kind == "textures":
        root = root.parent
    usual = (str(kind / below / name) for name in names)
    return find_inside(root, usual) or find_inside(root, _search(root, kind, names))


def _search(root: Path, kind: str, names: list[str]) -> list[str]:
    """Lists the files of those names anywhere under root/kind, those of entities first."""
    found: list[Path] = []
    seen = 0
    for folder, folders, files in os.walk(root / kind):
        folders.sort()
        found += [Path(folder, name).relative_to(root) for name in names if name in files]
        seen += len(folders) + len(files)
        if seen > MAX_SEARCHED:
            break
    return [str(path) for path in sorted(found, key=lambda path: "entity" not in path.parts)]
