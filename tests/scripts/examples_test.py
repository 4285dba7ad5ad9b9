"""The programs in examples/ and in the README, with expected values computed here."""
import gzip
import math
import os
import random
import subprocess
import unittest
from fractions import Fraction
from pathlib import Path

from support import CommandTest

EXAMPLES = Path(os.environ["MILLRACE_EXAMPLES"])


class Examples(CommandTest):
    def test_the_readme_keeps_the_long_trips_of_every_file(self):
        if not (EXAMPLES / "snippets").exists():
            self.skip("the docs' snippets are not built under a sanitizer")
        r = random.Random(1)
        (self.folder / "build/sample").mkdir(parents=True)
        expected = ["day,distance"]
        for day in (1, 2, 10):
            distances = [r.choice(["", r.randint(1, 200) / 10]) for _ in range(50_000)]
            self.file("day,distance\n" + "".join(f"{day},{each}\n" for each in distances), f"build/sample/day{day}.csv")
            expected += [f"{day},{each}" for each in distances if each and each > 10]
        subprocess.run([EXAMPLES / "snippets"], cwd=self.folder, check=True, timeout=120)
        written = gzip.decompress((self.folder / "build/long.csv.gz").read_bytes()).decode()
        self.assertEqual(written, "\n".join(expected) + "\n")

    def test_the_tutorial_passes_its_own_test(self):
        if not (EXAMPLES / "snippets").exists():
            self.skip("the docs' snippets are not built under a sanitizer")
        done = subprocess.run([EXAMPLES / "snippets", "tutorial"], capture_output=True, timeout=120)
        self.assertEqual((done.returncode, done.stderr), (0, b""))

    def test_one_billion_rows(self):
        r = random.Random(1)
        readings = [(r.choice(["Hamburg", "St. John's", "Zürich", "Washington, D.C."]), r.randint(-999, 999)) for _ in range(100_000)]
        path = self.file("".join(f"{name};{tenths / 10}\n" for name, tenths in readings))
        stations = []
        for station in sorted({name for name, _ in readings}):
            values = [tenths for name, tenths in readings if name == station]
            mean = math.floor(Fraction(sum(values), len(values)) + Fraction(1, 2))
            stations.append(f"{station}={min(values) / 10}/{mean / 10}/{max(values) / 10}")
        self.assertEqual(subprocess.check_output([EXAMPLES / "one_billion_rows", path], encoding="utf-8"), "{" + ", ".join(stations) + "}\n")

    def test_hot_reload(self):
        path = self.file("speed = 1\n", "game.ini")
        with subprocess.Popen([EXAMPLES / "hot_reload", "4000", path], stdout=subprocess.PIPE, text=True) as game:
            try:
                self.assertEqual(game.stdout.readline(), "speed is 1\n")
                for turn, (text, said) in enumerate([("speed = fast", "was not loaded: line 1"), ("speed = 2.5", "speed is 2.5")]):
                    saved = self.file(text, "next.ini")
                    os.utime(saved, (turn, turn))
                    saved.replace(path)
                    self.assertIn(said, game.stdout.readline())
            finally:
                game.kill()


if __name__ == "__main__":
    unittest.main()
