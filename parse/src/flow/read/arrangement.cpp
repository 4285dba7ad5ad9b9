#include "flow/read/arrangement.hpp"

#include "formats/member_patterns.hpp"

#include <cstring>
#include <limits>

namespace millrace::detail {
namespace {

constexpr std::size_t widest_value_bytes = sizeof(decimal);

std::size_t whole_lines(std::size_t bytes) noexcept { return (bytes + padding - 1) / padding * padding + padding; }

/// Fills `layout` with `rows` copies of the path, in memory that starts at `next`.
void repeat_path(column_layout& layout, char* next, std::string_view path, std::size_t rows) noexcept {
    const std::size_t bitmap_bytes = whole_lines(rows / 8);
    layout.validity = static_cast<std::uint64_t*>(std::memset(next, 0xFF, bitmap_bytes));
    auto* const offsets = reinterpret_cast<std::int32_t*>(next + bitmap_bytes);
    layout.values = offsets;
    layout.bytes = next + bitmap_bytes + whole_lines(rows * sizeof(std::int32_t));
    for (std::size_t row = 0; row <= rows; ++row) offsets[row] = static_cast<std::int32_t>(row * path.size());
    for (std::size_t row = 0; row < rows; ++row) path.copy(layout.bytes + row * path.size(), path.size());
}

} // namespace

// One run of zeros serves as the bitmap, the values and the offsets of every column of nulls.
column_layout null_columns::of(const field& described, std::size_t rows) {
    if (zeros_ == nullptr) {
        const std::size_t bytes = whole_lines((rows_ + 1) * widest_value_bytes);
        const std::shared_ptr<char> memory =
            arena_ != nullptr ? arena_->allocate(bytes) : column_arena{column_arena::use::streaming}.allocate(bytes);
        batch_.keep(memory);
        zeros_ = static_cast<char*>(std::memset(memory.get(), 0, bytes));
        children_ = std::make_shared<std::list<std::vector<column>>>();
        batch_.keep(children_);
    }
    column_layout layout{&described, rows,   rows,    reinterpret_cast<std::uint64_t*>(zeros_),
                         zeros_,     zeros_, nullptr, batch_.lifetime.current()};
    layout.present = layout.validity;
    if (described.children.empty()) return layout;
    std::vector<column>& children = children_->emplace_back();
    for (const field& child : described.children)
        children.emplace_back(of(child, described.type.id == type_id::list ? 0 : rows));
    layout.children = children.data();
    return layout;
}

std::shared_ptr<const schema> whole_schema(const table_shape& known, const table_options& options,
                                           const reporter& report) {
    const std::string& path = options.path_column;
    if (const column_shape* const same = path.empty() ? nullptr : known.find(path);
        same != nullptr && same->name == path) {
        throw usage_error{concat("the table has a column ", in_quotes(path), " already; give ",
                                 report.option("path_column"), " another name")};
    }
    std::vector<field> fields;
    if (keeps_rows_whole(known)) {
        fields.emplace_back(std::string{whole_row_name}, type_id::json);
    } else if (options.columns.empty()) {
        fields.reserve(known.columns().size() + 1);
        for (const bool takes_partitions : {false, true}) {
            for (const column_shape& column : known.columns()) {
                if (column.is_partition == takes_partitions) fields.push_back(column.to_field());
            }
        }
    }
    for (const std::string& name : options.columns) {
        if (!path.empty() && name == path) {
            fields.emplace_back(path, type_id::string);
        } else {
            for (const column_shape* column : columns_read_for(name, options.columns, known))
                fields.push_back(column->to_field());
        }
    }
    if (!path.empty() && std::ranges::count(options.columns, path) == 0) fields.emplace_back(path, type_id::string);
    return std::make_shared<const schema>(std::move(fields));
}

arrangement::arrangement(const schema& own, std::shared_ptr<const schema> whole, const std::string& path_column,
                         std::vector<partition_column> partitions)
    : whole_{std::move(whole)}, partitions_{std::move(partitions)} {
    std::unordered_map<std::string_view, std::size_t> places;
    for (const field& each : own) places.try_emplace(each.name, places.size());
    // The partitions count as if they followed the input's own columns.
    for (std::size_t at = 0; at < partitions_.size(); ++at) places[partitions_[at].name()] = own.size() + at;
    origins_.reserve(whole_->size());
    for (const field& each : *whole_) {
        const auto found = places.find(each.name);
        const bool is_path = !path_column.empty() && each.name == path_column;
        origins_.push_back(is_path ? of_path : found != places.end() ? found->second : absent);
        has_path_ = has_path_ || is_path;
        has_absent_ = has_absent_ || origins_.back() == absent;
    }
}

// A row takes at least two bytes of text.
std::size_t arrangement::growth(std::string_view path) const noexcept {
    std::size_t partition_bytes = 0;
    for (const partition_column& each : partitions_) partition_bytes += 2 * each.row_bytes();
    return (partition_bytes + (has_absent_ ? widest_value_bytes : 0) +
            (has_path_ ? path.size() + sizeof(std::int32_t) + 1 : 0)) /
           2;
}

void arrangement::apply(batch_data& batch, std::string_view path, column_arena& arena) const {
    const std::size_t rows = batch.rows;
    if (has_path_ && rows * path.size() > std::numeric_limits<std::int32_t>::max())
        throw usage_error{"the path column of one batch would pass 2 GiB; lower chunk_bytes"};

    null_columns nulls{rows, batch, &arena};
    std::vector<column> columns;
    columns.reserve(origins_.size());
    for (const std::size_t origin : origins_) {
        column_layout layout;
        if (origin == of_path) {
            const std::shared_ptr<char> memory = arena.allocate(
                whole_lines(rows / 8) + whole_lines(rows * sizeof(std::int32_t)) + whole_lines(rows * path.size()));
            batch.keep(memory);
            repeat_path(layout, memory.get(), path, rows);
        } else if (origin == absent) {
            layout = nulls.of((*whole_)[columns.size()]);
        } else if (origin >= batch.columns.size()) {
            layout = partitions_[origin - batch.columns.size()].repeat(batch, arena);
        } else {
            layout = column_access::layout(batch.columns[origin]);
        }
        layout.described = &(*whole_)[columns.size()];
        layout.size = rows;
        layout.borrowed = batch.lifetime.current();
        columns.emplace_back(layout);
    }
    batch.columns = std::move(columns);
    // Members and items still point into the input's own schema.
    const auto schemas =
        std::make_shared<std::array<std::shared_ptr<const schema>, 2>>(std::array{whole_, batch.described});
    batch.described = {schemas, whole_.get()};
}

} // namespace millrace::detail
