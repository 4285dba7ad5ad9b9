#include "statistics.hpp"

#include <millrace/parse/detail/json_printing.hpp>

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
    } else if constexpr (std::same_as<T, std::uint64_t>) {
        return value;
    } else {
        return std::int64_t{value};
    }
}

std::string sum_as_json(const exact_sum& sum, data_type type) {
    switch (type.id) {
    case type_id::float32:
    case type_id::float64: {
        const double rounded = sum.as_double();
        return detail::as_json(type_id::float64, &rounded);
    }
    case type_id::boolean:
    case type_id::int32:
    case type_id::int64:
    case type_id::uint64:
    case type_id::decimal: return sum.as_digits(type.scale);
    default: return "null";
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

void statistics::column_state::add(const column& values) {
    nulls += values.null_count();
    switch (values.type().id) {
    case type_id::boolean: add_truths(values); break;
    case type_id::int32:
    case type_id::date: add_values<std::int32_t>(values); break;
    case type_id::int64:
    case type_id::time:
    case type_id::timestamp: add_values<std::int64_t>(values); break;
    case type_id::uint64: add_values<std::uint64_t>(values); break;
    case type_id::float32: add_values<float>(values); break;
    case type_id::float64: add_values<double>(values); break;
    case type_id::decimal: add_values<decimal>(values); break;
    case type_id::string: add_strings(values); break;
    case type_id::json: break;
    case type_id::list:
        children.resize(1);
        children.front().add(values.items());
        break;
    case type_id::structure:
        children.resize(values.child_count());
        for (std::size_t index = 0; index < children.size(); ++index) children[index].add(values.child(index));
        break;
    }
}

void statistics::column_state::add(const column_state& later) {
    nulls += later.nulls;
    include(later.min, later.max);
    sum.add(later.sum);
    for (std::size_t index = 0; index < later.children.size(); ++index) children[index].add(later.children[index]);
}

void statistics::add(const batch& rows) {
    if (columns_.empty()) {
        described_ = rows;
        columns_.resize(rows.column_count());
    }
    rows_ += rows.row_count();
    for (std::size_t index = 0; index < columns_.size(); ++index) columns_[index].add(rows.column(index));
}

void statistics::add(statistics&& later) {
    const std::uint64_t rows = rows_ + later.rows_;
    if (columns_.empty()) {
        *this = std::move(later);
    } else {
        for (std::size_t index = 0; index < later.columns_.size(); ++index) columns_[index].add(later.columns_[index]);
    }
    rows_ = rows;
}

std::string statistics::extreme_as_json(const extreme& value, data_type type) {
    if (value.index() == 0) return "null";
    const wide whole = std::holds_alternative<wide>(value) ? std::get<wide>(value) : 0;
    const auto printed = [type](auto stored) { return detail::as_json(type, &stored); };
    switch (type.id) {
    case type_id::boolean: return whole != 0 ? "true" : "false";
    case type_id::string: return detail::as_json(std::get<std::string>(value));
    case type_id::float32: return printed(static_cast<float>(std::get<double>(value)));
    case type_id::float64: return printed(std::get<double>(value));
    case type_id::int32:
    case type_id::date: return printed(static_cast<std::int32_t>(whole));
    case type_id::decimal:
        return printed(decimal{static_cast<std::uint64_t>(whole), static_cast<std::int64_t>(whole >> 64U)});
    default: return printed(static_cast<std::uint64_t>(whole));
    }
}

void statistics::column_state::summarise(const field& described, const std::string& path,
                                         std::vector<column_summary>& into) const {
    const data_type type = described.type;
    into.push_back({path, described.type_name(), nulls, extreme_as_json(min, type), extreme_as_json(max, type),
                    sum_as_json(sum, type)});
    for (std::size_t index = 0; index < children.size(); ++index) {
        const field& child = described.children[index];
        children[index].summarise(child, path + (type.id == type_id::list ? "[]" : '.' + child.name), into);
    }
}

std::vector<column_summary> statistics::summaries() const {
    std::vector<column_summary> all;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        const field& described = described_.schema()[index];
        columns_[index].summarise(described, described.name, all);
    }
    return all;
}

std::string statistics::to_json() const {
    std::string json = "{\"rows\":" + std::to_string(rows_) + ",\"columns\":[";
    for (const column_summary& each : summaries()) {
        json += json.back() == '[' ? "{\"name\":" : ",{\"name\":";
        json += detail::as_json(each.name) + ",\"type\":" + detail::as_json(each.type) +
                ",\"nulls\":" + std::to_string(each.nulls) + ",\"min\":" + each.min + ",\"max\":" + each.max +
                ",\"sum\":" + each.sum + '}';
    }
    return json + "]}";
}

} // namespace millrace::cli
