"""Describes one version of one file, so that another process can open the file too."""
from __future__ import annotations

import errno
import os
from collections.abc import Hashable
from typing import NoReturn

from ._serving import Changed, Opened

# A version is the size, if it is known, and whatever else changes with the content.
Version = tuple[int | None, str]


def refuse_change(name: str) -> NoReturn:
    raise Changed(errno.ESTALE, f"{name} changed while it was being read; read it again when its writer has finished")


class StoredFile:
    # Zero means as many ranges as the budget holds.
    requests_at_once = 0
    found_depth = 0

    def __init__(self, path: str, name: str, version: Version) -> None:
        """`name` is for messages and path_column, so it holds no secret."""
        self.path, self.name, self.version = path, name, version

    @property
    def size(self) -> int | None:
        return self.version[0]

    @property
    def identity(self) -> Hashable:
        """Returns a value that is the same in every process, and changes with the file."""
        return self.path, self.version, self.found_depth

    def found_at(self, depth: int) -> StoredFile:
        """Notes how many names at the end of its path a listing has found."""
        self.found_depth = depth
        return self

    def open(self) -> Opened:
        opened = self._open()
        opened.found_depth = self.found_depth
        return opened

    def _open(self) -> Opened:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{self.name}>"


def _version_on_disk(path: str) -> Version:
    """Returns a local file's version. A member of an archive has the archive's time, and no size."""
    holder = path
    while not os.path.exists(holder):
        holder = os.path.dirname(holder)
    facts = os.stat(holder if os.path.isfile(holder) else path)
    return facts.st_size if holder == path else None, f"{facts.st_size} {facts.st_mtime_ns}"


class LocalFile(StoredFile, Opened):
    def __init__(self, path: str) -> None:
        """`path` must be absolute."""
        super().__init__(path, path, _version_on_disk(path))

    def _open(self) -> Opened:
        return self

    def described(self) -> tuple[object, ...]:
        return (os.fsencode(self.path),)

    def check_unchanged(self) -> None:
        try:
            is_same = _version_on_disk(self.path) == self.version
        except FileNotFoundError:
            is_same = False
        if not is_same:
            refuse_change(self.name)
