#pragma once

#include "flow/table_pass.hpp"

namespace millrace::detail {

/// Reads batches in one pass, after the passes that infer_from_all_rows needs.
class batch_reader {
public:
    explicit batch_reader(const table_options& options) noexcept : options_{options} {}

    /// With `map`, use next_mapped(), and no max_rows.
    task<void> open(source from, block_mapper<batch> map = nullptr);
    task<std::optional<batch>> next();
    task<std::shared_ptr<void>> next_mapped();
    task<void> close();

    /// After open().
    [[nodiscard]] const schema& described() const noexcept { return pass_->described(); }

private:
    task<void> begin_pass(source from, table_pass::settings how);
    task<std::shared_ptr<table_pass::delivery>> next_delivery();

    const table_options& options_;
    std::optional<table_pass> pass_;
};

} // namespace millrace::detail
