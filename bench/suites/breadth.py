"""Every reader, writer, format, codec, encoding, type and source, with default options, at three sizes.

Each case differs from the plain one in a single way. The tables come from a seed that changes with each run.
"""
import atexit
import bz2
import gzip
import json
import lzma
import shutil
import subprocess
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import breadth_tables as tables
from harness import Benchmark, Contender, Worker
from suite import Suite

PEERS = ("polars", "arrow", "duckdb")


@dataclass
class Case:
    name: str
    table: Callable = tables.orders
    grammar: str = "csv"
    codec: str = ""  # The suffix that it adds.
    # "python", "command", or the name of a contender in breadth.cpp.
    route: str = "python"
    output: str = ""  # The suffix of the file to write.
    peers: tuple[str, ...] = PEERS
    # Slow work gets this share of the largest size.
    share: float = 1
    request: dict[str, str] = field(default_factory=dict)


CASES = [
    Case("plain"),
    *(Case(table.__name__, table) for table in (tables.uuids, tables.offsets, tables.dates, tables.bools, tables.exponents, tables.measures)),
    *(Case(table.__name__, table) for table in (tables.events, tables.gauges, tables.exports, tables.wide)),
    Case("decimals", tables.money, request={"type": "decimal", "typed": "net tax gross"}),
    Case("categories", request={"type": "category", "typed": "city"}),
    Case("comments", tables.comments, request={"multiline": ""}),
    Case("all quoted", tables.events, "quoted"),
    Case("late misfit", share=0.5, peers=("arrow", "duckdb"), request={"misfit": ""}),
    Case("JSON flat", grammar="jsonl"),
    Case("JSON logs", tables.logs, "jsonl"),
    Case("JSON shuffled", tables.logs, "shuffled"),
    Case("JSON nested", tables.nested, "jsonl"),
    Case("gzip", codec=".gz"),
    Case("zstd", codec=".zst"),
    Case("bzip2", codec=".bz2", share=0.2, peers=("arrow",)),
    Case("xz", codec=".xz", share=0.2, peers=()),  # No peer reads these two.
    Case("zip", codec=".zip", share=0.2, peers=()),
    Case("UTF-16", request={"encoding": "utf-16"}),
    Case("cp1252", peers=("polars", "arrow"), request={"encoding": "cp1252"}),
    Case("many files", request={"parts": "40"}),
    *(Case(f"from {source}", peers=("polars", "arrow"), request={"source": source}) for source in ("memory", "pipe")),
    *(Case(f"to {frame}", request={"into": frame}) for frame in ("polars", "pandas")),
    Case("write CSV", output=".csv", share=0.5),
    Case("write floats", tables.measures, output=".csv", share=0.5),
    Case("write comments", tables.comments, output=".csv", share=0.5),
    Case("write JSON", output=".jsonl", share=0.5, peers=("polars", "duckdb")),
    Case("write a Polars frame", output=".csv", share=0.5, peers=("polars",), request={"frame": ""}),
    Case("write a nested Polars frame", tables.nested, "jsonl", output=".jsonl", share=0.5, peers=("polars",), request={"frame": ""}),
    *(Case(f"C++ {name}", route=name) for name in ("read_table", "read_batches", "read_rows", "read_records")),
    *(Case(f"C++ {name}", route=name, output=".csv", share=0.5) for name in ("write_table", "write_rows")),
    Case("command stats", route="command", peers=("duckdb",)),
    Case("command convert", route="command", output=".jsonl", share=0.5, peers=("duckdb",), request={"converts": ""}),
    Case("command convert to zstd", route="command", output=".csv.zst", share=0.5, peers=("duckdb",), request={"converts": ""}),
]


class Breadth:
    def __init__(self, suite: Suite) -> None:
        self.suite, self.folder = suite, suite.folder / "breadth"
        self.python = Worker(suite.peers.command[0], "-W", "ignore", Path(__file__).parents[1] / "breadth_peers.py", str(suite.threads))
        self.files_made = 0
        atexit.register(self.python.close)
        atexit.register(shutil.rmtree, self.folder, ignore_errors=True)

    def compress(self, path: Path, text: bytes, codec: str) -> None:
        if codec == ".zst":  # In one frame, as the zstd command writes it.
            script = "import sys, pyarrow; sys.stdout.buffer.write(pyarrow.Codec('zstd', 3).compress(sys.stdin.buffer.read()))"
            path.write_bytes(subprocess.run([self.python.command[0], "-c", script], input=text, capture_output=True, check=True).stdout)
        elif codec == ".zip":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr("table.csv", text)
        else:
            path.write_bytes({".gz": partial(gzip.compress, compresslevel=1), ".bz2": bz2.compress, ".xz": partial(lzma.compress, preset=0), "": bytes}[codec](text))

    def write_input(self, case: Case, size: int) -> Path:
        """Replaces the files of the case before, so that the system never spends time on writing them to disk."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.files_made += 1
        folder = self.folder / str(self.files_made)
        folder.mkdir(parents=True)
        parts, encoding = int(case.request.get("parts", 1)), case.request.get("encoding", "utf-8")
        text = tables.text_of(case.table, case.grammar, self.suite.asked.seed, size // parts // (2 if encoding == "utf-16" else 1))
        if "misfit" in case.request:
            text += "0,2024-01-01 00:00:00,Late,city,2.5,1.00,\n"
        suffix = (".csv" if case.grammar in ("csv", "quoted") else ".jsonl") + case.codec
        for part in range(parts):
            self.compress(folder / f"{part}{suffix}", text.encode(encoding), case.codec)
        return folder / f"{'*' if parts > 1 else 0}{suffix}"

    def command(self, file: Path, out: Path | None = None, **_: str) -> dict:
        def stats(path: Path) -> subprocess.CompletedProcess:
            return subprocess.run([*program, "stats", "--json", *threads, path], capture_output=True, text=True)

        program, threads = [self.suite.asked.build / "cli/millrace"], ["--threads", str(self.suite.threads)]
        start = time.perf_counter()
        done = subprocess.run([*program, "convert", "--no-sync", *threads, file, "--output", out], capture_output=True, text=True) if out else stats(file)
        seconds = time.perf_counter() - start
        if out and not done.returncode:
            done = stats(out)
            out.unlink()
        if done.returncode:
            return {"error": done.stderr}
        report = json.loads(done.stdout)
        return {"value": seconds, "answer": f"{report['rows']} {report['columns'][0]['sum']}"}

    def contenders(self, case: Case, size: int) -> list[Contender]:
        request = {"file": self.write_input(case, size), **case.request}
        if case.output:
            request["out"] = self.folder / f"written{case.output}"
        native = partial(self.suite.native.ask, f"untuned {case.route}", threads=self.suite.threads)
        ours = {"python": partial(self.python.ask, "millrace"), "command": self.command}.get(case.route, native)
        return [Contender("millrace", partial(ours, **request), "ours"), *(Contender(peer, partial(self.python.ask, peer, **request)) for peer in case.peers)]


def benchmarks(suite: Suite) -> Iterator[Benchmark]:
    breadth = Breadth(suite) if suite.peers else None
    if not breadth and not suite.asked.list:
        return
    for label, size in (("4 KB", 4000), ("1 MB", 10**6), ("large", min(suite.megabytes, 100) * 10**6)):
        for case in CASES:
            scaled = int(size * case.share) if label == "large" else size
            yield Benchmark(f"breadth, {label}/{case.name}", partial(Breadth.contenders, breadth, case, scaled), rounds=3, drops_slow_peers=True)
