"""The Godot project that a folder lies in, and the import settings for a bake's files."""

import re
from pathlib import Path

from ....core import limits
from ....core.record import read_small_text

# Godot fills in what import settings leave out, and each version ignores the other's keys.
_TEXTURE = b'[remap]\n\nimporter="texture"\ntype="StreamTexture"\n\n[params]\n'
# Or else the editor compresses a texture with loss as soon as it sees it in 3D.
_LOSSLESS = b"""compress/mode=0
detect_3d=false
detect_3d/compress_to=0
"""
# The defaults would also recolour texels of low alpha.
DATA_IMPORT = b"""%b
compress/mode=0
process/fix_alpha_border=false
process/premult_alpha=false
flags/repeat=0
flags/filter=false
flags/mipmaps=false
flags/anisotropic=false
flags/srgb=0
process/HDR_as_SRGB=false
detect_3d=false
mipmaps/generate=false
process/hdr_as_srgb=false
process/size_limit=0
detect_3d/compress_to=0
""" % (_TEXTURE,)
MAP_IMPORT = b"""%b
flags/repeat=1
flags/mipmaps=true
mipmaps/generate=true
""" % (_TEXTURE,)
PIXEL_ART_IMPORT = MAP_IMPORT + _LOSSLESS
# Lightmap UVs would replace the lookup, compression round it, and generated levels drop leaves.
# Without a path, Godot 3 imports the model before the textures that it refers to.
MODEL_IMPORT = b"""[remap]

importer="scene"
importer_version=1
type="PackedScene"
path="res://not_yet_imported"

[params]

meshes/light_baking=0
meshes/generate_lods=false
meshes/force_disable_compression=true
meshes/compress=0
"""


def project_versions(folder: Path) -> tuple[int, ...]:
    """Returns the version of Godot whose project holds the folder, or both if there is none."""
    found = re.search(
        r"^\ufeff?config_version\s*=\s*(\d{1,9})", _project_text(folder), re.MULTILINE
    )
    if not found:
        return 3, 4
    return (4,) if int(found[1]) >= 5 else (3,)


def reads_meshes(folder: Path) -> bool:
    """Tells whether the folder's Godot 4 can read our mesh resources, as 4.3 and later can."""
    return not re.search(r'^config/features=.*"4\.[012]"', _project_text(folder), re.MULTILINE)


def _project_text(folder: Path) -> str:
    files = (each / "project.godot" for each in (folder, *folder.parents))
    return next(filter(None, (read_small_text(file, limits.RECORD) for file in files)), "")
