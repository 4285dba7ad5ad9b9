"""Polars, Arrow and DuckDB as writers. Speaks the line protocol of main.cpp: write_peers.py THREADS

Each writes from its own kind of table in memory. Loading that is not timed, but in `duckdb_convert`.
"""
import functools
import json
import os
import sys
import time
from typing import Any, Callable

THREADS = int(sys.argv[1])
os.environ["POLARS_MAX_THREADS"] = str(THREADS)

import duckdb  # noqa: E402
import polars  # noqa: E402
import pyarrow  # noqa: E402
import pyarrow.csv  # noqa: E402


def connect() -> Any:
    connection = duckdb.connect(config={"threads": THREADS})
    connection.execute("set enable_progress_bar=false")
    return connection


@functools.lru_cache(maxsize=1)
def tables(file: str) -> tuple[Any, Any, Any]:
    pyarrow.set_cpu_count(THREADS)
    table = pyarrow.csv.read_csv(file, parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True))
    connection = connect()
    connection.register("loaded", table)
    connection.execute("create table kept as select * from loaded")
    return table, polars.DataFrame(table), connection


def copy(connection: Any, what: str, out: str) -> Callable[[], object]:
    how = "format json" if out.endswith(".jsonl") else "format csv, header"
    return lambda: connection.execute(f"copy {what} to '{out}' ({how})")


def writer(name: str, file: str, out: str, level: str | None) -> Callable[[], object]:
    if name == "duckdb_convert":
        return copy(connect(), f"(select * from read_csv('{file}'))", out)
    table, frame, connection = tables(file)
    if name == "polars" and level:
        return lambda: frame.write_csv(out, compression="gzip", compression_level=int(level))
    if name == "polars":
        return lambda: frame.write_ndjson(out) if out.endswith(".jsonl") else frame.write_csv(out)
    return copy(connection, "kept", out) if name == "duckdb" else lambda: pyarrow.csv.write_csv(table, out)


def serve() -> None:
    versions = {"polars": polars.__version__, "arrow": pyarrow.__version__}
    for line in sys.stdin:
        name, *words = line.rstrip("\n").split("\t")
        request = dict(word.split("=", 1) for word in words)
        reply: dict[str, object]
        try:
            write = writer(name, request["file"], request["out"], request.get("level"))
            start = time.perf_counter()
            write()
            reply = {"value": time.perf_counter() - start, "version": versions.get(name, duckdb.__version__)}
        except Exception as failure:  # A peer that cannot write a table is a result, not a reason to stop.
            reply = {"error": str(failure).splitlines()[0][:200]}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve()
