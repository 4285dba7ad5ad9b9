"""Tasks, loops and jobs."""
from harness import Benchmark


def benchmarks(suite):
    run, ours = suite.run, suite.ours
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
    yield Benchmark("small/100,000 jobs, each awaited", lambda: [ours("spawn_each")])
    yield Benchmark("cost/a dump of 100,000 jobs, printed", lambda: [ours("dump")])
    yield Benchmark("memory/skynet, 100 million", lambda: [ours("skynet_peak", fresh=True, leaves=10**8)], "MB", 1)
    yield Benchmark("cost/idle for a second", lambda: [ours("idle", fresh=True)], "% of a core", 1)
