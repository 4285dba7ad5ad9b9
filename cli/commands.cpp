#include "commands.hpp"

#include "json.hpp"
#include "report.hpp"
#include "terminal.hpp"

#include <millrace/millrace.hpp>
#include <millrace/parse/detail/json_printing.hpp>

#include <unordered_set>

namespace millrace::cli {
namespace {

/// What one block adds to the results. Workers make these in parallel, and they are written in order.
struct block_result {
    std::string printed;
    std::string rejects;
    std::size_t reject_count = 0;
    statistics figures;
};

void format_records(block_result& out, const record_block& records) {
    for (const record fields : records) {
        char before = '[';
        for (const slice field : fields) {
            out.printed += std::exchange(before, ',');
            append_json_string(out.printed, field);
        }
        out.printed += "]\n";
    }
}

class runner {
public:
    explicit runner(const request& asked)
        : asked_{asked}, options_{asked.options},
          from_{asked.file == "-" ? source::descriptor(0) : source{path_from_utf8(asked.file)}},
          status_{asked.what != request::command::stats}, context_{asked.runtime} {
        options_.on_progress = [this](const progress& now) {
            bytes_done_ = now.bytes_done;
            status_.show(now);
        };
        // A second attempt repeats the first one's notices.
        options_.on_notice = [this](const std::string& notice) {
            if (said_.insert(notice).second) status_.say(notice);
        };
        if (asked.rejects_file.empty()) return;
        std::error_code either_is_missing;
        if (std::filesystem::equivalent(path_from_utf8(asked.rejects_file),
                                        asked.file == "-" ? "/dev/stdin" : path_from_utf8(asked.file),
                                        either_is_missing)) {
            throw usage_error{"--rejects names the input, which it would overwrite"};
        }
        rejects_.emplace(path_from_utf8(asked.rejects_file));
    }

    void print_records() { read<record_block>(format_records); }

    // Printed rows cannot be taken back, so the types are checked against the whole file first.
    void print_rows() {
        options_.infer_from_all_rows = true;
        read_table([](block_result& out, const batch& rows) { out.printed = detail::as_json_lines(rows); });
    }

    void print_stats() {
        const auto began = std::chrono::steady_clock::now();
        const auto count = [](block_result& out, const batch& rows) { out.figures.add(rows); };
        // Most files need no widening, so first try a single pass, where a misfit is sure to be seen.
        options_.infer_from_all_rows = options_.on_error != on_error::fail;
        statistics figures;
        try {
            figures = read_table(count);
        } catch (const parse_error& fault) {
            if (fault.kind() != fault_kind::inferred_type || asked_.file == "-" ||
                !std::filesystem::is_regular_file(path_from_utf8(asked_.file)))
                throw;
            options_.infer_from_all_rows = true;
            figures = read_table(count);
        }
        status_.clear();
        out_.write(asked_.json ? figures.to_json() + '\n'
                               : format_report(figures, bytes_done_, std::chrono::steady_clock::now() - began));
    }

private:
    template <class Block, class Step>
    statistics read(Step step) {
        const auto write = [this](block_result& total, block_result&& part) {
            out_.write(part.printed);
            if (rejects_) rejects_->write(part.rejects);
            reject_count_ += part.reject_count;
            total.figures.add(std::move(part.figures));
        };
        const block_result nothing;
        return context_.block_on(fold<Block>(from_, nothing, step, write, options_)).figures;
    }

    template <class Step>
    statistics read_table(Step step) {
        const auto with_rejects = [this, step](block_result& out, const batch& rows) {
            step(out, rows);
            out.reject_count = rows.rejects().size();
            for (const reject& bad : rejects_ ? rows.rejects() : std::span<const reject>{})
                append_json_line(out.rejects, bad);
        };
        // The library's own notice gives the count after a clean end with rejects.
        const auto say_count = [this](const char* when) { status_.say(std::to_string(reject_count_) + when); };
        try {
            statistics figures = read<batch>(with_rejects);
            if (options_.on_error != on_error::fail && reject_count_ == 0) say_count(" rejects");
            return figures;
        } catch (const error&) {
            if (reject_count_ != 0) say_count(" rejects before the error");
            throw;
        }
    }

    const request& asked_;
    table_options options_;
    source from_;
    output out_;
    std::optional<output> rejects_;
    status_line status_;
    std::unordered_set<std::string> said_;
    std::uint64_t bytes_done_ = 0;
    std::uint64_t reject_count_ = 0;
    context context_;
};

} // namespace

void run(const request& asked) {
    runner command{asked};
    switch (asked.what) {
    case request::command::stats: command.print_stats(); break;
    case request::command::rows: command.print_rows(); break;
    case request::command::records: command.print_records(); break;
    }
}

} // namespace millrace::cli
