"""Tests against real services; make test-cluster runs them. They use the builders of tests/e2e."""
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "e2e"))
pytest_plugins = [path.stem for path in sorted(HERE.glob("*_service.py"))]

from harness import Workspace  # noqa: E402
from plans import plans, spare_databases  # noqa: E402, F401
from servers import postgresql_server  # noqa: E402, F401


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)
