"""Adds `millrace-dump` to gdb: what executor::dump() would say, from a stopped process or a core file.

    gdb -batch -x millrace-gdb.py -ex millrace-dump PROGRAM CORE
    gdb -batch -x millrace-gdb.py -ex millrace-dump -p PID

It only reads memory, and follows runtime/src/diagnostics/dump.cpp and task_report.cpp.
"""
from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import gdb  # type: ignore[import-not-found, import-untyped, unused-ignore]

RUNNING, UNSTARTED, ENDED, YIELDING = 0, 2, 4, 6  # activity::state
STATES = ["running", "ready", "waiting"]


@dataclass
class Frame:
    depth: int
    function: str
    place: str
    state: str = "waiting"
    waits_for: str = ""
    jobs: list[int] = field(default_factory=list)
    monitor: int = 0
    since_ns: int = 0


@dataclass
class Job:
    id: int
    name: str
    spawned: str
    background: bool
    group_monitor: int
    frames: list[Frame]

    @property
    def label(self) -> str:
        return f'job {self.id} "{self.name}"' if self.name else f"job {self.id}"

    @property
    def state(self) -> str:
        return min((frame.state for frame in self.frames), key=STATES.index, default="running")


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


def number(value: gdb.Value) -> int:
    """Of anything that wraps one number or pointer, such as an atomic, whatever the library calls its member."""
    return int.from_bytes(read(int(value.address), value.type.sizeof), "little")


def text(data: bytes) -> str:
    """Users' text cannot drive the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in data.decode(errors="backslashreplace"))


def c_string(pointer: gdb.Value) -> str:
    return text(pointer.string("latin-1").encode("latin-1")) if int(pointer) else ""


def source_location(location: gdb.Value) -> tuple[str, str]:
    """The function, and FILE:LINE."""
    if not number(location):
        return "", "?"
    found = location["_M_impl"].dereference()
    return c_string(found["_M_function_name"]), f"{c_string(found['_M_file_name'])}:{int(found['_M_line'])}"


def elements(array: gdb.Value) -> Iterator[gdb.Value]:
    items = array["_M_elems"]
    return (items[index] for index in range(items.type.sizeof // items[0].type.sizeof))


def vector_items(vector: gdb.Value) -> Iterator[gdb.Value]:
    start, finish = vector["_M_impl"]["_M_start"], vector["_M_impl"]["_M_finish"]
    return (start[index] for index in range(int(finish - start)))


def read_note(note: gdb.Value, frame: Frame) -> None:
    if number(note["over"]):
        frame.state = "ready"
        return
    frame.waits_for = f"{c_string(note['what'])} {c_string(note['subject'])}".rstrip()
    holder = number(note["holder"].dereference()) if int(note["holder"]) else 0
    frame.jobs = [holder] if holder else []
    frame.monitor, frame.since_ns = int(note["object"]), int(note["since_ns"])


def living_children(first: gdb.Value) -> list[gdb.Value]:
    children = [first]
    while int(children[-1]["join"]) and int(children[-1]["awaiter"]):
        children.append(children[-1]["awaiter"])
    return [child for child in children if number(child["doing"]) != ENDED]


def read_frames(root: gdb.Value, note_pointer: gdb.Type) -> list[Frame]:
    frames, pending = [], [(root, 0)]
    while pending:
        task, depth = pending.pop()
        word = number(task["doing"])
        function, defined = source_location(task["function"])
        frame = Frame(depth, function, defined if word <= ENDED else source_location(task["place"])[1])
        frames.append(frame)
        if word <= YIELDING:
            frame.state = "ready" if word in (UNSTARTED, YIELDING) else "running"
        elif word % 2:
            read_note(gdb.Value(word - 1).cast(note_pointer).dereference(), frame)
        else:
            children = living_children(gdb.Value(word).cast(task.type))
            pending += [(child, depth + 1) for child in reversed(children)]
            frame.state = "waiting" if children else "ready"
    return frames


def read_dependencies(plan: gdb.Value, frame: Frame, job_pointer: gdb.Type) -> None:
    frame.state, frame.waits_for, frame.since_ns = "waiting", "the jobs that it comes after", int(plan["waiting_since_ns"])
    for dependency in vector_items(plan["dependencies"]):
        earlier = gdb.Value(number(dependency["earlier"])).cast(job_pointer)
        if not number(earlier["ready"]["open_"]):
            frame.jobs.append(number(earlier["id"]))


def read_job(job: gdb.Value, note_pointer: gdb.Type) -> Job:
    plan, group = job["plan_"], job["group_"]
    name = text(read(int(plan["name"]["_M_dataplus"]["_M_p"]), int(plan["name"]["_M_string_length"]))) if int(plan) else ""
    frames = read_frames(job["task_"], note_pointer) if number(job["doing_"]) != RUNNING else []
    if frames and frames[0].state == "ready" and number(job["unmet_"]):
        read_dependencies(plan, frames[0], job.type)
    group_monitor = int(group["joiners"].address) if int(group) else 0
    return Job(number(job["id"]), name, source_location(job["spawned_"])[1], number(job["scope_"]["level_"]) != 0, group_monitor, frames)


def read_jobs(scheduler: gdb.Value, note_pointer: gdb.Type) -> dict[int, Job]:
    jobs = {}
    for shard in vector_items(scheduler["jobs_"]["shards_"]):
        job = shard["jobs"]["first_"]
        while int(job):
            try:
                jobs[number(job["id"])] = read_job(job, note_pointer)
            except gdb.MemoryError as failure:  # The process stopped while it was changing this job.
                print(f"job {number(job['id'])} is left out: {failure}")
            job = job["next"]
    return dict(sorted(jobs.items()))


def name_awaited_jobs(jobs: dict[int, Job]) -> None:
    members = defaultdict(list)
    for job in jobs.values():
        if job.group_monitor:
            members[job.group_monitor].append(job.id)
    for leaf in (frame for job in jobs.values() for frame in job.frames):
        leaf.jobs = members.get(leaf.monitor, leaf.jobs)
        if leaf.jobs:
            labels = ", ".join(jobs[each].label if each in jobs else f"job {each}" for each in leaf.jobs[:8])
            more = f" and {len(leaf.jobs) - 8} more" if len(leaf.jobs) > 8 else ""
            leaf.waits_for += (" held by " if leaf.monitor and leaf.monitor not in members else ": ") + labels + more


def awaited_jobs(job: Job, jobs: dict[int, Job]) -> list[int]:
    has_other_waits = any(frame.waits_for and not frame.jobs for frame in job.frames)
    ids = [each for frame in job.frames for each in frame.jobs if each in jobs and not (each == job.id and has_other_waits)]
    return ids if job.state == "waiting" else []


def cycles(jobs: dict[int, Job]) -> Iterator[list[int]]:
    seen: set[int] = set()
    for root in (each for each in jobs if each not in seen):
        seen.add(root)
        path = {root: awaited_jobs(jobs[root], jobs)}
        while path:
            last = next(reversed(path))
            if not path[last]:
                del path[last]
                continue
            awaited = path[last].pop()
            if awaited in path:
                yield list(path)[list(path).index(awaited) :]
            elif awaited not in seen:
                seen.add(awaited)
                path[awaited] = awaited_jobs(jobs[awaited], jobs)


def heading(alike: list[Job]) -> str:
    first = alike[0]
    named = [first, *{job.name: job for job in reversed(alike) if job.name not in ("", first.name)}.values()]
    shown = sorted(named, key=lambda job: job.id)[:20]
    labels = ", ".join(job.label for job in shown) + (", ..." if len(shown) != len(alike) else "")
    who = f"{len(alike)} jobs ({labels})" if len(alike) > 1 else first.label
    return f"{who}, {first.state}{', background' if first.background else ''}, spawned at {first.spawned}"


def wait_line(leaves: list[Frame], now_ns: int) -> str:
    waits = list(dict.fromkeys(leaf.waits_for for leaf in leaves))
    milliseconds = max(now_ns - min(leaf.since_ns for leaf in leaves), 0) // 10**6
    length = f"{milliseconds} ms" if milliseconds < 1000 else f"{milliseconds // 100 / 10} s"
    return f"waits for {'; or '.join(waits[:3])}{'; or others' if waits[3:] else ''} ({'up to ' if leaves[1:] else ''}{length})"


def subtrees(frames: list[Frame], span: range) -> list[range]:
    starts = [index for index in span if frames[index].depth == frames[span.start].depth]
    return [range(start, end) for start, end in zip(starts, [*starts[1:], span.stop])]


def stack_lines(alike: list[Job], now_ns: int) -> Iterator[str]:
    frames = alike[0].frames
    shapes = [(each.depth, each.function, each.place, each.state, each.waits_for) for each in frames]
    pending = [(range(len(frames)), 1)] if frames else []
    while pending:
        span, copies = pending.pop()
        frame = frames[span.start]
        indent = "  " * (1 + min(frame.depth, 32))
        state = f", {frame.state}" if frame.state != "waiting" else ""
        yield f"{indent}{f'{copies} times: ' if copies > 1 else ''}{frame.function} at {frame.place}{state}"
        if frame.waits_for:
            yield f"{indent}  {wait_line([job.frames[span.start] for job in alike], now_ns)}"
        runs = [list(run) for _, run in groupby(subtrees(frames, span[1:]), key=lambda part: shapes[part.start : part.stop])]
        pending += [(run[0], len(run)) for run in reversed(runs)]


def dump_lines(jobs: dict[int, Job], now_ns: int) -> Iterator[str]:
    yield f"{len(jobs)} live job{'' if len(jobs) == 1 else 's'}"
    in_cycles = set()
    for cycle in cycles(jobs):
        in_cycles.update(cycle)
        yield f"cycle: {jobs[cycle[0]].label} waits for " + ", which waits for ".join(jobs[each].label for each in [*cycle[1:], cycle[0]])
    sets = defaultdict(list)
    for job in jobs.values():
        stack = tuple((each.depth, each.state, each.function, each.place) for each in job.frames)
        sets[job.id if job.id in in_cycles else 0, job.background, job.spawned, stack].append(job)
    for alike in sets.values():
        yield from ["", heading(alike), *stack_lines(alike, now_ns)]


class Dump(gdb.Command):  # type: ignore[misc, unused-ignore]
    """Print what each job of each Millrace executor is doing."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        symbol = gdb.lookup_global_symbol("millrace_debugger") or gdb.lookup_global_symbol("millrace::detail::millrace_debugger")
        if symbol is None:
            raise gdb.GdbError("this program has no Millrace executor, or its debug information has been stripped")
        roots = symbol.value()
        slots = [slot for slot in elements(roots["schedulers"]) if number(slot)]
        for index, slot in enumerate(slots):
            jobs = read_jobs(slot["_M_b"]["_M_p"], roots["note"].type)
            name_awaited_jobs(jobs)
            # A core file has no clock, so there the latest wait stands for the present.
            latest = max((frame.since_ns for job in jobs.values() for frame in job.frames), default=0)
            now_ns = time.monotonic_ns() if gdb.selected_inferior().connection.type == "native" else latest
            print(f"{chr(10) if index else ''}executor {index + 1}: ", end="")
            print(*dump_lines(jobs, now_ns), sep="\n")
        if not slots:
            print("no executor is alive")


Dump("millrace-dump", gdb.COMMAND_STATUS)
