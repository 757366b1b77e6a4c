"""Scene files: a level as JSON, text meshes and BC7 textures, for the user's own renderer."""

from ...feature import Feature
from .api import SCENE
from .format.inspect import inspect_scene

FEATURE = Feature(exporters=(SCENE,), inspectors={".scene": inspect_scene})
