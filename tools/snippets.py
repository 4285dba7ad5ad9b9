"""Print the C++ blocks of the README and the docs as one program.

Includes go to the top, and each page into a namespace of its own. Running it runs the README's program or,
with any argument, the tutorial's.
"""
import re
import sys
from pathlib import Path

MAIN = "int main(int count, char**) { count == 1 ? page_readme::run_main() : page_tutorial::run_main(); }"
includes, blocks = {"#include <millrace/millrace.hpp>"}, []
root = Path(__file__).resolve().parents[1]
for path in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
    text = path.read_text(encoding="utf-8")
    for block in re.finditer(r"^```cpp\n(.*?)^```", text, re.M | re.S):
        includes.update(re.findall(r"^#include .*", block[1], re.M))
        body = re.sub(r"^#include .*", "", block[1], flags=re.M).replace("int main()", "void run_main()")
        # A function that a snippet only declares must not stop the link.
        body = re.sub(r"^(?=void \w+\(.*\);( //.*)?$)", "[[gnu::weak]] ", body, flags=re.M)
        line = text.count("\n", 0, block.start(1)) + 1
        placed = f'#line {line} "{path.name}"\n{body}'
        # A template of the library can be specialised only from the global namespace.
        blocks.append(placed if "template <>" in body else f'namespace page_{path.stem.replace("-", "_").lower()} {{\n{placed}}}')
if not blocks:
    sys.exit("no C++ blocks found")
print(*sorted(includes), "namespace mr = millrace;", "using namespace std::chrono_literals;", *blocks, MAIN, sep="\n")
