#include "flow/batch_reader.hpp"

namespace millrace::detail {
namespace {

/// Reads on to the end or the first fault, which the pass that delivers will meet again.
task<void> survey(table_pass& pass) {
    try {
        while (co_await pass.next()) {}
    } catch (const parse_error&) { // NOLINT(bugprone-empty-catch)
    } catch (const io_error&) {    // NOLINT(bugprone-empty-catch)
    }
}

} // namespace

task<void> batch_reader::begin_pass(source from, table_pass::settings how) {
    co_await close();
    pass_.emplace(options_, std::move(how));
    co_await pass_->open(std::move(from));
}

task<void> batch_reader::open(source from, block_mapper<batch> map) {
    table_pass::settings how;
    how.widens = options_.infer_from_all_rows;
    for (;;) {
        how.map = map;
        co_await begin_pass(from, how);
        if (!pass_->is_survey()) co_return;
        co_await survey(*pass_);
        // Whole numbers that were fine as integers may not be as floats, so that needs another look.
        how.widens = pass_->must_repeat() && std::ranges::any_of(pass_->widened(), [](const auto& each) {
                         return each.second.type == type_id::float64;
                     });
        how.widened = pass_->widened();
    }
}

task<std::shared_ptr<table_pass::delivery>> batch_reader::next_delivery() {
    const auto tell = [this] {
        for (const std::string& notice : pass_->take_notices()) {
            if (options_.on_notice) options_.on_notice(notice);
        }
    };
    tell();
    auto part = co_await pass_->next();
    tell();
    co_return part;
}

task<std::optional<batch>> batch_reader::next() {
    const auto part = co_await next_delivery();
    if (!part) co_return std::nullopt;
    co_return batch{part->batch};
}

task<std::shared_ptr<void>> batch_reader::next_mapped() {
    while (const auto part = co_await next_delivery()) {
        if (part->mapped) co_return part->mapped;
    }
    co_return nullptr;
}

task<void> batch_reader::close() {
    if (pass_) co_await pass_->close();
}

} // namespace millrace::detail
