#include "command_input.hpp"
#include "interruption.hpp"
#include "subcommands.hpp"

#include <millrace/parse/read/read_table.hpp>
#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/write/segment_writer.hpp>
#include <millrace/runtime/cancellation.hpp>
#include <millrace/runtime/result.hpp>
#include <millrace/runtime/timer.hpp>

#include <map>

namespace millrace::cli {
namespace {

using namespace std::chrono_literals;

// A commit waits for the device three times. These bound how often that happens, and how much a crash makes us redo.
constexpr auto least_between_commits = 20ms;
constexpr auto most_between_commits = 500ms;

/// Commits whenever the reader has caught up, and now and then during a backlog.
class shipment {
public:
    explicit shipment(segment_writer out) noexcept : out_{std::move(out)} {}

    task<void> run(source from, table_options options) {
        options.resume = out_.position();
        async_generator<batch> batches = read_batches(std::move(from), std::move(options));
        while (const std::optional<batch> rows = co_await batches.next()) {
            const bool has_caught_up = rows->row_count() == 0 && rows->rejects().empty();
            if (has_caught_up) co_await sleep_until(committed_at_ + least_between_commits);
            // A write or a commit that was cancelled would cost the rows since the last commit.
            co_await shield(write(*rows, has_caught_up || now() - committed_at_ >= most_between_commits));
        }
    }

    /// However run() has ended, the rows that the writer has taken are good.
    task<void> close() {
        if (uncommitted_) co_await out_.commit(*uncommitted_);
        co_await out_.close();
    }

private:
    task<void> write(batch rows, bool commits) {
        uncommitted_.reset(); // After a failure, the writer takes no commit.
        co_await out_.write(rows);
        if (commits) {
            co_await out_.commit(rows.position());
            committed_at_ = now();
        } else {
            uncommitted_ = rows.position();
        }
    }

    segment_writer out_;
    std::optional<position> uncommitted_;
    std::chrono::steady_clock::time_point committed_at_;
};

source followed_source(const request& asked) {
    follow_options options;
    options.once = asked.once;
    options.reports_idle = true;
    for (const std::string& own : {asked.output, asked.rejects_file, asked.trace_file}) {
        if (!own.empty()) options.left_out.push_back(path_from_utf8(own));
    }
    std::vector<std::filesystem::path> paths;
    for (const std::string& each : asked.files) {
        if (each == "-") throw usage_error{"standard input cannot be followed, since it has no position to go back to"};
        paths.push_back(path_from_utf8(each));
        if (!asked.rejects_file.empty() && are_same_file(paths.back(), path_from_utf8(asked.rejects_file)))
            throw usage_error{"--rejects names the input"};
    }
    return source::follow_all(std::move(paths), std::move(options));
}

task<void> ship(command_input& input, const request& asked, std::optional<shipment>& under_way) {
    const source from = followed_source(asked);
    segment_options writing{asked.writing};
    writing.segment_bytes = asked.segment_bytes.value_or(writing.segment_bytes);
    writing.segment_age = asked.segment_age.value_or(writing.segment_age);
    writing.rejects = path_from_utf8(asked.rejects_file);
    writing.on_notice = [&input](const std::string& notice) { input.say(notice); };
    segment_writer out = co_await segment_writer::open(path_from_utf8(asked.output), writing);
    table_options options = input.options();
    options.allow_schema_change = true;
    if (asked.is_quiet) options.on_notice = nullptr; // The library then prints only what is lost.
    co_await under_way.emplace(std::move(out)).run(from, options);
}

void follow(command_input& input, const request& asked) {
    if (asked.output == "-") throw usage_error{"--output names a folder for follow; use rows to print them"};
    if (!asked.options.resume.is_start())
        throw usage_error{"follow takes no --resume, since its folder has the position"};
    std::optional<shipment> under_way;
    std::exception_ptr failure;
    try {
        run_until_signal(input.runtime(), ship(input, asked, under_way));
    } catch (...) {
        failure = std::current_exception();
    }
    if (under_way) {
        const result<void> closed = input.runtime().block_on(as_result(under_way->close()));
        if (!failure) failure = closed.error();
    }
    if (failure) std::rethrow_exception(failure);
}

std::chrono::nanoseconds as_duration(const std::string& text) {
    const std::map<std::string, double> seconds_in{{"ms", 0.001}, {"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}};
    const std::size_t unit = std::min(text.find_first_not_of("0123456789."), text.size());
    const auto scale = seconds_in.find(text.substr(unit));
    const double seconds =
        scale == seconds_in.end() ? 0 : parse_as<double>(text.substr(0, unit)).value_or(0) * scale->second;
    if (seconds < 1e-3 || seconds > 1e9) throw usage_error{"--segment-age takes a time such as 500ms, 30s, 5m or 1h"};
    return std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>{seconds});
}

std::uint64_t as_segment_bytes(const std::string& text) {
    read_settings parsed;
    find_read_option("max_inflated_bytes").set(parsed, text, "--segment-bytes");
    return parsed.options.max_inflated_bytes;
}

constexpr auto follow_flags = std::to_array<named_option<request>>({
    {"once", option_value::boolean, "", "End at the present end of the inputs",
     [](request& to, const std::string& /*text*/) { to.once = true; }, option_use::off_by_default},
    {"segment_bytes", option_value::size, "SIZE", "Roll a segment at this size (default: 128M)",
     [](request& to, const std::string& text) { to.segment_bytes = as_segment_bytes(text); }},
    {"segment_age", option_value::text, "TIME", "Roll a segment at this age, such as 30s or 5m (default: 1m)",
     [](request& to, const std::string& text) { to.segment_age = as_duration(text); }},
});

} // namespace

const subcommand follow_command{
    .name = "follow",
    .help = "Turn growing logs into files of typed rows, exactly once across any crash",
    .run = follow,
    .output_help = "A folder for the segments, which are JSON Lines by default, and for the position",
    .own_flags = follow_flags,
    .writes_segments = true,
};

} // namespace millrace::cli
