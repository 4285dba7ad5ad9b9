#pragma once

#include <millrace/io/context.hpp>
#include <millrace/parse/read/options.hpp>

#include <span>

// Options that are given as text: the command's flags, and those of the C interface.
namespace millrace::detail {

struct read_settings {
    table_options options;
    context_options runtime;
};

struct named_option {
    enum class use : std::uint8_t {
        once,
        repeated,
        on_by_default, ///< These two take true or false.
        off_by_default,
    };

    std::string_view name;
    std::string_view placeholder;
    std::string_view help;
    void (*assign)(read_settings& settings, const std::string& value);
    use kind = use::once;

    /// Throws a usage_error that calls the option `shown_as`.
    MILLRACE_API void set(read_settings& settings, const std::string& value, std::string_view shown_as) const;
};

/// Those of every reader, and those that only typed reads have.
MILLRACE_API std::span<const named_option> named_read_options() noexcept;
MILLRACE_API std::span<const named_option> named_table_options() noexcept;

} // namespace millrace::detail
