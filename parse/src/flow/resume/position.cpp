#include "flow/resume/position_data.hpp"
#include "flow/resume/stored_fields.hpp"

#include <array>

namespace millrace {
namespace detail {
namespace {

constexpr std::string_view position_kind = "position";
constexpr std::uint64_t position_version = 1;

constexpr std::uint64_t mark_is_end = 1;
constexpr std::uint64_t mark_is_decoded = 2;
constexpr std::uint64_t mark_is_ignored = 4;

/// Returns pointers to a mark's numbers, in the order in which they are stored.
template <class Mark>
auto numbers_of_mark(Mark& mark) noexcept {
    auto& at = mark.at;
    return std::array{&mark.device,  &mark.inode,        &mark.size,        &mark.head.bytes,   &mark.head.hash,
                      &at.offset,    &at.line,           &at.beyond.rows,   &at.beyond.rejects, &at.tail.bytes,
                      &at.tail.hash, &at.splitter_state, &at.anchor_stored, &at.anchor_text};
}

void write_mark(const file_mark& mark, field_writer& fields) {
    fields.add(mark.name);
    fields.add(mark.path == mark.name ? "" : std::string_view{mark.path});
    for (const std::uint64_t* number : numbers_of_mark(mark)) fields.add(*number);
    fields.add((mark.at.is_end ? mark_is_end : 0) | (mark.at.is_decoded ? mark_is_decoded : 0) |
               (mark.is_ignored ? mark_is_ignored : 0));
}

file_mark read_mark(field_reader& fields) {
    file_mark mark;
    mark.name = fields.text();
    mark.path = fields.text();
    if (mark.path.empty()) mark.path = mark.name;
    for (std::uint64_t* number : numbers_of_mark(mark)) *number = fields.number();
    const std::uint64_t flags = fields.number();
    mark.at.is_end = (flags & mark_is_end) != 0;
    mark.at.is_decoded = (flags & mark_is_decoded) != 0;
    mark.is_ignored = (flags & mark_is_ignored) != 0;
    const text_place& at = mark.at;
    if (mark.head.bytes > file_mark::head_bytes || at.tail.bytes > text_place::tail_bytes ||
        (at.tail.bytes != 0 && at.tail.bytes >= at.offset) || at.anchor_text > at.offset)
        fields.refuse_damage();
    return mark;
}

} // namespace

std::shared_ptr<const std::vector<file_mark>> marks_of(const position& where) {
    const position_data* const data = position_access::data(where);
    if (data == nullptr) return nullptr;
    const read_history& history = *data->history;
    if (data->met_count == 0) return history.earlier;
    auto marks = std::make_shared<std::vector<file_mark>>();
    if (history.earlier) *marks = *history.earlier;
    for (std::size_t index = 0; index < data->met_count; ++index) {
        const met_file& file = history.met[index];
        file_mark& mark = file.replaces ? (*marks)[*file.replaces] : marks->emplace_back();
        mark = file.mark;
        mark.at = index + 1 == data->met_count ? data->at : history.ends[index];
    }
    return marks;
}

position position_of(std::vector<file_mark> marks) {
    if (marks.empty()) return {};
    auto history = std::make_shared<read_history>();
    history->earlier = std::make_shared<const std::vector<file_mark>>(std::move(marks));
    return position_access::make({std::move(history), 0, {}});
}

} // namespace detail

std::string position::to_string() const {
    detail::field_writer fields{detail::position_kind, detail::position_version};
    if (const auto marks = detail::marks_of(*this)) {
        for (const detail::file_mark& mark : *marks) detail::write_mark(mark, fields);
    }
    return fields.finish();
}

position position::from_string(std::string_view text) {
    if (text.empty()) return {};
    detail::field_reader fields{text, detail::position_kind, detail::position_version};
    std::vector<detail::file_mark> marks;
    while (!fields.at_end()) marks.push_back(detail::read_mark(fields));
    return detail::position_of(std::move(marks));
}

bool position::operator==(const position& other) const {
    if (is_start() || other.is_start()) return is_start() == other.is_start();
    return *detail::marks_of(*this) == *detail::marks_of(other);
}

} // namespace millrace
