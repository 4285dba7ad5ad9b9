"""Defines ScanPlan, which holds what was decided about a table."""
from __future__ import annotations

from . import _native
from ._table import Schema, Table


def merged_text(texts: list[str]) -> str:
    reader = _native.open([(b"", b"")], False)
    for text in texts:
        _native.merge_plan(reader, text)
    return _native.plan(reader)


class ScanPlan:
    """Holds a table's layout, columns and value formats, with their evidence. `inspect` makes a plan, and `plan=` reads by a plan."""

    def __init__(self, text: str) -> None:
        self._text = text

    @classmethod
    def from_json(cls, text: str) -> ScanPlan:
        """Raises ValueError for anything but a plan of a version that this release reads."""
        return cls(merged_text([text]))

    def to_json(self) -> str:
        return self._text

    @property
    def schema(self) -> Schema:
        """Returns the columns that a read by this plan gives."""
        return Table(bytearray(), {"plan": self}).schema

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ScanPlan) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"millrace.ScanPlan of {dict(self.schema)!r}"


def merge(*plans: ScanPlan) -> ScanPlan:
    """Returns one plan that covers the inputs of all the plans. Only the order of the columns depends on the order of the plans."""
    return ScanPlan(merged_text([each.to_json() for each in plans]))
