#include "formats/jsonl/sinks.hpp"

#include "formats/jsonl/numbers.hpp"
#include "infer/observe.hpp"
#include "values/kernels/column_kernel.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {
namespace {

json_sink::role role_for(const column_shape& shape) noexcept {
    using role = json_sink::role;
    switch (shape.rule.type.id) {
    case type_id::int64: return role::int64;
    case type_id::float64: return shape.watch == watch::none ? role::float64 : role::converted;
    case type_id::string:
    case type_id::category: return role::string;
    case type_id::boolean: return role::boolean;
    case type_id::structure: return role::structure;
    case type_id::list: return role::list;
    case type_id::json: return shape.watch != watch::none && shape.children.empty() ? role::empty_object : role::json;
    default: return role::converted;
    }
}

/// Converts text to a given type. The table's date format applies to each value that fits that format.
bool convert_given(std::string_view text, const value_rule& rule, const value_syntax& syntax, value_slot& value) {
    if (convert_value(text, rule, syntax, value)) return true;
    if (!is_day_or_timestamp(rule.type.id) || !rule.time_format.empty() || syntax.date_format.empty()) return false;
    value_rule formatted = rule;
    formatted.time_format = syntax.date_format;
    return convert_value(text, formatted, syntax, value);
}

/// Under a fork, a key that one branch lacks may be known to another branch, so no key is refused there.
void refuse_unknown_keys(json_sink& sink) noexcept {
    if (sink.does == json_sink::role::fork) return;
    sink.refuses_unknown_keys = true;
    for (json_sink* member : sink.members) refuse_unknown_keys(*member);
}

} // namespace

sink_tree::sink_tree(const json_decoding& plan) : decoding{plan}, table{plan.described} {
    const bool takes_all = decoding.sources.empty();
    root_ = &add(takes_all ? json_sink::role::route : json_sink::role::fork, nullptr, {});
    root_->is_open = takes_all && !decoding.mode.is_partial;
    for (std::size_t index = 0; index < decoding.columns.size(); ++index) {
        const column_shape& shape = decoding.columns[index];
        json_sink* sink = nullptr;
        for (std::size_t source = 0; source < (takes_all ? 1 : decoding.sources[index].size()); ++source) {
            sink = takes_all ? &add_member(*root_, {}, shape.name)
                             : &branch(fork_for(decoding.sources[index][source]), {});
            attach(*sink, shape, table.columns()[index]);
            columns.emplace_back(sink, index);
        }
        if (sink != nullptr && sink->is_required) required_columns.push_back(sink);
    }
    for (const rival_keys& each : decoding.rivals)
        branch(fork_for(each.keys), json_sink::role::rival).shape = &decoding.columns[each.column];
    straighten(root_);
    if (decoding.refuses_unknown_keys) refuse_unknown_keys(*root_);
}

json_sink& sink_tree::add(json_sink::role does, const json_sink* parent, std::string_view key) {
    json_sink& sink = sinks_.emplace_back();
    sink.order = sinks_.size();
    sink.does = does;
    sink.parent = parent;
    sink.key = key;
    sink.depth = parent != nullptr ? parent->depth + 1 : 0;
    sink.levels_left = decoding.syntax.max_depth - std::min(sink.depth, decoding.syntax.max_depth);
    return sink;
}

json_sink& sink_tree::add_member(json_sink& object, json_sink::role does, std::string_view key) {
    json_sink& member = add(does, &object, key);
    object.members.push_back(&member);
    object.by_key.emplace(member.key, &member);
    return member;
}

void sink_tree::attach(json_sink& sink, const column_shape& shape, column_builder& column) {
    sink.does = role_for(shape);
    sink.shape = &shape;
    sink.column = &column;
    sink.is_required = decoding.required.contains(&shape);
    sink.is_open = shape.rule.inferred;
    if (!sink.is_open && is_day_or_timestamp(shape.rule.type.id) && shape.rule.time_format.empty())
        sink.iso_times = kernel_layout(shape.rule, decoding.value_format);
    for (std::size_t index = 0; index < column.children().size(); ++index) {
        json_sink& member = add_member(sink, {}, shape.children[index].name);
        attach(member, shape.children[index], column.children()[index]);
        if (member.is_required && sink.does == json_sink::role::structure) sink.required_members.push_back(&member);
    }
}

json_sink& sink_tree::branch(json_sink& fork, json_sink::role does) {
    return *fork.members.emplace_back(&add(does, fork.parent, fork.key));
}

// Both "user" and "user.id" may be wanted, so every place on a path starts as a fork.
json_sink& sink_tree::fork_for(const key_path& keys) {
    json_sink* fork = root_;
    for (const std::string& key : keys) {
        const auto known = std::ranges::find(fork->members, json_sink::role::route, &json_sink::does);
        json_sink& route = known != fork->members.end() ? **known : branch(*fork, json_sink::role::route);
        const auto found = route.by_key.find(key);
        fork = found != route.by_key.end() ? found->second : &add_member(route, json_sink::role::fork, key);
    }
    return *fork;
}

/// Replaces each fork that has one branch by that branch.
void sink_tree::straighten(json_sink*& sink) {
    if (sink->does == json_sink::role::fork && sink->members.size() == 1) sink = sink->members.front();
    if (sink->column != nullptr) return;
    for (json_sink*& member : sink->members) {
        straighten(member);
        if (sink->does == json_sink::role::route) sink->by_key[member->key] = member;
    }
}

json_sink* sink_tree::find(json_sink& object, std::string_view key) {
    if (const auto found = object.by_key.find(key); found != object.by_key.end()) return found->second;
    if (object.is_open || object.refuses_unknown_keys) return nullptr;
    // An unwanted key gets a sink too, which remembers the next key. The number of such keys is unbounded, so the sinks
    // are capped.
    constexpr std::size_t most_unwanted = 128;
    if (object.by_key.size() < object.members.size() + most_unwanted && key.size() < key_guess::most_bytes) {
        json_sink& unwanted = add(json_sink::role::skipped, &object, key);
        return object.by_key.emplace(unwanted.key, &unwanted).first->second;
    }
    if (object.others == nullptr) object.others = &add(json_sink::role::skipped, &object, {});
    return object.others;
}

bool sink_tree::convert(json_sink& sink, json_kind kind, std::string_view text) {
    const value_rule& rule = sink.shape->rule;
    value_slot value{};
    if (sink.is_open) {
        const bool is_number = kind == json_kind::integer || kind == json_kind::real;
        if (!is_number || !convert_json_number(text, kind, rule.type, value)) return false;
        sink.noted = merge(sink.noted, evidence_of_json_number(text));
        sink.column->add_bytes(value.bytes);
        return true;
    }
    const bool is_string = kind == json_kind::string;
    if (is_string) text = strip(text, " \t");
    if (is_string && (text.empty() || decoding.value_format.is_null_word(text))) {
        if (!sink.is_required) sink.column->add_stated_null();
        return !sink.is_required;
    }
    const value_syntax& of_numbers = decoding.value_format.refuses_overflow ? plain_member_syntax : plain_syntax;
    if (convert_given(text, rule, is_string ? decoding.value_format : of_numbers, value)) {
        sink.note_usual_zone();
    } else {
        if (!rule.checks_offsets ||
            !convert_given(text, {rule.type, false, rule.time_format}, decoding.value_format, value))
            return false;
        sink.noted.seen |= rule.type.utc ? evidence::local : evidence::offset;
    }
    sink.column->add_bytes(value.bytes);
    return true;
}

key_path sink_tree::keys_of(const json_sink& sink) {
    key_path keys;
    for (const json_sink* at = &sink; at->parent != nullptr; at = at->parent) keys.insert(keys.begin(), at->key);
    return keys;
}

std::string sink_tree::path_of(const json_sink& sink) {
    if (sink.parent == nullptr || sink.parent->column == nullptr)
        return sink.shape != nullptr ? sink.shape->name : sink.key;
    return path_of(*sink.parent) + (sink.parent->does == json_sink::role::list ? "[]" : '.' + sink.key);
}

} // namespace millrace::detail
