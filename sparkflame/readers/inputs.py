"""Finds the files that the user's inputs name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sparkflame import files
from sparkflame.errors import SparkflameError, warn
from sparkflame.files import File
from sparkflame.readers.links import split_link
from sparkflame.readers.live import is_live
from sparkflame.readers.store import folder_of

_DERIVED = ("profile.folded", "report.html", "manifest.json", "findings.json")


@dataclass
class Inputs:
    folders: dict[str, int] = field(default_factory=dict)
    """Profile folders, with the size of their segments."""
    files: dict[File, bool] = field(default_factory=dict)
    """Other files, and whether each was named itself and not only found in a folder."""
    urls: list[str] = field(default_factory=list)
    has_stdin: bool = False
    filters: dict[str, Any] = field(default_factory=dict)
    """Those that links to the page hold."""

    @property
    def size(self) -> int:
        return sum(self.folders.values()) + sum(file.size for file in self.files)

    def check_output(self, output: str) -> None:
        """Raises if writing there would overwrite one of these."""
        with files.reading(output):
            path = files.file_system(output).canonical(output)
        taken = [*(file.path for file in self.files), *self.folders]
        # s3:// and s3a:// are two spellings of one place.
        places = {each.partition("://")[2] or each for each in taken}
        own = path.partition("://")[2] or path
        if own in places or folder_of(own) in places:
            raise SparkflameError(f"{output} is one of the inputs; choose another output")


def find_inputs(names: Sequence[str]) -> Inputs:
    if not names:
        raise SparkflameError("there is no input to read")
    names, filters = zip(*map(split_link, names))
    if any(each != filters[0] for each in filters):
        raise SparkflameError("a link's filters would apply to all inputs; give that link alone")
    urls = list(dict.fromkeys(filter(is_live, names)))
    inputs = Inputs(urls=urls, has_stdin="-" in names, filters=filters[0])
    found: dict[File, bool] = {}
    for name in names:
        if name != "-" and not is_live(name):
            more = _files_of(name)
            if more.keys() <= found.keys():
                warn(f"{name} was named twice, and counts once")
            found.update(more)
    for file, is_named in found.items():
        folder = folder_of(file.path)
        if folder is None or is_named:
            inputs.files[file] = is_named
        else:
            inputs.folders[folder] = inputs.folders.get(folder, 0) + file.size
    for file in list(inputs.files):
        parent, _, base = file.path.rpartition("/")
        if (base in _DERIVED and parent in inputs.folders) or folder_of(
            file.path
        ) in inputs.folders:
            del inputs.files[file]
    return inputs


def _files_of(name: str) -> dict[File, bool]:
    found = {}
    with files.reading(name):
        system = files.file_system(name)
        paths = system.match(name)
        for path in paths:
            for file in system.walk(path):
                # Hadoop's checksums and markers, and files that are still being written.
                below = file.path[len(path) :]
                if "/." not in below and not below.endswith("/_SUCCESS"):
                    found[file] = file.path == path and len(paths) == 1
    if not found:
        raise SparkflameError(f"{name} {'holds no profile' if paths else 'does not exist'}")
    return found
