"""Zip archives, as Python's zipfile writes them."""
import bz2
import gzip
import io
import unittest
import zipfile
from unittest import mock

from support import RUNNER, CommandTest

TEXT = "n,square\n" + "".join(f"{n},{n * n}\n" for n in range(5000))
ROWS = [{"n": n, "square": n * n} for n in range(5000)]


class Unseekable(io.RawIOBase):
    """Makes zipfile put each member's sizes after its bytes, as programs that stream do."""

    def __init__(self):
        self.bytes = b""

    def write(self, more):
        self.bytes += more
        return len(more)


def zipped(members, method=zipfile.ZIP_DEFLATED, zip64=False, comment=b""):
    packed = Unseekable()
    with zipfile.ZipFile(packed, "w", method) as archive:
        archive.comment = comment
        for name, content in members.items():
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(content.encode() if isinstance(content, str) else content)
    return packed.bytes


def with_zip64_end(members):
    with mock.patch.object(zipfile, "ZIP_FILECOUNT_LIMIT", 0):
        return zipped(members)


@unittest.skipIf(RUNNER, "the cross builds have no inflaters")
class Archives(CommandTest):
    def refusal(self, content, *flags):
        return self.run_command("rows", *flags, self.file(content), status=1).messages

    def test_a_path_or_a_pattern_names_members(self):
        members = {"README.md": "n\n0\n", "stops.csv": "n\n1\n", "more/a[1].csv": "n\n2\n", "more/b.txt": "n\n3\n"}
        self.file(zipped(members), "feed.zip")
        (self.folder / "unpacked.zip").mkdir()
        self.file("n\n4\n", "unpacked.zip/stops.csv")
        for path, numbers in {"feed.zip": [2, 3, 1], "feed.zip/stops.csv": [1], "feed.zip/README.md": [0], "feed.zip/more": [2, 3],
                              "feed.zip/more/a[1].csv": [2], "feed.zip/*.csv": [1], "feed.zip/**/*.csv": [2, 1], "f*.zip/stops.csv": [1],
                              "unpacked.zip/*.csv": [4]}.items():
            self.assertEqual([row["n"] for row in self.printed("rows", self.folder / path)], numbers, path)
        self.assertIn("no file in the zip archive", self.run_command("rows", self.folder / "feed.zip/trips.csv", status=1).messages)

    def test_every_way_to_store_a_file_gives_its_rows(self):
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2):
            for zip64 in (False, True):
                self.assertEqual(self.printed("rows", self.file(zipped({"a.csv": TEXT}, method, zip64))), ROWS)
        self.assertEqual(self.printed("rows", self.file(zipped({"a.csv": TEXT}, comment=b"c" * 65535))), ROWS)
        self.assertEqual(self.printed("rows", self.file(zipped({"a.csv.gz": gzip.compress(TEXT.encode())}))), ROWS)
        self.assertEqual(self.printed("records", self.file(zipped({"empty.csv": ""}, zipfile.ZIP_STORED))), [])

    def test_offsets_may_be_in_the_extra_fields_of_zip64(self):
        for second in ("n,square\n", TEXT):  # The lengths of a long member are there too.
            with mock.patch.object(zipfile, "ZIP64_LIMIT", 100):
                packed = zipped({"a.csv": TEXT, "b.csv": second}, zip64=True)
            self.assertEqual(self.printed("rows", self.file(packed)), ROWS * (2 if second == TEXT else 1))

    def test_an_archive_that_is_stored_in_another_does_not_pass_for_its_end(self):
        for inner in ({"b.csv": "n\n1\n"}, {}):
            self.file(zipped({"a.csv": TEXT + TEXT.partition("\n")[2], "inner.zip": zipped(inner)}, zipfile.ZIP_STORED), "outer.zip")
            self.assertEqual(self.printed("rows", self.folder / "outer.zip/a.csv"), ROWS * 2)

    def test_folders_and_the_notes_of_a_mac_are_no_data(self):
        members = {"./d/": "", "./d/a.csv": TEXT, "d/.DS_Store": "\0\0", "__MACOSX/d/._a.csv": "\0\5"}
        members.update({f"__MACOSX/{n:0200}": "" for n in range(1500)})  # A list too long for one look.
        self.assertEqual(self.printed("rows", self.file(zipped(members))), ROWS)
        self.assertIn("no files", self.refusal(zipped({})))

    def test_damage_is_an_error_and_never_a_short_table(self):
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            packed = zipped({"a.csv": TEXT}, method)
            for length in (4, len(packed) // 2, len(packed) - 1):
                self.assertIn("truncated", self.refusal(packed[:length]))
            listed = packed.rindex(b"PK\1\2")
            # In the header, the text, and the list's checksum, two lengths and offset.
            for at in (26, packed.find(b"4999,") if method == zipfile.ZIP_STORED else 5000, *(listed + n for n in (16, 21, 22, 24, 42, 45))):
                damaged = self.file(packed[:at] + bytes([packed[at] ^ 1]) + packed[at + 1 :])
                done = self.run_command("records", "--quoting", "none", "--encoding", "latin1", damaged, status=1)
                self.assertRegex(done.messages, "zip.*(corrupt|truncated)", at)

    def test_archives_that_were_joined_are_refused(self):
        for pack in (zipped, lambda members: zipped(members, comment=b"note"), with_zip64_end):
            first = pack({"a.csv": TEXT})
            for whole in (first, first + bytes(512)):
                self.assertEqual(self.printed("rows", self.file(whole)), ROWS)
            for second in (pack({"b.csv": TEXT}), pack({"b.csv": "n\n1\n"}), pack({"b.csv": TEXT})[:500]):
                self.assertIn("joined", self.refusal(first + second))

    def test_what_cannot_be_read_is_named(self):
        workbook = zipped({"docProps/app.xml": "<a/>", "xl/workbook.xml": "<b/>"})
        self.assertIn("Excel workbook", self.refusal(workbook, "--encoding", "cp1252"))
        self.assertIn("LZMA", self.refusal(zipped({"a.csv": TEXT}, zipfile.ZIP_LZMA)))
        self.assertIn("/inner.zip: the input is a zip archive", self.refusal(zipped({"inner.zip": zipped({"a.csv": "n"})})))
        packed = bytearray(zipped({"a.csv": TEXT}))
        self.assertIn("save it as a file", self.run_command("rows", "-", stdin=bytes(packed), status=1).messages)
        packed[packed.rindex(b"PK\1\2") + 8] |= 1
        self.assertIn("encrypted", self.refusal(bytes(packed)))

    def test_the_limit_counts_all_files_together(self):
        packed = zipped({"a.csv": TEXT, "b.csv": TEXT})
        self.assertIn("--max-inflated-bytes", self.refusal(packed, "--max-inflated-bytes", 2 * len(TEXT) - 1))

    def test_the_files_of_an_archive_share_the_default_limit(self):
        bomb = bz2.compress(b"1\n" * 1_000_000)
        packed = zipped({f"{n}.csv.bz2": bomb for n in range(1000)}, zipfile.ZIP_STORED)
        self.assertIn("1000 times its size", self.run_command("records", self.file(packed), status=1).messages)


if __name__ == "__main__":
    unittest.main()
