#include "formats/jsonl/census.hpp"

#include "infer/observe.hpp"
#include "infer/shape_policy.hpp"
#include "text/ascii.hpp"
#include "values/times.hpp"

#include <algorithm>

namespace millrace::detail {

const census* census::find(std::string_view key) const noexcept {
    const auto found = by_key_.find(key);
    return found != by_key_.end() ? found->second : nullptr;
}

census& census::member(std::string_view key) {
    if (const auto found = by_key_.find(key); found != by_key_.end()) return *found->second;
    census& added = *members_.emplace_back(std::make_unique<census>(std::string{key}));
    by_key_.emplace(added.name_, &added);
    return added;
}

bool census::keep_only(std::uint32_t kinds) {
    if ((facts_.kinds & ~kinds) == 0) return false;
    facts_ = merge(facts_, {.kinds = kinds, .seen = evidence::value});
    return true;
}

bool census::observe(const json_parser& parsed, const json_token& value, std::size_t depth) {
    if (facts_.kinds == 0) return false;
    switch (value.kind) {
    case json_kind::null: return false;
    case json_kind::boolean: return keep_only(evidence::boolean);
    case json_kind::integer:
    case json_kind::real: return observe_number(parsed.raw(value), value.kind);
    case json_kind::string:
        if (may_be_time_) observe_time(parsed.raw(value));
        return keep_only(evidence::json_string);
    case json_kind::array:
    case json_kind::object: break;
    }
    const bool is_array = value.kind == json_kind::array;
    const bool has_changed = keep_only(depth >= deepest_inferred ? 0U
                                       : is_array                ? evidence::list
                                                                 : evidence::structure);
    if (facts_.kinds == 0) return true;
    return (is_array ? observe_items(parsed, value, depth + 1) : observe_members(parsed, value, depth + 1)) ||
           has_changed;
}

bool census::observe_number(std::string_view text, json_kind kind) {
    // Most of a sample's numbers are integers that are no longer than an earlier integer, and so add no evidence.
    if (kind == json_kind::integer && text.size() <= std::min<std::size_t>(facts_.digits_with(0).whole, 15))
        return false;
    const evidence before = facts_;
    facts_ = merge(facts_, evidence_of_json_number(text));
    return facts_ != before;
}

void census::observe_time(std::string_view string) {
    const std::string_view inside = string.substr(1, string.size() - 2);
    const std::optional<parsed_time> time = parse_iso_time(inside);
    if (time) facts_.seen |= time->has_offset ? evidence::offset : evidence::local;
    may_be_time_ = time || (inside.size() <= 8 && std::ranges::none_of(inside, is_digit)); // It may be a word for null.
}

bool census::observe_members(const json_parser& parsed, const json_token& value, std::size_t depth) {
    met_.clear();
    const std::size_t members_before = members_.size();
    std::string scratch;
    census* expected = members_.empty() ? nullptr : members_.front().get();
    for (const json_token* key = &value + 1; key != value.next(); key = key[1].next()) {
        const std::string_view name = parsed.content(*key, scratch);
        census& found = expected != nullptr && expected->name_ == name ? *expected : member(name);
        if (!met_.empty()) met_.back().first->follower_ = &found;
        expected = found.follower_;
        found.last_value_ = key + 1;
        met_.emplace_back(&found, key + 1);
    }
    if (depth > 1 && members_.size() > never_more_members) return keep_only(0);
    bool has_changed = members_.size() != members_before;
    std::uint32_t width = 0;
    for (const auto& [found, held] : met_) {
        if (found->last_value_ != held) continue; // A repeated key keeps its last value.
        ++width;
        has_changed = found->observe(parsed, *held, depth) || has_changed;
    }
    return std::exchange(facts_.widest_object, std::max(facts_.widest_object, width)) < width || has_changed;
}

bool census::observe_items(const json_parser& parsed, const json_token& value, std::size_t depth) {
    if (!items_) items_ = std::make_unique<census>("item");
    bool has_changed = false;
    for (const json_token* item = &value + 1; item != value.next(); item = item->next())
        has_changed = items_->observe(parsed, *item, depth) || has_changed;
    return has_changed;
}

column_shape census::shape() const {
    column_shape made{.name = name_, .seen = facts_};
    if (facts_.kinds == evidence::list) made.children.push_back(items_->shape());
    if (facts_.kinds != evidence::structure) return made;
    made.children.reserve(members_.size());
    for (const auto& each : members_) made.children.push_back(each->shape());
    return made;
}

} // namespace millrace::detail
