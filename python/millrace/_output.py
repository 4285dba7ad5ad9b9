"""Leaves the file that is being written out of folders and patterns, because a second run would read the first run's output."""
from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any

from ._stored import StoredFile
from ._urls import file_system, local_path

being_written: ContextVar[OutputFile | None] = ContextVar("being_written", default=None)


class OutputFile:
    def __init__(self, name: str, storage_options: Mapping[str, Any] | None) -> None:
        self._name, self._storage_options = name, storage_options
        self._path = local_path(name)

    @contextlib.contextmanager
    def left_out(self) -> Iterator[None]:
        """Leaves this file out of the reads that begin on this thread within the block."""
        token = being_written.set(self)
        try:
            yield
        finally:
            being_written.reset(token)

    def is_on_disk(self) -> bool:
        return self._path is not None and os.path.isfile(self._path)

    def is_in_store(self) -> bool:
        return self._path is None

    def is_path(self, path: str) -> bool:
        """Returns whether `path` is the output. Only a file with the output's own name is compared by identity."""
        if self._path is None or os.path.basename(path) != os.path.basename(self._path):
            return False
        return os.path.exists(path) and os.path.samefile(path, self._path)

    def among(self, files: list[StoredFile]) -> list[StoredFile]:
        """Returns the listed files that are the output.

        The same path in another store, such as one at another endpoint, is another file.
        """
        store, path = file_system(self._name, self._storage_options)
        return [each for each in files if each.found_depth and each.path == path and getattr(each, "store", None) == store]
