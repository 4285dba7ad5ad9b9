"""millrace follow, as a daemon that is killed."""
import gzip
import json
import os
import random
import shutil
import signal
import subprocess
import time
import unittest
from collections import Counter
from pathlib import Path

from support import COMMAND, RUNNER, STARTS_SLOWLY, CommandTest


class FollowTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.logs, self.out = self.folder / "logs", self.folder / "out"
        self.logs.mkdir()

    def append(self, name, text):
        with open(self.logs / name, "ab") as log:
            log.write(text.encode())

    def once(self, target, *flags, status=0):
        return self.run_command("follow", self.logs / target, "--output", self.out, "--once", *flags, status=status)

    def start(self, target, *flags, before=()):
        running = subprocess.Popen([*before, *COMMAND, "follow", self.logs / target, "--output", self.out, *flags], stderr=subprocess.PIPE)
        self.addCleanup(running.stderr.close)
        self.addCleanup(running.wait)
        self.addCleanup(running.kill)
        return running

    def rows(self):
        texts = [gzip.decompress(each.read_bytes()) if each.suffix == ".gz" else each.read_bytes() for each in sorted(self.out.glob("part-*"))]
        return [json.loads(line) for text in texts for line in text.splitlines()]

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)


class Once(FollowTest):
    def test_each_run_adds_what_is_new_and_a_wider_schema_starts_a_segment(self):
        self.append("a.log", '{"n":1}\n{"n":')
        self.once("*.log")
        self.once("*.log")
        self.append("a.log", "2}\n")
        self.append("b.log", '{"n":2.5,"new":true}\n')
        self.once("*.log")
        self.assertEqual(self.rows(), [{"n": 1}, {"n": 2}, {"n": 2.5, "new": True}])
        self.assertEqual(len(list(self.out.glob("part-*"))), 3)

    def test_a_bad_line_stops_it_after_the_rows_before_or_is_committed_as_a_reject(self):
        self.append("a.log", '{"n":1}\noops\n{"n":2}\n')
        self.assertIn("line 2", self.once("a.log", status=1).messages)
        self.assertEqual(self.rows(), [{"n": 1}])
        rejects = self.logs / "bad.jsonl"
        for _ in range(2):
            self.once(".", "--on-error", "skip", "--rejects", rejects)
        self.assertEqual(self.rows(), [{"n": 1}, {"n": 2}])
        self.assertEqual([(each["line"], each["raw"]) for each in map(json.loads, rejects.read_text().splitlines())], [(2, "oops")])

    def test_its_own_segments_are_no_input(self):
        self.append("a.log", "n\n1\n")
        self.out = self.logs / "out"
        for _ in range(2):
            self.once(".", "--to", "csv")
        self.assertEqual([each.read_text() for each in self.out.glob("part-*")], ["n\n1\n"])

    def test_bad_usage(self):
        self.append("a.log", "n\n1\n")
        for wrong in (["--append"], ["--segment-age", "soon"], ["--segment-bytes", "0"], ["--rejects", self.logs / "a.log"]):
            self.once("a.log", *wrong, status=2)
        self.assertFalse(self.out.exists())


@unittest.skipIf(RUNNER, "needs the host's own signals and limits")
class Daemon(FollowTest):
    def kill_at_random(self, target, *flags):
        chance = random.Random(target)
        names = [f"{letter}.log" for letter in "abcdef"]
        written, rotations, halves = 0, Counter(), dict.fromkeys(names, "")

        def write_some():
            nonlocal written
            name = chance.choice(names)
            text = halves[name] + "".join(f'{{"n":{written + n},"text":"{"x" * chance.randrange(40)}"}}\n' for n in range(10))
            written += 10
            rotates = chance.random() < 0.03
            cut = len(text) if rotates else len(text) - chance.randrange(15)
            self.append(name, text[:cut])
            halves[name] = text[cut:]
            if rotates:
                for age in range(rotations[name], -1, -1):
                    os.rename(self.logs / (f"{name}.{age}" if age else name), self.logs / f"{name}.{age + 1}")
                rotations[name] += 1

        for name in names:
            self.append(name, "")
        self.once(target, *flags)
        state = self.out / ".millrace-state"
        for _ in range(20 if STARTS_SLOWLY else 200):
            running = self.start(target, "--segment-bytes", "8K", *flags)
            # Its first commit ends its recovery, so however slow the machine is, the kills meet every stage.
            for _ in range(chance.randrange(3)):
                before = state.stat().st_mtime_ns
                self.wait_for(lambda: write_some() or running.poll() is not None or state.stat().st_mtime_ns != before)
            for _ in range(chance.randrange(8)):
                write_some()
                time.sleep(chance.random() * 0.003)
            running.kill()
            self.assertEqual((running.communicate()[1], running.returncode), (b"", -signal.SIGKILL))
            write_some()
        self.assertTrue(self.rows(), "no run has committed anything")
        for name, half in halves.items():
            self.append(name, half)
        self.assertEqual(self.once(target, *flags).messages, "")
        self.assertEqual(sorted(row["n"] for row in self.rows()), list(range(written)))

    def test_every_line_arrives_once_across_kills_and_rotations(self):
        self.kill_at_random("*.log")

    def test_so_it_does_as_gzip_and_with_rotated_files_that_match(self):
        self.kill_at_random("*", "--compression", "gzip")

    def test_the_rotations_of_logrotate_lose_nothing_while_it_runs_or_while_it_is_down(self):
        logrotate = shutil.which("logrotate", path=os.defpath + ":/usr/sbin")
        if logrotate is None:
            self.skip("logrotate is not installed")
        for number, how in enumerate(["create", "create\ncompress", "create\ncompress\ndelaycompress", "copytruncate", "copytruncate\ncompress"]):
            self.out = self.folder / f"out{number}"
            name = f"{number}.log"
            settings = self.file(f"{self.logs / name} {{\nrotate 20\n{how}\n}}\n", "logrotate.conf")
            settings.chmod(0o644)
            self.append(name, "")
            self.once(name)
            for turn in range(9):
                if turn % 6 == 0:
                    running = self.start(name)
                self.append(name, "".join(f'{{"n":{n}}}\n' for n in range(turn * 200, turn * 200 + 200)))
                subprocess.run([logrotate, "--force", "--state", self.folder / "logrotate.state", settings], check=True)
                if turn % 6 == 2:
                    running.kill()
                    running.wait()
            self.once(name)
            self.assertEqual(sorted(row["n"] for row in self.rows()), list(range(1800)), how)

    def test_a_request_to_end_closes_it_and_a_second_writer_is_refused(self):
        self.append("a.log", '{"n":1}\n')
        running = self.start("a.log", before=["env", "--default-signal"])
        self.wait_for(lambda: list(self.out.glob(".part-*")))
        self.assertIn("another writer", self.once("a.log", status=1).messages)
        running.terminate()
        self.assertEqual(running.wait(60), 0)
        self.assertEqual(self.rows(), [{"n": 1}])

    def test_a_thousand_files_take_few_descriptors_and_one_inotify_instance(self):
        for n in range(1000):
            self.append(f"{n}.log", f'{{"n":{n}}}\n')
        running = self.start(".", "--segment-age", "50ms", "--no-sync", before=["bash", "-c", 'ulimit -n 256; exec "$@"', "-"])
        self.wait_for(lambda: len(self.rows()) == 1000)
        self.append("3.log", '{"n":1000}\n')
        self.wait_for(lambda: len(self.rows()) == 1001)
        opened = [os.path.realpath(each) for each in Path(f"/proc/{running.pid}/fd").iterdir()]
        self.assertEqual(sum("inotify" in each for each in opened), 1)

    def test_a_full_disk_ends_it_with_the_last_commit_intact(self):
        self.append("a.log", '{"n":0}\n')
        self.once("a.log")
        self.append("a.log", "".join(f'{{"n":{n}}}\n' for n in range(1, 20_000)))
        running = self.start("a.log", before=["bash", "-c", 'ulimit -f 64; exec "$@"', "-"])
        self.assertIn(b"cannot write", running.communicate(timeout=60)[1])
        self.assertEqual((running.returncode, self.rows()), (1, [{"n": 0}]))
        self.once("a.log")
        self.assertEqual(self.rows(), [{"n": n} for n in range(20_000)])


if __name__ == "__main__":
    unittest.main()
