#include "formats/jsonl/row_writer.hpp"

#include "formats/jsonl/numbers.hpp"

namespace millrace::detail {

void row_writer::write(const json_parser& parsed, std::size_t row) {
    parsed_ = &parsed;
    misfits_.clear();
    members_.clear();
    repeated_key_ = nullptr;
    column_ = nullptr;
    write_value(sinks_.root(), parsed.root(), row);
    check_present(sinks_.required_columns, parsed.root(), row);
}

void row_writer::note(misfit::cause why, const json_sink& sink, const json_token& value) {
    misfits_.push_back({why, &sink, &value, column_, column_value_});
}

void row_writer::check_present(std::span<const json_sink* const> required, const json_token& object, std::size_t row) {
    for (const json_sink* each : required) {
        if (each->column->size() <= row) note(misfit::cause::missing, *each, object);
    }
}

void row_writer::write_value(json_sink& sink, const json_token& value, std::size_t row) {
    if (sink.does == json_sink::role::fork) {
        for (json_sink* branch : sink.members) write_value(*branch, value, row);
    } else if (sink.does == json_sink::role::route) {
        if (value.kind == json_kind::object) write_members(sink, value, row);
    } else if (sink.does == json_sink::role::rival) {
        misfits_.push_back({misfit::cause::rival_key, &sink, &value, &sink, &value});
    } else if (sink.column != nullptr) {
        // Two paths may lead to the column, and then the key that itself holds the dots wins.
        if (sink.column->size() > row && sink.depth > 1) return;
        const bool is_outermost = column_ == nullptr;
        if (is_outermost) std::tie(column_, column_value_) = std::pair{&sink, &value};
        if (sink.column->size() > row) sink.column->truncate(row);
        sink.column->pad_to(row);
        const bool is_null = value.kind == json_kind::null;
        if (is_null && sink.is_required) note(misfit::cause::missing, sink, value);
        if (!is_null && !write_cell(sink, value, row)) note(misfit::cause::wrong_type, sink, value);
        if (sink.column->size() == row) sink.column->add_stated_null();
        if (is_outermost) column_ = nullptr;
    }
}

void row_writer::write_members(json_sink& object, const json_token& value, std::size_t row) {
    const std::size_t first = members_.size();
    std::uint32_t keys = 0;
    for (const json_token* key = &value + 1; key != value.next(); key = key[1].next(), ++keys) {
        json_sink* const member = sinks_.find(object, parsed_->content(*key, scratch_));
        if (member == nullptr) {
            note(misfit::cause::unknown_key, object, key[1]);
        } else if (member->does != json_sink::role::skipped) {
            member->last_value = key + 1;
            members_.emplace_back(member, key + 1);
        }
    }
    for (std::size_t at = first; at < members_.size(); ++at) {
        const auto [member, held] = members_[at];
        if (member->last_value == held) {
            write_value(*member, *held, row);
        } else {
            --keys;
            if (repeated_key_ == nullptr) repeated_key_ = member->last_value - 1;
        }
    }
    object.most_keys = std::max(object.most_keys, keys);
    members_.resize(first);
}

void row_writer::write_raw(const json_sink& sink, const json_token& value) {
    const std::string_view raw = parsed_->raw(value);
    sink.column->end_text(copy_compact_json(raw, sink.column->text_room(raw.size())));
}

bool row_writer::write_cell(json_sink& sink, const json_token& value, std::size_t row) {
    switch (sink.does) {
    case json_sink::role::structure:
        if (value.kind != json_kind::object) return false;
        sink.column->add_struct();
        write_members(sink, value, row);
        check_present(sink.required_members, value, row);
        return true;
    case json_sink::role::list:
        if (value.kind != json_kind::array) return false;
        for (const json_token* item = &value + 1; item != value.next(); item = item->next())
            write_value(*sink.members.front(), *item, sink.members.front()->column->size());
        sink.column->end_list();
        return true;
    case json_sink::role::empty_object:
        if (value.kind != json_kind::object || value.span != 1) return false;
        [[fallthrough]];
    case json_sink::role::json: write_raw(sink, value); return true;
    case json_sink::role::string:
        if (value.kind == json_kind::string) {
            sink.column->add_text(parsed_->content(value, scratch_));
        } else if (!sink.is_open) {
            write_raw(sink, value);
        }
        return value.kind == json_kind::string || !sink.is_open;
    default: return value.kind != json_kind::array && value.kind != json_kind::object && write_scalar(sink, value);
    }
}

bool row_writer::write_scalar(json_sink& sink, const json_token& value) {
    const std::string_view raw = parsed_->raw(value);
    if (!sink.is_open || sink.does == json_sink::role::converted)
        return sinks_.convert(sink, value.kind,
                              value.kind == json_kind::string ? parsed_->content(value, scratch_) : raw);
    if (sink.does == json_sink::role::boolean) {
        if (value.kind == json_kind::boolean) sink.column->add_bool(raw == "true");
        return value.kind == json_kind::boolean;
    }
    value_slot number{};
    const bool is_number = value.kind == json_kind::integer || value.kind == json_kind::real;
    if (!is_number || !convert_json_number(raw, value.kind, sink.shape->rule.type, number)) return false;
    sink.column->add_bytes(number.bytes);
    return true;
}

} // namespace millrace::detail
