"""The hatchling hook that builds the jar into the wheel."""

from __future__ import annotations

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class JarHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        runpy.run_path(str(Path(self.root, "jars-build", "build.py")))["build"]()
        build_data["artifacts"].append("/sparkflame/sparkflame.jar")
