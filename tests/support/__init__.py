"""What the tests share: real clusters, a JVM to call into, and small profiles."""

import os
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
CACHE = ROOT / ".cache"


def require(found, what):
    """A missing tool skips a test on a user's machine, and fails it in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found
