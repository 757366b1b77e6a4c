"""A real German locale, as any add-on may set one."""

import locale
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.conftest import unavailable


@contextmanager
def decimal_comma(folder):
    """Builds it in `folder`. Its Latin-1 also shows up text that is not opened as UTF-8."""
    if os.name != "posix" or not shutil.which("localedef"):
        pytest.skip("builds a locale with glibc's localedef")
    command = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"]
    if subprocess.run(command, check=False).returncode:
        unavailable("localedef cannot build a German locale")
    earlier = locale.setlocale(locale.LC_ALL)
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("LOCPATH", str(folder))
            locale.setlocale(locale.LC_ALL, "de_DE")
        yield
        assert locale.localeconv()["decimal_point"] == ","  # and nothing set it back meanwhile
    finally:
        locale.setlocale(locale.LC_ALL, earlier)
