"""What the tests of the command share."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

RUNNER = os.environ.get("MILLRACE_RUNNER", "").split()
COMMAND = [*RUNNER, os.environ["MILLRACE"]]
STARTS_SLOWLY = bool(RUNNER) or "MILLRACE_SANITIZED" in os.environ
SHARED = Path(os.environ.get("MILLRACE_SHARED", "/nonexistent"))


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def skip(self, reason):
        print(f"SKIPPED: {reason}")
        self.skipTest(reason)

    def shared(self, name):
        if not (SHARED / name).exists():
            self.skip(f"the public test data ({name}) is not beside the project")
        return SHARED / name

    def file(self, content, name="input.csv"):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run_command(self, *arguments, stdin=b"", status=0):
        done = subprocess.run([*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, timeout=120)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        done.messages = done.stderr.decode()
        return done

    def printed(self, *arguments, **how):
        return [json.loads(line) for line in self.run_command(*arguments, **how).stdout.split(b"\n") if line]
