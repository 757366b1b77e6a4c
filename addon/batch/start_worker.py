"""The script that a worker runs, in Python or in the Blender program.

It imports the package from where this file is. So the worker has the very code of its parent, and
needs neither an enabled extension nor the user's preferences.
"""

import gc
import sys
from importlib import import_module, util
from importlib.machinery import ModuleSpec
from pathlib import Path


class _PackageFinder:
    """Finds `meshport` in the folder above this file's, whatever that folder's name is."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != "meshport":
            return None
        return util.spec_from_file_location(name, Path(__file__).parents[1] / "__init__.py")


if __name__ == "__main__":
    gc.disable()  # loading makes many objects and no garbage
    sys.meta_path.insert(0, _PackageFinder())
    serve = import_module("meshport.batch.serve").serve
    gc.freeze()
    gc.enable()
    serve()
