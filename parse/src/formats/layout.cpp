#include "formats/layout.hpp"

#include <millrace/parse/named_options.hpp>
#include <millrace/parse/text/split.hpp>

#include <algorithm>
#include <array>

namespace millrace::detail {
namespace {

constexpr auto layout_option_names = std::to_array<std::string_view>(
    {"format", "encoding", "dialect", "delimiter", "quote", "quoting", "escape", "comment", "skip_rows", "header",
     "skip_after_header", "skip_footer", "ragged", "keep_empty_rows", "trim", "rows_at", "pattern"});

bool is_layout_option(std::string_view name) noexcept {
    return std::ranges::find(layout_option_names, name) != layout_option_names.end();
}

template <class Enum>
std::string word_for_choice(std::string_view option, Enum value) {
    const auto words = split(find_read_option(option).placeholder, '|');
    return std::string{*std::ranges::next(words.begin(), static_cast<std::ptrdiff_t>(value))};
}

} // namespace

input_layout::input_layout(const table_options& options) {
    if (options.format != format::automatic) set("format", word_for_choice("format", options.format));
    if (options.encoding != "utf-8") set("encoding", options.encoding);
    if (options.dialect != dialect::standard) set("dialect", word_for_choice("dialect", options.dialect));
    if (options.delimiter) set("delimiter", std::string{options.delimiter.text()});
    if (options.quote != '"') set("quote", {options.quote});
    if (options.quoting != quoting::automatic) set("quoting", word_for_choice("quoting", options.quoting));
    if (options.escape) set("escape", {*options.escape});
    if (options.comment) set("comment", std::string{options.comment.text()});
    if (options.skip_rows) set("skip_rows", std::to_string(*options.skip_rows));
    if (options.header.has_value()) set("header", options.header ? "true" : "false");
    if (options.skip_after_header != 0) set("skip_after_header", std::to_string(options.skip_after_header));
    if (options.skip_footer != 0) set("skip_footer", std::to_string(options.skip_footer));
    if (options.ragged) set("ragged", "true");
    if (options.keep_empty_rows) set("keep_empty_rows", "true");
    if (!options.trim) set("trim", "false");
    if (!options.rows_at.empty()) set("rows_at", options.rows_at);
    if (!options.pattern.empty()) set("pattern", options.pattern);
}

input_layout input_layout::common(const input_layout& one, const input_layout& other) {
    input_layout both;
    std::ranges::set_intersection(one.entries_, other.entries_, std::inserter(both.entries_, both.entries_.end()));
    return both;
}

std::string_view input_layout::find(std::string_view name) const noexcept {
    const auto found = entries_.find(name);
    return found != entries_.end() ? found->second : std::string_view{};
}

bool input_layout::set(std::string_view name, std::string text) {
    if (!is_layout_option(name) && name != names && name != json_values && name != json_rows) return false;
    entries_.insert_or_assign(std::string{name}, std::move(text));
    return true;
}

void input_layout::apply_to(table_options& options) const {
    const input_layout given{options};
    read_settings settings;
    settings.options = options;
    for (const auto& [name, text] : entries_) {
        if (is_layout_option(name) && given.find(name).empty())
            find_read_option(name).set(settings, text, "the plan's " + name);
    }
    options = std::move(settings.options);
}

} // namespace millrace::detail
