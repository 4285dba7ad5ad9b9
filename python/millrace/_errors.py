"""Millrace's errors as Python exceptions."""
from typing import NoReturn


class ParseError(ValueError):
    """The input is not what the options say it is. Lines and fields count from 1, offsets from 0."""

    def __init__(self, message: str, line: int = 0, field: int = 0, offset: int = 0) -> None:
        super().__init__(message)
        self.line, self.field, self.offset = line, field, offset


class Notice(UserWarning):
    """Something was skipped, renamed, widened or left as text."""


def raise_for(status: int, message: str, line: int, field: int, offset: int, error_number: int) -> NoReturn:
    """`status` is a millrace_status."""
    raise {
        1: ValueError(message),
        2: OSError(error_number, message),
        3: ParseError(message, line, field, offset),
        4: MemoryError(message),
    }.get(status, RuntimeError(message))
