#include "table/column_builder.hpp"
#include "table/validity.hpp"
#include "text/json_text.hpp"
#include "text/messages.hpp"
#include "text/utf8.hpp"
#include "values/values.hpp"

#include <millrace/parse/detail/cell_writer.hpp>

#include <bit>
#include <cmath>
#include <utility>

namespace millrace::detail {
namespace {

template <std::floating_point T>
bool float_holds(std::int64_t value) noexcept {
    const std::uint64_t magnitude = value < 0 ? 0 - static_cast<std::uint64_t>(value) : value;
    return 64 - std::countl_zero(magnitude) - std::countr_zero(magnitude) <= std::numeric_limits<T>::digits;
}

/// Returns whether a coarser time point is within the range of `Fine`.
template <class Fine, class Coarse>
bool is_in_range_of(Coarse value) noexcept {
    const std::int64_t most =
        std::numeric_limits<std::int64_t>::max() / typename Fine::duration{typename Coarse::duration{1}}.count();
    return -most <= value.time_since_epoch().count() && value.time_since_epoch().count() <= most;
}

} // namespace

type_id cell_writer::type() const noexcept { return column_->described().type.id; }

template <fixed_width_value T>
void cell_writer::store(T value) const {
    column_->add(value);
    *bytes_ += sizeof value;
}

void cell_writer::refuse(const std::string& value) const {
    const field& described = column_->described();
    throw usage_error{concat("column ", in_quotes(described.name), " is of type ",
                             printable(described.type_name(), 100), ", which cannot hold ", value)};
}

void cell_writer::add_null() const {
    column_->add_nulls(1);
    ++*bytes_;
}

void cell_writer::add(bool value) const {
    if (type() != type_id::boolean) refuse(value ? "true" : "false");
    column_->add_bool(value);
    ++*bytes_;
}

void cell_writer::add(std::int64_t value) const {
    const type_id wanted = type();
    if (wanted == type_id::int64 || (wanted == type_id::uint64 && value >= 0)) {
        store(value);
    } else if (wanted == type_id::int32 && std::in_range<std::int32_t>(value)) {
        store(static_cast<std::int32_t>(value));
    } else if (wanted == type_id::float32 ? float_holds<float>(value)
                                          : wanted == type_id::float64 && float_holds<double>(value)) {
        add(static_cast<double>(value));
    } else if (wanted == type_id::decimal) {
        add(std::string_view{std::to_string(value)});
    } else {
        refuse(concat("the integer ", value));
    }
}

void cell_writer::add(std::uint64_t value) const {
    if (std::in_range<std::int64_t>(value)) {
        add(static_cast<std::int64_t>(value));
    } else if (type() == type_id::uint64) {
        store(value);
    } else if (type() == type_id::decimal) {
        add(std::string_view{std::to_string(value)});
    } else {
        refuse(concat("the integer ", value));
    }
}

void cell_writer::add(double value) const {
    if (type() == type_id::float64) {
        store(value);
    } else if (type() == type_id::float32 && std::isinf(static_cast<float>(value)) == std::isinf(value)) {
        store(static_cast<float>(value));
    } else {
        refuse(type() == type_id::float32 ? "so large a float" : "a float");
    }
}

void cell_writer::add(decimal value) const {
    const data_type wanted = column_->described().type;
    if (wanted.id != type_id::decimal || !has_at_most_digits(value, wanted.precision))
        refuse("the decimal " + millrace::to_string(value, wanted.scale));
    store(value);
}

void cell_writer::add(date value) const {
    if (type() == type_id::date) {
        store(value);
    } else if (type() == type_id::timestamp && is_in_range_of<timestamp>(value)) {
        add(timestamp{value});
    } else {
        refuse("the date " + millrace::to_string(value));
    }
}

void cell_writer::add(timestamp value) const {
    const data_type wanted = column_->described().type;
    if (wanted.id != type_id::timestamp || (wanted.nanoseconds && !is_in_range_of<timestamp_ns>(value)))
        refuse("the timestamp " + millrace::to_string(value));
    wanted.nanoseconds ? store(timestamp_ns{value}) : store(value);
}

void cell_writer::add(timestamp_ns value) const {
    const data_type wanted = column_->described().type;
    const auto coarse = std::chrono::time_point_cast<timestamp::duration>(value);
    if (wanted.id != type_id::timestamp || (!wanted.nanoseconds && coarse != value))
        refuse("the timestamp " + millrace::to_string(value));
    wanted.nanoseconds ? store(value) : store(coarse);
}

void cell_writer::add(time_of_day value) const {
    if (type() != type_id::time || !is_within_day(value)) refuse(concat("a time of ", value.count(), " microseconds"));
    store(value);
}

void cell_writer::add(std::string_view text) const {
    if (holds_strings(type())) {
        if (find_invalid_utf8(text) != std::string_view::npos) refuse(in_quotes(text) + ": it is not valid UTF-8");
        column_->add_text(text);
    } else if (type() == type_id::json) {
        char* const room = column_->text_room(text.size());
        if (!is_json_value(text)) refuse(in_quotes(text) + ": it is not one JSON value");
        column_->end_text(copy_compact_json(text, room));
    } else {
        value_rule rule;
        rule.type = column_->described().type;
        value_slot value{};
        if (is_nested(type()) || !convert_value(text, rule, value_syntax{}, value)) refuse(in_quotes(text));
        column_->add_bytes(value.bytes);
    }
    *bytes_ += text.size() + sizeof(std::int32_t);
}

cell_writer cell_writer::items() const {
    if (type() != type_id::list) refuse("a list");
    return {column_->children().front(), *bytes_};
}

void cell_writer::end_list() const {
    column_->end_list();
    *bytes_ += sizeof(std::int32_t);
}

void cell_writer::begin_struct(std::size_t members) const {
    if (type() != type_id::structure || members != column_->children().size())
        refuse("a struct of " + count_of(members, "member"));
    for (column_builder& each : column_->children()) each.pad_to(column_->size());
    column_->add_struct();
    ++*bytes_;
}

cell_writer cell_writer::member(std::size_t index) const { return {column_->children()[index], *bytes_}; }

} // namespace millrace::detail
