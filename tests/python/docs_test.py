"""The examples of the Python page."""
import os
import re
import subprocess
import sys

import s3fs

import millrace
import millrace.dask
from object_store import BUCKET, s3_server, storage_options
from samples import ROOT, PackageTest

PAGE = (ROOT / "docs/python.md").read_text()
TRIPS = b"city,fare\nOslo,12.5\nLima,7.25\n"


class Docs(PackageTest):
    def test_the_examples_run_one_after_the_other(self):
        examples = re.findall(r"^```python\n(.*?)^```", PAGE, re.M | re.S)
        self.assertGreater(len(examples), 3)
        self.file(TRIPS, "trips.csv")
        with s3_server() as port:
            access = storage_options(port)
            s3fs.S3FileSystem(**access).pipe({f"{BUCKET}/trips/{year}.csv": TRIPS for year in (2023, 2024)})
            environment = {**os.environ, "S3_URL": access["endpoint_url"]}
            done = subprocess.run([sys.executable, "-c", "\n".join(examples)], cwd=self.folder, env=environment, capture_output=True, text=True, timeout=600)
        self.assertEqual(done.returncode, 0, done.stderr)
        for promised in re.findall(r"^ *print\(.*\) +# (.*)", PAGE, re.M):
            self.assertIn(promised, done.stdout.splitlines())

    def test_the_page_has_every_public_name(self):
        self.assertEqual([name for name in [*millrace.__all__, *millrace.dask.__all__] if not re.search(rf"\b{name}\b", PAGE)], [])
