#include "flow/read/table_reader.hpp"

#include "flow/read/plan_data.hpp"
#include "formats/member_patterns.hpp"

namespace millrace::detail {

table_reader::table_reader(const table_options& options, std::shared_ptr<flow_meter> meter)
    : options_{with_plan_applied(options)}, consumer_{options_, std::move(meter)}, earlier_{planned_columns(options_)} {
}

task<void> table_reader::start(pass_settings how) {
    scheduler& owner = (co_await current_scope{}).owner();
    co_await consumer_.close();
    pass_.reset();
    notices_.start_over();
    ended_ = false;
    earlier_ = how.earlier;
    const auto typing = std::make_shared<table_typing>(options_, std::move(how));
    consumer_.start(owner, *from_, std::make_unique<table_stage>(typing, worker_count(owner)));
    const std::optional<table_product> first = co_await consumer_.next();
    pass_.emplace(typing, *first, notices_, consumer_.positions(), consumer_.limits());
}

pass_settings table_reader::next_pass(batch_use use) {
    pass_settings how;
    how.earlier = learned();
    how.use = use;
    if (use == batch_use::delivered) how.into = into_;
    return how;
}

std::shared_ptr<const known_columns> table_reader::learned() { return pass_ ? pass_->learned() : earlier_; }

task<std::optional<table_product>> table_reader::next_product() {
    while (!ended_) {
        std::optional<table_product> part;
        if (pass_->wants_more()) part = co_await consumer_.next();
        ended_ = !part;
        if (ended_) co_return pass_->finish();
        if (pass_->accept(*part)) co_return part;
    }
    co_return std::nullopt;
}

/// Runs a pass that uses no batches. With `passes_faults`, a fault in the input just ends this pass: the delivering
/// pass will give the rows before the fault, and then meet the fault again.
task<void> table_reader::gather(bool passes_faults) {
    for (;;) {
        std::optional<table_product> part;
        try {
            if (pass_->wants_more()) part = co_await consumer_.next();
        } catch (const parse_error&) {
            if (!passes_faults) throw;
            co_return;
        } catch (const io_error&) {
            if (!passes_faults) throw;
            co_return;
        }
        if (!part) break;
        pass_->accept(*part);
    }
    pass_->finish();
    if (!pass_->typing().how.is_thorough) pass_->require_named_columns();
}

task<void> table_reader::find_missed_columns() {
    pass_settings how = next_pass(batch_use::none);
    how.reads_rows = false;
    notice_pool said = notices_;
    co_await start(std::move(how));
    co_await gather(true);
    notices_ = std::move(said);
}

/// Runs the further passes that are needed after a first pass that did not deliver.
task<void> table_reader::look_further() {
    co_await gather(true);
    if (!pass_->typing().how.reads_rows && pass_->learner().has_undecided_column()) {
        pass_settings all_rows;
        co_await start(std::move(all_rows));
        co_await gather(true);
    }
    while (pass_->typing().how.reads_rows && pass_->learner().may_lack_digits) {
        pass_settings again = next_pass(batch_use::none);
        co_await start(std::move(again));
        co_await gather(true);
    }
    if (pass_->may_have_missed_columns()) co_await find_missed_columns();
}

task<void> table_reader::open(source from, fold_target<batch>* into, std::shared_ptr<const known_columns> earlier) {
    from_ = std::move(from);
    into_ = into;
    if (earlier) earlier_ = std::move(earlier);
    pass_settings how = next_pass(batch_use::delivered);
    how.may_look_first = true;
    how.may_restart = static_cast<bool>(options_.on_restart);
    co_await start(std::move(how));
    if (pass_->typing().how.use == batch_use::none) {
        co_await look_further();
        pass_->tell_of_columns();
        tell();
        pass_settings delivering = next_pass(batch_use::delivered);
        co_await start(std::move(delivering));
    }
    if (!pass_->typing().how.may_restart && !pass_->has_many_inputs()) pass_->tell_of_columns();
}

void table_reader::tell() {
    for (const std::string& notice : notices_.take()) {
        if (options_.on_notice) options_.on_notice(notice);
    }
}

// Notices are held until the end if they may turn out to be untrue, or if more inputs may raise them too.
task<std::optional<table_product>> table_reader::deliver() {
    for (;;) {
        const table_typing& typing = pass_->typing();
        const bool tells_at_once = !typing.how.may_restart && (!pass_->has_many_inputs() || typing.changes_schema());
        if (tells_at_once) tell();
        std::optional<table_product> part;
        try {
            part = co_await next_product();
        } catch (const parse_error&) {
            pass_->tell_of_columns(); // A notice about a file may explain its fault.
            tell();
            throw;
        }
        if (part && !ended_) {
            if (tells_at_once && std::exchange(pass_->learner().has_changed, false)) pass_->tell_of_columns();
            if (tells_at_once) tell();
            co_return part;
        }
        pass_->require_named_columns();
        if (!pass_->must_restart()) {
            pass_->tell_of_columns();
            tell();
            co_return part;
        }
        pass_settings again = next_pass(batch_use::delivered);
        again.may_restart = true;
        co_await consumer_.close();
        options_.on_restart();
        co_await start(std::move(again));
    }
}

task<std::optional<batch>> table_reader::next() {
    const std::optional<table_product> part = co_await deliver();
    if (!part) co_return std::nullopt;
    co_return with_members_spread(batch{part->batch}, options_.columns);
}

task<void> table_reader::merge_all() {
    while (const std::optional<table_product> part = co_await deliver()) {
        if (part->folded) part->folded->merge();
    }
}

/// Leaves in `kept` the rows of the columns that `how` asks for, with their final types.
task<void> table_reader::keep_rows(pass_settings how, kept_batches& kept) {
    for (;;) {
        const std::unordered_set<std::string> only = how.only;
        kept.clear();
        co_await start(std::move(how));
        const bool was_whole = keeps_rows_whole(pass_->learner().table());
        while (const std::optional<table_product> part = co_await next_product()) kept.add(part->batch);
        if (pass_->needs_full_sample()) {
            how = pass_->typing().how;
            how.may_sample_briefly = false;
            consumer_.keep_progress();
            continue;
        }
        pass_->require_named_columns();
        const bool is_unusable = pass_->has_unread_cells() || was_whole != keeps_rows_whole(pass_->learner().table());
        if (!is_unusable) co_await kept.widen(pass_->learner(), options_);
        const std::unordered_set<std::string> stale{pass_->learner().stale.begin(), pass_->learner().stale.end()};
        if (!is_unusable && stale.empty()) co_return;
        if (!pass_->typing().can_read_again) throw pass_->learner().refusal_to_go_back();

        how = next_pass(batch_use::kept);
        how.only = only;
        // A column that is skipped cannot cause a row to be rejected, so with on_error every column must be read to get
        // the same rows.
        if (is_unusable || !only.empty() || options_.on_error != on_error::fail ||
            options_.unknown_columns == unknown_columns::fail)
            continue;
        how.only = stale;
        kept_batches again;
        notice_pool said = notices_;
        co_await keep_rows(std::move(how), again);
        notices_ = std::move(said);
        co_await kept.widen(pass_->learner(), options_);
        // If a file has grown in the meantime, the row counts differ, and then the whole table is read once more.
        if (again.row_count() == kept.row_count()) co_return co_await kept.replace(stale, again);
        how = next_pass(batch_use::kept);
    }
}

task<void> table_reader::read_all(source from, table& whole) {
    from_ = std::move(from);
    kept_batches kept;
    pass_settings how = next_pass(batch_use::kept);
    // A brief sample relies on the rows after it being decoded, and on a second start that costs little.
    how.may_sample_briefly = !how.earlier && !options_.byte_range && options_.resume.is_start() &&
                             options_.max_rows == unlimited && !is_distant(*from_);
    co_await keep_rows(std::move(how), kept);
    pass_->tell_of_columns();
    if (pass_->may_have_missed_columns()) {
        co_await find_missed_columns();
        co_await kept.widen(pass_->learner(), options_);
    }
    whole = with_members_spread(table{*pass_->described(), kept.batches(), notices_.take()}, options_.columns);
}

task<void> table_reader::inspect(source from) {
    from_ = std::move(from);
    pass_settings how = next_pass(batch_use::none);
    how.is_thorough = true;
    co_await start(std::move(how));
    co_await gather(false);
    pass_->tell_of_columns();
    if (pass_->may_have_missed_columns()) co_await find_missed_columns();
    tell();
}

} // namespace millrace::detail
