"""Writing a Dask frame as numbered files."""
import os

import dask
import dask.dataframe as dd
import pandas as pd

import millrace.dask
from samples import PackageTest, column, numbers


def frame_of(rows, partitions):
    return dd.from_pandas(pd.DataFrame({"n": rows}), npartitions=partitions)


class DaskWriting(PackageTest):
    def test_to_csv_writes_a_file_for_each_partition(self):
        frame = millrace.dask.read_csv(self.file(numbers(1000)), part_bytes=800)
        for place, first in (("new/folder", "new/folder/part-00.csv"), ("odd-*.csv.gz", "odd-00.csv.gz")):
            names = millrace.dask.to_csv(frame[frame.n // 2 * 2 != frame.n], self.folder / place)
            self.assertEqual((len(names), names[0]), (frame.npartitions, str(self.folder / first)))
            self.assertEqual(pd.concat(map(pd.read_csv, names)).to_dict("list"), {"n": [*range(1, 1000, 2)], "word": [f"w{n}" for n in range(1, 1000, 2)]})

    def test_an_index_that_holds_data_is_written(self):
        [name] = millrace.dask.to_csv(frame_of([7], 1).assign(k="x").set_index("k"), self.folder)
        self.assertEqual(pd.read_csv(name).to_dict("list"), {"k": ["x"], "n": [7]})

    def test_a_shorter_run_replaces_every_part_of_a_longer_one(self):
        for place, read in (("run[1]", "run[1]"), ("flat/p*.csv.gz", "flat"), ("deep/*/rows.csv", "deep")):
            for root in (str(self.folder), f"memory://{self.folder.name}"):
                with self.subTest(f"{root}/{place}"):
                    for rows, partitions in ((range(24), 12), (range(100, 106), 3), (range(200, 204), 2)):
                        millrace.dask.to_csv(frame_of(rows, partitions), f"{root}/{place}")
                        self.assertEqual(column(millrace.read_table(f"{root}/{read}")), list(rows))

    def test_a_folders_parts_are_replaced_in_another_format_and_its_other_files_stay(self):
        self.file("mine", "notes.txt")
        millrace.dask.to_csv(frame_of(range(4), 2), self.folder)
        millrace.dask.to_csv(frame_of(range(4), 1), self.folder, format="jsonl")
        self.assertEqual(sorted(os.listdir(self.folder)), ["notes.txt", "part-0.jsonl"])

    def test_a_numbered_file_that_no_run_left_is_refused_and_kept(self):
        self.file("n\n1\n", "2024.csv")
        self.assertRaisesRegex(FileExistsError, "2024.csv", millrace.dask.to_csv, frame_of(range(4), 2), self.folder / "*.csv")
        self.assertEqual(os.listdir(self.folder), ["2024.csv"])

    def test_a_run_that_fails_leaves_what_was_there(self):
        def refuse_the_last(part):
            if 5 in part.n.values:
                raise ArithmeticError
            return part

        failing = frame_of(range(6), 3).map_partitions(refuse_the_last, meta={"n": "int64"})
        for earlier in ([], ["part-0.csv", "part-1.csv"]):
            if earlier:
                millrace.dask.to_csv(frame_of(range(10, 14), 2), self.folder)
            with dask.config.set(scheduler="sync"):
                self.assertRaises(ArithmeticError, millrace.dask.to_csv, failing, self.folder)
            self.assertEqual(sorted(os.listdir(self.folder)), earlier)
        self.assertEqual(column(millrace.read_table(self.folder)), [10, 11, 12, 13])

    def test_a_frame_may_replace_the_parts_that_it_reads(self):
        millrace.dask.to_csv(frame_of(range(8), 4), self.folder)
        frame = millrace.dask.read_csv(self.folder)
        millrace.dask.to_csv(frame[frame.n > 2].repartition(npartitions=2), self.folder)
        self.assertEqual(column(millrace.read_table(self.folder)), [3, 4, 5, 6, 7])
