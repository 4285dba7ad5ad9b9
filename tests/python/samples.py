"""What the tests of the Python package share."""
import contextlib
import io
import os
import signal
import warnings
from pathlib import Path

import pyarrow as pa

import millrace
from support import CommandTest

ROOT = Path(__file__).resolve().parents[2]


def numbers(count, start=0):
    return ("n,word\n" + "".join(f"{n},w{n}\n" for n in range(start, start + count))).encode()


def column(rows, name="n"):
    return pa.table(rows)[name].to_pylist()


class Trickle:
    """It has nothing but read, which gives less than it is asked for."""

    def __init__(self, data, failure=None):
        self.data, self.failure = io.BytesIO(data), failure

    def read(self, size):
        part = self.data.read(min(size, 50_001))
        if not part and self.failure:
            raise self.failure
        return part


class PackageTest(CommandTest):
    def setUp(self):
        """A test that hangs fails, with the place where it stood, and its servers are stopped."""
        super().setUp()
        signal.signal(signal.SIGALRM, lambda *_: self.fail("the test hangs"))
        signal.alarm(int(os.environ.get("MILLRACE_TEST_SECONDS", "300")))
        self.addCleanup(signal.alarm, 0)

    @contextlib.contextmanager
    def notices(self):
        """Gives a list, which holds the texts of the warnings once the block has ended."""
        texts = []
        with warnings.catch_warnings(record=True) as seen:
            warnings.simplefilter("always")
            yield texts
        texts += [str(each.message) for each in seen if each.category is millrace.Notice]

    def pipe(self, text=b""):
        """The path of a pipe that holds `text`, and the file that feeds it."""
        read_end, write_end = os.pipe()
        self.addCleanup(os.close, read_end)
        feeder = self.enterContext(open(write_end, "wb", buffering=0))
        feeder.write(text)
        return f"/dev/fd/{read_end}", feeder
