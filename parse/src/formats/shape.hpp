#pragma once

#include "values/values.hpp"

#include <unordered_map>
#include <utility>

namespace millrace::detail {

/// What is known of a column, or of a member or the items of one, from what has been read.
struct column_shape {
    std::string name;
    value_rule rule;
    bool has_values = true; ///< Without any, the type is only a stand-in, which the first value replaces.
    std::vector<column_shape> children;
    bool has_long_integers = false; ///< Its sample has some that a float64 would round.
    std::size_t most_members = 0;   ///< A struct with more than this has keys that are data.
    /// Of a chosen column whose name could stand for several places in a row: the keys that lead to its values.
    std::vector<std::string> keys = {};

    [[nodiscard]] field to_field() const;
};

/// The shape of a column whose type the schema gives.
column_shape given_shape(const field& given);

/// Columns, in the order in which they were met.
class table_shape {
public:
    [[nodiscard]] const std::vector<column_shape>& columns() const noexcept { return columns_; }

    /// By its exact name, or null.
    [[nodiscard]] const column_shape* find(const std::string& name) const noexcept {
        const auto found = positions_.find(name);
        return found != positions_.end() ? &columns_[found->second] : nullptr;
    }
    [[nodiscard]] column_shape* find(const std::string& name) noexcept {
        return const_cast<column_shape*>(std::as_const(*this).find(name));
    }

    void add(column_shape column);

private:
    std::vector<column_shape> columns_;
    std::unordered_map<std::string, std::size_t> positions_;
};

} // namespace millrace::detail
