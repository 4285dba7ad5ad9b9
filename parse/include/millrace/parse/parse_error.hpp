#pragma once

#include <millrace/error.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace millrace {

/// What is wrong with the text.
enum class fault_kind : std::uint8_t {
    encoding,
    quote,
    field_count,
    value,
    inferred_type, ///< A value does not fit the type that the start of the input suggested.
    header,
    limit,
    syntax, ///< The text is not valid JSON.
};

/// The enumerator's own name, such as "field_count".
MILLRACE_API std::string_view to_string(fault_kind kind) noexcept;

/// The input is not what the options say it is. The message gives the place, the cause and a remedy.
class MILLRACE_API parse_error : public error {
public:
    parse_error(const std::string& message, fault_kind kind, std::uint64_t line, std::size_t field,
                std::uint64_t offset, std::shared_ptr<const std::string> path = nullptr)
        : error{message}, kind_{kind}, line_{line}, field_{field}, offset_{offset}, path_{std::move(path)} {}

    /// The file's path as the caller gave it. For any other source, this is the name that messages use.
    [[nodiscard]] std::string path() const { return path_ ? *path_ : std::string{}; }
    [[nodiscard]] fault_kind kind() const noexcept { return kind_; }
    /// Lines count from 1, as in an editor: line ends inside quotes count too.
    [[nodiscard]] std::uint64_t line() const noexcept { return line_; }
    /// Fields count from 1. Zero means that the fault is not in a single field.
    [[nodiscard]] std::size_t field() const noexcept { return field_; }
    /// The offset counts from 0, in bytes of the inflated and decoded text.
    [[nodiscard]] std::uint64_t offset() const noexcept { return offset_; }

private:
    fault_kind kind_;
    std::uint64_t line_;
    std::size_t field_;
    std::uint64_t offset_;
    std::shared_ptr<const std::string> path_; // Shared, so that copying the exception cannot throw.
};

} // namespace millrace
