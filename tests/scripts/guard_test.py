"""What the entry points must refuse at compile time: guard_test.py COMPILER...

An owning temporary inside co_await, which g++ 12 miscompiles, and a coroutine as a callback that is never awaited."""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMPILE = [*sys.argv[1:], "-std=c++20", "-fsyntax-only", "-xc++", "-", *(f"-I{ROOT}/{part}/include" for part in ("runtime/base", "runtime", "io", "parse")),
           f"-I{os.environ['MILLRACE_BUILD']}/runtime/base/include"]
OWNING = "[text](auto&&...) { return true; }"
CALLS = [
    f"mr::parallel_for(3, {OWNING})",
    f"mr::parallel_for(std::span{{list}}, {OWNING})",
    f"mr::parallel_for_ranges(3, 1, {OWNING})",
    f"mr::parallel_reduce(3, 0, {OWNING}, std::plus{{}})",
    f"mr::parallel_append(list, 3, {OWNING})",
    f"mr::run_blocking({OWNING})",
    f'mr::fold<mr::line_block>("x", 0, {OWNING}, [](int&, int&&) {{}})',
    "messages.send(message{text})",
    "mr::with_group([text](mr::task_group&) { return mr::yield(); })",
    f"mr::async_condition{{}}.wait(*held, {OWNING})",
    "mr::task_local<local>{}.with(local{text}, mr::yield())",
    "mr::serve(listener{text}, returns<mr::task<void>>{})",
    "mr::serve(mr::tcp_listener{}, [text](mr::tcp_stream) { return mr::yield(); })",
    "mr::read_table(mr::source::ranged(ranges{text}, 1))",
    "mr::write_table(mr::sink::stream(writer{text}), mr::table{})",
    'mr::write_rows("x", std::array{row{text}}, mr::column_member{"text", &row::text})',
    'mr::write_rows("x", list | std::views::transform([text](int) { return row{text}; }), mr::column_member{"text", &row::text})',
    "[](std::string own) -> mr::async_generator<row> { co_yield row{own}; }(text).next()",
    "mr::read_table(mr::source::stream(message{text}))",
]
NEVER_AWAITED = [
    "mr::task_group{}.on_finish(returns<mr::task<char>>{})",
    "mr::job<>{}.on_done(returns<mr::task<short>>{})",
    "mr::executor{}.on_stall(std::chrono::seconds{1}, returns<mr::task<int>>{})",
    "mr::executor{}.on_unhandled_error(returns<mr::task<long>>{})",
    "mr::read_options{}.on_progress = returns<mr::task<float>>{}",
    "mr::read_options{}.on_notice = returns<mr::task<double>>{}",
    'mr::fold<mr::line_block>("x", 0, returns<mr::task<unsigned>>{}, [](int&, int&&) {})',
    'mr::fold<mr::line_block>("x", 0, [](int&, auto&) {}, returns<mr::task<bool>>{})',
    "mr::parallel_for(3, returns<mr::async_generator<int>>{})",
    'mr::parse_file("x", *new lazy_parser)',
]
PROGRAM = """#include <millrace/millrace.hpp>
namespace mr = millrace;
struct message { std::string text; mr::task<std::size_t> read_some(std::span<std::byte>); };
struct other : message {};
struct listener { std::string text; mr::task<int> accept(); };
struct ranges { std::string text; mr::task<std::size_t> read_at(std::uint64_t, std::span<std::byte>); };
struct writer { std::string text; mr::task<void> write_all(std::span<const std::byte>); };
struct local { std::string text; };
extern mr::async_mutex::guard* held;
struct row { std::string text; };
mr::async_generator<row> named_rows(row each) { co_yield each; co_yield mr::moved(each); }
template <class R> struct returns { R operator()(auto&&...) const; };
struct lazy_parser { void parse_lines(const mr::line_block&); mr::task<void> finish(); };
"""


def refusals(calls, reason="g++ 12 corrupts"):
    body = "".join(
        f"mr::task<void> f{n}(std::string text, std::vector<int> list, mr::channel<message>& messages, message named) {{ co_await {call}; }}\n"
        for n, call in enumerate(calls)
    )
    done = subprocess.run(COMPILE, input=PROGRAM + body, capture_output=True, text=True)
    return done.returncode, sum("error: static assertion failed" in line and reason in line for line in done.stderr.splitlines())


macros = subprocess.check_output([*sys.argv[1:], "-dM", "-E", "-xc++", "/dev/null"], text=True)
guarded = "__clang__" not in macros and "__GNUC__ 12" in macros
# The guard fires once for each type, so the last call gets a type of its own.
calls = CALLS[:-1] + [CALLS[-1].replace("message{text}", "other{{text}}")]
assert refusals(calls) == ((1, len(calls)) if guarded else (0, 0)), refusals(calls)
assert refusals(["messages.send(named)", "messages.send(mr::moved(named))", "mr::parallel_for(3, [&](std::size_t) {})"]) == (0, 0)
# This guard too fires once for each type, so each call has a result of its own.
refused = refusals([f"((void)({call}), mr::yield())" for call in NEVER_AWAITED], "is never awaited")
assert refused == (1, len(NEVER_AWAITED)), refused

# A member that cannot be read gives a short message that names it, whether it is listed or described.
for shape, include in (', mr::column_member{"tags", &tagged::labels}', ""), ("", "#include <millrace/describe.hpp>\nBOOST_DESCRIBE_STRUCT(tagged, (), (labels))"):
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as source:  # The compiler quotes lines only from a file.
        print("#include <millrace/millrace.hpp>\n#include <set>\nnamespace mr = millrace;\nstruct tagged { std::set<int> labels; };", include,
              f'auto rows = mr::read_rows<tagged>("x"{shape});', sep="\n", file=source, flush=True)
        message = subprocess.run([source.name if word == "-" else word for word in COMPILE], capture_output=True, text=True).stderr
    assert "tagged::labels" in message and "cell_traits" in message and message.count("error:") == 1 and message.count("\n") < 30, message
print(f"{len(calls) + len(NEVER_AWAITED) + 3} passed")
