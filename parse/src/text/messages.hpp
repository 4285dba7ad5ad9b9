#pragma once

#include <millrace/detail/printable.hpp>
#include <millrace/io/option_wording.hpp>
#include <millrace/parse/parse_error.hpp>

#include <algorithm>
#include <concepts>
#include <string>

namespace millrace::detail {

/// Joins texts and numbers, the same in every locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
    std::string text;
    const auto add = [&]<class Part>(const Part& part) {
        if constexpr (std::integral<Part> && !std::same_as<Part, char>) {
            text += std::to_string(part);
        } else {
            text += part;
        }
    };
    (add(parts), ...);
    return text;
}

/// "1 field", "2 fields".
inline std::string count_of(std::uint64_t count, std::string_view noun) {
    return concat(count, ' ', noun, count == 1 ? "" : "s");
}

struct place {
    std::uint64_t line = 1;
    std::uint64_t offset = 0;
    std::size_t field = 0;
};

/// Words the messages about one input.
struct reporter {
    std::string input_name;
    option_group group = option_group::reading;
    std::shared_ptr<const std::string> input_path = nullptr;

    // These four take the name of an option's member, and word it as the program has chosen: see option_wording.

    /// "skip_rows", or "--skip-rows" for a command's user.
    [[nodiscard]] std::string option(std::string_view name) const {
        return option_wording::current().name(group, name);
    }

    /// "set skip_rows to 2", or "use --skip-rows 2".
    [[nodiscard]] std::string set(std::string_view name, std::string_view value) const {
        return option_wording::current().set(group, name, value);
    }

    /// "set ragged", or "use --ragged".
    [[nodiscard]] std::string enable(std::string_view name) const {
        return option_wording::current().turn(group, name, true);
    }

    /// "set header to false", or "use --no-header".
    [[nodiscard]] std::string disable(std::string_view name) const {
        return option_wording::current().turn(group, name, false);
    }

    /// A value in single quotes, as a shell reads it.
    static std::string literal(std::string_view value) { return option_wording::literal(value); }

    [[nodiscard]] std::string at(place where, std::string_view what, std::string_view column = {}) const {
        return concat(input_name, ": line ", where.line, where.field != 0 ? concat(", field ", where.field) : "",
                      column.empty() ? "" : concat(" (", in_quotes(column), ')'), ": ", what);
    }

    [[nodiscard]] parse_error error(fault_kind kind, place where, std::string_view what,
                                    std::string_view column = {}) const {
        return {at(where, what, column), kind, where.line, where.field, where.offset, input_path};
    }
};

} // namespace millrace::detail
