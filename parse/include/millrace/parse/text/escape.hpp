#pragma once

#include <millrace/export.hpp>

#include <string>
#include <string_view>

// These functions make users' text safe for the place where it is shown.
namespace millrace {

/// Escapes text for a terminal or a message. Control characters, marks that reverse the writing direction and bytes
/// that are not UTF-8 become escapes such as \n and \xE9. Longer text than `most_characters` is cut, and ends in "...".
MILLRACE_API std::string escape_for_terminal(std::string_view text, std::size_t most_characters = std::string::npos);

/// Returns the number of columns that escaped text takes on a terminal, where a wide character takes two and a
/// combining mark none.
MILLRACE_API std::size_t terminal_width(std::string_view text) noexcept;

/// A JSON string, with its quotes, as the writers print it. It is safe on a terminal too.
/// A byte that is not UTF-8 becomes text such as \xE9.
MILLRACE_API std::string json_string(std::string_view text);

} // namespace millrace
