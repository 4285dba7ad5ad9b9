"""Waits for the workers in an event loop. The loop itself watches a pipe, so no thread is involved."""
from __future__ import annotations

import asyncio
import itertools
import os
import weakref

from . import _native


class _Waits:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        ends = os.pipe()
        self.box = _native.mailbox(*ends)
        self.tokens = itertools.count()
        self.waiting: dict[int, asyncio.Future[None]] = {}
        loop.add_reader(ends[0], self._wake)

    def _wake(self) -> None:
        for token, *_ in _native.take_letters(self.box):
            if token in self.waiting and not self.waiting[token].done():
                self.waiting[token].set_result(None)


_waits_by_loop: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, _Waits] = weakref.WeakKeyDictionary()


class News:
    """Signals a reader's news from now on. Create this object before asking the reader, so that nothing is missed."""

    def __init__(self, reader: _native.Handle) -> None:
        self._loop = asyncio.get_running_loop()
        self._waits = _waits_by_loop.get(self._loop) or _Waits(self._loop)
        _waits_by_loop[self._loop] = self._waits
        self._token = next(self._waits.tokens)
        _native.forward(reader, self._waits.box, self._token)

    async def wait(self) -> None:
        self._waits.waiting[self._token] = arrival = self._loop.create_future()
        try:
            await arrival
        finally:
            del self._waits.waiting[self._token]
