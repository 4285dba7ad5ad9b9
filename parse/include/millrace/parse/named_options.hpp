#pragma once

#include <millrace/io/context.hpp>
#include <millrace/parse/read/options.hpp>
#include <millrace/parse/write/options.hpp>

#include <span>

// The options by name, with their values as text: for a command line, a configuration file or a binding.
namespace millrace {

/// Everything that the named read options can set.
struct read_settings {
    read_settings() {} // NOLINT(modernize-use-equals-default): no aggregate, for g++ 12

    table_options options;
    context_options runtime;
};

enum class option_use : std::uint8_t {
    once,
    repeated,
    on_by_default, ///< This and the next two take true or false.
    off_by_default,
    unset_by_default,
};

/// What an option's text stands for, so that a binding can make the text from a value of its own language.
enum class option_value : std::uint8_t {
    text,
    choice,  ///< One of the words in the placeholder, which are separated by '|'.
    boolean, ///< true or false.
    count,   ///< A whole number.
    size,    ///< A number of bytes, or one with a unit: 64K.
    words,   ///< One item of a list, as it is.
    names,   ///< Items of a list, separated by commas. An item in double quotes may hold anything.
    types,   ///< Items of a mapping, as schema::from_string takes them.
    formats, ///< One item of a mapping: NAME=FORMAT.
};

namespace detail {

/// An option's `assign` throws this for a bad value. The message says which values the option takes.
struct MILLRACE_API wrong_value : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

[[noreturn]] MILLRACE_API void refuse_value(std::string_view option, const wrong_value& wanted, std::string_view given);

} // namespace detail

/// One option, which sets a member of `Settings`.
template <std::movable Settings>
struct named_option {
    std::string_view name; ///< The name of the member.
    option_value takes;
    std::string_view placeholder;
    std::string_view help;
    void (*assign)(Settings& settings, const std::string& text);
    option_use kind = option_use::once;

    /// Sets the option from `text`. A bad value throws a usage_error that calls the option `shown_as`.
    void set(Settings& settings, const std::string& text, std::string_view shown_as) const {
        try {
            assign(settings, text);
        } catch (const detail::wrong_value& wanted) {
            detail::refuse_value(shown_as, wanted, text);
        }
    }
};

using named_read_option = named_option<read_settings>;
using named_write_option = named_option<write_options>;

/// These list, in order, the options of every reader, the options that only typed reads have, and the writers' options.
MILLRACE_API std::span<const named_read_option> named_read_options() noexcept;
MILLRACE_API std::span<const named_read_option> named_table_options() noexcept;
MILLRACE_API std::span<const named_write_option> named_write_options() noexcept;

/// For an unknown name these throw a usage_error that suggests the right name. They recognise misspellings, and the
/// names that other libraries give these options.
MILLRACE_API const named_read_option& find_read_option(std::string_view name);
MILLRACE_API const named_write_option& find_write_option(std::string_view name);

/// Returns the candidate of which `wrong` is a misspelling, or an empty view. Letter case is ignored, and '-' equals
/// '_'.
MILLRACE_API std::string_view nearest_name(std::string_view wrong, std::span<const std::string_view> candidates);

} // namespace millrace
