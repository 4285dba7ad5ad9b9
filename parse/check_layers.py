"""Refuse an include that breaks the layers of parse/src: check_layers.py SOURCE_FOLDER STAMP

The build runs this. Since a folder may include only those before it, there can be no cycle.
"""
import re
import sys
from pathlib import Path
from typing import Iterator, Optional

LAYERS = ["memory", "simd", "text", "values", "table", "infer", "formats", "reports", "flow", "loader", "bindings"]
# The one file that may name the formats, to choose among them.
REGISTRY = "formats/formats.cpp"
# Logs are delimited text with another way to find the cells, so they are split and converted by the code of CSV.
BUILDS_ON = {"logs": "csv"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
# These only count, so every layer may use them.
COUNTS = re.compile(r"detail/(tally|memory_account)")
WAITS = re.compile(r"coroutine$|fstream$|millrace/(io|runtime)/|millrace/millrace\.hpp")


def format_of(path: str) -> Optional[str]:
    parts = path.split("/")
    return parts[1] if parts[0] == "formats" and len(parts) > 2 else None


def objection(file: str, included: str) -> Optional[str]:
    own, other = file.split("/")[0], included.split("/")[0]
    if own not in LAYERS:
        return f"{own}/ has no place among the layers"
    if ".." in included.split("/"):
        return "an include starts at parse/src"
    if other in LAYERS and LAYERS.index(other) > LAYERS.index(own):
        return f"{own}/ lies below {other}/"
    if format_of(included) not in (None, format_of(file), BUILDS_ON.get(format_of(file) or "")) and file != REGISTRY:
        return "a format is seen only through formats/format.hpp"
    if own in ("memory", "simd", "values", "infer", "formats", "reports") and WAITS.match(included) and not COUNTS.search(included):
        return f"{own}/ has no I/O and no coroutines"
    return None


def objections(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*.[ch]pp")):
        file = path.relative_to(folder).as_posix()
        for included in INCLUDE.findall(path.read_text(encoding="utf-8")):
            if why := objection(file, included):
                yield f"{file} includes {included}, but {why}"


def main(folder: str, stamp: str) -> Optional[str]:
    if found := list(objections(Path(folder))):
        return "\n".join(found)
    if not Path(stamp).exists():  # A newer one would have everything built again.
        Path(stamp).touch()
    return None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
