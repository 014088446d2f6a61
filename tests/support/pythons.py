"""Other versions of Python: those that are installed, and conda-forge's newest."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from support import CACHE, require

_CHECK = "import sys; assert sys.version_info >= (3, 8); print(sys.version.split()[0])"


def from_conda(name, package):
    prefix = CACHE / f"python-{name}"
    if not prefix.exists():
        micromamba = require(shutil.which("micromamba"), "micromamba")
        command = [micromamba, "create", "-qy", "-p", prefix, "-c", "conda-forge", package]
        subprocess.run(command, check=True)
    return str(prefix / "bin" / "python")


@cache
def installed_pythons():
    names = [shutil.which(f"python3.{minor}") for minor in range(8, 20)]
    if shutil.which("pyenv"):
        root = subprocess.run(["pyenv", "root"], capture_output=True, text=True).stdout.strip()
        names += sorted(Path(root).glob("versions/3.*/bin/python"))
    found = {}
    for name in [sys.executable, *filter(None, names)]:
        version = subprocess.run([name, "-c", _CHECK], capture_output=True, text=True).stdout
        found.setdefault(version.strip(), name)
    return [pytest.param(name, id=version) for version, name in found.items() if version]
