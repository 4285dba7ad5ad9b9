#!/usr/bin/env python3
"""Run Millrace's benchmarks beside their peers. `./dev bench` builds what this needs and calls it."""
import argparse
import json
import os
import platform
import random
import re
import shlex
import subprocess
import sys
from datetime import date
from pathlib import Path

import report
from harness import Worker, is_sound, measure
from suite import Suite

HERE = Path(__file__).resolve().parent
INSTALL = "micromamba create -p ~/.cache/millrace/python -c conda-forge polars pyarrow python-duckdb numpy"  # ./dev test python makes it too.


def find_peers(threads):
    candidates = [os.environ.get("MILLRACE_PYTHON"), Path.home() / ".cache/millrace/python/bin/python", sys.executable]
    for python in (each for each in candidates if each and Path(each).exists()):
        if subprocess.run([python, "-c", "import polars, pyarrow, duckdb, numpy"], capture_output=True).returncode == 0:
            return Worker(python, "-W", "ignore", HERE / "peers.py", str(threads))
    print(f"SKIPPED: Polars, Arrow and DuckDB are not installed. To add them:\n  {INSTALL}\n")
    return None


def ready_peer(argument):
    name, _, command = argument.partition("=")
    if not name or not command:
        raise argparse.ArgumentTypeError("a peer is NAME=COMMAND")
    return name, Worker(*shlex.split(command))


def machine():
    cpuinfo = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", cpuinfo)
    return {
        "date": date.today().isoformat(),
        "cpu": model[1] if model else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "vector instructions": [flag for flag in ("sse4_2", "avx2", "avx512_vbmi2", "asimd") if flag in cpuinfo.split()],
        "memory, GiB": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
        "system": f"{platform.system()} {platform.release().split('-')[0]}",
    }


def main():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression over the benchmarks' names")
    parser.add_argument("--file", type=Path, help="compare the readers on this CSV file, and show the time by stage")
    parser.add_argument("--compare", nargs=2, type=Path, metavar=("OLD", "NEW"), help="compare two results.json files")
    parser.add_argument("--list", action="store_true", help="print the names")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--megabytes", type=int, default=256, help="the size of each table")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the breadth suite's tables (default: a new one)")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", help="the build folder, which also holds the data")
    parser.add_argument("--out", type=Path, help="where results.json and the charts go (default: BUILD/bench-results)")
    parser.add_argument("--peer", type=ready_peer, action="append", default=[], metavar="NAME=COMMAND", help="also time this program; see docs/performance.md")
    asked = parser.parse_args()
    if asked.compare:
        return report.print_comparison(*(json.loads(path.read_text()) for path in asked.compare))
    if min(asked.threads, asked.rounds, asked.megabytes) < 1:
        parser.error("--threads, --rounds and --megabytes must be at least 1")

    data, out = asked.build / "bench-data", asked.out or asked.build / "bench-results"
    native, peers = Worker(asked.build / "bench/millrace-bench"), None if asked.list else find_peers(asked.threads)
    suite = Suite(native, peers, data, asked.megabytes, asked.threads, asked)
    chosen = [each for each in (suite.own_file(asked.file) if asked.file else suite.everything()) if re.search(asked.filter, each.name)]
    if not chosen:
        parser.error("no benchmark matches; --list shows their names")
    if asked.list:
        return print(*(each.name for each in chosen), sep="\n")

    data.mkdir(parents=True, exist_ok=True)
    out.mkdir(parents=True, exist_ok=True)
    print(f"{asked.threads} threads, seed {asked.seed}. Columns: median, ratio to the first line, spread.", *(f"{key}: {value}" for key, value in machine().items()), sep="\n  ")
    results = []
    try:
        for benchmark in chosen:
            results.append(measure(benchmark, asked.rounds))
            report.print_result(results[-1])
    finally:
        for worker in filter(None, (native, peers, *dict(asked.peer).values())):
            worker.close()
    report.print_summary(results)
    settings = {key: getattr(asked, key) for key in ("threads", "rounds", "megabytes", "seed")}
    (out / "results.json").write_text(json.dumps({"machine": machine(), "settings": settings, "results": results}, indent=1) + "\n")
    for name, members in report.groups(results).items():
        (out / f"{name}.svg").write_text(report.chart(name, members))
    print(f"Wrote results.json and the charts to {out}")
    unsound = [result["name"] for result in results if not is_sound(result)]
    return f"FAILED: no agreed answer in {', '.join(unsound)}" if unsound else None


if __name__ == "__main__":
    sys.exit(main())
