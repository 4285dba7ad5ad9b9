"""Many files as one table, and inflating in parallel."""
import shutil
import subprocess
from functools import partial

from harness import Benchmark, Contender, Worker

FILE_BYTES = 256_000


def in_files(suite, name):
    """A table cut at line ends into files of 256 KB, each with the header."""
    def write(folder):
        folder.mkdir(exist_ok=True)
        with open(suite.table(name), "rb") as text:
            header = text.readline()
            for index, rows in enumerate(iter(partial(text.readlines, FILE_BYTES), [])):
                (folder / f"{index}.csv").write_bytes(header + b"".join(rows))

    return suite.made(f"{name}-{suite.megabytes}-files", write) / "*.csv"


def large_files(suite, name):
    whole, pattern = suite.table(name), in_files(suite, name)
    ours, *peers = suite.load(pattern)
    one_file = suite.ours("read_table", "one file", file=whole, schema=suite.schema(whole))
    return [ours, one_file, suite.ours("read_table", "types inferred", file=pattern), *peers]


def small_files(suite):
    files = suite.small_files()
    limited = Worker("prlimit", "--nofile=256", *suite.native.command)
    ours = partial(limited.ask, "read_table", file=files["folder"] / "*.csv", rows_only=1, threads=suite.threads)
    return [Contender("millrace", ours, "ours"), suite.run("plain loop", "small_files_loop", **files)]


def streaming(suite):
    patterns = {"1 KB files": suite.small_files()["folder"] / "*.csv", "256 KB files": in_files(suite, "trips")}
    return [suite.ours("streaming_peak", label, fresh=True, file=pattern) for label, pattern in patterns.items()]


def write_bgzf(table, path):
    with open(path, "wb") as out:
        subprocess.run(["bgzip", "--stdout", table], stdout=out, check=True)


def write_frames(table, path):
    with open(table, "rb") as text, open(path, "wb") as out:
        for piece in iter(partial(text.read, 1 << 20), b""):
            out.write(subprocess.run(["zstd", f"--stream-size={len(piece)}"], input=piece, capture_output=True, check=True).stdout)


def write_pzstd(table, path):
    subprocess.run(["pzstd", "--quiet", "--force", table, "-o", path], check=True)


def inflating(suite, suffix, write):
    table = suite.table("trips")
    given = {"file": suite.made(table.name + suffix, partial(write, table)), "schema": suite.schema(table)}
    return [suite.ours("read_table", f"{suite.threads} threads", **given), suite.ours("read_table", "1 thread", threads=1, **given)]


def benchmarks(suite):
    for name in ("trips", "characters"):
        yield Benchmark(f"files/{name} in files of 256 KB", partial(large_files, suite, name))
    yield Benchmark("files/10,000 files of 1 KB", partial(small_files, suite))
    yield Benchmark("files/10,000 files of 1 KB, peers", lambda: suite.load(suite.small_files()["folder"] / "*.csv"), rounds=3)
    yield Benchmark("memory/streaming many files", partial(streaming, suite), "MB", 1)
    for label, tool, suffix, write in [
        ("BGZF", "bgzip", ".bgz", write_bgzf),
        ("zstd frames of 1 MiB", "zstd", ".frames.zst", write_frames),
        ("pzstd", "pzstd", ".pzstd.zst", write_pzstd),
    ]:
        if shutil.which(tool):
            yield Benchmark(f"inflate/{label}", partial(inflating, suite, suffix, write))
