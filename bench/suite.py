"""The data and the contenders that benchmarks share. Each file in suites/ says who runs against whom."""
import gzip
import importlib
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
    def __init__(self, native, peers, folder, megabytes, threads, asked):
        self.asked = asked  # The command line.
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

    def ready_peers(self, name, **request):
        """The programs given with --peer that say they can run this request."""
        request = {"threads": self.threads, **request}
        able = [(label, worker) for label, worker in self.asked.peer if name in worker.ask("requests").get("answer", "").split()]
        return [Contender(label, partial(worker.ask, name, **request)) for label, worker in able]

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

    def everything(self):
        for path in sorted(Path(__file__).with_name("suites").glob("*.py")):
            yield from importlib.import_module(f"suites.{path.stem}").benchmarks(self)
