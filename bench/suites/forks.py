"""Fork and join in programs of their own, each built as a user would build it."""
import shutil
import subprocess
from functools import cache, partial
from pathlib import Path

from harness import Benchmark, Contender, Worker

ROOT = Path(__file__).resolve().parents[2]
GCC = ("g++", "-O2")
CLANG = (shutil.which("clang++-19") or "clang++", "-O3")


@cache
def program(suite, name, compiler, *flags):
    built = suite.folder / f"forks-{name}-{Path(compiler[0]).name}"
    subprocess.run([*compiler, "-std=c++20", "-DNDEBUG", "-pthread", ROOT / f"bench/forks/{name}.cpp", *flags, "-o", built], check=True)
    return Worker(built, str(suite.threads))


def ours(suite, compiler):
    build = suite.asked.build
    folders = (ROOT / "runtime/include", ROOT / "runtime/base/include", build / "runtime/base/include")
    return program(suite, "millrace", compiler, *(f"-I{each}" for each in folders), build / "runtime/libmillrace-runtime.a")


def beside_tbb(suite, name, request):
    return [
        Contender("millrace", partial(ours(suite, GCC).ask, name, **request), "ours"),
        Contender("oneTBB", partial(program(suite, "tbb", GCC, "-ltbb").ask, name, **request)),
    ]


def beside_ready_peers(suite, name, request):
    return [Contender("millrace", partial(ours(suite, CLANG).ask, name, **request), "ours"), *suite.ready_peers(name, **request)]


def benchmarks(suite):
    for name, request in {"fib": {}, "skynet": {"leaves": 10**7}}.items():
        yield Benchmark(f"forks/{name}, g++ -O2", partial(beside_tbb, suite, name, request))
        if shutil.which(CLANG[0]):
            yield Benchmark(f"forks/{name}, clang -O3", partial(beside_ready_peers, suite, name, request))
        else:
            print(f"SKIPPED: forks/{name}, clang -O3, since clang is not installed")
