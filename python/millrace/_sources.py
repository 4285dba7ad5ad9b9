"""Defines the kinds of source that a read takes, and how each kind is opened."""
from __future__ import annotations

import io
import os
import stat
import threading
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from ._files import Pipe, SeekableFile, StreamFile, can_seek, is_plain_pipe, name_of
from ._output import OutputFile
from ._serving import Opened
from ._stored import StoredFile
from ._urls import is_web_url, local_path, without_secrets


class Source:
    """Describes an input, which each read opens anew."""

    name = "(memory)"
    is_only_input = False
    may_block = False  # True if opening or checking the source could block an event loop.

    def is_stream(self) -> bool:
        """Returns whether the source can be read only once."""
        return False

    def open(self) -> list[Opened]:
        raise NotImplementedError

    def without(self, output: OutputFile) -> list[Source]:
        """Returns this source, or its other files if it is a folder or a pattern that finds `output`."""
        return [self]


class _Path(Source, Opened):
    def __init__(self, path: str, found_depth: int = 0) -> None:
        self.name, self.found_depth = path, found_depth

    def is_stream(self) -> bool:
        try:
            return stat.S_IFMT(os.stat(self.name).st_mode) not in (stat.S_IFREG, stat.S_IFDIR)
        except OSError:
            return False

    def open(self) -> list[Opened]:
        return [self]

    def described(self) -> tuple[object, ...]:
        return (os.fsencode(self.name),)

    def without(self, output: OutputFile) -> list[Source]:
        if not output.is_on_disk() or (os.path.exists(self.name) and not os.path.isdir(self.name)):
            return [self]
        from ._listing import listed_paths

        try:
            found = listed_paths(self.name)
        except FileNotFoundError:  # The read reports the missing file itself, or waits for the file if it follows.
            return [self]
        others = [each for each in found if not output.is_path(each[0])]
        return [self] if others == found else [_Path(*each) for each in dict.fromkeys(_on_disk(*each) for each in others)]


def _on_disk(path: str, found_depth: int) -> tuple[str, int]:
    """Returns the archive in place of one of its members, so that its list of files is read only once."""
    holder, depth = path, found_depth
    while depth and not os.path.lexists(holder):
        holder, depth = os.path.dirname(holder), depth - 1
    return (holder, depth) if os.path.isfile(holder) else (path, found_depth)


class _Memory(Source, Opened):
    def __init__(self, data: memoryview | bytearray) -> None:
        self._data = data

    def open(self) -> list[Opened]:
        return [self]

    def described(self) -> tuple[object, ...]:
        return self.name.encode(), self._data

    def __reduce__(self) -> tuple[object, ...]:
        return _Memory, (bytearray(self._data),)


class _File(Source):
    def __init__(self, file: Any) -> None:
        self.name = name_of(file)
        self._file, self._lock = file, threading.Lock()
        self._start: int | None = file.tell() if can_seek(file) else None
        self.may_block = self._start is not None

    def is_stream(self) -> bool:
        return self._start is None

    def open(self) -> list[Opened]:
        if self._start is not None:
            return [SeekableFile(self._file, self._start, self._lock)]
        return [Pipe(self._file) if is_plain_pipe(self._file) else StreamFile(self._file)]

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle a reader of the open file {self.name}; pass its path, or keep the rows with read_table")


class _Url(Source):
    may_block = True

    def __init__(self, url: str, storage_options: Mapping[str, Any] | None) -> None:
        self.name = without_secrets(url)
        self._url, self._storage_options = url, storage_options

    def open(self) -> list[Opened]:
        from ._listing import open_url

        return open_url(self._url, self._storage_options, self.is_only_input)

    def without(self, output: OutputFile) -> list[Source]:
        if not output.is_in_store() or is_web_url(self._url):
            return [self]
        from ._listing import stored_files

        found = stored_files(self._url, self._storage_options)
        left_out = output.among(found)
        return [_Stored(each) for each in found if each not in left_out]


class _Stored(Source):
    may_block = True

    def __init__(self, file: StoredFile) -> None:
        self.name, self._file = file.name, file

    def open(self) -> list[Opened]:
        return [self._file.open()]


def _source_of(given: object, storage_options: Mapping[str, Any] | None) -> Source:
    if isinstance(given, io.TextIOBase):
        raise TypeError(f"{name_of(given)} gives text; open it in binary mode, or use io.BytesIO or sys.stdin.buffer")
    if isinstance(given, (memoryview, bytearray)):
        return _Memory(given)
    if type(given) is io.BytesIO:
        return _Memory(memoryview(given.getvalue())[given.tell() :])  # Neither step copies.
    if isinstance(given, StoredFile):
        return _Stored(given)
    if isinstance(given, (str, bytes, os.PathLike)):
        name = os.fsdecode(given)
        return _Url(name, storage_options) if (path := local_path(name)) is None else _Path(path)
    if hasattr(given, "read"):
        return _File(given)
    raise TypeError(f"cannot read from {type(given).__name__}; pass a path, a URL, a binary file, a memoryview or a list of them")


def sources_of(given: object, storage_options: Mapping[str, Any] | None) -> list[Source]:
    is_one = isinstance(given, (str, bytes, os.PathLike, memoryview, bytearray)) or hasattr(given, "read")
    sources = [_source_of(each, storage_options) for each in (given if isinstance(given, Iterable) and not is_one else [given])]
    if not sources:
        raise ValueError("the list of inputs is empty")
    sources[0].is_only_input = len(sources) == 1
    return sources
