"""Channels, locks, timeouts and timers, in nanoseconds for each operation."""
from harness import Benchmark


def benchmarks(suite):
    run, ours = suite.run, suite.ours

    def beside_asio(label, name, **request):
        return Benchmark(f"waits/{label}", lambda: [ours(name, **request), run("Asio", name + "_asio", **request)], "ns", rounds=3)

    yield beside_asio("channel, one to one", "channel", sides=1, capacity=4096, count=2_000_000)
    yield beside_asio("channel, four to four", "channel", sides=4, capacity=4096, count=2_000_000)
    yield Benchmark("waits/contended mutex", lambda: [ours("mutex", count=2_000_000)], "ns", rounds=3)
    yield beside_asio("receive under a timeout", "channel", sides=1, capacity=1, count=200_000, timeouts=1)
    yield beside_asio("100,000 sleepers", "sleepers", count=300_000)
    yield Benchmark("waits/read_line", lambda: [
        ours("ready_lines", "under a timeout", count=2_000_000, timeouts=1), ours("ready_lines", "without", count=2_000_000)], "ns")
    for connections in (64, 1000):
        yield beside_asio(f"line protocol, {connections:,} connections", "line_protocol", connections=connections, count=64_000)
