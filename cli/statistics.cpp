#include "statistics.hpp"

#include "json.hpp"

#include <cmath>
#include <limits>

namespace millrace::cli {
namespace {

__extension__ using wide = __int128;

template <class T>
auto comparable(T value) noexcept {
    if constexpr (std::same_as<T, decimal>) {
        return wide{value.high} * (wide{1} << 64U) + value.low;
    } else if constexpr (std::floating_point<T>) {
        return static_cast<double>(value) + 0.0; // Makes -0 and 0 one value, so that order cannot matter.
    } else {
        return std::int64_t{value};
    }
}

} // namespace

void statistics::column_state::include(const extreme& lowest, const extreme& highest) {
    if (lowest.index() == 0) return;
    if (min.index() == 0 || lowest < min) min = lowest;
    if (max < highest) max = highest;
}

template <class T>
void statistics::column_state::add_values(const column& values) {
    using number = decltype(comparable(T{}));
    const std::span<const T> all = values.raw_values<T>();
    const bool has_nulls = values.null_count() != 0;
    const auto counts = [&](std::size_t row) { return !has_nulls || !values.is_null(row); };
    std::size_t row = 0;
    const auto is_nan = [](number value) { return std::floating_point<T> && std::isnan(static_cast<double>(value)); };
    while (row < all.size() && (!counts(row) || is_nan(comparable(all[row])))) ++row;
    if (row < all.size()) {
        number lowest = comparable(all[row]);
        number highest = lowest;
        for (; row < all.size(); ++row) {
            if (!counts(row)) continue;
            lowest = std::min(lowest, comparable(all[row]));
            highest = std::max(highest, comparable(all[row]));
        }
        using stored = std::conditional_t<std::floating_point<T>, double, wide>;
        include(stored{lowest}, stored{highest});
    }
    sum.make_room(std::floating_point<T>);
    for (const T value : all) {
        if constexpr (std::same_as<T, decimal>) {
            sum.add(value);
        } else {
            sum.add(comparable(value));
        }
    }
}

void statistics::column_state::add_truths(const column& values) {
    sum.make_room(false);
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (const auto truth = values.get<bool>(row)) {
            const std::int64_t value = *truth ? 1 : 0;
            include(wide{value}, wide{value});
            sum.add(value);
        }
    }
}

void statistics::column_state::add_strings(const column& values) {
    const string_cells cells = values.strings();
    std::optional<std::pair<std::string_view, std::string_view>> range;
    for (std::size_t row = 0; row < cells.size(); ++row) {
        const std::string_view text = cells[row];
        if (text.empty() && values.is_null(row)) continue;
        range = range ? std::pair{std::min(range->first, text), std::max(range->second, text)} : std::pair{text, text};
    }
    if (range) include(std::string{range->first}, std::string{range->second});
}

void statistics::add(const batch& rows) {
    if (columns_.empty()) {
        described_ = rows;
        columns_.resize(rows.column_count());
    }
    rows_ += rows.row_count();
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        const column& values = rows.column(index);
        column_state& state = columns_[index];
        state.nulls += values.null_count();
        switch (values.type().id) {
        case type_id::boolean: state.add_truths(values); break;
        case type_id::int32:
        case type_id::date: state.add_values<std::int32_t>(values); break;
        case type_id::int64:
        case type_id::timestamp: state.add_values<std::int64_t>(values); break;
        case type_id::float32: state.add_values<float>(values); break;
        case type_id::float64: state.add_values<double>(values); break;
        case type_id::decimal: state.add_values<decimal>(values); break;
        case type_id::string: state.add_strings(values); break;
        }
    }
}

void statistics::add(statistics&& later) {
    if (columns_.empty()) {
        *this = std::move(later);
        return;
    }
    rows_ += later.rows_;
    for (std::size_t index = 0; index < later.columns_.size(); ++index) {
        const column_state& other = later.columns_[index];
        columns_[index].nulls += other.nulls;
        columns_[index].include(other.min, other.max);
        columns_[index].sum.add(other.sum);
    }
}

std::string statistics::extreme_as_json(const extreme& value, data_type type) {
    if (value.index() == 0) return "null";
    const wide whole = std::holds_alternative<wide>(value) ? std::get<wide>(value) : 0;
    std::string json;
    switch (type.id) {
    case type_id::boolean: return whole != 0 ? "true" : "false";
    case type_id::float32: append_json_number(json, static_cast<float>(std::get<double>(value))); break;
    case type_id::float64: append_json_number(json, std::get<double>(value)); break;
    case type_id::date:
        append_json_string(json, to_string(date{date::duration{static_cast<std::int32_t>(whole)}}));
        break;
    case type_id::timestamp:
        append_json_string(json, to_string(timestamp{timestamp::duration{static_cast<std::int64_t>(whole)}}));
        break;
    case type_id::string: append_json_string(json, std::get<std::string>(value)); break;
    default:
        return to_string(decimal{static_cast<std::uint64_t>(whole), static_cast<std::int64_t>(whole >> 64U)},
                         type.scale);
    }
    return json;
}

std::vector<column_summary> statistics::summaries() const {
    std::vector<column_summary> all;
    for (const field& described : described_.schema()) {
        const column_state& state = columns_[all.size()];
        const type_id id = described.type.id;
        std::string sum;
        if (id == type_id::date || id == type_id::timestamp || id == type_id::string) {
            sum = "null";
        } else if (id == type_id::float32 || id == type_id::float64) {
            append_json_number(sum, state.sum.as_double());
        } else {
            sum = state.sum.as_digits(described.type.scale);
        }
        all.push_back({described.name, to_string(described.type), state.nulls,
                       extreme_as_json(state.min, described.type), extreme_as_json(state.max, described.type), sum});
    }
    return all;
}

std::string statistics::to_json() const {
    std::string json = "{\"rows\":" + std::to_string(rows_) + ",\"columns\":[";
    for (const column_summary& each : summaries()) {
        json += json.back() == '[' ? "{\"name\":" : ",{\"name\":";
        append_json_string(json, each.name);
        json += R"(,"type":")" + each.type + R"(","nulls":)" + std::to_string(each.nulls) + ",\"min\":" + each.min +
                ",\"max\":" + each.max + ",\"sum\":" + each.sum + '}';
    }
    return json + "]}";
}

} // namespace millrace::cli
