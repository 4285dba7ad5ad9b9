#pragma once

#include <millrace/parse/table/batch.hpp>

#include <functional>
#include <variant>

namespace millrace::detail {

/// One step into a value: the key of a member, or the index of an item.
using value_step = std::variant<std::string, std::size_t>;

/// A value in a decoded batch.
struct value_address {
    std::size_t row = 0;
    std::string column; ///< As the batch's schema names it.
    std::vector<value_step> steps;

    /// "items[2].price".
    [[nodiscard]] std::string path() const {
        std::string text = column;
        for (const value_step& step : steps) {
            const auto* const key = std::get_if<std::string>(&step);
            text += key != nullptr ? '.' + *key : '[' + std::to_string(std::get<std::size_t>(step)) + ']';
        }
        return text;
    }
};

/// Makes the reject for a value that was found to be bad after its block was decoded, with the value's place and its
/// whole record. Successive calls must not go back to an earlier row.
using value_rejecter = std::function<reject(const value_address& value, std::string_view what)>;

} // namespace millrace::detail
