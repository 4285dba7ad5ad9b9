#pragma once

#include "flow/read/reading.hpp"
#include "flow/read/table_pass.hpp"

namespace millrace::detail {

/// Reads a table, in as many passes as it takes to settle the columns.
class table_reader {
public:
    /// The options must outlive it.
    explicit table_reader(const table_options& options, std::shared_ptr<flow_meter> meter = nullptr) noexcept
        : options_{options}, reading_{options, std::move(meter)} {}

    /// Gets ready to deliver. With `into`, use merge_all(), and no max_rows.
    task<void> open(source from, folder<batch>* into = nullptr);
    task<std::optional<batch>> next();
    task<void> merge_all();

    /// In place of all of the above: the batches of the first pass that met no misfit.
    task<void> read_all(source from, table& whole);

    task<void> close() { return reading_.close(); }

private:
    task<void> settle_columns(source from, pass_settings how, std::vector<batch>& kept);
    task<std::optional<table_product>> next_product();
    task<std::optional<table_product>> next_with_notices();

    const table_options& options_;
    reading<table_product> reading_;
    std::optional<table_pass> pass_;
    bool ended_ = false;
};

} // namespace millrace::detail
