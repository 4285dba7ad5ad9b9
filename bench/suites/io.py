"""Files, sockets and timers."""
from harness import Benchmark


def benchmarks(suite):
    run, ours = suite.run, suite.ours
    trips = lambda: {"file": suite.table("trips")}
    yield Benchmark("io/64,000 direct reads", lambda: [ours("direct", **trips()), run("liburing loop", "direct_liburing", **trips())])
    yield Benchmark("io/TCP echo", lambda: [ours("echo"), run("Asio, one io_context", "echo_asio"), run("Asio, one a thread", "echo_asio", sharded=1), ours("echo", "millrace, asio backend", asio=1)])
    yield Benchmark("io/cold file", lambda: [ours("read_table", "cold", cold=1, **trips()), ours("read_table", "cached", cached=1, **trips()), run("cold pread", "pread", "limit", cold=1, **trips())])
    yield Benchmark("io/timer lateness, p99", lambda: [ours("timer", **trips()), ours("timer", "asio backend", asio=1, **trips())], rounds=3)
