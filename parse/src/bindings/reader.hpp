#pragma once

#include "bindings/caller_link.hpp"
#include "bindings/kept_failure.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/millrace.h>
#include <millrace/parse/named_options.hpp>
#include <millrace/parse/read/read_table.hpp>
#include <millrace/parse/write/options.hpp>

#include <atomic>
#include <stop_token>

namespace millrace::detail {

/// The workers that the readers of this process share. Never destroyed, since a stream may be read at exit.
context& shared_context(const context_options& options);

std::int64_t this_process() noexcept;

inline constexpr const char* read_belongs_to_parent =
    "this read was started before a fork, and only the parent can go on with it";

/// The one call that a reader has under way, and the call's results. The job that runs the call shares this object.
struct reader_call {
    enum class kind : std::uint8_t { load, next, split, inspect, list, write };

    explicit reader_call(kind started) noexcept : which{started} {}

    kind which;
    std::optional<table> rows;
    std::vector<split_point> points;
    std::vector<source> files;
    scan_plan plan;
    std::size_t parts = 0; ///< Of a split.
    std::string path;      ///< Of a write.
};

using call_maker = std::function<task<void>(std::shared_ptr<reader_call>)>;

/// Starts the task that `make` returns, unless the call is already pending. Returns the call once it has ended, and
/// null until then. Throws what the task threw.
std::shared_ptr<reader_call> run_call(millrace_reader& reader, reader_call::kind which, const call_maker& make);

} // namespace millrace::detail

struct millrace_reader {
    millrace_reader();

    /// A reader that has no input, and has loaded `rows`.
    static millrace_reader* holding(millrace::table rows);
    void hold(millrace::table rows);

    /// The source, for one more read. Throws usage_error if there is none, or it has been used up.
    millrace::source take_source();
    /// Returns the batches of one more read, or the batches of the imported Arrow stream.
    millrace::async_generator<millrace::batch> take_batches();
    [[nodiscard]] millrace::table_options options_with_hooks() const;

    /// The shared context. Throws usage_error in a forked child whose parent had a read under way.
    millrace::context& workers();

    template <std::invocable Step>
    int guarded(Step step) noexcept {
        try {
            return step();
        } catch (...) {
            return last_failure.keep_current();
        }
    }

    std::optional<millrace::source> from;
    std::optional<millrace::async_generator<millrace::batch>> imported;
    std::vector<millrace::source> inputs;
    std::vector<std::filesystem::path> paths; ///< The inputs that are paths.
    bool has_only_paths = true;
    bool borrows_memory = false;
    bool has_been_read = false;
    millrace::read_settings settings;
    millrace::write_options output;
    std::shared_ptr<millrace::detail::caller_link> caller = std::make_shared<millrace::detail::caller_link>();

    std::stop_source stop;
    /// The first process that ran work. millrace_cancel reads this on any thread.
    std::atomic<std::int64_t> first_process = 0;
    std::int64_t busy_process = 0; ///< The process that `call` and `cursor` belong to.
    std::shared_ptr<millrace::detail::reader_call> call;
    millrace::job<void> running;
    std::shared_ptr<millrace::async_generator<millrace::batch>> cursor; ///< The generator behind millrace_next.
    std::exception_ptr cursor_failure;

    millrace::scan_plan plan;
    std::optional<millrace::table> loaded;
    std::vector<const millrace::reject*> rejects;
    std::vector<millrace::source> listed;
    std::string last_text;
    millrace::detail::kept_failure last_failure;
};
