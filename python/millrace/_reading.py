"""Runs one read of some sources: opens a reader of the C interface, and waits for it."""
from __future__ import annotations

import os
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from . import _native
from ._errors import ParseError, warn
from ._options import READING, checked
from ._output import being_written
from ._serving import Changed, Opened, each_at_once
from ._sources import Source, sources_of
from ._types import UNKNOWN_SIZE, Options, Progress

T = TypeVar("T")
# A call returns False while it is pending, and True once the read is over.
Call = Callable[["_native.Handle"], T]


class Request:
    """Holds what to read and how, and the notices of all the request's reads."""

    def __init__(self, given: object, options: Options) -> None:
        self.texts = checked(options)
        self.options = options.copy()
        self.sources = sources_of(given, options.get("storage_options"))
        self.notices: dict[str, None] = {}

    def tell(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices[notice] = None
            (self.options.get("on_notice") or warn)(notice)


def _close(handle: _native.Handle, inputs: list[Opened], process: int) -> None:
    _native.close(handle)
    while inputs and process == os.getpid():  # What a forked child inherits stays its parent's.
        inputs.pop().close()


class Reading:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._output = being_written.get()
        self._may_block = any(each.may_block for each in request.sources)
        self._inputs: list[Opened] = []
        self._failure: BaseException | None = None
        self._let_go: Callable[[], object] = lambda: None
        self.handle: _native.Handle | None = None

    def __enter__(self) -> Reading:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._let_go()

    def cancel(self) -> None:
        """Cancels the read, for which another thread may be waiting."""
        if self.handle is not None:
            _native.cancel(self.handle)

    def run(self, call: Call[T]) -> T:
        handle = self.handle or self._start(self._open())
        try:
            while not (result := self._ask(call, handle)):
                _native.wait(handle)
        except (OSError, ParseError):
            self._blame_a_change()
            raise
        if result is True:
            self._check_unchanged()
        return result

    async def run_async(self, call: Call[T]) -> T:
        from ._waiting import News

        handle = self.handle or self._start(await self._off_the_loop(self._open))
        news = News(handle)
        try:
            while not (result := self._ask(call, handle)):
                await news.wait()
        except (OSError, ParseError):
            await self._off_the_loop(self._blame_a_change)
            raise
        if result is True:
            await self._off_the_loop(self._check_unchanged)
        return result

    def pass_on_news(self) -> None:
        assert self.handle is not None
        if on_progress := self._request.options.get("on_progress"):
            for done, total in _native.take_progress(self.handle):
                on_progress(Progress(done, None if total == UNKNOWN_SIZE else total))
        while (notice := _native.next_notice(self.handle)) is not None:
            self._request.tell(notice)

    async def _off_the_loop(self, step: Callable[[], T]) -> T:
        import asyncio

        return await asyncio.to_thread(step) if self._may_block else step()

    def _sources(self) -> list[Source]:
        given, output = self._request.sources, self._output
        if output is None:
            return given
        sources = [each for others in each_at_once(lambda source: source.without(output), given, self._may_block) for each in others]
        if not sources:
            raise ValueError("the only file that was found is the output; to convert a file in place, give its name")
        if self._request.options.get("follow") and sources != given and output.is_on_disk():
            raise ValueError("the output is among the files that are followed; write it to another folder, or under a name that the pattern does not match")
        return sources

    def _open(self) -> list[Opened]:
        return [each for opened in each_at_once(lambda source: source.open(), self._sources(), self._may_block) for each in opened]

    def _start(self, inputs: list[Opened]) -> _native.Handle:
        options = self._request.options
        self._inputs = inputs
        self.handle = _native.open([each.described() for each in inputs], options.get("on_progress") is not None)
        finalizer: Any = weakref.finalize(self, _close, self.handle, inputs, os.getpid())
        finalizer.atexit = False  # A daemon thread may still be reading.
        self._let_go = finalizer
        for index, each in enumerate(inputs):
            if each.found_depth:
                _native.set_found_depth(self.handle, index, each.found_depth)
        READING.apply(self._request.texts, self.handle)
        if follow := options.get("follow"):
            _native.follow(self.handle, follow == "once")
        if byte_range := options.get("byte_range"):
            _native.set_range(self.handle, *byte_range)
        return self.handle

    def _ask(self, call: Call[T], handle: _native.Handle) -> T:
        try:
            return call(handle)
        except OSError as failure:
            # The library knows only that a request failed, and the input knows why.
            # The failure is moved here, since its traceback holds this object, which the finalizer's inputs must not hold.
            for each in self._inputs:
                self._failure, each.failure = self._failure or each.failure, None
            raise (self._failure or failure) from (self._failure and self._failure.__cause__)
        finally:
            self.pass_on_news()

    def _check_unchanged(self) -> None:
        each_at_once(lambda each: each.check_unchanged(), [*self._inputs], self._may_block)

    def _blame_a_change(self) -> None:
        """Raises Changed if an input has changed, since bytes of two versions may look like any fault.

        A check that fails for another reason must not hide the original fault.
        """
        try:
            self._check_unchanged()
        except Changed:
            raise
        except Exception:
            return
