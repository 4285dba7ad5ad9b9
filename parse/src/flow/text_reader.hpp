#pragma once

#include "flow/session.hpp"
#include "formats/csv/raw_records.hpp"

namespace millrace::detail {

/// Runs on a worker, in parallel, for each block. What it gives is delivered in place of the block.
template <class Block>
using block_mapper = std::function<std::shared_ptr<void>(const Block&)>;

/// Reads line_block or record_block.
template <class Block>
class text_reader {
public:
    explicit text_reader(const read_options& options)
        : session_{options, std::same_as<Block, line_block> ? session::shape::lines : session::shape::records},
          rows_left_{options.max_rows} {}

    void share_meter(std::shared_ptr<pipeline_meter> meter) noexcept { session_.share_meter(std::move(meter)); }

    /// With `map`, use next_mapped(), and no max_rows.
    task<void> open(source from, block_mapper<Block> map = nullptr) {
        co_await session_.open(std::move(from));
        pipeline::stage step = [&rules = session_.rules(),
                                map = std::move(map)](block& records) -> std::shared_ptr<void> {
            auto raw = std::make_shared<raw_records>(records, rules);
            if (raw->layout.size == 0) return nullptr;
            return map ? map(Block{raw, raw->layout}) : raw;
        };
        co_await session_.start(std::move(step));
    }

    task<std::optional<Block>> next() {
        if (rows_left_ == 0) co_return std::nullopt;
        const auto raw = std::static_pointer_cast<raw_records>(co_await session_.next());
        if (!raw) co_return std::nullopt;
        raw->layout.size = std::min<std::uint64_t>(raw->layout.size, rows_left_);
        rows_left_ -= raw->layout.size;
        co_return Block{raw, raw->layout};
    }

    task<std::shared_ptr<void>> next_mapped() { return session_.next(); }
    task<void> close() { return session_.close(); }

private:
    session session_;
    std::uint64_t rows_left_;
};

} // namespace millrace::detail
