"""The Python package and its peers, each with its default options. Speaks the line protocol of main.cpp: breadth_peers.py THREADS

A request's name is the library. A library is told only what it cannot work without: an encoding, a decimal's type.
The answer is the number of rows and the sum of `id`.
"""
import io
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any

THREADS = int(sys.argv[1])
os.environ["POLARS_MAX_THREADS"] = str(THREADS)
sys.path.append(os.path.join(os.path.dirname(__file__), "../build-python/site"))

import duckdb  # noqa: E402
import polars as pl  # noqa: E402
import pyarrow as pa  # noqa: E402
import pyarrow.compute  # noqa: E402
import pyarrow.csv  # noqa: E402
import pyarrow.dataset  # noqa: E402
import pyarrow.json  # noqa: E402

import millrace  # noqa: E402

pa.set_cpu_count(THREADS)
DUCKDB = duckdb.connect(config={"threads": THREADS})
DUCKDB.execute("set enable_progress_bar=false")
# For each type that is never inferred: its name in Millrace, Polars, Arrow and DuckDB.
GIVEN_TYPES = {
    "decimal": ("decimal(18,2)", pl.Decimal(18, 2), pa.decimal128(18, 2), "DECIMAL(18,2)"),
    "category": ("category", pl.Categorical, pa.dictionary(pa.int32(), pa.string()), "VARCHAR"),
}
Request = dict[str, str]


def given(request: Request, library: int) -> dict[str, Any]:
    return {name: GIVEN_TYPES[request["type"]][library] for name in request.get("typed", "").split()}


def is_json(request: Request) -> bool:
    return ".jsonl" in request["file"]


def by_millrace(source: Any, request: Request) -> Any:
    table = millrace.read_table(source, threads=THREADS, encoding=request.get("encoding"), schema=given(request, 0) or None, on_notice=len)
    return {"polars": table.to_polars, "pandas": table.to_pandas}.get(request.get("into", ""), lambda: table)()


def by_polars(source: Any, request: Request) -> Any:
    if is_json(request):
        return pl.read_ndjson(source)
    # By default it infers from 100 rows, and fails on a later misfit.
    sample = None if "misfit" in request else 100
    frame = pl.read_csv(source, encoding=request.get("encoding", "utf8"), schema_overrides=given(request, 1), infer_schema_length=sample)
    return frame.to_pandas() if request.get("into") == "pandas" else frame


def by_arrow(source: Any, request: Request) -> Any:
    if is_json(request):
        return pa.json.read_json(source)
    if "*" in request["file"]:
        return pa.dataset.dataset(os.path.dirname(source), format="csv").to_table()
    table = pa.csv.read_csv(
        source, pa.csv.ReadOptions(encoding=request.get("encoding", "utf8")), pa.csv.ParseOptions(newlines_in_values="multiline" in request),
        pa.csv.ConvertOptions(column_types=given(request, 2)),
    )
    return {"polars": pl.from_arrow, "pandas": pa.Table.to_pandas}.get(request.get("into", ""), lambda same: same)(table)


def by_duckdb(source: Any, request: Request) -> Any:
    if not isinstance(source, str):
        raise ValueError("it takes a path")
    options = f", types={given(request, 3)}" if "typed" in request else ""
    options += f", encoding='{request['encoding']}'" if "encoding" in request else ""
    options += ", sample_size=-1" if "misfit" in request else ""
    rows = DUCKDB.sql(f"select * from {'read_json' if is_json(request) else 'read_csv'}('{source}'{options})")
    return {"polars": rows.pl, "pandas": rows.df}.get(request.get("into", ""), rows.fetch_arrow_table)()


READERS = {"millrace": by_millrace, "polars": by_polars, "arrow": by_arrow, "duckdb": by_duckdb}


@lru_cache(maxsize=1)
def content(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def reading(library: str, request: Request) -> Callable[[], Any]:
    read, path = READERS[library], request["file"]

    def from_pipe() -> Any:
        with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as writer:
            return read(writer.stdout, request)

    if request.get("source") == "memory":
        text = content(path)
        return lambda: read(io.BytesIO(text), request)
    return from_pipe if request.get("source") == "pipe" else lambda: read(path, request)


@lru_cache(maxsize=1)
def loaded(path: str) -> tuple[millrace.Table, Any, Any]:
    table = millrace.read_table(path, on_notice=len)
    return table, table.to_polars().rechunk(), table.to_arrow()


def writing(library: str, request: Request) -> Callable[[], Any]:
    """Each writes its own kind of table, but that Millrace is given the Polars frame in the case `frame`."""
    out = request["out"]
    as_json = ".jsonl" in out
    if library == "duckdb" and "converts" in request:
        return lambda: DUCKDB.execute(f"copy (from '{request['file']}') to '{out}' (format {'json' if as_json else 'csv'})")
    table, frame, arrow_table = loaded(request["file"])
    if library == "millrace":
        return lambda: millrace.write_table(frame if "frame" in request else table, out, sync=False, on_notice=len)
    if library == "polars":
        return lambda: frame.write_ndjson(out) if as_json else frame.write_csv(out)
    if library == "arrow":
        return lambda: pa.csv.write_csv(arrow_table, out)
    DUCKDB.register("kept", arrow_table)
    return lambda: DUCKDB.execute(f"copy kept to '{out}' (format {'json' if as_json else 'csv'})")


def answer_of(rows: Any) -> str:
    ids = pa.table(rows)["id"] if isinstance(rows, millrace.Table) else pa.array(rows["id"])
    return f"{len(ids)} {pa.compute.sum(ids).as_py()}"


def run(library: str, request: Request) -> dict[str, object]:
    """Quick work is repeated for 20 ms. Freeing a table is not timed, and nor is removing a file."""
    out = request.get("out")
    work, times = writing(library, request) if out else reading(library, request), []
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        is_last = sum(times) >= 0.02
        if is_last:
            answer = answer_of(millrace.read_table(out, columns="id", on_notice=len) if out else result)
        del result
        if out:
            os.unlink(out)
        if is_last:
            return {"value": statistics.median(times), "answer": answer}


def serve() -> None:
    for line in sys.stdin:
        library, *words = line.rstrip("\n").split("\t")
        try:
            reply = run(library, dict(word.split("=", 1) for word in words))
        except Exception as failure:  # A peer that cannot read a table is a result, not a reason to stop.
            reply = {"error": (str(failure) or repr(failure)).splitlines()[0][:200]}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve()
