"""How Polars, Arrow and DuckDB read JSON Lines with types inferred, for peers.py."""
from collections.abc import Callable, Iterator
from typing import Any

from fingerprints import text_fingerprints

Loader = tuple[Callable[[], Any], Callable[[Any], Any]]


def polars(path: str, threads: int) -> Loader:
    import polars as pl

    # By default it samples 100 rows, and drops the keys that come later.
    return lambda: pl.read_ndjson(path, infer_schema_length=1000), lambda frame: frame.to_arrow()


def arrow(path: str, threads: int) -> Loader:
    import pyarrow as pa
    from pyarrow import json as reader

    pa.set_cpu_count(threads)
    return lambda: reader.read_json(path, read_options=reader.ReadOptions(use_threads=threads > 1)), lambda table: table


def duckdb(path: str, threads: int) -> Loader:
    import duckdb as db

    connection = db.connect(config={"threads": threads})
    connection.execute("set enable_progress_bar=false")
    source = "read_json($file, format='newline_delimited')"
    # Counting every column converts every value but keeps none, which favours this peer.
    return (
        lambda: connection.execute(f"select count(*), count(columns(*)) from {source}", {"file": path}).fetchone(),
        lambda _: connection.execute(f"select * from {source}", {"file": path}).fetch_arrow_table(),
    )


LOADERS = {"polars": polars, "arrow": arrow, "duckdb": duckdb}


def fingerprints(values: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
    """Each path within `values`, with its array and a number for each of its slots."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc

    kind, numbers = values.type, np.zeros(len(values), np.int64)
    if pa.types.is_struct(kind):
        for member, child in zip(kind, values.flatten()):
            yield from fingerprints(child, f"{path}.{member.name}")
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind):
        yield from fingerprints(values.flatten(), f"{path}[]")
        numbers = pc.list_value_length(values).cast(pa.int64()).fill_null(0).to_numpy()
    elif "string" in str(kind):
        texts = values.cast(pa.large_string())
        numbers = text_fingerprints(pc.if_else(pc.match_substring_regex(texts, r"^\d{4}-..-.."), "", texts))
    elif not pa.types.is_temporal(kind):
        numbers = (values if pa.types.is_floating(kind) else values.cast(pa.int64())).fill_null(0).to_numpy()
    yield path, values, numbers.view(np.uint64)


def checksum(table: Any) -> str:
    """As nested_checksum() in json.cpp."""
    import numpy as np

    sums: dict[str, tuple[int, int, int]] = {}
    for batch in table.to_batches(max_chunksize=20_000):
        for name, column in zip(batch.schema.names, batch.columns):
            for path, values, numbers in fingerprints(column, name):
                slots, count, total = sums.get(path, (0, 0, 0))
                total += int((numbers * np.arange(slots + 1, slots + 1 + len(values), dtype=np.uint64)).sum(dtype=np.uint64))
                sums[path] = slots + len(values), count + len(values) - values.null_count, total % 2**64
    return " ".join([str(table.num_rows), *(f"{path}={count}/{total}" for path, (_, count, total) in sorted(sums.items()))])
