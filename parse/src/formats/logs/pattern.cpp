#include "formats/logs/pattern.hpp"

#include "text/affixes.hpp"
#include "text/lines.hpp"
#include "text/utf8.hpp"

#include <millrace/parse/text/parse_as.hpp>

// This file parses the text of a pattern. pattern_cut.cpp applies the result to lines.
namespace millrace::detail {
namespace {

constexpr std::string_view common_log = R"({client} {ident} {user} [{time}] "{request}" {status} {bytes})";
constexpr std::string_view rest_of_combined_log = R"( "{referer}" "{agent}")";
constexpr std::string_view access_log_time = "%d/%b/%Y:%H:%M:%S %z";

[[noreturn]] void refuse_pattern(std::string_view why, const reporter& report) {
    throw usage_error{concat(report.option("pattern"), ' ', why)};
}

/// Takes `name` off the start of a pattern if it stands there as a word.
bool take_log_name(std::string_view& pattern, std::string_view name) noexcept {
    return (pattern == name || (pattern.starts_with(name) && pattern[name.size()] == ' ')) &&
           take_prefix(pattern, name);
}

} // namespace

line_pattern::line_pattern(std::string_view pattern, const reporter& report) {
    if (std::ranges::any_of(pattern, is_line_end) || find_invalid_utf8(pattern) != std::string_view::npos)
        refuse_pattern("must be one line of UTF-8", report);
    const bool is_combined = take_log_name(pattern, "combined");
    if (is_combined || take_log_name(pattern, "common")) parse(common_log, report);
    if (is_combined) parse(rest_of_combined_log, report);
    access_log_fields_ = parts_.size();
    parse(pattern, report);
    if (names_.empty()) {
        refuse_pattern(
            concat("is combined, common, or a line with names in braces such as '{day} [{level}] {message}', not ",
                   in_quotes(pattern)),
            report);
    }
    for (std::size_t index = 0; index < parts_.size(); ++index) {
        part& field = parts_[index];
        if (field.width == 0 && field.after.empty() && index + 1 != parts_.size()) {
            refuse_pattern(concat("does not say where {", printable(field.name),
                                  "} ends; put text after it, or give it a width, as in {", printable(field.name),
                                  ":8}"),
                           report);
        }
        const std::string& before = index == 0 ? start_ : parts_[index - 1].after;
        field.is_quoted =
            access_log_fields_ != 0 && field.width == 0 && before.ends_with('"') && field.after.starts_with('"');
    }
}

void line_pattern::parse(std::string_view pattern, const reporter& report) {
    while (!pattern.empty()) {
        const char next = pattern.front();
        const bool is_brace = next == '{' || next == '}';
        if (!is_brace || (pattern.size() > 1 && pattern[1] == next)) {
            (parts_.empty() ? start_ : parts_.back().after) += next;
            pattern.remove_prefix(is_brace ? 2 : 1);
            continue;
        }
        const std::size_t end = pattern.find_first_of("{}", 1);
        if (next == '}' || end == std::string_view::npos || pattern[end] == '{')
            refuse_pattern(concat("has a brace without its partner, at ", in_quotes(pattern),
                                  "; write {{ or }} for a brace in the line"),
                           report);
        add_field(pattern.substr(1, end - 1), report);
        pattern.remove_prefix(end + 1);
    }
}

void line_pattern::add_field(std::string_view inside, const reporter& report) {
    const std::size_t colon = inside.rfind(':');
    part& field = parts_.emplace_back();
    field.name = inside.substr(0, colon);
    if (colon != std::string_view::npos) {
        field.width = parse_as<std::uint32_t>(inside.substr(colon + 1)).value_or(0);
        if (field.width == 0) {
            refuse_pattern(concat("takes only a width after a colon, as in {id:4}, not {", printable(inside),
                                  "}; types go in ", report.option("schema")),
                           report);
        }
    }
    if (field.name.empty()) return;
    if (std::ranges::find(names_, field.name) != names_.end())
        refuse_pattern(concat("names ", in_quotes(field.name), " twice; write {} for a field that is not wanted"),
                       report);
    field.cell = names_.size();
    names_.push_back(field.name);
}

// These types hold whatever the first lines show, so every access log has the same schema.
void line_pattern::add_known_types(table_options& options) const {
    std::vector<field> fields{options.schema.begin(), options.schema.end()};
    for (const std::string& name : std::span{names_}.first(access_log_fields_)) {
        data_type type{name == "status" || name == "bytes" ? type_id::int64
                       : name == "time"                    ? type_id::timestamp
                                                           : type_id::string};
        type.utc = type.id == type_id::timestamp;
        if (const std::optional<std::size_t> given = options.schema.find(name)) {
            type = options.schema[*given].type;
        } else {
            fields.emplace_back(name, type);
        }
        if (type.id == type_id::timestamp && options.date_format.empty())
            options.column_formats.try_emplace(name, access_log_time);
    }
    options.schema = schema{std::move(fields)};
}

} // namespace millrace::detail
