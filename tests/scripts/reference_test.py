"""docs/reference.md lists every public name, docs/guarantees.md cites only tests that exist, and every link leads somewhere.

The headers are formatted, so their layout shows what is declared.
"""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TYPE = re.compile(r"(?:class|struct|enum class|concept|using)\s+(?:\[\[\w+\]\]\s+|MILLRACE_API\s+)*(\w+)(?![\w:<]|\s*;)")
FUNCTION = re.compile(r"(?:^|[\s*&])(\w+)\(")
CONSTANT = re.compile(r"inline constexpr [\w:]+ (\w+)")
C_NAME = re.compile(r"^(?:struct|enum) (\w+)(?:;| \{)|^MILLRACE_API [^(]*?(\w+)\(", re.M)
NOT_NAMES = {"requires", "decltype", "sizeof", "noexcept", "static_assert", "operator", "alignas", "explicit"}


def declared_in(line):
    if line.startswith(("/", "#", "}", "template", "requires", "namespace", "friend")) or "operator" in line:
        return None
    found = TYPE.match(line) or CONSTANT.match(line) or FUNCTION.search(line)
    return found[1] if found and found[1] not in NOT_NAMES else None


def public_names(header):
    """Those that stand in namespace millrace itself."""
    namespaces = []
    for line in header.splitlines():
        if opened := re.match(r"namespace ([\w:]+) \{$", line):
            namespaces.append(opened[1])
        elif line.startswith("} // namespace"):
            namespaces.pop()
        elif namespaces == ["millrace"] and line[:1].strip() and (name := declared_in(line)):
            yield name


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def quoted(text):
    return re.findall(r"`([^`\n]+)`", text)


def declared_names():
    """Pairs of a header or a module, and a name in it."""
    for part in ("runtime", "io", "parse"):
        for path in (ROOT / part).glob("**/include/millrace/**/*.hpp"):
            header = path.as_posix().rpartition("/include/millrace/")[2]
            yield from ((header, name) for name in public_names(read(path)))
    for kind, function in C_NAME.findall(read("parse/include/millrace/millrace.h")):
        yield "millrace.h", kind or function
    for module, file in (("millrace", "__init__.py"), ("millrace.dask", "dask.py")):
        exported = re.search(r"__all__ = \[(.*?)\]", read(f"python/millrace/{file}"), re.S)[1]
        yield from ((module, name) for name in re.findall(r"\w+", exported))


def listed_names():
    section = read("docs/reference.md").partition("\n## Every name\n")[2]
    for header, names in re.findall(r"^\| `(.*?)` \|(.*?)\|", section, re.M):
        yield from ((header, name) for name in quoted(names))


def prose_of(page):
    return re.sub(r"^```.*?^```", "", read(page), flags=re.M | re.S)


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    if not anchor or not target.exists():
        return target.exists()
    return anchor in (re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"^#+ (.*)", prose_of(target), re.M))


class Reference(unittest.TestCase):
    def test_names_are_found_in_a_header(self):
        header = "\n".join([
            "namespace millrace {", "class later;", "namespace detail {", "struct hidden {};", "} // namespace detail",
            "class MILLRACE_API shown {", "    void member();", "};", "template <class T>", "task<T> run(T value);",
            "using alias = int;", "inline constexpr int limit = 1;", "inline void shown::member() {}", "} // namespace millrace",
        ])
        self.assertEqual(list(public_names(header)), ["shown", "run", "alias", "limit"])

    def test_every_public_name_is_listed_with_its_header_and_no_other_is(self):
        declared, listed = set(declared_names()), set(listed_names())
        self.assertGreater(len(declared), 100)
        self.assertEqual(sorted(declared - listed), [], "docs/reference.md lacks these")
        self.assertEqual(sorted(listed - declared), [], "docs/reference.md lists these, which are not public there")

    def test_each_invariant_has_a_number_of_its_own_and_is_listed(self):
        sources = {path: read(path) for part in ("runtime", "io", "parse") for path in (ROOT / part).glob("**/*.[ch]pp")}
        stated = [(number, path.name) for path, text in sources.items() for number in re.findall(r"^ */// ([A-Z]\d): ", text, re.M)]
        listed = re.findall(r"^\| ([A-Z]\d) \|.*\| `(.*)` \|$", read("docs/architecture.md"), re.M)
        asserted = {number for text in sources.values() for number in re.findall(r'"([A-Z]\d)"\);', text)}
        self.assertEqual(sorted(stated), sorted(listed), "docs/architecture.md must list each with its file")
        self.assertEqual(sorted(number for number, _ in stated), sorted(dict(stated)), "a number is used twice")
        self.assertEqual(asserted - dict(stated).keys(), set())

    def test_the_guarantees_cite_tests_that_exist(self):
        cited = [text for text in quoted(read("docs/guarantees.md")) if text.endswith((".cpp", ".py", "/")) and text != "tests/"]
        self.assertGreater(len(cited), 10)
        self.assertEqual([path for path in cited if not (ROOT / "tests" / path).exists()], [])

    def test_every_link_between_pages_leads_somewhere(self):
        pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
        links = [(page, link) for page in pages for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page))]
        self.assertGreater(len(links), 100)
        self.assertFalse(leads_somewhere(ROOT / "README.md", "#no-such-title"))
        self.assertEqual([(page.name, link) for page, link in links if not leads_somewhere(page, link)], [])


unittest.main()
