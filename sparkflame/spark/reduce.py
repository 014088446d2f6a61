"""Parses and reduces inputs as RDDs, so that they never pass through one machine."""

from __future__ import annotations

import atexit
import io
import re
import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import charset_normalizer

from sparkflame import files
from sparkflame.errors import SparkflameError
from sparkflame.model import ProfileBuilder
from sparkflame.readers import skipped
from sparkflame.readers.formats import read_file
from sparkflame.readers.inputs import Inputs
from sparkflame.readers.limits import Unreadable
from sparkflame.readers.segment import DamagedSegment, Header, read_segment
from sparkflame.readers.sink import ReadOptions
from sparkflame.readers.store import current_segments, folder_of, note_gaps

# Spark hands a file to Python whole.
_LARGEST_FILE = 1 << 30


@dataclass
class _Part:
    builder: ProfileBuilder = field(default_factory=ProfileBuilder)
    headers: list[tuple[str, Header]] = field(default_factory=list)
    damaged: list[tuple[str, str]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    folder_metrics: set[tuple[str | None, str]] = field(default_factory=set)
    """A folder is one input, though its segments are read apart."""


def read_on_cluster(
    spark: Any,
    inputs: Inputs,
    options: ReadOptions,
    builder: ProfileBuilder,
    kept_labels: frozenset[str] | None,
) -> Inputs:
    """Returns the inputs that a cluster cannot read, for this machine to read."""
    if type(spark).__module__.startswith("pyspark.sql.connect"):
        raise SparkflameError("Spark Connect has no RDDs; call load without spark")
    context = getattr(spark, "sparkContext", spark)
    named = {file.path: is_named for file, is_named in inputs.files.items() if _can_ship(file)}
    folders = [folder for folder in inputs.folders if "," not in folder]
    segments = {path for folder in folders for path in current_segments(folder)}
    paths = {_key(path): path for path in [*named, *segments]}
    if paths:
        _ship_code(context)
        escaped = (re.sub(r"([\\*?\[\]{}])", r"\\\1", _url(path)) for path in paths.values())
        contents = context.binaryFiles(",".join(escaped), context.defaultParallelism)
        parts = contents.mapPartitions(partial(_read, paths, named, options, kept_labels))
        try:
            whole = parts.treeReduce(_merge)
        except Exception as error:
            causes = re.findall(r"(?m)^\s*:? ?([\w.]+(?:Error|Exception): .*)", str(error))
            raise SparkflameError(
                f"the cluster could not read the inputs: {(causes or [error])[-1]}"
            ) from error
        _finish(whole, folders, builder)
    return replace(
        inputs,
        files={file: flag for file, flag in inputs.files.items() if file.path not in named},
        folders={name: size for name, size in inputs.folders.items() if name not in folders},
    )


def _can_ship(file: files.File) -> bool:
    """Hadoop splits its list at commas, and passes over some names and all empty files."""
    hidden = file.path.rpartition("/")[2].startswith(("_", "."))
    return 0 < file.size <= _LARGEST_FILE and "," not in file.path and not hidden


def _url(path: str) -> str:
    return f"file:{path}" if path.startswith("/") else path


def _key(path: str) -> str:
    return re.sub(r"^file:/+", "/", path)


@cache
def _code_archive() -> str:
    """Executors need only numpy of their own, and protobuf for pprof."""
    folder = tempfile.mkdtemp(prefix="sparkflame-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    path = Path(folder, f"{Path(folder).name}.zip")
    with zipfile.ZipFile(path, "w") as archive:
        for package in (Path(__file__).parents[1], Path(charset_normalizer.__file__).parent):
            for source in [*package.rglob("*.py"), *package.rglob("*.tsv")]:
                archive.write(source, source.relative_to(package.parent))
    return str(path)


def _ship_code(context: Any) -> None:
    if Path(_code_archive()).name not in context._python_includes:
        context.addPyFile(_code_archive())


def _read(
    paths: dict[str, str],
    named: dict[str, bool],
    options: ReadOptions,
    kept_labels: frozenset[str] | None,
    contents: Iterable[tuple[str, bytes]],
) -> Iterator[_Part]:
    part = _Part()
    for url, content in contents:
        path = paths[_key(url)]
        read = ProfileBuilder()
        try:
            if path in named:
                read = read_file(io.BytesIO(content), path, options, is_named=named[path])
            else:
                part.headers.append((path, read_segment(io.BytesIO(content), path, read)))
                part.folder_metrics |= {(folder_of(path), name) for name in read.metrics_held()}
        except SparkflameError as error:
            if isinstance(error, DamagedSegment) and path not in named:
                part.damaged.append((path, str(error)))
            elif isinstance(error, Unreadable) and not named[path]:
                part.builder.coverage.notes.append(skipped(error))
            else:
                part.errors.append(str(error))
        else:
            read.keep_only(kept_labels)
            part.builder.absorb(read, is_whole_input=path in named)
    part.builder.add_up()
    yield part


def _merge(one: _Part, other: _Part) -> _Part:
    one.builder.absorb(other.builder, is_whole_input=False)
    one.builder.add_up()
    lists = (one.headers + other.headers, one.damaged + other.damaged, one.errors + other.errors)
    return _Part(one.builder, *lists, one.folder_metrics | other.folder_metrics)


def _finish(whole: _Part, folders: list[str], builder: ProfileBuilder) -> None:
    if whole.errors:
        raise SparkflameError(min(whole.errors))
    headers, damaged = defaultdict(list), defaultdict(list)
    for path, header in sorted(whole.headers):
        headers[folder_of(path)].append(header)
    for path, damage in sorted(whole.damaged):
        damaged[folder_of(path)].append(damage)
    for folder in folders:
        note_gaps(folder, headers[folder], damaged[folder], whole.builder)
    metrics = defaultdict(set)
    for owner, name in whole.folder_metrics:
        metrics[owner].add(name)
    whole.builder.metrics_of_inputs.update(map(frozenset, metrics.values()))
    builder.absorb(whole.builder)
