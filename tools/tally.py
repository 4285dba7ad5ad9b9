"""Add up the test cases that meson ran in some build folders: tally.py [--checks PASSED FAILED] FOLDER..."""
import json
import re
import sys
from pathlib import Path

folders = sys.argv[1:]
passed = failed = skipped = 0
if folders[0] == "--checks":
    passed, failed, folders = int(folders[1]), int(folders[2]), folders[3:]


def tests_in(folder):
    """As meson logs them. A script that ./dev runs itself leaves only its output."""
    for log in folder.glob("meson-logs/testlog.json"):
        yield from map(json.loads, log.read_text().splitlines())
    for text in map(Path.read_text, folder.glob("script.log")):
        yield {"name": folder.name, "stdout": text, "result": "OK" if re.search("^OK", text, re.M) else "FAIL"}


for folder in folders:
    for test in tests_in(Path(folder)):
        output = test["stdout"] + test.get("stderr", "")
        skips = re.findall(r"SKIPPED: .*", output)
        if len(folders) == 1:
            print(*(f"{test['name']}: {each.strip()}\n" for each in skips), sep="", end="")
        cases = re.search(r"in (\d+) test cases?\)|^Ran (\d+) tests?|^(\d+) passed", output, re.M)
        if test["result"] == "OK":
            passed += max((int(next(filter(None, cases.groups()))) if cases else 1) - len(skips), 0)
        elif test["result"] != "SKIP":
            failed += 1
        skipped += len(skips)
print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped and len(folders) == 1 else ""))
sys.exit(1 if failed else 0)
