#pragma once

#include <millrace/parse/table/batch.hpp>

#include <vector>

namespace millrace {

struct column_access {
    static detail::column_layout& layout(column& of) noexcept { return of.layout_; }
    static const detail::column_layout& layout(const column& of) noexcept { return of.layout_; }
};

struct batch_access {
    /// The batch must not be default-constructed.
    static const detail::batch_data& data(const batch& of) noexcept { return *of.data_; }
};

namespace detail {

class row_vector;

struct batch_data {
    std::shared_ptr<const schema> described;
    std::shared_ptr<char> memory;
    std::vector<column> columns;
    /// column_layout::children points into this vector, so it is sized once and never moves.
    std::vector<column> nested;
    std::vector<reject> rejects;
    millrace::position position;
    std::size_t rows = 0;
    generation lifetime;
    std::shared_ptr<row_vector> structs; ///< The structs that a row_maker made in place of the columns.

    std::vector<std::shared_ptr<const void>> kept; ///< Owns any other memory that the columns point into.

    void keep(std::shared_ptr<const void> more) { kept.push_back(std::move(more)); }

    /// Keeps the first `count` rows, with their members and items, and counts their nulls.
    void set_rows(std::size_t count) noexcept;
};

/// Returns whether a column of this type has offsets into bytes.
constexpr bool is_text(type_id type) noexcept { return type == type_id::string || type == type_id::json; }

/// Returns the text in a row of a string, category or json column. The row must not be null.
inline std::string_view text_at(const column_layout& column, std::size_t row) noexcept {
    const std::int32_t* ends = static_cast<const std::int32_t*>(column.values) + row;
    if (column.described->type.id == type_id::category) ends = column.categories.offsets + *ends;
    return {column.bytes + ends[0], static_cast<std::size_t>(ends[1] - ends[0])};
}

constexpr bool is_nested(type_id type) noexcept { return type == type_id::list || type == type_id::structure; }

/// Finds a field by the rules of schema::find.
std::optional<std::size_t> find_field(std::span<const field> fields, std::string_view name) noexcept;

/// Throws usage_error, with the first difference, unless the batch has this schema.
void require_schema(const batch& rows, const schema& wanted);

/// Returns the first names of a schema for a message, as in "a", "b", "c".
std::string list_names(std::span<const field> columns);

} // namespace detail
} // namespace millrace
