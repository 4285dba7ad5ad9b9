#include "table/table_builder.hpp"

#include "table/category_coder.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t buffer_bytes(std::size_t used_bytes) noexcept { return (used_bytes + 15) & ~std::size_t{15}; }
constexpr std::size_t bitmap_words(std::size_t rows) noexcept { return (rows + 63) / 64; }

/// Readers of a text column may load a whole vector at its last byte.
constexpr std::size_t batch_slack_bytes = 64;

/// Takes the next buffer off `memory`, and fills it.
char* place_buffer(char*& memory, const void* from, std::size_t bytes) noexcept {
    if (bytes != 0) std::memcpy(memory, from, bytes);
    return std::exchange(memory, memory + buffer_bytes(bytes));
}

char* place_bits(char*& memory, std::span<const char> bools) noexcept {
    const std::size_t bytes = bitmap_words(bools.size()) * 8;
    std::memset(memory, 0, bytes);
    std::size_t row = 0;
    for (; row + 8 <= bools.size(); row += 8) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, bools.data() + row, 8);
        memory[row / 8] = static_cast<char>(eight * 0x0102'0408'1020'4080 >> 56U); // Gathers each byte's low bit.
    }
    for (; row < bools.size(); ++row) memory[row / 8] = static_cast<char>(memory[row / 8] | bools[row] << (row % 8));
    return std::exchange(memory, memory + buffer_bytes(bytes));
}

/// A row is present if it has a value, or a null that the input stated.
const std::uint64_t* place_presence(char*& memory, const column_layout& column, std::size_t rows,
                                    std::span<const std::size_t> stated_nulls) noexcept {
    auto* const present =
        reinterpret_cast<std::uint64_t*>(place_buffer(memory, column.validity, bitmap_words(rows) * 8));
    for (const std::size_t row : stated_nulls) present[row / 64] |= std::uint64_t{1} << (row % 64);
    return present;
}

} // namespace

struct table_builder::extent {
    struct coded_column {
        category_coder coder;
        pooled_bytes codes;
    };

    std::size_t bytes = batch_slack_bytes;
    std::size_t nested_columns = 0;
    std::vector<coded_column> categories; ///< In the order in which the columns are visited.
    std::size_t placed_categories = 0;
};

table_builder::table_builder(std::shared_ptr<const schema> described) : described_{std::move(described)} {
    columns_.reserve(described_->size());
    for (const field& each : *described_) columns_.emplace_back(each);
}

void table_builder::truncate(std::size_t rows) noexcept {
    for (column_builder& each : columns_) each.truncate(rows);
}

void table_builder::code_categories(column_builder& texts, extent& total) {
    auto& [coder, codes] = total.categories.emplace_back();
    codes = pooled_bytes{texts.size_ * sizeof(std::int32_t)};
    texts.text_room(category_coder::slack_bytes);
    for (std::size_t row = 0; row < texts.size_; ++row) {
        const std::int32_t* const ends = texts.offsets() + row;
        const std::string_view text{texts.text_.data() + ends[0], static_cast<std::size_t>(ends[1] - ends[0])};
        codes.data<std::int32_t>()[row] = bit_at(texts.validity_.data(), row) ? coder.code_of(text) : 0;
    }
    total.bytes += buffer_bytes(coder.dictionary_bytes());
}

void table_builder::complete(std::span<column_builder> columns, std::size_t rows, extent& total) {
    for (column_builder& each : columns) {
        if (each.capacity_ == 0) each.grow(rows); // Even a column with no rows has one offset.
        each.pad_to(rows);
        const std::size_t bitmap_bytes = buffer_bytes(bitmap_words(rows) * 8);
        const std::size_t entries = each.has_offsets() ? rows + 1 : rows;
        total.bytes += each.stated_nulls_.empty() ? bitmap_bytes : 2 * bitmap_bytes;
        total.bytes += each.type_ == type_id::boolean ? bitmap_bytes : buffer_bytes(entries * each.width_);
        if (each.described_->type.id == type_id::category) {
            code_categories(each, total);
        } else if (is_text(each.type_)) {
            total.bytes += buffer_bytes(each.used_);
        }
        total.nested_columns += each.children_.size();
        complete(each.children_, each.type_ == type_id::list ? each.used_ : rows, total);
    }
}

column table_builder::copy_out(const column_builder& from, char*& memory, batch_data& batch, extent& total) {
    const std::size_t rows = from.size_;
    column_layout layout{.described = from.described_, .borrowed = batch.lifetime.current()};
    layout.validity =
        reinterpret_cast<std::uint64_t*>(place_buffer(memory, from.validity_.data(), bitmap_words(rows) * 8));
    layout.present =
        from.stated_nulls_.empty() ? layout.validity : place_presence(memory, layout, rows, from.stated_nulls_);
    if (from.described_->type.id == type_id::category) {
        const auto& [coder, codes] = total.categories[total.placed_categories++];
        layout.values = place_buffer(memory, codes.data(), rows * sizeof(std::int32_t));
        coder.place(std::exchange(memory, memory + buffer_bytes(coder.dictionary_bytes())), layout);
        return column{layout};
    }
    if (from.type_ == type_id::boolean) {
        layout.values = place_bits(memory, {from.values_.data(), rows});
    } else {
        layout.values = place_buffer(memory, from.values_.data(), (from.has_offsets() ? rows + 1 : rows) * from.width_);
    }
    if (is_text(from.type_)) layout.bytes = place_buffer(memory, from.text_.data(), from.used_);
    // Siblings lie side by side, so they get their places before any of their own children do.
    layout.children = batch.nested.data() + batch.nested.size();
    batch.nested.resize(batch.nested.size() + from.children_.size(), column{layout});
    for (std::size_t child = 0; child < from.children_.size(); ++child)
        layout.children[child] = copy_out(from.children_[child], memory, batch, total);
    return column{layout};
}

std::shared_ptr<batch_data> table_builder::finish(std::size_t rows, column_arena& arena) {
    truncate(rows);
    extent total;
    complete(columns_, rows, total);
    auto batch = std::make_shared<batch_data>();
    batch->described = described_;
    batch->memory = arena.allocate(total.bytes);
    batch->nested.reserve(total.nested_columns);
    batch->columns.reserve(columns_.size());
    char* memory = batch->memory.get();
    for (const column_builder& each : columns_) batch->columns.push_back(copy_out(each, memory, *batch, total));
    batch->set_rows(rows);
    truncate(0);
    return batch;
}

} // namespace millrace::detail
