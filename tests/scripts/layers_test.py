"""The check that the build makes of the includes in parse/src."""
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "parse/check_layers.py"


class Layers(unittest.TestCase):
    def is_refused(self, file, included):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / file
            path.parent.mkdir(parents=True)
            path.write_text(f"#include {included}\n")
            done = subprocess.run([sys.executable, CHECK, folder, Path(folder) / "stamp"], capture_output=True, text=True)
        self.assertEqual(file in done.stderr, done.returncode != 0)
        return done.returncode != 0

    def test_what_breaks_a_layer_is_refused(self):
        for file, included in [
            ("flow/a.cpp", '"formats/csv/scan/block.hpp"'),
            ("flow/a.cpp", '"../formats/csv/scan/block.hpp"'),
            ("table/a.hpp", '"formats/format.hpp"'),
            ("formats/jsonl/a.cpp", '"formats/csv/scan/block.hpp"'),
            ("formats/csv/a.cpp", "<millrace/runtime/task.hpp>"),
            ("text/a.cpp", '"values/values.hpp"'),
        ]:
            with self.subTest(file=file, included=included):
                self.assertTrue(self.is_refused(file, included))

    def test_the_interface_and_the_registry_are_allowed(self):
        self.assertFalse(self.is_refused("flow/a.cpp", '"formats/format.hpp"'))
        self.assertFalse(self.is_refused("formats/formats.cpp", '"formats/csv/csv_format.hpp"'))

    def test_the_command_and_the_examples_use_only_public_names(self):
        sources = [path for folder in ("cli", "examples", "python/native") for path in (CHECK.parents[1] / folder).glob("*.?pp")]
        self.assertGreater(len(sources), 20)
        for path in sources:
            text = path.read_text(encoding="utf-8")
            with self.subTest(path.name):
                self.assertEqual(re.findall(r".*\bdetail(?:/|::).*", text), [])
                self.assertEqual([name for name in re.findall(r'#include "(.*)"', text) if "/" in name or not path.with_name(name).exists()], [])


unittest.main()
