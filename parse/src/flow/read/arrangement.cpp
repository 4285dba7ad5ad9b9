#include "flow/read/arrangement.hpp"

#include <cstring>
#include <limits>
#include <list>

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

/// What a batch owns once it has been arranged.
struct arranged_memory {
    std::shared_ptr<char> own;
    std::shared_ptr<char> added;
    std::list<std::vector<column>> nested; ///< The members and items of the columns that were added.
};

/// Zeros are the bitmap, the values and the offsets of every column of nulls at once.
column_layout nulls_of(const field& described, std::size_t rows, stamp borrowed, arranged_memory& memory) {
    char* const zeros = memory.added.get();
    column_layout layout{&described, rows,  rows,    reinterpret_cast<std::uint64_t*>(zeros),
                         zeros,      zeros, nullptr, borrowed};
    layout.present = layout.validity;
    if (described.children.empty()) return layout;
    std::vector<column>& children = memory.nested.emplace_back();
    for (const field& child : described.children)
        children.emplace_back(nulls_of(child, described.type.id == type_id::list ? 0 : rows, borrowed, memory));
    layout.children = children.data();
    return layout;
}

} // namespace

std::shared_ptr<const schema> whole_schema(const table_shape& known, const table_options& options,
                                           const reporter& report) {
    std::vector<field> fields;
    fields.reserve(known.columns().size() + 1);
    for (const column_shape& column : known.columns()) fields.push_back(column.to_field());
    if (!options.path_column.empty()) {
        if (known.find(options.path_column) != nullptr) {
            throw usage_error{concat("the table has a column ", in_quotes(options.path_column), " already; give ",
                                     report.option("path_column"), " another name")};
        }
        fields.emplace_back(options.path_column, type_id::string);
    }
    if (options.columns.empty()) return std::make_shared<const schema>(std::move(fields));

    std::vector<field> selected;
    for (const std::string& name : options.columns) {
        if (const auto found = find_field(fields, name)) selected.push_back(fields[*found]);
    }
    if (!options.path_column.empty() && !find_field(selected, options.path_column)) selected.push_back(fields.back());
    return std::make_shared<const schema>(std::move(selected));
}

arrangement::arrangement(const schema& own, std::shared_ptr<const schema> whole, const std::string& path_column)
    : whole_{std::move(whole)} {
    std::unordered_map<std::string_view, std::size_t> places;
    for (const field& each : own) places.try_emplace(each.name, places.size());
    origins_.reserve(whole_->size());
    for (const field& each : *whole_) {
        const auto found = places.find(each.name);
        const bool is_path = !path_column.empty() && each.name == path_column;
        origins_.push_back(is_path ? of_path : found != places.end() ? found->second : absent);
        has_path_ = has_path_ || is_path;
        has_absent_ = has_absent_ || origins_.back() == absent;
    }
}

std::vector<std::string> arrangement::missing() const {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < origins_.size() && has_absent_; ++index) {
        if (origins_[index] == absent) names.push_back((*whole_)[index].name);
    }
    return names;
}

// A row takes at least two bytes of text.
std::size_t arrangement::growth(std::string_view path) const noexcept {
    return ((has_absent_ ? widest_value_bytes : 0) + (has_path_ ? path.size() + sizeof(std::int32_t) + 1 : 0)) / 2;
}

void arrangement::apply(batch_data& batch, std::string_view path, column_arena& arena) const {
    const std::size_t rows = batch.rows;
    if (has_path_ && rows * path.size() > std::numeric_limits<std::int32_t>::max())
        throw usage_error{"the path column of one batch would pass 2 GiB; lower chunk_bytes"};

    const std::size_t zero_bytes = has_absent_ ? whole_lines((rows + 1) * widest_value_bytes) : 0;
    const std::size_t path_bytes =
        has_path_ ? whole_lines(rows / 8) + whole_lines(rows * sizeof(std::int32_t)) + whole_lines(rows * path.size())
                  : 0;
    std::shared_ptr<arranged_memory> memory;
    if (zero_bytes + path_bytes != 0) {
        memory = std::make_shared<arranged_memory>();
        memory->own = batch.memory;
        memory->added = arena.allocate(zero_bytes + path_bytes);
        std::memset(memory->added.get(), 0, zero_bytes);
        batch.memory = {memory, memory->own.get()};
    }

    std::vector<column> columns;
    columns.reserve(origins_.size());
    for (const std::size_t origin : origins_) {
        column_layout layout;
        if (origin == of_path) {
            repeat_path(layout, memory->added.get() + zero_bytes, path, rows);
        } else if (origin == absent) {
            layout = nulls_of((*whole_)[columns.size()], rows, batch.lifetime.current(), *memory);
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
