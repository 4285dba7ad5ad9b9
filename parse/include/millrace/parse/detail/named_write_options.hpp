#pragma once

#include <millrace/parse/detail/named_options.hpp>
#include <millrace/parse/write/options.hpp>

// The one table of writing options that are given as text: by the command, the C interface and Python.
namespace millrace::detail {

/// Its members are those of a named_option.
struct named_write_option {
    std::string_view name;
    named_option::value takes;
    std::string_view placeholder;
    std::string_view help;
    void (*assign)(write_options& options, const std::string& text);
    named_option::use kind = named_option::use::once;
    std::string_view alias = {}; ///< The name of its flag, where a reading option has its own.

    /// Throws a usage_error that calls the option `shown_as`.
    MILLRACE_API void set(write_options& options, const std::string& text, std::string_view shown_as) const;
};

MILLRACE_API std::span<const named_write_option> named_write_options() noexcept;

/// By name or alias. Throws a usage_error that suggests what was meant.
MILLRACE_API const named_write_option& find_write_option(std::string_view name);

/// As suggest_read_option.
MILLRACE_API std::string_view suggest_write_option(std::string_view wrong,
                                                   std::span<const std::string_view> others = {});

} // namespace millrace::detail
