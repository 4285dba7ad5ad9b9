#include "flow/rows/fill.hpp"
#include "flow/rows/member_integers.hpp"
#include "formats/encoder_values.hpp"
#include "text/messages.hpp"
#include "values/times.hpp"

#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/text/strip.hpp>

#include <filesystem>
#include <utility>

namespace millrace::detail {
namespace {

/// Fills a member that has the same bytes as its column's values.
template <class T>
void copy_to_members(const fill_tile& tile) {
    const auto* const values = static_cast<const T*>(tile.column.values);
    tile.for_each([values](std::size_t row, char* at) { store_member(at, values[row]); });
}

/// Constructing a string is inlined and allocates no more than is needed. Neither is true of assigning to a string.
[[gnu::flatten]] void store_string(std::string& member, std::string_view text) {
    const std::size_t inner_bytes = std::string{}.capacity();
    if (text.size() > inner_bytes) {
        member = std::string{text};
        return;
    }
    // The construction allocates nothing, so it cannot fail and leave the member destroyed. A copy of a fixed size
    // needs no call and no branch, and a column's text is padded.
    std::destroy_at(&member);
    std::construct_at(&member, text.data(), inner_bytes)->erase(text.size());
}

template <class T>
void fill_integers(const fill_tile& tile, std::vector<member_misfit>& misfits) {
    if constexpr (sizeof(T) == sizeof(std::int64_t)) {
        copy_to_members<T>(tile);
    } else {
        const auto refuse = [&](std::size_t row, std::int64_t value) {
            misfits.push_back({row, concat(value, " does not fit its member, which holds ",
                                           +std::numeric_limits<T>::min(), " to ", +std::numeric_limits<T>::max())});
        };
        const auto* const values = static_cast<const std::int64_t*>(tile.column.values);
        tile.for_each([values, &refuse](std::size_t row, char* at) {
            const std::int64_t value = values[row];
            if (!std::in_range<T>(value)) [[unlikely]]
                refuse(row, value);
            store_member(at, static_cast<T>(value));
        });
    }
}

/// `Stored` is the type of the column's values, and `Count` that of the member's ticks.
template <class Stored, class Count>
void fill_time_points(const member_node& member, const fill_tile& tile, std::vector<member_misfit>& misfits) {
    const auto* const values = static_cast<const Stored*>(tile.column.values);
    const std::int64_t units = units_in_tick(member);
    tile.for_each([&](std::size_t row, char* at) {
        const std::int64_t ticks = units == 1 ? values[row] : values[row] / units;
        const bool is_exact = ticks * units == values[row];
        if (is_exact && std::in_range<Count>(ticks)) return store_member(at, static_cast<Count>(ticks));
        misfits.push_back({row, as_json(member.column.type, values + row) +
                                    (is_exact ? " is outside the range of its member"
                                              : " is more precise than its member; give that a finer duration")});
    });
}

std::string about_unknown_enumerator(std::string_view text, std::span<const enumerator> enumerators) {
    std::vector<field> names;
    for (const enumerator& each : enumerators) names.emplace_back(std::string{each.name}, type_id::string);
    return concat(in_quotes(text), " is not one of ", list_names(names));
}

template <class T>
void fill_enums(std::span<const enumerator> enumerators, const fill_tile& tile, std::vector<member_misfit>& misfits) {
    tile.for_each([&](std::size_t row, char* at) {
        const std::string_view text = text_at(tile.column, row);
        const auto found = std::ranges::find(enumerators, text, &enumerator::name);
        if (found != enumerators.end()) return store_member(at, static_cast<T>(found->value));
        misfits.push_back({row, about_unknown_enumerator(text, enumerators)});
    });
}

/// std::chrono::microseconds is both a duration and the type of a time of day, so it is read from either.
void fill_microseconds(const fill_tile& tile, std::vector<member_misfit>& misfits) {
    if (tile.column.described->type.id != type_id::string) return copy_to_members<std::int64_t>(tile);
    tile.for_each([&](std::size_t row, char* at) {
        const std::string_view text = strip(text_at(tile.column, row));
        const std::optional<parsed_time> clock = parse_clock(text);
        if (const auto count = clock ? clock->in_microseconds() : parse_as<std::int64_t>(text))
            return store_member(at, *count);
        misfits.push_back({row, in_quotes(text) + " is neither a time of day nor a number of microseconds"});
    });
}

} // namespace

void fill_single_values(const member_node& member, const fill_tile& tile, std::vector<member_misfit>& misfits) {
    const member_type& type = *member.type;
    const column_layout& column = tile.column;
    switch (type.kind) {
    case member_kind::boolean:
        return tile.for_each([&](std::size_t row, char* at) { store_member(at, bit_at(column.values, row)); });
    case member_kind::integer: return with_integer_type(type, [&]<class T>(T) { fill_integers<T>(tile, misfits); });
    case member_kind::real:
        return type.size == sizeof(float) ? copy_to_members<float>(tile) : copy_to_members<double>(tile);
    case member_kind::decimal: return copy_to_members<decimal>(tile);
    case member_kind::string:
        return tile.for_each([&](std::size_t row, char* at) {
            store_string(*reinterpret_cast<std::string*>(at), text_at(column, row));
        });
    case member_kind::path:
        return tile.for_each([&](std::size_t row, char* at) {
            const std::string_view text = text_at(column, row);
            *reinterpret_cast<std::filesystem::path*>(at) = std::u8string{text.begin(), text.end()};
        });
    case member_kind::time_point:
        return with_integer_type(type, [&]<class Count>(Count) {
            member.column.type.id == type_id::date ? fill_time_points<std::int32_t, Count>(member, tile, misfits)
                                                   : fill_time_points<std::int64_t, Count>(member, tile, misfits);
        });
    case member_kind::calendar_day:
        return tile.for_each([&](std::size_t row, char* at) {
            store_member(at, std::chrono::year_month_day{static_cast<const date*>(column.values)[row]});
        });
    case member_kind::time_of_day: return fill_microseconds(tile, misfits);
    case member_kind::enumeration:
        return with_integer_type(type, [&]<class T>(T) { fill_enums<T>(type.enumerators, tile, misfits); });
    default:
        return tile.for_each([&](std::size_t row, char* at) {
            if (const std::string_view text = text_at(column, row); !type.parse(text, at))
                misfits.push_back({row, in_quotes(text) + " is refused by its member's cell_traits"});
        });
    }
}

} // namespace millrace::detail
