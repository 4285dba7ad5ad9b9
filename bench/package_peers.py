"""The Python package, beside pandas and pyarrow, as Python programs use them. Speaks as peers.py does: package_peers.py THREADS"""
import asyncio
import contextlib
import functools
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
sys.path += [str(ROOT / "build-python/site"), str(ROOT / "tools")]

import millrace  # noqa: E402
import object_store  # noqa: E402
import pandas as pd  # noqa: E402
import pyarrow as pa  # noqa: E402
import pyarrow.csv  # noqa: E402
import pyarrow.fs  # noqa: E402
from peers import THREADS, checksum, dialect  # noqa: E402

LATENCY_MILLISECONDS = 20
SERVERS = contextlib.ExitStack()
Result = tuple[float, str]


def timed(load: Callable[[], Any], answer: Callable[[Any], str]) -> Result:
    start = time.perf_counter()
    loaded = load()
    return time.perf_counter() - start, answer(loaded)


def frame_sums(frame: pd.DataFrame) -> str:
    """Floats are rounded, since pandas does not read them exactly, and times are counted, since it leaves them as text."""
    return " ".join(f"{values.abs().sum():.6e}" if values.dtype.kind in "if" else str(len(values)) for _, values in frame.items())


def into_pandas(file: str) -> Result:
    return timed(lambda: millrace.read_table(file, threads=THREADS).to_pandas(), frame_sums)


def by_pandas(file: str, engine: str) -> Result:
    delimiter = dialect(file)[0]
    return timed(lambda: pd.read_csv(file, sep=delimiter, engine=engine), frame_sums)


def loop_lateness(file: str, reader: str) -> Result:
    """Of a 1 ms tick, at the 99th percentile, over loads that take a second in all."""
    async def load() -> int:
        if reader == "millrace":
            return len(await millrace.read_table_async(file, threads=THREADS))
        return len(await asyncio.to_thread(pa.csv.read_csv, file))

    async def watch() -> Result:
        lateness: list[float] = []
        while len(lateness) < 1000:
            loading = asyncio.create_task(load())
            while not loading.done():
                due = time.perf_counter() + 0.001
                await asyncio.sleep(0.001)
                lateness.append(time.perf_counter() - due)
        return sorted(lateness)[len(lateness) * 99 // 100], str(loading.result())

    return asyncio.run(watch())


@functools.cache
def uploaded(file: str) -> tuple[str, dict[str, Any]]:
    """The object's name, and the options that reach it through the proxy."""
    import s3fs

    port, [proxy] = SERVERS.enter_context(object_store.s3_server()), object_store.free_ports(1)
    name = f"{object_store.BUCKET}/{Path(file).name}"
    # This server would gzip text, and then spend its time inflating each range. It stores this type as it is,
    # if it comes in one part.
    s3fs.S3FileSystem(**object_store.storage_options(port)).put_file(file, name, ContentType="application/zstd", chunksize=Path(file).stat().st_size)
    folder = Path(SERVERS.enter_context(tempfile.TemporaryDirectory()))
    SERVERS.enter_context(object_store.program(sys.executable, ROOT / "bench/latency_proxy.py", proxy, port, LATENCY_MILLISECONDS, folder=folder, port=proxy))
    return name, object_store.storage_options(proxy)


def from_store(file: str, at_once: str) -> Result:
    name, access = uploaded(file)
    millrace._stored.StoredFile.requests_at_once = int(at_once)
    return timed(lambda: millrace.read_table(f"s3://{name}", storage_options=access, threads=THREADS).to_arrow(), counted)


def pyarrow_from_store(file: str, client: str) -> Result:
    import s3fs

    name, access = uploaded(file)
    if client == "s3fs":
        open_object = s3fs.S3FileSystem(**access).open
    else:
        open_object = pa.fs.S3FileSystem(endpoint_override=access["endpoint_url"], access_key=access["key"], secret_key=access["secret"], region="us-east-1").open_input_stream
    blocks = pa.csv.ReadOptions(block_size=(1 if client == "s3fs" else 8) << 20)  # Its own client makes a request for each block.
    return timed(lambda: pa.csv.read_csv(open_object(name), read_options=blocks), counted)


def counted(table: pa.Table) -> str:
    return checksum(table.select([field.name for field in table.schema if not pa.types.is_temporal(field.type)]))


def serve() -> None:
    contenders: dict[str, Callable[..., Result]] = {each.__name__: each for each in (into_pandas, by_pandas, loop_lateness, from_store, pyarrow_from_store)}
    pa.set_cpu_count(THREADS)
    for line in sys.stdin:
        name, *words = line.rstrip("\n").split("\t")
        try:
            reply: dict[str, object] = dict(zip(("value", "answer"), contenders[name](**dict(word.split("=", 1) for word in words))))
        except Exception as failure:  # A peer that cannot read a table is a result, not a reason to stop.
            reply = {"error": f"{type(failure).__name__}: {failure}".splitlines()[0][:200]}
        print(json.dumps(reply), flush=True)


with SERVERS:
    serve()
