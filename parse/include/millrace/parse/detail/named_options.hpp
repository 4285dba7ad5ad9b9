#pragma once

#include <millrace/io/context.hpp>
#include <millrace/parse/read/options.hpp>

#include <span>

// The one table of options that are given as text: by the command, the C interface and Python.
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

    /// What the text stands for, so that a binding can make it from a value of its own language.
    enum class value : std::uint8_t {
        text,
        choice,  ///< One of the words in the placeholder, which are parted by '|'.
        truth,   ///< true or false.
        count,   ///< A whole number.
        size,    ///< A number of bytes, or one with a unit: 64K.
        words,   ///< One item of a list, as it is.
        names,   ///< Items of a list, parted by commas. One in double quotes may hold anything.
        types,   ///< Items of a mapping, as schema::from_string takes them.
        formats, ///< One item of a mapping: NAME=FORMAT.
    };

    std::string_view name; ///< That of the member.
    value takes;
    std::string_view placeholder;
    std::string_view help;
    void (*assign)(read_settings& settings, const std::string& text);
    use kind = use::once;
    std::string_view alias = {}; ///< Another name that is accepted.

    /// Throws a usage_error that calls the option `shown_as`.
    MILLRACE_API void set(read_settings& settings, const std::string& text, std::string_view shown_as) const;
};

/// Those of every reader, and those that only typed reads have.
MILLRACE_API std::span<const named_option> named_read_options() noexcept;
MILLRACE_API std::span<const named_option> named_table_options() noexcept;

/// By name or alias. Throws a usage_error that suggests what was meant.
MILLRACE_API const named_option& find_read_option(std::string_view name);

/// The option that a wrong name probably means, or nothing. It knows misspellings, and what other
/// readers call our options. `others` are further candidates, such as a binding's own arguments.
MILLRACE_API std::string_view suggest_read_option(std::string_view wrong,
                                                  std::span<const std::string_view> others = {});

/// The candidate that `wrong` is a slip for, or nothing. Letter case, and '-' for '_', do not count.
MILLRACE_API std::string_view nearest_name(std::string_view wrong, std::span<const std::string_view> candidates);

} // namespace millrace::detail
