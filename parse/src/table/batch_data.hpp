#pragma once

#include <millrace/parse/table/batch.hpp>

#include <vector>

namespace millrace {

struct column_access {
    static detail::column_layout& layout(column& of) noexcept { return of.layout_; }
    static const detail::column_layout& layout(const column& of) noexcept { return of.layout_; }
};

namespace detail {

struct batch_data {
    std::shared_ptr<const schema> described;
    std::shared_ptr<char> memory;
    std::vector<column> columns;
    std::vector<reject> rejects;
    std::size_t rows = 0;
    generation lifetime;

    /// Keeps the first `count` rows, and counts their nulls.
    void set_rows(std::size_t count) noexcept;
};

/// "a", "b", "c": the first names of a schema, for a message.
std::string list_names(const schema& columns);

} // namespace detail
} // namespace millrace
