#pragma once

#include <millrace/detail/printable.hpp>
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
    bool names_flags = false;
    std::shared_ptr<const std::string> input_path = nullptr;

    /// "skip_rows", or "--skip-rows" for a command's user.
    [[nodiscard]] std::string option(std::string name) const {
        if (!names_flags) return name;
        std::ranges::replace(name, '_', '-');
        return "--" + name;
    }

    /// "set skip_rows to 2", or "use --skip-rows 2".
    [[nodiscard]] std::string set(const std::string& name, std::string_view value) const {
        return names_flags ? concat("use ", option(name), ' ', value) : concat("set ", name, " to ", value);
    }

    /// "set ragged", or "use --ragged".
    [[nodiscard]] std::string enable(const std::string& name) const {
        return (names_flags ? "use " : "set ") + option(name);
    }

    /// A value in single quotes, as a shell reads it.
    static std::string literal(std::string_view value) {
        std::string text = "'";
        for (const char each : printable(value))
            text += each == '\'' ? std::string_view{"'\\''"} : std::string_view{&each, 1};
        return text + "'";
    }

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
