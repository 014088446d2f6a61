"""S3, Google Cloud Storage and Azure, through fsspec and its usual credentials."""

from __future__ import annotations

import importlib.util
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, BinaryIO

from sparkflame.errors import SparkflameError
from sparkflame.files.base import File, staged

EXTRAS = {
    **dict.fromkeys(["s3", "s3a", "s3n"], ("s3", "s3fs")),
    **dict.fromkeys(["gs", "gcs"], ("gs", "gcsfs")),
    **dict.fromkeys(["abfs", "abfss"], ("abfs", "adlfs")),
}
"""By scheme: the extra, which is also fsspec's protocol, and the package that it installs."""


def is_installed(scheme: str) -> bool:
    return importlib.util.find_spec(EXTRAS[scheme][1]) is not None


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """Each store's client has its own errors for credentials and networks."""
    try:
        yield
    except (OSError, SparkflameError):
        raise
    except Exception as error:
        raise OSError(str(error)) from None


class ObjectStore:
    """One bucket or container. Paths keep the user's spelling of it, which Hadoop knows too."""

    def __init__(self, url: str) -> None:
        scheme, _, rest = url.partition("://")
        protocol, package = EXTRAS[scheme.lower()]
        if not is_installed(scheme.lower()):
            raise SparkflameError(
                f"{scheme}:// needs the extra sparkflame[{protocol}]: run `pip install {package}`"
            )
        import fsspec

        authority = rest.partition("/")[0]
        self._root = f"{scheme}://{authority}"
        self._bucket, _, host = authority.partition("@")
        options = {"account_name": host.partition(".")[0]} if host else {}
        with _as_os_errors():
            self._system: Any = fsspec.filesystem(protocol, use_listings_cache=False, **options)

    def _inner(self, url: str) -> str:
        return self._bucket + url[len(self._root) :].rstrip("/")

    def _outer(self, path: str) -> str:
        return self._root + path[len(self._bucket) :]

    def canonical(self, path: str) -> str:
        return self._outer(self._inner(path))

    def match(self, pattern: str) -> list[str]:
        path = self._inner(pattern)
        with _as_os_errors():
            found = [path] if self._system.exists(path) else self._system.glob(path)
        return sorted(map(self._outer, found))

    def walk(self, path: str) -> list[File]:
        with _as_os_errors():
            found = self._system.find(self._inner(path), detail=True).items()
        return sorted(
            File(self._outer(name), each["size"]) for name, each in found if name[-1] != "/"
        )

    @contextmanager
    def open(self, path: str) -> Iterator[BinaryIO]:
        with _as_os_errors(), self._system.open(self._inner(path), "rb") as stream:
            yield stream

    def replacing(self, path: str) -> AbstractContextManager[BinaryIO]:
        # An upload appears whole or not at all.
        return staged(
            _as_os_errors()(lambda local: self._system.put_file(local, self._inner(path)))
        )
