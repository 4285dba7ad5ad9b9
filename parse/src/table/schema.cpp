#include "table/batch_data.hpp"
#include "text/ascii.hpp"
#include "text/messages.hpp"

#include <millrace/parse/table/schema.hpp>
#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/text/strip.hpp>

#include <array>

namespace millrace {
namespace {

using detail::concat;

constexpr std::array<std::string_view, 15> type_names{"bool",    "int32", "int64",     "float32", "float64",
                                                      "decimal", "date",  "timestamp", "string",  "uint64",
                                                      "time",    "list",  "struct",    "json",    "category"};

/// The depth is limited because types are handled by recursion, here and everywhere else.
constexpr std::size_t deepest_schema = 256;

std::optional<type_id> id_named(std::string_view word) {
    const auto* found = std::ranges::find_if(
        type_names, [&](std::string_view name) { return detail::equal_but_for_case(name, strip(word)); });
    return found != type_names.end() ? std::optional{static_cast<type_id>(found - type_names.begin())} : std::nullopt;
}

std::optional<data_type> decimal_type(std::string_view arguments) {
    const std::size_t comma = arguments.find(',');
    if (comma == std::string_view::npos) return std::nullopt;
    const auto precision = parse_as<std::uint8_t>(strip(arguments.substr(0, comma)));
    const auto scale = parse_as<std::uint8_t>(strip(arguments.substr(comma + 1)));
    if (!precision || !scale || *precision < 1 || *precision > 38 || *scale > *precision) return std::nullopt;
    return data_type{type_id::decimal, *precision, *scale};
}

std::optional<data_type> timestamp_type(std::string_view arguments) {
    data_type type{type_id::timestamp};
    do {
        const std::string_view word = arguments.substr(0, arguments.find(','));
        arguments.remove_prefix(word.size());
        const bool is_zone = detail::equal_but_for_case(strip(word), "utc");
        if (!is_zone && !detail::equal_but_for_case(strip(word), "ns")) return std::nullopt;
        if (std::exchange(is_zone ? type.utc : type.nanoseconds, true)) return std::nullopt;
    } while (detail::take(arguments, ','));
    return type;
}

data_type flat_type_named(std::string_view text) {
    const std::size_t opening = text.find('(');
    const std::optional<type_id> id = id_named(text.substr(0, opening));
    std::optional<data_type> type;
    if (opening == std::string_view::npos) {
        if (id && id != type_id::decimal && !detail::is_nested(*id)) type = *id;
    } else if (text.ends_with(')')) {
        const std::string_view arguments = text.substr(opening + 1, text.size() - opening - 2);
        if (id == type_id::decimal) type = decimal_type(arguments);
        if (id == type_id::timestamp) type = timestamp_type(arguments);
    }
    if (type) return *type;
    throw usage_error{concat("schema: ", detail::in_quotes(text),
                             " is not a type; the types are bool, int32, int64, uint64, float32, float64, ",
                             "decimal(P,S) with P from 1 to 38, date, time, timestamp, timestamp(utc), timestamp(ns), ",
                             "timestamp(ns,utc), string, category, json, list<TYPE> and struct<NAME:TYPE,...>")};
}

/// Returns the type's id if `text` starts with "list<" or "struct<".
std::optional<type_id> nested_type_opening(std::string_view text) {
    const std::size_t end = text.find_first_of("<:,");
    if (end == std::string_view::npos || text[end] != '<') return std::nullopt;
    const std::optional<type_id> id = id_named(text.substr(0, end));
    return id && detail::is_nested(*id) ? id : std::nullopt;
}

class schema_parser {
public:
    explicit schema_parser(std::string_view text) noexcept : rest_{text} {}

    /// Takes fields up to the end of the text, or of the enclosing struct.
    std::vector<field> take_fields() {
        std::vector<field> fields;
        while (!at_end()) {
            fields.push_back(take_type(take_name()));
            if (!at_end() && !detail::take(rest_, ','))
                throw usage_error{concat("schema: a comma is missing before ", detail::in_quotes(rest_))};
        }
        return fields;
    }

private:
    bool at_end() {
        rest_ = strip_left(rest_);
        return rest_.empty() || (depth_ != 0 && rest_.starts_with('>'));
    }

    /// Returns where the next field or type ends, unless it has arguments or children.
    [[nodiscard]] std::size_t next_separator(std::size_t from = 0) const {
        return std::min(rest_.find_first_of(depth_ != 0 ? ",>" : ",", from), rest_.size());
    }

    std::string take_quoted_name() {
        std::string name;
        for (;;) {
            const std::size_t closing = rest_.find('"');
            if (closing == std::string_view::npos) throw usage_error{"schema: a quote around a name is never closed"};
            name += rest_.substr(0, closing);
            rest_.remove_prefix(closing + 1);
            if (!detail::take(rest_, '"')) return name;
            name += '"';
        }
    }

    // A name may hold colons, so it ends at the last colon, or at the first colon that a nested type follows.
    std::string take_name() {
        const bool quoted = detail::take(rest_, '"');
        const std::string name = quoted ? take_quoted_name() : "";
        const std::string_view text = rest_.substr(0, next_separator());
        std::size_t colon = text.find(':');
        while (colon != text.rfind(':') && !nested_type_opening(text.substr(colon + 1)))
            colon = text.find(':', colon + 1);
        const std::string_view bare = strip(text.substr(0, colon));
        if (colon == std::string_view::npos || (quoted && !bare.empty())) {
            throw usage_error{concat("schema: ", detail::in_quotes(text),
                                     " is not NAME:TYPE; a name with a comma goes in double quotes")};
        }
        rest_.remove_prefix(colon + 1);
        return quoted ? name : std::string{bare};
    }

    field take_type(std::string name) {
        if (const std::optional<type_id> id = nested_type_opening(rest_))
            return {std::move(name), *id, take_children(*id)};
        std::size_t end = next_separator();
        if (rest_.substr(0, end).find('(') != std::string_view::npos) end = next_separator(rest_.find(')'));
        const data_type type = flat_type_named(strip(rest_.substr(0, end)));
        rest_.remove_prefix(end);
        return {std::move(name), type};
    }

    std::vector<field> take_children(type_id parent) {
        rest_.remove_prefix(rest_.find('<') + 1);
        if (++depth_ > deepest_schema)
            throw usage_error{concat("schema: types nest more than ", deepest_schema, " deep")};
        std::vector<field> children;
        if (parent == type_id::list) {
            children.push_back(take_type("item"));
        } else {
            children = take_fields();
        }
        if (!at_end() || !detail::take(rest_, '>'))
            throw usage_error{concat("schema: a ", to_string(parent), "< is not closed by > after its ",
                                     parent == type_id::list ? "one type" : "members")};
        --depth_;
        return children;
    }

    std::string_view rest_;
    std::size_t depth_ = 0;
};

std::string fields_string(std::span<const field> fields, bool nested) {
    std::string text;
    for (const field& each : fields) {
        if (!text.empty()) text += ',';
        const auto holds = [&](std::string_view any) { return each.name.find_first_of(any) != std::string::npos; };
        const bool looks_nested = holds("<>") && (nested || holds(":"));
        const bool quoted = holds(",\"") || looks_nested || strip(each.name) != each.name;
        if (quoted) text += '"';
        for (const char byte : each.name) text.append(byte == '"' ? 2 : 1, byte);
        text += (quoted ? "\":" : ":") + each.type_name();
    }
    return text;
}

} // namespace

schema schema::from_string(std::string_view text) { return schema{schema_parser{text}.take_fields()}; }

std::string schema::to_string() const { return fields_string(fields_, false); }

std::optional<std::size_t> schema::find(std::string_view name) const noexcept {
    return detail::find_field(fields_, name);
}

std::optional<std::size_t> detail::find_field(std::span<const field> fields, std::string_view name) noexcept {
    std::size_t similar = 0;
    std::size_t similar_count = 0;
    for (std::size_t index = 0; index < fields.size(); ++index) {
        if (fields[index].name == name) return index;
        if (equal_but_for_case(fields[index].name, name) && similar_count++ == 0) similar = index;
    }
    return similar_count == 1 ? std::optional{similar} : std::nullopt;
}

std::string field::type_name() const {
    if (type.id == type_id::structure) return concat("struct<", fields_string(children, true), '>');
    if (type.id == type_id::list && !children.empty()) return concat("list<", children.front().type_name(), '>');
    return to_string(type);
}

std::string to_string(data_type type) {
    const std::string_view name = type_names.at(static_cast<std::size_t>(type.id));
    if (type.id == type_id::decimal) return concat(name, '(', type.precision, ',', type.scale, ')');
    if (type.nanoseconds) return concat(name, type.utc ? "(ns,utc)" : "(ns)");
    return concat(name, type.utc ? "(utc)" : "");
}

} // namespace millrace
