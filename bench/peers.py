"""Polars, Arrow and DuckDB as contenders. Speaks the line protocol of main.cpp: peers.py THREADS

Each peer is given the column types, and the settings that suit the file. Start-up is not timed.
"""
import csv
import glob
import json
import os
import sys
import time

import json_peers
from fingerprints import text_fingerprints

THREADS = int(sys.argv[1])
os.environ["POLARS_MAX_THREADS"] = str(THREADS)


def files_of(path):
    return sorted(glob.glob(path)) if "*" in path else [path]


def dialect(path):
    """The delimiter; whether fields are quoted; whether quotes hold line ends. From the first megabyte."""
    with open(files_of(path)[0], encoding="utf-8", errors="replace", newline="") as file:
        lines = file.read(1 << 20).splitlines(keepends=True)[:-1]
    delimiter = max(",;\t|", key=lines[0].count) if lines else ","
    quoted = any(line.startswith('"') or delimiter + '"' in line for line in lines)
    return delimiter, quoted, quoted and sum(1 for _ in csv.reader(lines, delimiter=delimiter)) < len(lines)


def polars(path, schema):
    import polars as pl

    types = {"string": pl.String, "int64": pl.Int64, "float64": pl.Float64, "timestamp": pl.Datetime("us"), "date": pl.Date, "bool": pl.Boolean}
    delimiter, quoted, _ = dialect(path)
    columns = {name: types[kind] for name, kind in schema.items()}
    settings = {"separator": delimiter, "quote_char": '"' if quoted else None}
    # Times are several times faster as text and then by a format, where one fits.
    as_text = {name: pl.String if schema[name] == "timestamp" else kind for name, kind in columns.items()}
    times = [pl.col(name).str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", cache=False) for name in schema if schema[name] == "timestamp"]
    try:
        pl.read_csv(files_of(path)[0], schema=as_text, n_rows=1000, **settings).with_columns(times)
    except pl.exceptions.PolarsError:
        as_text, times = columns, []
    return lambda: pl.read_csv(path, schema=as_text, **settings).with_columns(times), lambda frame: frame.to_arrow()


def arrow(path, schema):
    import pyarrow as pa
    from pyarrow import csv as reader

    pa.set_cpu_count(THREADS)
    delimiter, quoted, multiline = dialect(path)
    types = {name: pa.type_for_alias({"timestamp": "timestamp[us]", "date": "date32"}.get(kind, kind)) for name, kind in schema.items()}
    options = {
        # Wide tables gain from larger blocks.
        "read_options": reader.ReadOptions(use_threads=THREADS > 1, block_size=(1 << 20) * (8 if len(schema) > 100 else 1)),
        "parse_options": reader.ParseOptions(delimiter=delimiter, quote_char='"' if quoted else False, newlines_in_values=multiline),
        "convert_options": reader.ConvertOptions(column_types=types),
    }
    if "*" in path:
        from pyarrow import dataset

        return lambda: dataset.dataset(files_of(path), format=dataset.CsvFileFormat(**options)).to_table(), lambda table: table
    return lambda: reader.read_csv(path, **options), lambda table: table


def duckdb(path, schema):
    import duckdb as db

    types = {"string": "VARCHAR", "int64": "BIGINT", "float64": "DOUBLE"}
    columns = {name: types.get(kind, kind) for name, kind in schema.items()}
    delimiter, quoted, _ = dialect(path)
    connection = db.connect(config={"threads": THREADS})
    connection.execute("set enable_progress_bar=false")
    source = f"read_csv($file, header=true, auto_detect=false, delim=$d, quote=$q, escape=$q, columns={columns})"
    values = {"file": path, "d": delimiter, "q": '"' if quoted else ""}
    # Counting every column converts every value but keeps none, which favours this peer.
    return (
        lambda: connection.execute(f"select count(*), count(columns(*)) from {source}", values).fetchone(),
        lambda _: connection.execute(f"select * from {source}", values).fetch_arrow_table(),
    )


def millrace(path, schema):
    """The package as ./dev test python leaves it."""
    sys.path.append(os.path.join(os.path.dirname(__file__), "../build-python/site"))
    import millrace as mr
    import pyarrow as pa

    return lambda: pa.table(mr.read_table(path, schema=schema, threads=THREADS)), lambda table: table


def checksum(table):
    """As checksum() in tables.cpp."""
    import numpy as np
    import pyarrow as pa

    sums = [table.num_rows]
    for column in table.columns:
        if "string" in str(column.type):
            pieces = (chunk.slice(at, 2000) for chunk in column.chunks for at in range(0, len(chunk), 2000))
            sums.append(sum(int(text_fingerprints(piece).sum()) for piece in pieces) % 2**64)
            continue
        if pa.types.is_date(column.type):
            column = column.cast(pa.int32())
        if not pa.types.is_floating(column.type):
            column = column.cast(pa.int64())
        sums.append(int(column.fill_null(0).to_numpy().view(np.uint64).sum(dtype=np.uint64)))
    return " ".join(map(str, sums))


def serve():
    answers = {}
    for line in sys.stdin:
        name, *words = line.rstrip("\n").split("\t")
        request = dict(word.split("=", 1) for word in words)
        try:
            if request.get("format") == "jsonl":
                (load, as_arrow), answer_of = json_peers.LOADERS[name](request["file"], THREADS), json_peers.checksum
            else:
                schema = dict(zip(json.loads(request["names"]), request["types"].split(",")))
                loaders = {"polars": polars, "arrow": arrow, "duckdb": duckdb, "millrace": millrace}
                (load, as_arrow), answer_of = loaders[name](request["file"], schema), checksum
            start = time.perf_counter()
            loaded = load()
            seconds = time.perf_counter() - start
            if line not in answers:
                answers[line] = str(len(loaded)) if "rows_only" in request else answer_of(as_arrow(loaded))
            del loaded
            reply = {"value": seconds, "answer": answers[line], "version": sys.modules["pyarrow" if name == "arrow" else name].__version__}
        except Exception as failure:  # A peer that cannot read a table is a result, not a reason to stop.
            reply = {"error": str(failure).splitlines()[0][:200]}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve()
