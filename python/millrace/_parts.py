"""These functions run on Dask's workers, to inspect a file and to read one part of a file."""
from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pandas as pd
import pyarrow as pa

from . import ParseError, ScanPlan, SplitPoint, inspect, read_batches, split_points
from ._errors import warn

Settings = dict[str, Any]  # These are Options, but put together by name.
ByteRange = tuple[SplitPoint, SplitPoint] | None
_FIRST_ROWS = 10_000


@dataclass(frozen=True)
class Survey:
    plan: ScanPlan
    ranges: list[ByteRange]
    notices: list[str]


def survey(file: Any, options: Settings, part_bytes: int) -> Survey:
    """Inspects a file and splits it into parts. `file` is a StoredFile, which the readers accept though their types do not say so."""
    notices: list[str] = []
    told: Settings = {**options, "on_notice": notices.append}
    inspected: Settings = told if options.get("infer_from_all_rows", True) else {**told, "max_rows": _FIRST_ROWS}
    plan = inspect(file, **inspected)
    ranges: list[ByteRange] = [] if file.size == 0 else [None]
    if (file.size or 0) > part_bytes:
        try:
            ranges = list(pairwise(split_points(file, file.size // part_bytes + 1, **told)))
        except ValueError as refusal:  # The file can be read only from its start, as when it is compressed.
            if isinstance(refusal, ParseError):
                raise
    return Survey(plan, ranges, notices)


@dataclass(frozen=True)
class Part:
    file: Any
    byte_range: ByteRange
    notices: Sequence[str]  # Inspecting the file has already given these notices.

    def __dask_tokenize__(self) -> object:
        return self.file.identity, self.byte_range


def _as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _columns_to_convert(names: Sequence[str], wanted: Collection[str], options: Settings) -> list[str] | None:
    """Returns the columns that must be read, or None to keep the caller's choice."""
    # A column that can cost a row must be read, or the rows would depend on the columns that are used.
    if options.get("on_error") == "skip" or options.get("unknown_columns") == "fail" or any("*" in each for each in _as_list(options.get("columns", ()))):
        return None
    own = [name for name in names if name != options.get("path_column")]
    required = [each.lower() for each in _as_list(options.get("required", ()))]
    chosen = [name for name in own if name in wanted or any(each.startswith(name.lower()) for each in required)] or own[:1]
    return None if chosen == own or "$" in chosen else chosen  # In `columns`, "$" is the row, and not a key.


def read_part(part: Part, options: Settings, fields: pa.Schema, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Reads one part. `options` hold the plan of all the files, and Dask passes the columns that it needs as `columns`."""
    wanted = list(fields.names if columns is None else columns)

    def tell_if_new(notice: str) -> None:
        if notice not in part.notices:
            warn(notice)

    settings: Settings = {**options, "byte_range": part.byte_range, "on_notice": tell_if_new}
    if chosen := _columns_to_convert(fields.names, set(wanted), options):
        settings["columns"] = chosen
    frame: pd.DataFrame = read_batches(part.file, **settings).to_arrow().select(wanted).to_pandas(types_mapper=pd.ArrowDtype)
    return frame
