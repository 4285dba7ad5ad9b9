"""millrace follow: a backlog beside convert, a thousand idle files, and the delay of one line."""
import os
import shutil
import subprocess
import time
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import Benchmark, Contender
from suite import Suite
from suites.jsonl import lines_file

IDLE_FILES = 1000
IDLE_SECONDS = 2


def command(suite: Suite, *arguments: object) -> list[str]:
    program = Path(suite.native.command[0]).parents[1] / "cli/millrace"
    return [*map(str, (program, *arguments)), "--threads", str(suite.threads)]


def checksum(folder: Path) -> str:
    total = 0
    for path in sorted(folder.glob("part-*")):
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                total = zlib.crc32(block, total)
    return str(total)


def catch_up(suite: Suite, follows: bool, figure: str) -> dict:
    backlog, out = lines_file(suite, "events", 4), suite.folder / "followed"
    out.mkdir(exist_ok=True)
    how = ("follow", "--once", "--output", out) if follows else ("convert", "--output", out / "part-all.jsonl")
    try:
        start = time.perf_counter()
        running = subprocess.Popen(command(suite, *how, backlog))
        # A child starts with its parent's peak, so its own is read while it runs.
        peak_kilobytes = 0
        while running.poll() is None:
            status = Path(f"/proc/{running.pid}/status").read_text().split()
            peak_kilobytes = int(status[status.index("VmHWM:") + 1]) if "VmHWM:" in status else peak_kilobytes
            time.sleep(0.01)
        figures = {"seconds": time.perf_counter() - start, "megabytes": peak_kilobytes / 1024}
        return {"error": "the command failed"} if running.returncode else {"value": figures[figure], "answer": checksum(out)}
    finally:
        shutil.rmtree(out)


def backlog(suite: Suite, figure: str) -> list[Contender]:
    return [Contender(label, partial(catch_up, suite, label == "follow", figure), "ours") for label in ("follow", "convert")]


def cpu_nanoseconds(process: int) -> int:
    return sum(int(each.read_text().split()[0]) for each in Path(f"/proc/{process}/task").glob("*/schedstat"))


def idle(suite: Suite) -> dict:
    def write(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for number in range(IDLE_FILES):
            (folder / f"{number}.log").write_text(f'{{"n":{number}}}\n')

    out = suite.folder / "followed"
    arguments = command(suite, "follow", suite.made("idle-logs", write), "--output", out, "--segment-age", "100ms")
    with subprocess.Popen(["sh", "-c", 'ulimit -n 256; exec "$@"', "-", *arguments]) as running:
        try:
            while sum(each.read_bytes().count(b"\n") for each in out.glob("part-*")) < IDLE_FILES:
                if running.poll() is not None:
                    return {"error": "the command failed"}
                time.sleep(0.1)
            time.sleep(0.2)
            before = cpu_nanoseconds(running.pid)
            time.sleep(IDLE_SECONDS)
            instances = sum("inotify" in os.readlink(each) for each in Path(f"/proc/{running.pid}/fd").iterdir())
            return {"value": (cpu_nanoseconds(running.pid) - before) / 1e6 / IDLE_SECONDS, "answer": f"{instances} inotify instance"}
        finally:
            running.terminate()
            running.wait()
            shutil.rmtree(out, ignore_errors=True)


def delays(suite: Suite) -> list[Contender]:
    return [suite.ours("follow_delay", f"{files:,} files", folder=suite.folder / "appended-logs", files=files) for files in (1, IDLE_FILES)]


def benchmarks(suite: Suite) -> Iterator[Benchmark]:
    yield Benchmark("follow/backlog", partial(backlog, suite, "seconds"), rounds=2, warms_up=False)
    yield Benchmark("follow/backlog, memory", partial(backlog, suite, "megabytes"), "MB", 1, warms_up=False)
    yield Benchmark("follow/idle files, CPU in a second", lambda: [Contender("millrace", partial(idle, suite), "ours")], "ms", 1, warms_up=False)
    yield Benchmark("follow/delay of a line, 99th percentile", partial(delays, suite), "ms", 2, warms_up=False)
