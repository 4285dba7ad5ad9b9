#include "command_input.hpp"

#include "subcommands.hpp"

#include <millrace/parse/text/escape.hpp>

namespace millrace::cli {

command_input::command_input(const request& asked)
    : options_{asked.options}, inputs_{asked.files}, status_{asked.what->streams && asked.output == "-"},
      is_quiet_{asked.is_quiet}, context_{asked.runtime} {
    options_.on_progress = [this](const progress& now) {
        bytes_done_ = now.bytes_done;
        status_.show(now);
    };
    options_.on_notice = [this](const std::string& notice) { say(notice); };
    if (!asked.trace_file.empty() && !asked.rejects_file.empty() &&
        are_same_file(path_from_utf8(asked.trace_file), path_from_utf8(asked.rejects_file)))
        throw usage_error{"--trace and --rejects name the same file"};
    if (!asked.rejects_file.empty() && !asked.what->writes_segments)
        rejects_.emplace(side_file("--rejects", asked.rejects_file, asked));
    if (!asked.trace_file.empty()) trace_.emplace(context_, side_file("--trace", asked.trace_file, asked));
    leave_out_output(asked.output);
}

std::filesystem::path command_input::side_file(const std::string& flag, const std::string& name, const request& asked) {
    std::filesystem::path path = path_from_utf8(name);
    for (const char* const suffix : {".gz", ".zst", ".xz", ".bz2", ".zip"}) {
        if (name.ends_with(suffix)) throw usage_error{flag + " writes plain text; choose a name without " + suffix};
    }
    if (inputs_.include(path, context_)) throw usage_error{flag + " names the input, which it would overwrite"};
    if (asked.output != "-" && are_same_file(path, path_from_utf8(asked.output)))
        throw usage_error{flag + " and --output name the same file"};
    return path;
}

void command_input::leave_out_output(const std::string& name) {
    const std::filesystem::path path = path_from_utf8(name == "-" ? "/dev/stdout" : name);
    std::error_code missing;
    if (!std::filesystem::is_regular_file(path, missing)) return;
    inputs_.leave_out(path, context_);
    if (inputs_.count() == 1 || !inputs_.include(path, context_)) return;
    say(escape_for_terminal(name) +
        ": the output is also one of the inputs, so its old rows are read too; if they are from an earlier run, "
        "remove it first");
}

void command_input::end_trace() {
    if (trace_) trace_->close();
}

void command_input::say(const std::string& notice) {
    if (!is_quiet_ && said_.insert(notice).second) status_.say(notice);
}

void command_input::take_rejects(std::span<const reject> rejects) {
    reject_count_ += rejects.size();
    if (!rejects_) return;
    std::string lines;
    for (const reject& bad : rejects) (lines += bad.to_json()) += '\n';
    rejects_->write(lines);
}

table_options command_input::for_final_types(std::function<void()> undo) {
    table_options options = options_;
    // Starting over saves a pass for most files, but rejects that have been written cannot be taken back.
    if (undo && !rejects_) {
        options.on_restart = [this, undo = std::move(undo)] {
            reject_count_ = 0;
            undo();
        };
    } else {
        options.infer_from_all_rows = true;
    }
    return options;
}

// The library's own notice gives the count after a clean end with rejects.
void command_input::run(const std::function<void()>& read) {
    try {
        read();
    } catch (const error&) {
        if (reject_count_ != 0) status_.say(std::to_string(reject_count_) + " rejects before the error");
        throw;
    }
    if (options_.on_error != on_error::fail && reject_count_ == 0) say("0 rejects");
    status_.clear();
}

} // namespace millrace::cli
