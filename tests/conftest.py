import os
from pathlib import Path

import pytest


def unavailable(reason):
    """Skips the test, or fails it where everything is meant to be there."""
    if os.environ.get("MESHPORT_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def samples():
    """The folder of real files that other programs wrote."""
    folder = os.environ.get("MESHPORT_SAMPLES")
    if not folder or not Path(folder).is_dir():
        unavailable("MESHPORT_SAMPLES names no folder of sample files")
    return Path(folder).resolve()
