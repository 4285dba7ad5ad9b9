#pragma once

#include "flow/read/pipeline_consumer.hpp"

#include <millrace/parse/read/fold.hpp>

namespace millrace::detail {

/// Lines or records, or the state that a fold made of them.
struct text_product {
    record_plan::listing listed;
    std::unique_ptr<partial_fold> folded;

    [[nodiscard]] std::size_t held_bytes() const noexcept { return listed.bytes; }
};

template <class Block>
concept text_block_type = std::same_as<Block, line_block> || std::same_as<Block, record_block>;

template <text_block_type Block>
class text_reader {
public:
    explicit text_reader(const read_options& options, std::shared_ptr<flow_meter> meter = nullptr) noexcept
        : options_{options}, consumer_{options, std::move(meter)}, rows_left_{options.max_rows} {}

    /// With `into`, call merge_all() instead of next(), and do not set max_rows.
    task<void> open(source from, fold_target<Block>* into = nullptr);
    task<std::optional<Block>> next();
    task<void> merge_all();
    [[nodiscard]] std::optional<text_place> place() noexcept { return consumer_.positions().place(); }
    task<void> close() { return consumer_.close(); }

private:
    const read_options& options_;
    pipeline_consumer<text_product> consumer_;
    std::uint64_t rows_left_;
};

extern template class text_reader<line_block>;
extern template class text_reader<record_block>;

} // namespace millrace::detail
