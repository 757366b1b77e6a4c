"""What scripts/test_sanitized.py adds to pytest."""

import os
from pathlib import Path

import pytest

from scripts.test_sanitized import ENVIRONMENT, PACKAGE


@pytest.fixture(scope="session", autouse=True)
def sanitized_process():
    """Programs that tests start, such as compilers or a Python under a memory cap, run as usual."""
    from meshport import _native

    assert Path(_native.__file__).resolve().parent == PACKAGE
    for name in [*ENVIRONMENT, "LD_PRELOAD"]:
        del os.environ[name]
