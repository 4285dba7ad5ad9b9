"""The benchmarks: who runs against whom, on what."""
import gzip
import json
import re
import shutil
from functools import partial
from pathlib import Path

import make_data
from harness import Benchmark, Contender

FIVE = ["characters", "floats", "integers", "trips", "reviews"]
SHAPES = ["wide", "sparse", "quoted", "crlf", "stray", "non-ascii"]
STAGES = ["read", "decode", "scan", "stitch", "convert", "plan and deliver"]
RUNWAYS = Path(__file__).resolve().parents[2] / "shared/data/real/ourairports-runways.csv"


class Suite:
    def __init__(self, native, peers, folder, megabytes, threads):
        self.native, self.peers, self.folder, self.megabytes, self.threads = native, peers, folder, megabytes, threads

    def made(self, name, write):
        """The path of a data file, written on first use."""
        path = self.folder / name
        if not path.exists():
            unfinished = path.with_name(path.name + ".part")
            write(unfinished)
            unfinished.rename(path)
        return path

    def table(self, name, scale=1):
        megabytes = self.megabytes * scale
        if name != "runways":
            return self.made(f"{name}-{megabytes}.csv", lambda path: make_data.write(path, name, megabytes))
        header, body = RUNWAYS.read_bytes().split(b"\n", 1)
        return self.made(f"{name}-{megabytes}.csv", lambda path: make_data.repeat(path, header + b"\n", body, megabytes))

    def schema(self, path):
        reply = self.native.ask("describe", file=path, threads=self.threads)
        if "error" in reply:
            raise SystemExit(reply["error"])
        return reply["answer"]

    def run(self, label, name, role="peer", fresh=False, **request):
        ask = self.native.ask_fresh if fresh else self.native.ask
        return Contender(label, partial(ask, name, **{"threads": self.threads, **request}), role)

    def ours(self, name, label="millrace", **request):
        return self.run(label, name, "ours", **request)

    def load(self, path):
        schema = self.schema(path)
        fields = re.findall(r'("(?:[^"]|"")*"|[^,]*):(\w+)(?:,|$)', schema)
        names = json.dumps([name[1:-1].replace('""', '"') if name.startswith('"') else name for name, _ in fields])
        request = {"file": path, "names": names, "types": ",".join(kind for _, kind in fields)}
        peers = [Contender(name, partial(self.peers.ask, name, **request)) for name in ("polars", "arrow", "duckdb") if self.peers]
        return [self.ours("read_table", file=path, schema=schema), *peers]

    def records(self, path):
        one = {"file": path, "threads": 1}
        return [
            self.ours("read_records", **one),
            self.run("fast-cpp-csv-parser", "fccp", columns=len(re.findall(r":\w+(?:,|$)", self.schema(path))), **one),
            self.run("getline", "getline", **one),
            self.run("scan alone", "scan", "limit", **one),
            self.run("pread", "pread", "limit", **one),
        ]

    def stages(self, path):
        return [self.ours("stages", "millrace, 1 thread", file=path, threads=1)]

    def variations(self, path):
        given = {"file": path, "schema": self.schema(path)}
        return [
            self.ours("read_table", "types given", **given),
            self.ours("read_table", "types inferred", file=path),
            self.ours("read_table", "1 thread", threads=1, **given),
            self.ours("read_table", "8 threads", threads=8, **given),
        ]

    def small_files(self):
        def write(folder):
            folder.mkdir(exist_ok=True)
            for index in range(10_000):
                make_data.write(folder / f"{index}.csv", "characters", 0.001, seed=index)

        return {"folder": self.made("small", write), "count": 10_000}

    def gzipped(self):
        def write(path):
            with open(self.table("trips"), "rb") as text, gzip.open(path, "wb", compresslevel=6) as out:
                shutil.copyfileobj(text, out)

        return self.made(f"trips-{self.megabytes}.csv.gz", write)

    def cp932(self):
        text = self.table("non-ascii")
        return self.made(f"cp932-{self.megabytes}.csv", lambda path: path.write_bytes(text.read_bytes().decode().encode("cp932")))

    def character_file(self):
        return self.made("characters.tsv", make_data.write_character_file)

    def own_file(self, path):
        yield Benchmark("file/read_table", lambda: self.load(path))
        yield Benchmark("file/read_records, 1 thread", lambda: self.records(path))
        yield Benchmark("file/stages", lambda: self.stages(path), details=STAGES)

    def tables(self):
        for group, names, contenders in [
            ("table", FIVE, self.load),
            ("shape", SHAPES + ["runways"] * RUNWAYS.exists(), self.load),
            ("records", FIVE, self.records),
            ("vary", FIVE, self.variations),
            ("stages", FIVE, self.stages),
        ]:
            for name in names:
                yield Benchmark(
                    f"{group}/{name}",
                    lambda name=name, contenders=contenders: contenders(self.table(name)),
                    rounds=3 if group == "records" else None,
                    details=STAGES if group == "stages" else [],
                )

    def from_python(self):
        def contenders(path):
            arrow = next(each for each in self.load(path) if each.label == "arrow")
            ours = partial(self.peers.ask, "millrace", **arrow.run.keywords)
            return [Contender("millrace.read_table", ours, "ours"), Contender("pyarrow.csv", arrow.run)]

        if self.peers and (self.folder.parent.parent / "build-python/site").exists():
            for name in FIVE:
                yield Benchmark(f"python/{name}", lambda name=name: contenders(self.table(name)))

    def costs(self):
        run, ours, table = self.run, self.ours, self.table
        yield Benchmark("cost/stray quotes", lambda: [ours("read_table", "with", file=table("stray")), run("without", "read_table", "limit", file=table("no-stray"))])
        yield Benchmark("cost/first load of a process", lambda: [ours("read_table", "first", fresh=True, file=table("trips")), ours("read_table", "later", file=table("trips"))])
        yield Benchmark("cost/ten times the input", lambda: [ours("read_batches", "1x", file=table("trips")), run("10x", "read_batches", "limit", file=table("trips", 10))])
        yield Benchmark("cost/1 KB file", lambda: [ours("one_small_file", **self.small_files())])
        yield Benchmark("cost/10,000 small files", lambda: [ours("small_files", **self.small_files()), run("plain loop", "small_files_loop", **self.small_files())])
        yield Benchmark("memory/streaming", lambda: [ours("streaming_peak", f"{scale}x", fresh=True, file=table("trips", scale)) for scale in (1, 10)], "MB", 1)
        yield Benchmark("memory/read_table", lambda: [ours("table_peak", "peak", fresh=True, file=table("trips")), run("the columns", "table_peak", "limit", file=table("trips"), result=1)], "MB", 1)

    def runtime(self):
        run, ours = self.run, self.ours
        for name, request in {"fib": {}, "skynet": {"leaves": 10**7}, "nqueens": {}}.items():
            yield Benchmark(f"tasks/{name}", lambda name=name, request=request: [ours(name, **request), run("oneTBB", name + "_tbb", **request)])
        for name in ("for", "reduce"):
            for shape in ("even", "uneven"):
                request = {shape: 1}
                yield Benchmark(f"loops/{name}, {shape}", lambda name=name, request=request: [ours(name, **request), run("oneTBB", name, tbb=1, **request)])
        yield Benchmark("loops/append", lambda: [ours("append"), run("one atomic counter", "append", atomic=1)])
        yield Benchmark("small/100,000 allocations", lambda: [ours("allocate", "scratch_arena", source="scratch"), ours("allocate", "group arena", source="group"), run("malloc", "allocate", source="malloc")])
        ways = {"plain loop": "loop", "single jobs": "jobs", "parallel_for": "for", "parallel_for_ranges": "ranges"}
        yield Benchmark("small/100,000 operations", lambda: [ours("operate", label, how=how) for label, how in ways.items()])
        yield Benchmark("memory/skynet, 100 million", lambda: [ours("skynet_peak", fresh=True, leaves=10**8)], "MB", 1)
        yield Benchmark("cost/idle for a second", lambda: [ours("idle", fresh=True)], "% of a core", 1)

    def io(self):
        run, ours = self.run, self.ours
        trips = lambda: {"file": self.table("trips")}
        yield Benchmark("io/64,000 direct reads", lambda: [ours("direct", **trips()), run("liburing loop", "direct_liburing", **trips())])
        yield Benchmark("io/TCP echo", lambda: [ours("echo"), run("Asio, one io_context", "echo_asio"), run("Asio, one a thread", "echo_asio", sharded=1), ours("echo", "millrace, asio backend", asio=1)])
        yield Benchmark("io/cold file", lambda: [ours("read_table", "cold", cold=1, **trips()), ours("read_table", "cached", cached=1, **trips()), run("cold pread", "pread", "limit", cold=1, **trips())])
        yield Benchmark("io/timer lateness, p99", lambda: [ours("timer", **trips()), ours("timer", "asio backend", asio=1, **trips())], rounds=3)

    def character_files(self):
        def write(folder):
            folder.mkdir(exist_ok=True)
            for index in range(24):
                shutil.copyfile(self.character_file(), folder / f"{index}.tsv")

        return {"folder": self.made("characters", write)}

    def text(self):
        run, ours, many = self.run, self.ours, self.character_files
        one = lambda: {"file": self.character_file()}
        japanese = lambda: {"file": self.cp932(), "encoding": "cp932"}
        yield Benchmark("text/character file", lambda: [ours("characters", "parse_file", **one()), ours("characters", "fold", fold=1, **one()), run("getline", "characters_getline", **one())])
        yield Benchmark("text/loader, 24 files", lambda: [ours("loader", "at once", **many()), run("one after another", "loader", in_turn=1, **many())], rounds=3)
        yield Benchmark("text/loader calls, p99", lambda: [ours("loader", calls=1, **many())], rounds=3)
        yield Benchmark("text/CP932", lambda: [ours("read_table", **japanese()), run("iconv alone, 1 thread", "iconv", "limit", **japanese())])
        yield Benchmark("text/gzip", lambda: [ours("read_table", file=self.gzipped()), run("ISA-L alone", "inflate", "limit", file=self.gzipped())])

    def everything(self):
        for part in (self.tables, self.from_python, self.costs, self.runtime, self.io, self.text):
            yield from part()
