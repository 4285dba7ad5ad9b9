"""Writing tables, and converting files. A contender's answer is the checksum of its file, read back."""
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from harness import Benchmark, Contender, Worker
from suite import FIVE, Suite


def checked(suite: Suite, label: str, role: str, write: Callable[..., dict], file: Path, suffix: str) -> Contender:
    out, answers = suite.folder / f"written{suffix}", []

    def run() -> dict:
        try:
            reply = write(file=file, out=out)
            if "error" not in reply and not answers:
                # The peers do not quote text that ends with a blank.
                answers.append(suite.native.ask("read_table", file=out, schema=suite.schema(file), trim="false", threads=suite.threads))
            reply["bytes"] = out.stat().st_size if out.exists() else 0
            return {**reply, **{key: answer[key] for answer in answers for key in ("answer", "error") if key in answer}}
        finally:
            out.unlink(missing_ok=True)

    return Contender(label, run, role)


def write_table(suite: Suite, peers: Worker, name: str, suffix: str) -> list[Contender]:
    contender = partial(checked, suite, file=suite.table(name), suffix=suffix)
    names = [peer for peer in ("polars", "arrow", "duckdb") if suite.peers and (peer != "arrow" or suffix == ".csv")]
    ours = contender("millrace", "ours", partial(suite.native.ask, "write_table", threads=suite.threads))
    return [ours, *(contender(peer, "peer", partial(peers.ask, peer)) for peer in names)]


def write_gzip(suite: Suite, peers: Worker, name: str, suffix: str) -> list[Contender]:
    """Polars gets the quickest level whose file is at most 5% larger than ours."""
    def sized(label: str, role: str, write: Callable[..., dict]) -> tuple[Contender, int]:
        contender = checked(suite, label, role, write, suite.table(name), suffix)
        size = contender.run().get("bytes", 0)
        contender.label += f", {size / 1e6:.1f} MB"
        return contender, size

    ours, our_size = sized("millrace", "ours", partial(suite.native.ask, "write_table", threads=suite.threads))
    for level in range(1, 10) if suite.peers else ():
        peer, size = sized(f"polars -{level}", "peer", partial(peers.ask, "polars", level=level))
        if size <= 1.05 * our_size or level == 9:
            return [ours, peer]
    return [ours]


def convert(suite: Suite, peers: Worker, name: str, suffix: str) -> list[Contender]:
    def command(*flags: str, file: Path, out: Path) -> dict:
        program = Path(suite.native.command[0]).parents[1] / "cli/millrace"
        start = time.perf_counter()
        done = subprocess.run([program, "convert", "--threads", str(suite.threads), *flags, file, "--output", out], capture_output=True, text=True)
        return {"error": done.stderr} if done.returncode else {"value": time.perf_counter() - start}

    contender = partial(checked, suite, file=suite.table(name), suffix=suffix)
    ours = [contender("millrace", "ours", partial(command, "--no-sync")), contender("millrace, synced", "ours", command)]
    return ours + ([contender("duckdb", "peer", partial(peers.ask, "duckdb_convert"))] if suite.peers else [])


def float_printers(suite: Suite, **request: str) -> list[Contender]:
    request["seed"] = suite.asked.seed
    return [suite.ours("print_floats", **request), suite.run("std::to_chars", "to_chars", **request), suite.run("fmt", "fmt", **request)]


def peaks(suite: Suite) -> list[Contender]:
    def peak(suffix: str) -> dict:
        out = suite.folder / f"written{suffix}"
        try:
            return suite.native.ask_fresh("converting_peak", file=suite.table("trips", 10), out=out, threads=suite.threads)
        finally:
            out.unlink(missing_ok=True)

    return [Contender(f"10x to {suffix}", partial(peak, suffix), "ours") for suffix in (".jsonl", ".csv.gz")]


def benchmarks(suite: Suite) -> Iterator[Benchmark]:
    python = suite.peers.command[0] if suite.peers else None
    peers = Worker(python, "-W", "ignore", Path(__file__).parents[1] / "write_peers.py", str(suite.threads))
    for group, contenders, suffix, rounds in [
        ("write csv", write_table, ".csv", 3),
        ("write jsonl", write_table, ".jsonl", 3),
        ("convert to jsonl", convert, ".jsonl", 2),
        ("write gzip", write_gzip, ".csv.gz", 2),
    ]:
        for name in FIVE:
            yield Benchmark(f"{group}/{name}", partial(contenders, suite, peers, name, suffix), rounds=rounds)
    for name, request in (("all digits", {}), ("cents", {"cents": ""})):
        yield Benchmark(f"print floats/{name}", partial(float_printers, suite, **request), "ns")
    yield Benchmark("memory/converting", partial(peaks, suite), "MB", 1)
