"""Run clang-tidy on every source file of a build folder: tidy.py FOLDER

A file is skipped if it has passed before with the same flags, checks and included text.
"""
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(sys.argv[1]).resolve()
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "millrace/tidy"
TOOL = "clang-tidy-19"
SETTINGS = subprocess.check_output([TOOL, "--version"]) + b"".join(path.read_bytes() for path in sorted(ROOT.glob("*/.clang-tidy")) + [ROOT / ".clang-tidy"])


def check(entry):
    flags = [word for word in shlex.split(entry["command"]) if word.startswith(("-I", "-D", "-std", "-pthread", "-isystem"))]
    # With comments and macros, which checks and NOLINT depend on.
    text = subprocess.check_output(["clang++-19", "-E", "-C", "-dD", *flags, entry["file"]], cwd=BUILD)
    stamp = PASSED / hashlib.sha256(SETTINGS + text).hexdigest()
    if stamp.exists():
        return True
    done = subprocess.run([TOOL, "--quiet", f"--config-file={ROOT}/.clang-tidy", f"--header-filter=^({re.escape(str(ROOT))}|\\.\\.)/", entry["file"], "--", *flags], cwd=BUILD, capture_output=True, text=True)
    if done.returncode == 0:
        stamp.touch()
    else:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


PASSED.mkdir(parents=True, exist_ok=True)
# The first is made from the docs, and the second is the library once more.
entries = {entry["file"]: entry for entry in json.loads((BUILD / "compile_commands.json").read_text()) if not re.search("snippets|explored-", entry["file"])}
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    results = list(pool.map(check, entries.values()))
print(f"clang-tidy: {results.count(False)} of {len(results)} files have findings")
sys.exit(0 if results and all(results) else 1)
