"""Files as a Dask collection. Each worker must see them under the same paths."""
from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa

from . import Options, SplitPoint, read_batches, read_table, split_points
from ._options import StrPath

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["read_csv"]


def _schema(path: str, options: Options) -> pa.Schema:
    return pa.RecordBatchReader.from_stream(read_batches(path, **options)).schema


def _read_part(part: tuple[str, tuple[SplitPoint, SplitPoint]], options: Options, names: list[str]) -> pd.DataFrame:
    path, byte_range = part
    ranged: Options = {**options, "byte_range": byte_range}
    return pa.table(read_table(path, **ranged)).select(names).to_pandas(types_mapper=pd.ArrowDtype)


def read_csv(paths: StrPath | Sequence[StrPath], *, part_bytes: int = 128 << 20, **options: Unpack[Options]) -> dd.DataFrame:
    """Cuts each file at record boundaries now, and reads the parts when they are computed.

    Types come from the first rows and from `schema`. A later value that does not fit raises
    ParseError, with the schema that would read it.
    """
    files = [os.path.abspath(path) for path in ([paths] if isinstance(paths, (str, os.PathLike)) else paths)]
    if not files or part_bytes < 1 or {"max_rows", "byte_range"} & options.keys():
        raise ValueError("read_csv needs a file and a positive part_bytes, and takes neither max_rows nor byte_range")
    schema = _schema(files[0], options)
    parts = []
    for path in files:
        if differing := set(_schema(path, options)) ^ set(schema):
            names = ", ".join(sorted({repr(field.name) for field in differing}))
            raise ValueError(f"{path} and {files[0]} differ in {names}; set schema, or select columns")
        points = split_points(path, os.path.getsize(path) // part_bytes + 1, **options)
        parts += [(path, ends) for ends in pairwise(points)]
    meta = schema.empty_table().to_pandas(types_mapper=pd.ArrowDtype)
    frame: dd.DataFrame = dd.from_map(_read_part, parts, args=[options, schema.names], meta=meta, label="millrace-read-csv")
    return frame
