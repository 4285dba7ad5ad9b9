"""JSON Lines through the command, against Python's json."""
import gzip
import json
import random
import subprocess
import sys
import unittest

from support import COMMAND, RUNNER, STARTS_SLOWLY, CommandTest


def event(r):
    members = {
        "id": r.randrange(-(10**18), 10**18),
        "at": r.uniform(-180, 180),
        "say": "".join(r.choices(["é", "🌊", '"', "\\", "\n", "word "], k=r.randrange(40))),
        "user": {"name": "x", "roles": r.sample(["a", "b", "c"], r.randrange(3))},
        "mixed": r.choice([1, "1", [1], 10**30]),
    }
    return dict(r.sample(list(members.items()), r.randint(3, 5)))


class AgainstPython(CommandTest):
    def setUp(self):
        super().setUp()
        r = random.Random(7)
        self.events = [event(r) for _ in range(300)]

    def test_a_raw_record_is_a_line(self):
        lines = [json.dumps(each) for each in self.events]
        text = "\r\n\r\n".join(lines)
        self.assertEqual(self.printed("records", self.file(text, "a.jsonl")), [[line] for line in lines])
        self.assertEqual(self.printed("records", "--format", "jsonl", "-", stdin=text.encode()), [[line] for line in lines])

    def assert_reads_events(self, *arguments, **settings):
        printed = self.printed("rows", *arguments, **settings)
        self.assertEqual([{key: value for key, value in row.items() if value is not None} for row in printed], self.events)

    def test_each_way_of_saving_gives_the_rows_back(self):
        lines = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in self.events)
        self.assert_reads_events("-", stdin=lines.encode())
        self.assert_reads_events(self.file("".join(json.dumps(each, sort_keys=True) + "\r\n" for each in self.events)))
        for text in json.dumps(self.events), json.dumps(self.events, indent=2), "".join(json.dumps(each, indent=1) + "\n" for each in self.events):
            self.assert_reads_events("--format", "jsonl", "--chunk-bytes", 997, self.file(text))

    def test_utf_16_gives_the_rows_back(self):
        if "qemu-aarch64" in RUNNER:
            self.skip("the emulated system's iconv lacks UTF-16")
        lines = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in self.events)
        self.assert_reads_events("--encoding", "utf-16", self.file(lines.encode("utf-16")))

    def test_json_in_another_layout_is_never_taken_for_csv(self):
        rows = [{"a": 1, "b": "x"}, {"a": 2, "b": "y"}]
        for text in json.dumps(rows), json.dumps(rows * 3000), json.dumps(rows, indent=2), "\n" + json.dumps(rows[0], indent=1):
            for size in 3, 4096:
                self.assertEqual(self.printed("rows", "--chunk-bytes", size, self.file(text))[0], rows[0])
        self.assertEqual(self.printed("rows", "-", stdin=b"[a],[b]\n1,2\n"), [{"[a]": 1, "[b]": 2}])
        self.assertEqual(self.printed("rows", "-", stdin=b"{\n1\n2\n"), [{"{": 1}, {"{": 2}])

    def test_the_message_about_a_broken_array_does_not_depend_on_the_blocks(self):
        path = self.file('[{"a":x},{"a":2},{"a":3}]', "rows.json")
        for size in 1, 4096:
            self.assertIn('at "x}"', self.run_command("rows", "--chunk-bytes", size, path, status=1).messages)

    def test_a_tagged_log_line_at_the_start_costs_that_line_alone(self):
        for first in "[INFO] starting", '[2024-01-31 10:00] {"a":0}':
            self.assertEqual(self.printed("rows", "--on-error", "skip", self.file(first + '\n{"a":1}\n', "log.jsonl")), [{"a": 1}])

    @unittest.skipIf(RUNNER, "the cross builds have no inflaters")
    def test_the_name_before_a_compression_suffix_gives_the_format(self):
        path = self.folder / "events.json.gz"
        path.write_bytes(gzip.compress(json.dumps(self.events).encode()))
        self.assert_reads_events(path)


@unittest.skipIf(STARTS_SLOWLY, "too many runs for an emulator or a sanitizer")
class PublicData(CommandTest):
    def test_the_conformance_suite_real_files_and_cases(self):
        done = subprocess.run([sys.executable, "-B", self.shared("check.py"), *COMMAND, "jsonl"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


if __name__ == "__main__":
    unittest.main()
