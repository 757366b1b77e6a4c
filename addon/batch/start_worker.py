"""The script that a worker runs, in Python or in the Blender program.

It loads the package from where this file is. So the worker has the very code of its parent, and
needs neither an enabled extension nor the user's preferences.
"""

import gc
import sys
from importlib import import_module, util
from pathlib import Path

if __name__ == "__main__":
    gc.disable()  # loading makes many objects and no garbage
    spec = util.spec_from_file_location("meshport", Path(__file__).parents[1] / "__init__.py")
    assert spec
    assert spec.loader
    sys.modules[spec.name] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    serve = import_module("meshport.batch.serve").serve
    gc.freeze()
    gc.enable()
    serve()
