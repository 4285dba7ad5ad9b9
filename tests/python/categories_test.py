"""The type `category`, as pyarrow, pandas and Polars receive it and give it back."""
import unittest

import pandas as pd
import polars as pl
import pyarrow as pa

import millrace
from samples import PackageTest

CITIES = [[None, "Oslo", "Zürich", f"town {row // 100}"][row * row % 7 % 4] for row in range(3000)] + [None] * 2000
TEXT = "n,city\n" + "".join(f"{row},{city or ''}\n" for row, city in enumerate(CITIES))


class Categories(PackageTest):
    def table(self):
        return millrace.read_table(self.file(TEXT), schema={"city": "category"}, chunk_bytes=4096)

    def test_arrow_gets_a_valid_dictionary(self):
        table = pa.table(self.table())
        table.validate(full=True)
        self.assertEqual(table["city"].type, pa.dictionary(pa.int32(), pa.string()))
        self.assertEqual(table["city"].to_pylist(), CITIES)

    def test_pandas_and_polars_get_a_categorical(self):
        cities = self.table().to_pandas()["city"]
        self.assertIsInstance(cities.dtype, pd.CategoricalDtype)
        self.assertEqual([None if pd.isna(each) else each for each in cities], CITIES)
        cities = self.table().to_polars()["city"]
        self.assertEqual((cities.dtype, cities.to_list()), (pl.Categorical, CITIES))

    def test_a_categorical_is_written_as_its_texts(self):
        for rows in (self.table(), self.table().to_pandas(), self.table().to_polars()):
            millrace.write_table(rows, self.folder / "out.csv")
            self.assertEqual((self.folder / "out.csv").read_text(encoding="utf-8"), TEXT)


if __name__ == "__main__":
    unittest.main()
