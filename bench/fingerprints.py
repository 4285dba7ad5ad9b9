"""What the checksums of peers' answers share."""
from typing import Any


def text_fingerprints(values: Any) -> Any:
    """For each string of an Arrow array, what text_fingerprint() in contender.hpp gives."""
    import numpy as np
    import pyarrow as pa

    values = values.cast(pa.large_string()).fill_null("")
    offsets = np.frombuffer(values.buffers()[1], np.int64)[values.offset :][: len(values) + 1]
    data = np.frombuffer(values.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]].astype(np.int64)
    starts = offsets - offsets[0]
    weighed = data * (np.arange(1, len(data) + 1) - np.repeat(starts[:-1], np.diff(starts)))
    return np.diff(np.concatenate([[0], weighed.cumsum()])[starts])
