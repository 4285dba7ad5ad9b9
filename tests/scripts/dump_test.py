"""A dump from an optimised program names the jobs, the lock and the line of every await, with g++ and with clang.
So does the gdb script, from a core file.

dump_test.py COMPILER, which is the one that built the library."""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["MILLRACE_BUILD"])
SOURCE = ROOT / "tests/runtime/deadlock.cpp"
INCLUDES = [f"-I{each}" for each in (ROOT / "runtime/include", ROOT / "runtime/base/include", BUILD / "runtime/base/include")]


def lines_marked(word):
    return [number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(f"// {word}")]


def check_dump(text):
    assert re.search(r'cycle: job \d+ "rent" waits for job \d+ "refund", which waits for job \d+ "rent"', text), text
    for name in ("rent", "refund"):
        assert re.search(rf'waits for a lock held by job \d+ "{name}"', text), text
    for function, line in zip(("credit", "transfer", "pay"), lines_marked("awaits"), strict=True):
        assert len(re.findall(rf"{function}\(.*\) at \S*deadlock\.cpp:{line}\n", text)) == 2, (function, text)
    for line in lines_marked("spawns"):
        assert re.search(rf"spawned at \S*deadlock\.cpp:{line}\n", text), text
    assert re.search(r'job \d+ "audit", waiting, background', text), text
    assert re.search(r'waits for the jobs that it comes after: job \d+ "rent"', text), text
    assert re.search(r'waits for the jobs of a group: job \d+ "audit"', text), text


def gdb(*arguments):
    result = subprocess.run(["gdb", "-nx", "-batch", *arguments], capture_output=True, text=True, timeout=120)
    return result.stdout + result.stderr


def check_core(program):
    """Gives the number of checks that it could make."""
    core = program.with_suffix(".core")
    log = gdb("-ex", "run abort", "-ex", f"generate-core-file {core}", program) if shutil.which("gdb") else "it is not installed"
    if not core.exists():
        print(f"SKIPPED: gdb cannot make a core file: {log}")
        return 0
    check_dump(gdb("-x", ROOT / "packaging/millrace-gdb.py", "-ex", "millrace-dump", program, core))
    core.unlink()
    return 1


passed = 0
with tempfile.TemporaryDirectory() as folder:
    # Another compiler can link the library only if both use the system's C++ runtime.
    is_systems = Path(shutil.which(sys.argv[1])).resolve().is_relative_to("/usr")
    for compiler in ("g++", "clang++-19") if is_systems else (sys.argv[1],):
        if not shutil.which(compiler):
            print(f"SKIPPED: {compiler} is not installed")
            continue
        program = Path(folder) / Path(compiler).name
        library = BUILD / "runtime/libmillrace-runtime.a"
        subprocess.run([compiler, "-std=c++20", "-O2", "-pthread", *INCLUDES, SOURCE, library, "-o", program], check=True)
        check_dump(subprocess.run([program], check=True, capture_output=True, text=True, timeout=60).stdout)
        passed += 1 + check_core(program)
print(f"{passed} passed")
