#pragma once

#include "flow/text_reader.hpp"
#include "formats/csv/converter.hpp"

#include <map>

namespace millrace::detail {

/// Inferred columns that turned out to need a wider type, by their position in the schema.
using widened_columns = std::map<std::size_t, widening>;

/// One pass over a table: plans it, converts its blocks in parallel, and applies the limits on rows
/// and rejects in file order.
class table_pass {
public:
    struct settings {
        column_arena::use memory = column_arena::use::streaming;
        /// If the input can be read again, collect misfits of inferred columns in place of refusing them.
        bool widens = false;
        widened_columns widened; ///< From earlier passes.
        block_mapper<batch> map;
    };

    /// A batch, and what the mapper made of it.
    struct delivery : converted_block {
        std::shared_ptr<void> mapped;
    };

    table_pass(const table_options& options, settings how);

    void share_meter(std::shared_ptr<pipeline_meter> meter) noexcept { session_.share_meter(std::move(meter)); }
    task<void> open(source from);

    /// Null at the end.
    task<std::shared_ptr<delivery>> next();
    task<void> close() { return session_.close(); }

    [[nodiscard]] const schema& described() const noexcept { return *plan_->described; }
    [[nodiscard]] const widened_columns& widened() const noexcept { return how_.widened; }
    /// Whether this pass has widened a column, so that its batches are not to be used.
    [[nodiscard]] bool must_repeat() const noexcept { return must_repeat_; }
    /// Whether this pass could widen a column. The mapper is then not called.
    [[nodiscard]] bool is_survey() const noexcept;

    /// The notices since the last call.
    std::vector<std::string> take_notices() noexcept { return std::exchange(notices_, {}); }

private:
    task<sample> take_sample(std::size_t lines);
    task<void> plan();
    void apply_widenings(table_plan& plan);
    void apply_limits(delivery& part);
    [[nodiscard]] std::shared_ptr<delivery> empty_batch() const;
    void sum_up();

    const table_options& options_;
    settings how_;
    session session_;
    std::shared_ptr<const table_plan> plan_;
    std::vector<std::string> notices_;
    std::exception_ptr too_many_errors_;
    std::uint64_t rows_ = 0;
    std::uint64_t rejects_ = 0;
    std::uint64_t blank_rows_ = 0;
    bool delivered_any_ = false;
    bool must_repeat_ = false;
    bool ended_ = false;
};

} // namespace millrace::detail
