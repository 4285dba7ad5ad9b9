#include "table/arrow_layout.hpp"

#include "table/batch_data.hpp"
#include "text/affixes.hpp"
#include "text/messages.hpp"

#include <millrace/parse/text/parse_as.hpp>

#include <array>
#include <cstring>

namespace millrace::detail {
namespace {

using arrow_kind = arrow_layout::kind;

constexpr std::size_t deepest_arrow_type = 256;

struct arrow_format_row {
    std::string_view format;
    type_id type;
    arrow_kind held;
    std::size_t width = 0;
};

// Binary values are imported as text, so they must be valid UTF-8.
constexpr auto plain_arrow_formats = std::to_array<arrow_format_row>({
    {"n", type_id::string, arrow_kind::nulls},
    {"b", type_id::boolean, arrow_kind::bools},
    {"c", type_id::int32, arrow_kind::signed_integers, 1},
    {"s", type_id::int32, arrow_kind::signed_integers, 2},
    {"i", type_id::int32, arrow_kind::same, 4},
    {"l", type_id::int64, arrow_kind::same, 8},
    {"C", type_id::int32, arrow_kind::unsigned_integers, 1},
    {"S", type_id::int32, arrow_kind::unsigned_integers, 2},
    {"I", type_id::int64, arrow_kind::unsigned_integers, 4},
    {"L", type_id::uint64, arrow_kind::same, 8},
    {"e", type_id::float32, arrow_kind::half_floats, 2},
    {"f", type_id::float32, arrow_kind::same, 4},
    {"g", type_id::float64, arrow_kind::same, 8},
    {"tdD", type_id::date, arrow_kind::same, 4},
    {"u", type_id::string, arrow_kind::texts, 4},
    {"U", type_id::string, arrow_kind::texts, 8},
    {"z", type_id::string, arrow_kind::texts, 4},
    {"Z", type_id::string, arrow_kind::texts, 8},
    {"vu", type_id::string, arrow_kind::text_views},
    {"vz", type_id::string, arrow_kind::text_views},
    {"+l", type_id::list, arrow_kind::lists, 4},
    {"+L", type_id::list, arrow_kind::lists, 8},
    {"+m", type_id::list, arrow_kind::lists, 4},
    {"+vl", type_id::list, arrow_kind::list_views, 4},
    {"+vL", type_id::list, arrow_kind::list_views, 8},
    {"+s", type_id::structure, arrow_kind::structs},
});

/// Metadata is the number of its pairs, and then each text after its length.
std::string_view extension_name_in(const char* metadata) noexcept {
    const auto take_number = [&] {
        std::int32_t number = 0;
        std::memcpy(&number, std::exchange(metadata, metadata + sizeof number), sizeof number);
        return static_cast<std::size_t>(std::max(number, 0));
    };
    const auto take_text = [&] {
        const std::size_t size = take_number();
        return std::string_view{std::exchange(metadata, metadata + size), size};
    };
    for (std::size_t pairs = metadata != nullptr ? take_number() : 0; pairs != 0; --pairs) {
        const std::string_view key = take_text();
        const std::string_view value = take_text();
        if (key == "ARROW:extension:name") return value;
    }
    return {};
}

std::int64_t fewest_buffers(arrow_kind held) noexcept {
    if (held == arrow_kind::nulls) return 0;
    if (held == arrow_kind::structs || held == arrow_kind::fixed_lists) return 1;
    return held == arrow_kind::texts || held == arrow_kind::text_views || held == arrow_kind::list_views ? 3 : 2;
}

} // namespace

arrow_layout::arrow_layout(const ArrowSchema& given, std::size_t depth)
    : name{given.name != nullptr ? given.name : ""} {
    if (depth > deepest_arrow_type) refuse(concat("its type nests more than ", deepest_arrow_type, " deep"));
    const std::string_view format = given.format != nullptr ? given.format : "";
    if (!read_plain_format(format) && !read_time_format(format) && !read_decimal_format(format) &&
        !read_fixed_size_format(format))
        refuse(concat("no column type holds Arrow's ", in_quotes(format), "; cast it to a string or a number first"));
    read_extension(extension_name_in(given.metadata));

    if (given.dictionary != nullptr) {
        if (format.size() != 1 || std::string_view{"csilCSIL"}.find(format) == std::string_view::npos)
            refuse("the indices of its dictionary are not integers");
        children.push_back(arrow_layout{*this});
        children.emplace_back(*given.dictionary, depth + 1).name = name;
        held = kind::dictionary;
        type = children.back().type.id == type_id::string ? type_id::category : children.back().type;
    } else if (is_nested(type.id)) {
        if (type.id == type_id::list && given.n_children != 1) refuse("a list must have one child");
        for (std::int64_t index = 0; index < given.n_children; ++index)
            children.emplace_back(*given.children[index], depth + 1);
        if (type.id == type_id::list) children.front().name = name + "[]";
    }
}

bool arrow_layout::read_plain_format(std::string_view format) {
    const auto* const found = std::ranges::find(plain_arrow_formats, format, &arrow_format_row::format);
    if (found == plain_arrow_formats.end()) return false;
    type = found->type;
    held = found->held;
    width = found->width;
    return true;
}

// "ttm" is a time in milliseconds, "tsn:UTC" a timestamp in nanoseconds with a zone, and "tDs" a duration in seconds.
bool arrow_layout::read_time_format(std::string_view format) {
    constexpr std::array<std::int64_t, 4> ticks_a_second{1, 1000, 1'000'000, 1'000'000'000};
    constexpr std::int64_t microseconds = ticks_a_second[2];
    const std::size_t unit = format.size() >= 3 ? std::string_view{"smun"}.find(format[2]) : std::string_view::npos;
    if (unit == std::string_view::npos) return false;
    held = kind::ticks;
    width = 8;
    multiple = std::max<std::int64_t>(microseconds / ticks_a_second[unit], 1);
    if (format == "tdm") {
        type = type_id::date;
        multiple = 1;
        divisor = 86'400'000;
    } else if (format.starts_with("tt")) {
        type = type_id::time;
        width = multiple != 1 ? 4 : 8;
        divisor = std::max<std::int64_t>(ticks_a_second[unit] / microseconds, 1);
    } else if (format.starts_with("ts")) {
        type = type_id::timestamp;
        type.nanoseconds = format[2] == 'n';
        type.utc = format.size() > 4;
        if (multiple == 1) held = kind::same;
    } else {
        held = kind::durations;
        divisor = ticks_a_second[unit];
        return format.starts_with("tD");
    }
    return true;
}

// A decimal's format is "d:10,2", or "d:10,2,64" with its bits. Polars gives its 128-bit integers as "_pli128".
bool arrow_layout::read_decimal_format(std::string_view arguments) {
    if (arguments == "_pli128") arguments = "d:38,0";
    if (!take_prefix(arguments, "d:")) return false;
    std::array<unsigned, 3> numbers{0, 0, 128};
    for (unsigned& number : numbers) {
        if (arguments.empty()) break;
        const std::string_view digits = arguments.substr(0, arguments.find(','));
        number = parse_as<unsigned>(digits).value_or(1000);
        arguments.remove_prefix(std::min(digits.size() + 1, arguments.size()));
    }
    const auto [precision, scale, bits] = numbers;
    // A precision above 38 is accepted, as long as no value has more than 38 digits.
    type = {type_id::decimal, static_cast<std::uint8_t>(std::min(precision, 38U)), static_cast<std::uint8_t>(scale)};
    held = kind::decimals;
    width = bits / 8;
    return precision != 0 && scale <= type.precision && (bits == 32 || bits == 64 || bits == 128 || bits == 256);
}

// "+w:3" is a list of three items, and "w:3" a binary value of three bytes.
bool arrow_layout::read_fixed_size_format(std::string_view format) {
    const bool is_list = take_prefix(format, "+");
    const auto size = take_prefix(format, "w:") ? parse_as<std::int32_t>(format) : std::nullopt;
    if (!size || *size < 0) return false;
    type = is_list ? type_id::list : type_id::string;
    held = is_list ? kind::fixed_lists : kind::fixed_texts;
    width = static_cast<std::size_t>(*size);
    return true;
}

// An extension type that is not listed here is imported as its storage type.
void arrow_layout::read_extension(std::string_view extension) {
    if (extension == "arrow.json" && type.id == type_id::string) type = type_id::json;
    if (extension == "arrow.uuid" && held == kind::fixed_texts && width == 16) held = kind::uuids;
    if (extension == "arrow.bool8" && held == kind::signed_integers && width == 1) {
        type = type_id::boolean;
        held = kind::byte_bools;
    }
    if (extension == "pandas.period" || extension == "pandas.interval")
        refuse(concat("only pandas knows what the stored values of ", extension, " mean; convert them to text first"));
}

field arrow_layout::described() const {
    if (type.id == type_id::category) return {name, type};
    if (held == kind::dictionary) return children.back().described();
    field whole{name, type};
    for (const arrow_layout& child : children) whole.children.push_back(child.described());
    if (type.id == type_id::list) whole.children.front().name = "item";
    return whole;
}

void arrow_layout::require_shape(const ArrowArray& array) const {
    if (array.length < 0 || array.offset < 0) refuse("its length or offset is negative");
    if (array.n_buffers < fewest_buffers(held) ||
        (array.length != 0 && fewest_buffers(held) > 1 && array.buffers[1] == nullptr &&
         (held != kind::fixed_texts || width != 0)))
        refuse("it lacks a buffer");
    if (held == kind::dictionary) {
        if (array.dictionary == nullptr) refuse("it lacks its dictionary");
        children.back().require_shape(*array.dictionary);
        return;
    }
    if (array.n_children != std::ssize(children)) refuse("it has other children than its schema says");
    for (std::size_t index = 0; index < children.size(); ++index) children[index].require_shape(*array.children[index]);
}

void arrow_layout::refuse(std::string_view what) const {
    throw usage_error{
        concat("cannot take ", name.empty() ? "a batch" : "column " + in_quotes(name), " from Arrow: ", what)};
}

} // namespace millrace::detail
