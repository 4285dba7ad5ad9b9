#include "reports/column_figures.hpp"

#include "formats/encoder_values.hpp"

#include <cmath>
#include <limits>

namespace millrace::detail {
namespace {

template <class T>
auto comparable(T value) noexcept {
    if constexpr (std::same_as<T, decimal>) {
        using wide = column_figures::wide;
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
        return as_json(type_id::float64, &rounded);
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

void column_figures::include(const extreme& lowest, const extreme& highest) {
    if (lowest.index() == 0) return;
    if (min.index() == 0 || lowest < min) min = lowest;
    if (max < highest) max = highest;
}

template <class T>
void column_figures::add_values(const column& values) {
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

void column_figures::add_bools(const column& values) {
    sum.make_room(false);
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (const auto is_true = values.get<bool>(row)) {
            const std::int64_t value = *is_true ? 1 : 0;
            include(wide{value}, wide{value});
            sum.add(value);
        }
    }
}

void column_figures::add_strings(const column& values) {
    const string_cells cells = values.strings();
    std::optional<std::pair<std::string_view, std::string_view>> range;
    for (std::size_t row = 0; row < cells.size(); ++row) {
        const std::string_view text = cells[row];
        if (text.empty() && values.is_null(row)) continue;
        range = range ? std::pair{std::min(range->first, text), std::max(range->second, text)} : std::pair{text, text};
    }
    if (range) include(std::string{range->first}, std::string{range->second});
}

void column_figures::add(const column& values) {
    nulls += values.null_count();
    switch (values.type().id) {
    case type_id::boolean: add_bools(values); break;
    case type_id::int32:
    case type_id::date: add_values<std::int32_t>(values); break;
    case type_id::int64:
    case type_id::time:
    case type_id::timestamp: add_values<std::int64_t>(values); break;
    case type_id::uint64: add_values<std::uint64_t>(values); break;
    case type_id::float32: add_values<float>(values); break;
    case type_id::float64: add_values<double>(values); break;
    case type_id::decimal: add_values<decimal>(values); break;
    case type_id::string:
    case type_id::category: add_strings(values); break;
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

void column_figures::add(const column_figures& later) {
    nulls += later.nulls;
    include(later.min, later.max);
    sum.add(later.sum);
    for (std::size_t index = 0; index < later.children.size(); ++index) children[index].add(later.children[index]);
}

std::string column_figures::extreme_as_json(const extreme& value, data_type type) {
    if (value.index() == 0) return "null";
    const wide whole = std::holds_alternative<wide>(value) ? std::get<wide>(value) : 0;
    const auto printed = [type](auto stored) { return as_json(type, &stored); };
    switch (type.id) {
    case type_id::boolean: return whole != 0 ? "true" : "false";
    case type_id::string:
    case type_id::category: return as_json(std::get<std::string>(value));
    case type_id::float32: return printed(static_cast<float>(std::get<double>(value)));
    case type_id::float64: return printed(std::get<double>(value));
    case type_id::int32:
    case type_id::date: return printed(static_cast<std::int32_t>(whole));
    case type_id::decimal:
        return printed(decimal{static_cast<std::uint64_t>(whole), static_cast<std::int64_t>(whole >> 64U)});
    default: return printed(static_cast<std::uint64_t>(whole));
    }
}

void column_figures::summarise(const field& described, const std::string& path,
                               std::vector<column_summary>& into) const {
    const data_type type = described.type;
    column_summary& summary = into.emplace_back();
    summary.name = path;
    summary.type = described.type_name();
    summary.nulls = nulls;
    summary.min = extreme_as_json(min, type);
    summary.max = extreme_as_json(max, type);
    summary.sum = sum_as_json(sum, type);
    for (std::size_t index = 0; index < children.size(); ++index) {
        const field& child = described.children[index];
        children[index].summarise(child, path + (type.id == type_id::list ? "[]" : '.' + child.name), into);
    }
}

} // namespace millrace::detail
