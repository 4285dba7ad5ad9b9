#include "flow/write/row_gatherer.hpp"

#include "table/batch_data.hpp"

namespace millrace::detail {
namespace {

/// The estimate includes a batch's own overhead, since many tiny batches may wait in one piece.
std::size_t estimate_bytes(const row_range& range) {
    std::size_t bytes = 3 * range.count + sizeof(batch_data);
    for (std::size_t index = 0; index < range.rows.column_count(); ++index)
        bytes += estimate_text_bytes(range.rows.column(index), range.first, range.count) + sizeof(column);
    return bytes;
}

} // namespace

std::size_t row_gatherer::gather(const batch& rows, std::size_t first) {
    row_range range{rows, first, rows.row_count() - first};
    std::size_t bytes = estimate_bytes(range);
    while (bytes > largest_bytes_ && range.count > 1) {
        range.count = std::max<std::size_t>(range.count / (bytes / largest_bytes_ + 1), 1);
        bytes = estimate_bytes(range);
    }
    gathered_bytes_ += bytes;
    return gathered_.emplace_back(std::move(range)).count;
}

write_piece row_gatherer::take_piece(std::shared_ptr<const encoder> rows) {
    return {std::exchange(gathered_bytes_, 0),
            [rows = std::move(rows), ranges = std::exchange(gathered_, {})](encoded_text& out) {
                for (const row_range& range : ranges) rows->encode(range, out);
            }};
}

} // namespace millrace::detail
