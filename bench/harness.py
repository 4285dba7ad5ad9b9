"""Runs the contenders of a benchmark in turn, and checks that they agree."""
import json
import statistics
import subprocess
from dataclasses import dataclass, field
from typing import Callable, Optional


class Worker:
    """A process that runs contenders on request, and stays alive between them."""

    def __init__(self, *command):
        self.command, self.process = command, None

    def ask(self, name, **request):
        if self.process is None:
            self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        print(name, *(f"{key}={value}" for key, value in request.items()), sep="\t", file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        if not reply:
            self.close()
        return json.loads(reply) if reply else {"error": "the process ended"}

    def ask_fresh(self, name, **request):
        """In a new process, for peak memory."""
        worker = Worker(*self.command)
        try:
            return worker.ask(name, **request)
        finally:
            worker.close()

    def close(self):
        if self.process is not None:
            self.process.communicate()
        self.process = None


@dataclass
class Contender:
    label: str
    run: Callable[[], dict]
    # "ours" and "peer" must agree on the answer. A "limit" does less work, and is not compared.
    role: str = "peer"


@dataclass
class Benchmark:
    name: str
    # Called only if the benchmark is selected, since it may have to write data. Ours come first.
    contenders: Callable[[], list]
    unit: str = "s"
    rounds: Optional[int] = None
    details: list = field(default_factory=list)
    warms_up: bool = True
    # A peer whose first run takes twice as long as the best peer's is not run again, and that run is its figure.
    drops_slow_peers: bool = False


def is_far_behind(contender, contenders, replies):
    firsts = {each.label: run["value"] for each in contenders if each.role == "peer" for run in replies[each.label][:1] if "value" in run}
    return contender.label in firsts and firsts[contender.label] > 2 * min(firsts.values())


def measure(benchmark, rounds):
    """One warm-up, then `rounds` runs of each contender, interleaved and starting with another each time."""
    contenders = benchmark.contenders()
    replies = {each.label: [] for each in contenders}
    warm_ups = int(benchmark.warms_up)
    for turn in range(warm_ups + min(rounds, benchmark.rounds or rounds)):
        shift = turn % len(contenders)
        for each in contenders[shift:] + contenders[:shift]:
            is_dropped = benchmark.drops_slow_peers and is_far_behind(each, contenders, replies)
            if not is_dropped and not any("error" in reply for reply in replies[each.label]):
                replies[each.label].append(each.run())

    expected = replies[contenders[0].label][0].get("answer")
    results = []
    for each in contenders:
        runs = replies[each.label]
        result = {"label": each.label, "role": each.role}
        if "error" in runs[-1]:
            result["error"] = runs[-1]["error"]
        elif each.role != "limit" and any(run["answer"] != expected for run in runs):
            result["error"] = "computed another answer"
        else:
            values = [run["value"] for run in runs[warm_ups:] or runs]
            result.update(median=statistics.median(values), min=min(values), max=max(values))
            result.update({key: runs[0][key] for key in ["version"] if key in runs[0]})
            if benchmark.details:
                result["details"] = {key: statistics.median(run[key] for run in runs[1:]) for key in benchmark.details}
        results.append(result)
    return {"name": benchmark.name, "unit": benchmark.unit, "contenders": results}


def is_sound(result):
    """Ours ran, and the peers that finished do not all contradict it."""
    peers = [each for each in result["contenders"] if each["role"] == "peer"]
    contradicted = any(each.get("error") == "computed another answer" for each in peers) and not any("median" in each for each in peers)
    return not contradicted and all("median" in each for each in result["contenders"] if each["role"] == "ours")
