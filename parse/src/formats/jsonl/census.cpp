#include "formats/jsonl/census.hpp"

#include "formats/jsonl/numbers.hpp"
#include "text/ascii.hpp"
#include "values/times.hpp"

#include <algorithm>
#include <array>

namespace millrace::detail {

census::census(const column_shape& shape)
    : name_{shape.name}, is_fixed_{!is_open(shape)}, has_changed_{false},
      most_members_{std::max(shape.most_members, usual_most_members)} {
    switch (shape.rule.type.id) {
    case type_id::boolean: kinds_ = truth; break;
    case type_id::int64: kinds_ = integer; break;
    case type_id::float64: kinds_ = real; break;
    case type_id::string: kinds_ = text; break;
    case type_id::list: kinds_ = array; break;
    case type_id::structure: kinds_ = object; break;
    default: kinds_ = other;
    }
    if (!shape.has_values) kinds_ = kinds_ == other ? unsigned{object} : 0;
    if (kinds_ == array) items_ = std::make_unique<census>(shape.children.front());
    for (std::size_t at = 0; kinds_ == object && at < shape.children.size(); ++at) {
        census& added = *members_.emplace_back(std::make_unique<census>(shape.children[at]));
        by_key_.emplace(added.name_, &added);
    }
}

unsigned census::kind_of(const json_parser& parsed, const json_token& value) {
    const std::string_view raw = parsed.raw(value);
    const auto fits_as = [&](type_id type) {
        value_slot ignored{};
        return convert_json_number(raw, value.kind, type, ignored);
    };
    constexpr std::size_t always_exact_digits = 15;
    constexpr std::size_t always_finite_digits = 300;
    switch (value.kind) {
    case json_kind::null: return 0;
    case json_kind::boolean: return truth;
    case json_kind::string: return text;
    case json_kind::array: return array;
    case json_kind::object: return object;
    case json_kind::integer:
        if (raw.size() <= always_exact_digits) return integer;
        return !fits_as(type_id::int64) ? other : fits_as(type_id::float64) ? integer : long_integer;
    case json_kind::real: break;
    }
    const bool may_overflow =
        raw.size() > always_finite_digits || std::ranges::any_of(raw, [](char byte) { return byte > '9'; });
    return !may_overflow || fits_as(type_id::float64) ? real : other;
}

const census* census::find(std::string_view key) const noexcept {
    const auto found = by_key_.find(key);
    return found != by_key_.end() ? found->second : nullptr;
}

census& census::member(std::string_view key) {
    if (const auto found = by_key_.find(key); found != by_key_.end()) return *found->second;
    census& added = *members_.emplace_back(std::make_unique<census>());
    added.name_ = key;
    added.most_members_ = std::min(most_members_, usual_most_members);
    by_key_.emplace(added.name_, &added);
    return added;
}

bool census::observe(const json_parser& parsed, const json_token& value, std::size_t depth) {
    const bool is_settled = most_members_ != 0 && (kinds_ & other) != 0;
    if (is_fixed_ || is_settled) return has_changed_;
    unsigned met = kind_of(parsed, value);
    if ((met == array || met == object) && depth >= deepest_inferred) met = other;
    if (met == text && most_members_ == 0 && (times_ & no_time) == 0) observe_time(parsed.raw(value));
    if (met == object) observe_members(parsed, value, depth + 1);
    if (met == array) observe_items(parsed, value, depth + 1);
    if (most_members_ != 0 && members_.size() > most_members_) met = other;
    has_changed_ = has_changed_ || (kinds_ | met) != kinds_;
    kinds_ |= met;
    return has_changed_;
}

void census::observe_time(std::string_view string) {
    const std::string_view inside = string.substr(1, string.size() - 2);
    if (std::ranges::none_of(inside, is_digit)) return; // It may be a word for null.
    const std::optional<parsed_time> time = parse_iso_time(inside);
    times_ |= !time ? no_time : time->has_offset ? zoned : local;
}

void census::observe_members(const json_parser& parsed, const json_token& value, std::size_t depth) {
    met_.clear();
    std::string scratch;
    census* expected = members_.empty() ? nullptr : members_.front().get();
    for (const json_token* key = &value + 1; key != value.next(); key = key[1].next()) {
        const std::string_view name = parsed.content(*key, scratch);
        census& found = expected != nullptr && expected->name_ == name ? *expected : member(name);
        if (most_members_ != 0 && members_.size() > most_members_) return;
        if (!met_.empty()) met_.back().first->follower_ = &found;
        expected = found.follower_;
        found.last_value_ = key + 1;
        met_.emplace_back(&found, key + 1);
    }
    for (const auto& [found, held] : met_) {
        if (found->last_value_ != held) continue; // A repeated key keeps its last value.
        ++keys_seen_;
        has_changed_ = found->observe(parsed, *held, depth) || has_changed_;
    }
}

void census::observe_items(const json_parser& parsed, const json_token& value, std::size_t depth) {
    if (!items_) {
        items_ = std::make_unique<census>();
        items_->name_ = "item";
        items_->most_members_ = std::min(most_members_, usual_most_members);
    }
    for (const json_token* item = &value + 1; item != value.next(); item = item->next()) {
        ++items_seen_;
        has_changed_ = items_->observe(parsed, *item, depth) || has_changed_;
    }
}

column_shape census::shape_without_children() const {
    if (kinds_ == 0) return inferred_shape(name_, type_id::string, false);
    if (kinds_ == object && members_.empty()) return inferred_shape(name_, type_id::json, false);
    const auto is_within = [&](unsigned kinds) { return (kinds_ & ~kinds) == 0; };
    constexpr std::array<std::pair<unsigned, type_id>, 6> types{{
        {truth, type_id::boolean},
        {integer | long_integer, type_id::int64},
        {integer | real, type_id::float64},
        {text, type_id::string},
        {array, type_id::list},
        {object, type_id::structure},
    }};
    const auto* const found = std::ranges::find_if(types, is_within, &std::pair<unsigned, type_id>::first);
    return inferred_shape(name_, found != types.end() ? found->second : type_id::json);
}

std::size_t census::keys_seen_within() const noexcept {
    std::size_t count = keys_seen_;
    for (const auto& each : members_) count += each->keys_seen_within();
    return count;
}

// Each member costs room in every slot, so the members that are allowed follow from how many a slot has.
column_shape census::shape(std::size_t slots) const {
    constexpr std::size_t members_for_each_key = 16;
    constexpr std::size_t never_more_members = 16'384;
    column_shape made = shape_without_children();
    made.has_long_integers = (kinds_ & long_integer) != 0;
    if (made.rule.type.id == type_id::list) made.children.push_back(items_->shape(items_seen_));
    if (made.rule.type.id != type_id::structure) return made;
    const std::size_t earned =
        std::max(keys_seen_ * members_for_each_key, keys_seen_within()) / std::max<std::size_t>(slots, 1);
    made.most_members = std::clamp(earned, usual_most_members, never_more_members);
    if (members_.size() > made.most_members) return inferred_shape(name_, type_id::json);
    for (const auto& each : members_) made.children.push_back(each->shape(slots));
    return has_data_for_keys(made) ? inferred_shape(name_, type_id::json) : made;
}

column_shape census::take_changes() {
    column_shape made = shape_without_children();
    has_changed_ = false;
    if (made.rule.type.id == type_id::list) made.children.push_back(items_->take_changes());
    if (made.rule.type.id == type_id::json && made.has_values) kinds_ |= other;
    if (made.rule.type.id != type_id::structure) return made;
    for (const auto& each : members_) {
        if (each->has_changed_) made.children.push_back(each->take_changes());
    }
    return has_data_for_keys(made) ? inferred_shape(name_, type_id::json) : made;
}

} // namespace millrace::detail
