"""Defines the types of the arguments. A test checks the options against the library's own tables."""
from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypedDict

UNKNOWN_SIZE = 2**64 - 1


class BinaryFile(Protocol):
    def read(self, size: int, /) -> bytes: ...


class WritableFile(Protocol):
    def write(self, data: bytes, /) -> object: ...


class SavedPlan(Protocol):
    def to_json(self) -> str: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


StrPath = str | os.PathLike[str]
OneInput = StrPath | bytes | os.PathLike[bytes] | memoryview | bytearray | BinaryFile
Input = OneInput | Sequence[OneInput]
Output = StrPath | bytes | os.PathLike[bytes] | WritableFile


class SplitPoint(NamedTuple):
    offset: int
    line: int
    text_offset: int


class Progress(NamedTuple):
    """Counts bytes as they are stored, before inflating and decoding."""

    bytes_done: int
    bytes_total: int | None


class Options(TypedDict, total=False):
    format: Literal["automatic", "csv", "jsonl", "logfmt"]
    dialect: Literal["standard", "postgres", "mysql", "spark"]
    encoding: str
    delimiter: str
    quote: str
    quoting: Literal["standard", "strict", "lenient", "none", "automatic"]
    escape: str
    comment: str
    skip_rows: int
    skip_footer: int
    max_rows: int
    resume: str | None
    threads: int
    backend: Literal["auto", "uring", "asio"]
    chunk_bytes: int | str
    memory_bytes: int | str
    max_record_bytes: int | str
    max_zstd_window_bytes: int | str
    max_inflated_bytes: int | str

    pattern: str
    schema: str | Mapping[str, str]
    columns: Sequence[str]
    required: Sequence[str]
    unknown_columns: Literal["ignore", "fail"]
    path_column: str
    partitions: bool
    rows_at: str
    header: bool
    skip_after_header: int
    keep_empty_rows: bool
    trim: bool
    ragged: bool
    infer: Literal["proven", "plain", "none", "stated"]
    plan: SavedPlan | str
    infer_from_all_rows: bool
    allow_schema_change: bool
    decimal: str
    thousands: str
    currency: str
    percent: bool
    date_format: str
    column_formats: Mapping[str, str]
    null_words: Sequence[str]
    on_error: Literal["fail", "skip", "null"]
    max_errors: int
    max_columns: int
    max_depth: int

    follow: bool | Literal["once"]
    byte_range: tuple[SplitPoint, SplitPoint]
    on_progress: Callable[[Progress], object]
    on_notice: Callable[[str], object]
    storage_options: Mapping[str, Any]


class WriteOptions(TypedDict, total=False):
    format: Literal["automatic", "csv", "jsonl", "parquet"]
    compression: Literal["automatic", "none", "gzip", "zstd", "xz", "bzip2"]
    level: int
    delimiter: str
    header: bool
    quote_all: bool
    null_word: str
    decimal: str
    line_end: str
    for_spreadsheet: bool
    flatten: bool
    append: bool
    sync: bool

    on_notice: Callable[[str], object]
    storage_options: Mapping[str, Any]
