#include "flow/read/table_reader.hpp"

namespace millrace::detail {

task<std::optional<table_product>> table_reader::next_product() {
    while (!ended_) {
        std::optional<table_product> part;
        if (pass_->wants_more()) part = co_await reading_.next();
        ended_ = !part;
        if (ended_) co_return pass_->finish();
        if (pass_->accept(*part)) co_return part;
    }
    co_return std::nullopt;
}

/// The widening loop. It ends with a pass that is ready to deliver, or with one whose batches were kept.
/// After a misfit a pass goes on only to find the others, so one more usually settles all.
task<void> table_reader::settle_columns(source from, pass_settings how, std::vector<batch>& kept) {
    scheduler& owner = (co_await current_scope{}).owner();
    const pass_kind after_headers = how.kind == pass_kind::headers ? pass_kind::delivering : how.kind;
    bool has_read_headers = false;
    for (;;) {
        pass_.emplace(options_, how.into);
        ended_ = false;
        reading_.start(owner, from, std::make_unique<table_stage>(options_, how, worker_count(owner)));
        std::optional<table_product> opening = co_await reading_.next();
        pass_->accept(*opening);
        const bool keeps = how.kind == pass_kind::keeping;
        if (pass_->kind() == pass_kind::delivering && !keeps) co_return;

        // The pass that delivers gives the rows before a fault, and then meets that again.
        try {
            while (const std::optional<table_product> part = co_await next_product()) {
                if (keeps) kept.emplace_back(part->batch);
                if (pass_->must_repeat()) kept.clear();
            }
        } catch (const parse_error&) {
            if (keeps && (has_read_headers || !pass_->doubts_shared_plan())) throw;
        } catch (const io_error&) {
            if (keeps) throw;
        }
        if (ended_) pass_->require_named_columns();
        has_read_headers = has_read_headers || how.kind == pass_kind::headers;
        const bool starts_over = !has_read_headers && pass_->doubts_shared_plan();
        const bool needs_headers = starts_over || (!has_read_headers && ended_ && pass_->may_have_missed_columns());
        if (keeps && !pass_->must_repeat() && !needs_headers) co_return;
        kept.clear();
        // Only passes over the headers settle the spellings of many files, so every reader ends with the same.
        how.known = starts_over ? nullptr : pass_->learned();
        if (needs_headers) {
            how.kind = pass_kind::headers;
        } else if (how.kind == pass_kind::headers) {
            if (!pass_->has_respelled()) how.kind = after_headers;
        } else if (!keeps && !pass_->needs_another_look()) {
            how.kind = pass_kind::delivering;
        }
        co_await reading_.close();
    }
}

task<void> table_reader::open(source from, folder<batch>* into) {
    std::vector<batch> none;
    pass_settings how;
    how.kind = options_.infer_from_all_rows ? pass_kind::survey : pass_kind::headers;
    how.into = into;
    co_await settle_columns(std::move(from), how, none);
}

task<std::optional<table_product>> table_reader::next_with_notices() {
    const auto tell = [this] {
        for (const std::string& notice : pass_->take_notices()) {
            if (options_.on_notice) options_.on_notice(notice);
        }
    };
    tell();
    std::optional<table_product> part;
    try {
        part = co_await next_product();
    } catch (const parse_error&) {
        tell(); // What was said of a file may explain its fault.
        throw;
    }
    tell();
    co_return part;
}

task<std::optional<batch>> table_reader::next() {
    const std::optional<table_product> part = co_await next_with_notices();
    if (!part) co_return std::nullopt;
    co_return batch{part->batch};
}

task<void> table_reader::merge_all() {
    while (const std::optional<table_product> part = co_await next_with_notices()) {
        if (part->folded) part->folded->merge();
    }
}

task<void> table_reader::read_all(source from, table& whole) {
    std::vector<batch> batches;
    pass_settings how;
    how.kind = pass_kind::keeping;
    co_await settle_columns(std::move(from), how, batches);
    whole = table{pass_->described(), std::move(batches), pass_->take_notices()};
}

} // namespace millrace::detail
