"""Understands a spark-submit command line well enough to add to it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import javaproperties

_SWITCHES = {"--help", "-h", "--verbose", "-v", "--version", "--supervise", "--load-spark-defaults"}


class SubmitArguments:
    def __init__(self, arguments: Sequence[str], conf_folder: Path) -> None:
        self._pairs: list[tuple[str, str]] = []
        index = 0
        while index < len(arguments) and arguments[index].startswith("-"):
            name, equals, value = arguments[index].partition("=")
            index += 1
            if not equals and name not in _SWITCHES:
                value = "".join(arguments[index : index + 1])
                index += 1
            self._pairs.append((name, value))
        self.options = list(arguments[:index])
        self.application = list(arguments[index:])
        """The job's file, and the arguments that are its own."""
        self._settings = self._read_settings(conf_folder)

    def _values(self, *names: str) -> list[str]:
        return [value for name, value in self._pairs if name in names]

    def _read_settings(self, conf_folder: Path) -> dict[str, str]:
        paths = [Path(name) for name in self._values("--properties-file")[-1:]]
        if not paths or self._values("--load-spark-defaults"):
            paths.insert(0, conf_folder / "spark-defaults.conf")
        paths += map(Path, self._values("--extra-properties-file"))
        settings: dict[str, str] = {}
        for path in paths:
            # spark-submit itself reports a file that is missing.
            if path.is_file():
                settings.update(javaproperties.loads(path.read_text("utf-8", "replace")))
        for assignment in self._values("--conf", "-c"):
            key, _, value = assignment.partition("=")
            settings[key] = value
        return settings

    def setting(self, key: str, option: str = "") -> str:
        """The value that Spark will use, given that an option overrides the setting."""
        return [self._settings.get(key, ""), *self._values(option)][-1].strip()


def appended(listed: str, item: str) -> str:
    """A comma-separated list with the item in it, once."""
    items = [part.strip() for part in listed.split(",") if part.strip()]
    return ",".join(items if item in items else [*items, item])


def with_jar(jars: str, jar: Path) -> str:
    """Spark refuses two jars of one name, so a copy that the user names stands in for ours."""
    named = any(part.strip().rsplit("/", 1)[-1] == jar.name for part in jars.split(","))
    return jars if named else appended(jars, str(jar))


def conf_folder(environment: Mapping[str, str], spark_submit: Path) -> Path:
    home = Path(environment.get("SPARK_HOME") or spark_submit.resolve().parent.parent)
    if environment.get("SPARK_CONF_DIR"):
        return Path(environment["SPARK_CONF_DIR"])
    # Distributions put a wrapper script on the PATH, and their configuration here.
    return home / "conf" if (home / "jars").is_dir() else Path("/etc/spark/conf")
