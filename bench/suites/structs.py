"""Reading and writing structs: beside simdjson, and beside the same work on columns."""
import json
import os
import random
import subprocess
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import make_json
from harness import Benchmark, Contender, Worker
from suite import Suite

ROOT = Path(__file__).resolve().parents[2]
SIMDJSON = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "millrace/simdjson"


def log_line(r: random.Random, at: datetime) -> bytes:
    entry: dict[str, object] = {
        "time": at.isoformat(timespec="milliseconds") + "Z",
        "level": r.choices(["debug", "info", "warn", "error"], [2, 12, 2, 1])[0],
        "service": r.choice(["checkout", "search", "accounts", "gateway"]),
        "message": " ".join(r.choices(make_json.WORDS, k=r.randint(2, 10))),
        "trace": f"{r.getrandbits(64):016x}",  # No struct has this key.
        "latency_ms": round(r.expovariate(0.02), 3),
        "http": {"method": r.choice(["GET", "GET", "POST"]), "path": f"/api/items/{r.randrange(10**6)}",
                 "status": r.choice([200, 200, 200, 204, 404, 500]), "bytes": r.randrange(10**5)},
        "tags": r.choices(make_json.WORDS, k=r.choice([0, 0, 1, 2])),
    }
    if r.random() < 0.7:
        entry["user_id"] = r.randrange(10**7)
    return json.dumps(entry, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def logs_file(suite: Suite, scale: int = 1) -> Path:
    def write(path: Path) -> None:
        r, start = random.Random("logs"), datetime(2024, 3, 1)
        body = b"".join(log_line(r, start + timedelta(milliseconds=37 * row)) for row in range(min(60_000, 4000 * suite.megabytes)))
        make_json.repeat(path, body, suite.megabytes * scale)

    return suite.made(f"logs-{suite.megabytes * scale}.jsonl", write)


def json_logs(suite: Suite, fresh: bool) -> list[Contender]:
    path = logs_file(suite)
    ours = [suite.ours("read_log_entries", "read_rows", fresh=fresh, file=path)]
    if not (SIMDJSON / "include/simdjson.h").exists():
        print("SKIPPED: simdjson is not installed. ./dev bench installs it with micromamba.")
        return ours
    built = suite.folder / "structs-simdjson"
    subprocess.run(["g++", "-std=c++20", "-O3", "-march=native", "-DNDEBUG", "-pthread", ROOT / "bench/structs/simdjson.cpp", f"-I{SIMDJSON}/include",
                    SIMDJSON / "lib/libsimdjson.so", f"-Wl,-rpath,{SIMDJSON}/lib", "-Wl,--allow-shlib-undefined", "-o", built], check=True)
    peer = Worker(built)
    return [*ours, Contender("simdjson On-Demand", partial(peer.ask_fresh if fresh else peer.ask, "read", file=path, threads=suite.threads))]


def csv_trips(suite: Suite, fresh: bool) -> list[Contender]:
    path = suite.table("trips")
    return [suite.ours("read_trip_structs", "read_rows", fresh=fresh, file=path), suite.run("read_table", "read_trip_columns", fresh=fresh, file=path)]


def writing(suite: Suite, contender: str, file: Path, suffix: str) -> list[Contender]:
    """Both files are read back as structs, which gives the answer."""
    out = suite.folder / f"written{suffix}"
    reader = contender.replace("write", "read")
    answers: dict[str, dict] = {}

    def run(name: str) -> dict:
        try:
            reply = suite.native.ask(name, file=file, out=out, threads=suite.threads)
            if name not in answers:
                answers[name] = suite.native.ask(reader, file=out, threads=suite.threads)
            return {**answers[name], **{key: reply[key] for key in ("value", "error") if key in reply}}
        finally:
            out.unlink(missing_ok=True)

    return [Contender("write_rows", partial(run, contender), "ours"), Contender("write_table", partial(run, "write_table"))]


def peak(suite: Suite) -> list[Contender]:
    path = suite.table("trips")
    return [suite.ours("trip_structs_peak", "peak", fresh=True, file=path), suite.run("the vector", "trip_structs_peak", "limit", file=path, result=1)]


def compiling(suite: Suite) -> list[Contender]:
    folders = [ROOT / part / "include" for part in ("runtime/base", "runtime", "io", "parse")] + [suite.asked.build / "runtime/base/include"]

    def run(level: str) -> dict:
        start = time.perf_counter()
        subprocess.run(["g++", "-std=c++20", level, *(f"-I{each}" for each in folders), "-c", ROOT / "bench/structs/five_structs.cpp", "-o", "/dev/null"], check=True)
        return {"value": time.perf_counter() - start, "answer": ""}

    return [Contender(f"g++ {level}", partial(run, level), "ours") for level in ("-O0", "-O2")]


def benchmarks(suite: Suite) -> Iterator[Benchmark]:
    # A later read pays for glibc's deferred work on the strings of the one before, and read_table reuses its pages.
    for when, fresh in (("in a new process", True), ("again", False)):
        yield Benchmark(f"structs/reading JSON logs {when}", partial(json_logs, suite, fresh), rounds=5)
        yield Benchmark(f"structs/reading CSV {when}", partial(csv_trips, suite, fresh), rounds=5)
    yield Benchmark("structs/writing CSV", lambda: writing(suite, "write_trip_structs", suite.table("trips"), ".csv"), rounds=3)
    yield Benchmark("structs/writing JSON logs", lambda: writing(suite, "write_log_entries", logs_file(suite), ".jsonl"), rounds=3)
    yield Benchmark("structs-memory/read_rows", partial(peak, suite), "MB", 1, warms_up=False)
    yield Benchmark("structs-memory/streaming ten times the size", lambda: [suite.ours("streamed_structs_peak", fresh=True, file=logs_file(suite, 10))], "MB", 1, warms_up=False)
    yield Benchmark("structs-compiling/five structs", partial(compiling, suite), rounds=1, warms_up=False)
