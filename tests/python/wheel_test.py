"""The wheel needs nothing but Python and the system's C and C++ libraries."""
import os
import re
import subprocess
import sys
import zipfile

import millrace
from samples import ROOT, PackageTest

PROGRAM = """
import gzip, io, millrace
print(len(millrace.read_table(io.BytesIO(gzip.compress(b"n\\n1\\n2\\n")))))
print(open("/proc/self/maps").read())
"""


class Wheel(PackageTest):
    def setUp(self):
        super().setUp()
        self.wheel = os.environ.get("MILLRACE_WHEEL") or self.skip("there is no wheel; ./dev test python builds one")

    def test_it_installs_and_runs_in_a_fresh_environment_with_no_programs_at_hand(self):
        python = self.folder / "fresh/bin/python"
        for command in ([sys.executable, "-m", "venv", "--without-pip", "fresh"], [sys.executable, "-m", "pip", "--python", python, "install", "--no-index", self.wheel]):
            subprocess.run(command, env={"PATH": ""}, cwd=self.folder, check=True, capture_output=True)
        said = subprocess.run([python, "-c", PROGRAM], env={"PATH": ""}, cwd=self.folder, check=True, capture_output=True, text=True).stdout
        self.assertEqual(said.split()[0], "2")
        from_outside = {os.path.basename(path) for path in re.findall(r"/\S+\.so\S*", said) if not path.startswith((sys.base_prefix, str(self.folder)))}
        self.assertIn("libc.so.6", from_outside)
        self.assertEqual([name for name in from_outside if not re.match(r"ld-|lib(c|m|z|dl|rt|util|pthread|gcc_s|stdc\+\+)\.so", name)], [])

    def test_it_has_its_types_and_the_licences_of_its_libraries(self):
        with zipfile.ZipFile(self.wheel) as wheel:
            names = "\n".join(wheel.namelist())
        for wanted in ("millrace/py.typed", "licenses/millrace", "licenses/liburing"):
            self.assertIn(wanted, names)

    def test_the_conda_recipe_has_the_same_version(self):
        self.assertIn(f"  version: {millrace.__version__}\n", (ROOT / "packaging/conda/recipe.yaml").read_text())
