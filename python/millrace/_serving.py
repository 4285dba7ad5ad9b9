"""Answers the workers' requests for bytes that only Python can get."""
from __future__ import annotations

import errno
import itertools
import os
import queue
import selectors
import threading
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from . import _native

T = TypeVar("T")
Item = TypeVar("Item")
_IDLE_SECONDS = 2
_CALLS_AT_ONCE = 16


class Opened:
    """Represents one input of one read."""

    failure: BaseException | None = None
    found_depth = 0  # This is the depth that millrace_set_found_depth takes.

    def described(self) -> tuple[object, ...]:
        """Returns the tuple that describes this input to _native.open."""
        raise NotImplementedError

    def check_unchanged(self) -> None:
        """Raises Changed if the input has changed. This may block."""

    def close(self) -> None:
        pass


class Changed(OSError):
    """An input is not what it was when the read began."""


class Served(Opened):
    """Represents an input whose bytes come from `fetch`."""

    def __init__(self, name: str, size: int, requests_at_once: int) -> None:
        self.name, self.size, self._requests_at_once = name, size, requests_at_once
        self._under_way: set[Future[bytes]] = set()
        self.closed = False

    def fetch(self, offset: int, size: int) -> Future[bytes]:
        """Starts fetching a range of bytes. This must not block."""
        raise NotImplementedError

    def described(self) -> tuple[object, ...]:
        return (os.fsencode(self.name), *_desk.enrol(self), self.size, self._requests_at_once)

    def close(self) -> None:
        self.closed = True
        for each in self._under_way.copy():
            each.cancel()

    def serve(self, request: int, offset: int, size: int) -> None:
        try:
            fetching = self.fetch(offset, size)
        except Exception as failure:
            fetching = Future()
            fetching.set_exception(failure)
        self._under_way.add(fetching)
        fetching.add_done_callback(lambda done: self._reply(request, done))

    def answer(self, request: int, data: bytes) -> None:
        _native.reply(request, data, 0)

    def _reply(self, request: int, done: Future[bytes]) -> None:
        self._under_way.discard(done)
        try:
            self.answer(request, done.result())
        except BaseException as failure:  # The read raises the failure, on its own thread.
            self.failure = self.failure or failure
            _native.reply(request, b"", errno.EIO)


class _Desk:
    """One thread hands out the requests of the whole process, and other threads make the calls that block.

    The threads are daemons, unlike a ThreadPoolExecutor's, so that a stalled call cannot keep the program from ending.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._box: _native.Mailbox | None = None
        self._tokens = itertools.count()
        self._inputs: weakref.WeakValueDictionary[int, Served] = weakref.WeakValueDictionary()
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self._idle_helpers = threading.Semaphore(0)

    def enrol(self, served: Served) -> tuple[_native.Mailbox, int]:
        with self._lock:
            if self._box is None:
                ends = os.pipe()
                box = _native.mailbox(*ends)
                threading.Thread(target=self._hand_out, args=(box, ends[0]), name="millrace-requests", daemon=True).start()
                self._box = box
            self._inputs[token := next(self._tokens)] = served
            return self._box, token

    def submit(self, call: Callable[[], T]) -> Future[T]:
        if not self._idle_helpers.acquire(blocking=False):
            threading.Thread(target=self._help, name="millrace-fetch", daemon=True).start()
        outcome: Future[T] = Future()
        self._calls.put((call, outcome))
        return outcome

    def _hand_out(self, box: _native.Mailbox, descriptor: int) -> None:
        with selectors.DefaultSelector() as waiting:
            waiting.register(descriptor, selectors.EVENT_READ)
            while True:
                waiting.select()
                for letter in _native.take_letters(box):
                    self._deliver(*letter)

    def _deliver(self, token: int, request: int, offset: int, size: int) -> None:
        served = self._inputs.get(token)
        if served is None or served.closed:
            _native.reply(request, b"", errno.ECANCELED)
        else:
            served.serve(request, offset, size)

    def _help(self) -> None:
        while True:
            try:
                self._run(*self._calls.get(timeout=_IDLE_SECONDS))
            except queue.Empty:
                if self._idle_helpers.acquire(blocking=False):
                    return

    def _run(self, call: Callable[[], T], outcome: Future[T]) -> None:
        try:
            if outcome.set_running_or_notify_cancel():
                outcome.set_result(call())
        except BaseException as failure:
            outcome.set_exception(failure)
        self._idle_helpers.release()


def in_helper_thread(call: Callable[[], T]) -> Future[T]:
    return _desk.submit(call)


def each_at_once(step: Callable[[Item], T], items: Sequence[Item], is_worthwhile: bool) -> list[T]:
    """Runs calls that mostly wait, several at a time on helper threads, and returns their results in order."""
    if len(items) < 2 or not is_worthwhile:
        return [step(each) for each in items]
    calls: list[Future[T]] = []
    for each in items:
        if len(calls) >= _CALLS_AT_ONCE:
            calls[-_CALLS_AT_ONCE].result()
        calls.append(in_helper_thread(partial(step, each)))
    return [each.result() for each in calls]


def _start_afresh() -> None:
    global _desk
    _desk = _Desk()


_desk = _Desk()
os.register_at_fork(after_in_child=_start_afresh)
