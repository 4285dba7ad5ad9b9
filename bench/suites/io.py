"""Files, sockets and timers."""
from harness import Benchmark


def benchmarks(suite):
    run, ours = suite.run, suite.ours
    trips = lambda: {"file": suite.table("trips")}
    yield Benchmark("io/64,000 direct reads", lambda: [ours("direct", **trips()), run("liburing loop", "direct_liburing", **trips())])
    for count in (64, 1000):
        yield Benchmark(f"io/TCP echo, {count:,} connections", lambda count=count: [
            ours("echo", connections=count), run("Asio, one io_context", "echo_asio", connections=count),
            run("Asio, one a thread", "echo_asio", connections=count, sharded=1), ours("echo", "millrace, asio backend", connections=count, asio=1)])
    yield Benchmark("io/TLS, 256 MiB", lambda: [ours("tls"), run("Asio", "tls_asio"), ours("tls", "millrace, asio backend", asio=1)])
    yield Benchmark("memory/idle connection", lambda: [ours("idle_connection", fresh=True), ours("idle_connection", "asio backend", fresh=True, asio=1)], "KB", 1)
    yield Benchmark("io/20,000 timeouts", lambda: [ours("timeouts", "beside 10,000 timers", idle=10_000), ours("timeouts", "alone", idle=0), ours("timeouts", "asio backend", idle=10_000, asio=1)])
    yield Benchmark("io/cold file", lambda: [ours("read_table", "cold", cold=1, **trips()), ours("read_table", "cached", cached=1, **trips()), run("cold pread", "pread", "limit", cold=1, **trips())])
    yield Benchmark("io/timer lateness, p99", lambda: [ours("timer", **trips()), ours("timer", "asio backend", asio=1, **trips())], rounds=3)
