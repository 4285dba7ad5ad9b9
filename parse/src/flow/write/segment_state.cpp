#include "flow/write/segment_state.hpp"

#include "flow/resume/stored_fields.hpp"
#include "text/messages.hpp"

#include <millrace/io/detail/file_mark.hpp>
#include <millrace/parse/text/parse_as.hpp>

namespace millrace::detail {
namespace {

constexpr std::string_view segment_state_kind = "state";
constexpr std::uint64_t segment_state_version = 1;
constexpr std::size_t segment_digits = 8;

} // namespace

std::string segment_state::to_string() const {
    field_writer fields{segment_state_kind, segment_state_version};
    fields.add(reached.to_string());
    fields.add(next_number);
    fields.add(rejects_path);
    fields.add(rejects_bytes);
    for (const hidden_segment& each : segments) {
        fields.add(each.name);
        fields.add(each.bytes);
        fields.add(each.is_finished ? 1U : 0U);
    }
    return fields.finish() + '\n';
}

segment_state segment_state::from_string(std::string_view text) {
    field_reader fields{text, segment_state_kind, segment_state_version};
    segment_state state;
    state.reached = position::from_string(fields.text());
    state.next_number = fields.number();
    state.rejects_path = fields.text();
    state.rejects_bytes = fields.number();
    while (!fields.at_end()) {
        hidden_segment& each = state.segments.emplace_back();
        each.name = fields.text();
        each.bytes = fields.number();
        each.is_finished = fields.number() != 0;
        if (!segment_number(each.name)) fields.refuse_damage();
    }
    return state;
}

std::string segment_name(std::uint64_t number, std::string_view extension) {
    const std::string digits = std::to_string(number);
    return concat(segment_prefix, std::string(segment_digits - std::min(segment_digits, digits.size()), '0'), digits,
                  extension);
}

std::optional<std::uint64_t> segment_number(std::string_view name) noexcept {
    if (!name.starts_with(segment_prefix) || name.find_first_of("/\\") != std::string_view::npos) return std::nullopt;
    const std::string_view digits = name.substr(0, name.find('.')).substr(segment_prefix.size());
    return digits.size() >= segment_digits ? parse_as<std::uint64_t>(digits) : std::nullopt;
}

} // namespace millrace::detail
