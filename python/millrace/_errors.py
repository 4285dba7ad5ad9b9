"""Defines the Python classes for Millrace's errors, rejects and notices."""
from __future__ import annotations

import errno
import os
import sys
import warnings
from types import FrameType
from typing import NamedTuple, NoReturn

# A fault's fields are line, field, offset, raw, message, path, kind and errno.
Fault = tuple[int, int, int, str, str, str | None, str | None, int]


class ParseError(ValueError):
    """The input is not what the options say it is. Lines and fields count from 1, offsets from 0."""

    def __init__(self, message: str, line: int = 0, field: int = 0, offset: int = 0, path: str | None = None, kind: str | None = None) -> None:
        super().__init__(message)
        self.line, self.field, self.offset, self.path, self.kind = line, field, offset, path, kind


class Notice(UserWarning):
    """Something was skipped, renamed, widened or left as text."""


class Reject(NamedTuple):
    """Describes a bad row or value that on_error skipped or made null."""

    line: int
    field: int
    offset: int
    raw: str
    message: str
    path: str | None
    kind: str | None


def reject_of(fault: Fault) -> Reject:
    return Reject(*fault[:7])


def raise_for(status: int, fault: Fault) -> NoReturn:
    """Raises the exception for `status`, which is a millrace_status."""
    line, field, offset, _, message, path, kind, error_number = fault
    raise {
        1: ValueError(message),
        2: OSError(error_number, message),
        3: ParseError(message, line, field, offset, path, kind),
        4: MemoryError(message),
        6: OSError(errno.ECANCELED, message),
    }.get(status, RuntimeError(message))


def warn(notice: str) -> None:
    """Warns in the name of the nearest caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(notice, Notice, stacklevel=level)
