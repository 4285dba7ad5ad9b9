"""Check that the tests can fail: plant one bug at a time in a copy of the tree, and run the suite that guards it."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COPY = ROOT / "build-planted"
BUGS = [
    ("a lost wake-up", "interleaving", "runtime/src/scheduler/worker.cpp", "if (owner_.may_have_work() || finished", "if (finished"),
    ("a timer that no sleeper watches", "interleaving", "runtime/src/time/timekeeper.cpp", "&& idle_.anyone_asleep()) ring_by", "&& false) ring_by"),
    ("a gate that opens on a waiter", "interleaving", "runtime/src/waits/monitor.cpp", "if (is_gated() && !has_waiters()) {", "if (is_gated()) {"),
    ("a buffer freed at cancel", "io", "runtime/src/waits/external_wait.cpp",
     "static_cast<external_wait&>(self).abort();", "static_cast<external_wait&>(self).complete();"),
    ("a missing generation bump", "text", "parse/include/millrace/parse/detail/checked_storage.hpp",
     "generation_.advance();\n        capacity_ = capacity;", "capacity_ = capacity;"),
    ("an off-by-one at a chunk's edge", "csv", "parse/src/formats/csv/scan/stitcher.cpp",
     "carry_.append(piece.text.view());", "carry_.append(piece.text.view().substr(piece.text.size() != 0));"),
]


def passes(suite):
    program = "tests/interleaving/interleaving-tests" if suite == "interleaving" else f"tests/{suite}-tests"
    subprocess.run(["ninja", "-C", COPY / "build", program], check=True, capture_output=True)
    try:
        return subprocess.run([COPY / "build" / program, "--abort"], capture_output=True, timeout=300).returncode == 0
    except subprocess.TimeoutExpired:
        return False


os.environ["CCACHE_BASEDIR"] = str(COPY)
shutil.rmtree(COPY, ignore_errors=True)
shutil.copytree(ROOT, COPY, ignore=shutil.ignore_patterns(".git", "build", "build-*"))
subprocess.run(["meson", "setup", "build", "-Dtests=true", "-Doptimization=0"], cwd=COPY, check=True, capture_output=True)
missed = 0
for name, suite, path, right, wrong in BUGS:
    source = (ROOT / path).read_text()
    if source.count(right) != 1 or not passes(suite):
        sys.exit(f"cannot plant {name}: {path} has changed, or the {suite} tests fail already")
    (COPY / path).write_text(source.replace(right, wrong))
    caught = not passes(suite)
    (COPY / path).write_text(source)
    print(f"{name}: {'caught' if caught else 'MISSED'} by the {suite} tests", flush=True)
    missed += not caught
sys.exit(missed)
