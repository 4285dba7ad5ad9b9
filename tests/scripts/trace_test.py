"""The command's trace, as a JSON parser and a viewer need it."""
import json
import unittest
from collections import defaultdict

from support import RUNNER, CommandTest

TEXT = "n,s\n" + "1,abc\n" * 5000


class Trace(CommandTest):
    def events(self, *arguments, status=0):
        self.run_command(*arguments, "--threads", 2, "--trace", self.folder / "trace.json", status=status)
        return json.loads((self.folder / "trace.json").read_text("utf-8"))["traceEvents"]

    def test_each_worker_has_a_track_whose_slices_nest(self):
        events = self.events("rows", "--chunk-bytes", 1000, "--schema", "n:int64,s:string", self.file(TEXT))
        self.assertEqual([each["args"]["name"] for each in events if each["name"] == "thread_name"], ["worker 0", "worker 1"])
        self.assertLessEqual({"plan", "read", "scan", "stitch", "convert", "encode"}, {each["name"] for each in events if each.get("cat") == "stage"})
        self.assertEqual(sum(each["args"]["bytes"] for each in events if each["name"] == "convert"), len(TEXT) - len("n,s\n"))
        tracks = defaultdict(list)
        for each in (each for each in events if each["ph"] == "X"):
            begin = round(each["ts"] * 1000)
            tracks[each["tid"]].append((begin, -begin - round(each["dur"] * 1000)))
        for slices in tracks.values():
            ends = []
            for begin, negated_end in sorted(slices):
                ends = [end for end in ends if end > begin]
                self.assertTrue(all(-negated_end <= end for end in ends))
                ends.append(-negated_end)
        begun, ended = ({each["id"]: each["ts"] for each in events if each["ph"] == phase} for phase in "be")
        self.assertTrue(begun and all(time <= ended[wait] for wait, time in begun.items()))

    @unittest.skipIf(RUNNER, "Windows has no such names")
    def test_names_stay_text_and_a_failed_run_has_a_trace_too(self):
        events = self.events("rows", "--schema", "s:int64", self.file(TEXT, 'a"\\\x1b\n東\udcff.csv'), status=1)
        self.assertTrue(any(each["ph"] == "b" and 'a"\\' in each["name"] and "東" in each["name"] for each in events))

    def test_a_trace_that_cannot_be_written_is_an_error(self):
        path = self.file(TEXT)
        self.assertIn("would overwrite", self.run_command("stats", "--trace", path, path, status=2).messages)
        self.assertIn("cannot create", self.run_command("stats", "--trace", self.folder / "none/t.json", path, status=1).messages)
        if not RUNNER:
            self.assertIn("cannot write", self.run_command("stats", "--trace", "/dev/full", path, status=1).messages)


if __name__ == "__main__":
    unittest.main()
