"""Scene files: a level as JSON, text meshes and BC7 textures, for the user's own renderer."""

from ...feature import Feature
from .api import SCENE
from .format.inspect import inspect_scene
from .format.pack.inspect import inspect_pack
from .options import PACK_SUFFIX

FEATURE = Feature(
    exporters=(SCENE,), inspectors={".scene": inspect_scene, PACK_SUFFIX: inspect_pack}
)
