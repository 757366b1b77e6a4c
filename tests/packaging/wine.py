"""Windows' own Python under Wine."""

import shutil
from contextlib import contextmanager

from scripts.release_downloads import pip_packages, python_for
from scripts.release_targets import WINDOWS
from tests.conftest import unavailable
from tests.packaging.sandbox import attempt, run

# numpy 2 calls functions that Wine 8 lacks. pip leaves out colorama, as this is not Windows.
PACKAGES = ("numpy==1.26.4", "pytest>=8", "colorama", "pillow")


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


@contextmanager
def windows_python(prefix, import_folder):
    """Gives a function that runs it. `prefix` is a new folder for Wine's own files."""
    if not shutil.which("wine"):
        unavailable("Wine is not installed")
    folders = (import_folder, pip_packages("test", WINDOWS, *PACKAGES))
    variables = {
        "WINEPREFIX": prefix,
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",  # no downloads, no menus
        "DISPLAY": "",
        "LC_ALL": "C.UTF-8",  # in which Wine reads this system's file names
        "PYTHONIOENCODING": "utf-8",
        "PYTHONPATH": ";".join(map(windows_path, folders)),
    }
    program = python_for(WINDOWS) / "python.exe"

    def python(*arguments, cwd):
        return run("wine", program, *arguments, cwd=cwd, **variables)

    try:
        yield python
    finally:
        attempt("wineserver", "--wait", cwd=prefix.parent, WINEPREFIX=prefix)
        shutil.rmtree(prefix, ignore_errors=True)  # or pytest would keep hundreds of megabytes
