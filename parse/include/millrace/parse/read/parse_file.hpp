#pragma once

#include <millrace/detail/plain_function.hpp>
#include <millrace/parse/read/read_text.hpp>

#include <chrono>
#include <memory>

namespace millrace {

/// parse_lines returns void, or a bool that is false to stop. clear() and finish() are called if they exist.
template <class Parser>
concept line_parser = requires(Parser& parser, const line_block& lines) { parser.parse_lines(lines); };

enum class parse_state : std::uint8_t { waiting, parsing, finishing, done, cancelled, failed };

struct parse_status {
    parse_state state = parse_state::waiting;
    millrace::progress progress;
    /// The read, decode and split times are summed over the workers that run ahead.
    std::chrono::nanoseconds read_time{};
    std::chrono::nanoseconds decode_time{};
    std::chrono::nanoseconds split_time{};
    std::chrono::nanoseconds parse_time{};  ///< In clear() and parse_lines().
    std::chrono::nanoseconds finish_time{}; ///< In finish().
};

class parse_monitor;

namespace detail {

struct parse_record;

struct parser_calls {
    plain_function<void()> clear;
    std::function<bool(const line_block&)> parse_lines;
    plain_function<void()> finish;
};

MILLRACE_API task<void> run_parser(source from, parser_calls parser, read_options options, parse_monitor watched);

} // namespace detail

/// Lets any thread watch the progress of the parse_file call that is given this monitor. Copies share one status.
class MILLRACE_API parse_monitor {
public:
    parse_monitor();
    parse_monitor(const parse_monitor&) = default; // There is no move, so no monitor is ever empty.
    parse_monitor& operator=(const parse_monitor&) = default;

    [[nodiscard]] parse_status status() const;

private:
    friend task<void> detail::run_parser(source from, detail::parser_calls parser, read_options options,
                                         parse_monitor watched);
    std::shared_ptr<detail::parse_record> record_;
};

/// Calls `parser.clear()`, then `parser.parse_lines(block)` for each block, one at a time and in file
/// order, then `parser.finish()`, also after an early stop. Other workers read, decode and split ahead.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: the parser must outlive the task. No call of the parser is running when the task ends.
/// Cancel:   stops between blocks, and finish() is not called.
/// Throws:   as read_lines; what the parser threw.
template <line_parser Parser>
task<void> parse_file(source from, Parser& parser, read_options options = {}, const parse_monitor& watched = {}) {
    detail::parser_calls calls;
    if constexpr (requires { parser.clear(); }) calls.clear = [&parser]() -> decltype(auto) { return parser.clear(); };
    if constexpr (requires { parser.finish(); })
        calls.finish = [&parser]() -> decltype(auto) { return parser.finish(); };
    calls.parse_lines = [&parser](const line_block& lines) {
        if constexpr (std::is_void_v<decltype(parser.parse_lines(lines))>) {
            parser.parse_lines(lines);
            return true;
        } else {
            return static_cast<bool>(parser.parse_lines(lines));
        }
    };
    return detail::run_parser(std::move(from), std::move(calls), std::move(options), watched);
}

} // namespace millrace
