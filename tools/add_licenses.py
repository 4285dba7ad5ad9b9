"""Add to a wheel the licences of the Debian libraries that it holds: add_licenses.py WHEEL"""
import re
import shutil
import subprocess
import sys
from pathlib import Path

from auditwheel.wheeltools import InWheel

# These are compiled in, so no file of the wheel shows them.
HEADER_ONLY = ["/usr/include/fast_float/fast_float.h", "/usr/include/fmt/format.h"]


def package_of(pattern: str) -> str:
    return subprocess.check_output(["dpkg-query", "--search", pattern], text=True).split(":")[0]


def main(wheel: Path) -> None:
    if not shutil.which("dpkg-query"):
        sys.exit(f"{wheel} is built, but lacks the licences of its libraries, which are looked up with dpkg")
    with InWheel(wheel, wheel) as unpacked:
        # auditwheel has put a hash into each name.
        bundled = ["*/" + re.sub(r"-[0-9a-f]{8}\.so", ".so", path.name) for path in unpacked.glob("millrace.libs/*")]
        folder = next(unpacked.glob("*.dist-info")) / "licenses"
        folder.mkdir(exist_ok=True)
        shutil.copyfile(Path(__file__).resolve().parents[1] / "LICENSE", folder / "millrace")
        for package in map(package_of, HEADER_ONLY + bundled):
            shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / package)
        # Debian's files refer to this text and do not repeat it.
        shutil.copyfile("/usr/share/common-licenses/Apache-2.0", folder / "Apache-2.0")


main(Path(sys.argv[1]).resolve())
