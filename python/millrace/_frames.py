"""What pandas and pyarrow hold in their own way, made ready for writing."""
from __future__ import annotations

from typing import Any


def with_named_index(frame: Any) -> Any:
    """Left to itself, pandas goes by the kind of index: it drops any range, and adds all else as a column."""
    import pandas

    named = [name for name in frame.index.names if name is not None]
    for name in named:
        if name in frame.columns and not frame.index.get_level_values(name).astype(object).equals(pandas.Index(frame[name], dtype=object)):
            raise ValueError(f"the index and a column are both named {name!r}, and differ; rename the index with rename_axis, or drop it with reset_index(drop=True)")
    added = [name for name in named if name not in frame.columns]
    return (frame.reset_index(added) if added else frame).reset_index(drop=True)
