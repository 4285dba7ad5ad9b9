#pragma once

#include "flow/read/kept_batches.hpp"
#include "flow/read/pipeline_consumer.hpp"
#include "flow/read/table_pass.hpp"

namespace millrace::detail {

/// Reads a table, and goes over its source again if the columns' types require another pass.
class table_reader {
public:
    /// Throws usage_error if the options contradict their plan.
    explicit table_reader(const table_options& options, std::shared_ptr<flow_meter> meter = nullptr);

    /// Gets ready to deliver. With `into`, call merge_all() instead of next(), and do not set max_rows. `earlier` is
    /// what another reader has learned of the rows that come before these.
    task<void> open(source from, fold_target<batch>* into = nullptr,
                    std::shared_ptr<const known_columns> earlier = nullptr);
    task<std::optional<batch>> next();
    task<void> merge_all();

    /// Reads the whole table. This replaces open(), next() and merge_all().
    task<void> read_all(source from, table& whole);
    /// Gathers the evidence of every row. This also replaces open(), next() and merge_all().
    task<void> inspect(source from);

    /// Returns what was learned, at the end or after a failure. Null if no input has been opened and nothing was known
    /// before.
    std::shared_ptr<const known_columns> learned();
    [[nodiscard]] const table_options& options() const noexcept { return options_; }

    [[nodiscard]] std::optional<text_place> place() noexcept { return consumer_.positions().place(); }
    task<void> close() { return consumer_.close(); }

private:
    task<void> start(pass_settings how);
    task<std::optional<table_product>> next_product();
    task<void> gather(bool passes_faults);
    task<void> find_missed_columns();
    task<void> look_further();
    task<void> keep_rows(pass_settings how, kept_batches& kept);
    task<std::optional<table_product>> deliver();
    pass_settings next_pass(batch_use use);
    void tell();

    table_options options_;
    pipeline_consumer<table_product> consumer_;
    std::optional<source> from_;
    fold_target<batch>* into_ = nullptr;
    std::shared_ptr<const known_columns> earlier_;
    notice_pool notices_;
    std::optional<table_pass> pass_;
    bool ended_ = false;
};

} // namespace millrace::detail
