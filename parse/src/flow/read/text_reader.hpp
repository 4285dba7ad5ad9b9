#pragma once

#include "flow/read/reading.hpp"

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
        : options_{options}, reading_{options, std::move(meter)}, rows_left_{options.max_rows} {}

    /// With `into`, call merge_all() instead of next(), and do not set max_rows.
    task<void> open(source from, folder<Block>* into = nullptr);
    task<std::optional<Block>> next();
    task<void> merge_all();
    [[nodiscard]] std::optional<text_place> place() noexcept { return reading_.positions().place(); }
    task<void> close() { return reading_.close(); }

private:
    const read_options& options_;
    reading<text_product> reading_;
    std::uint64_t rows_left_;
};

extern template class text_reader<line_block>;
extern template class text_reader<record_block>;

} // namespace millrace::detail
