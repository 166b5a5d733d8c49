import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture
def data():
    """The folder of outside test files, for tests marked `external`."""
    if "BOUNDARY_TEST_DATA" not in os.environ:
        pytest.skip("BOUNDARY_TEST_DATA is not set")
    return Path(os.environ["BOUNDARY_TEST_DATA"])
