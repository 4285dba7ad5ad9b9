"""Keyword arguments as the options of the C interface."""
from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypedDict

from . import _native

StrPath = str | os.PathLike[str]


class SplitPoint(NamedTuple):
    offset: int
    line: int
    text_offset: int


class Options(TypedDict, total=False):
    encoding: str
    delimiter: str
    quoting: Literal["standard", "strict", "lenient", "none"]
    escape: str
    comment: str
    skip_rows: int
    skip_footer: int
    max_rows: int
    byte_range: tuple[SplitPoint, SplitPoint]
    schema: str | Mapping[str, str]
    columns: Sequence[str]
    required: Sequence[str]
    header: bool
    trim: bool
    ragged: bool
    decimal: str
    thousands: str
    null_words: Sequence[str]
    date_format: str
    column_formats: Mapping[str, str]
    on_error: Literal["fail", "skip", "null"]
    max_errors: int
    max_columns: int
    threads: int
    backend: Literal["auto", "uring", "asio"]
    chunk_bytes: int
    memory_bytes: int
    max_record_bytes: int
    max_zstd_window_bytes: int
    max_inflated_bytes: int


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _as_text(name: str, value: object) -> Iterator[tuple[str, str]]:
    if name not in Options.__annotations__:
        raise TypeError(f"there is no option {name!r}")
    if value is None or name == "byte_range":
        return
    if name == "schema" and isinstance(value, Mapping):
        yield name, ",".join(f"{_quoted(column)}:{kind}" for column, kind in value.items())
    elif name == "column_formats" and isinstance(value, Mapping):
        yield from (("date_format", f"{column}={spelling}") for column, spelling in value.items())
    elif name in ("columns", "required", "null_words"):
        if isinstance(value, str) or not isinstance(value, Sequence):
            raise TypeError(f"{name} takes a list of strings")
        yield from (("null", each) if name == "null_words" else (name, _quoted(each)) for each in value)
    else:
        yield name, str(value)


def open_reader(path: StrPath, options: Options) -> object:
    reader = _native.open(os.fsencode(path))
    for name, value in options.items():
        for option, text in _as_text(name, value):
            _native.set(reader, option, text)
    if byte_range := options.get("byte_range"):
        _native.set_range(reader, *byte_range)
    return reader
