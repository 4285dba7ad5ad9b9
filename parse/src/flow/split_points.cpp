#include "flow/session.hpp"
#include "flow/stored_lines.hpp"

#include <millrace/parse/read/split_points.hpp>

namespace millrace {
namespace detail {
namespace {

constexpr std::size_t most_parts = std::size_t{1} << 24U;

/// Each point is the first record that reaches its target: an offset in UTF-8, and otherwise a line.
struct split_targets {
    std::vector<std::uint64_t> values;
    std::uint64_t place::* measure = &place::offset;

    /// The block's first record, which ends a search from an earlier block, and those that reach a
    /// target. Last comes where the block ends.
    std::vector<place> candidates_in(block& records) const {
        const auto start_of = [&](record_span each) { return records.locate(records.field_begin(each.first)); };
        const place end = records.end();
        std::vector<place> found;
        for (std::span<const record_span> rest = records.records(); !rest.empty();) {
            found.push_back(start_of(rest.front()));
            const auto next = std::ranges::upper_bound(values, found.back().*measure);
            if (next == values.end() || *next > end.*measure) break;
            rest = {
                std::ranges::partition_point(rest, [&](record_span each) { return start_of(each).*measure < *next; }),
                rest.end()};
        }
        found.push_back(end);
        return found;
    }
};

task<void> find_points(session& reading, source from, std::size_t parts, std::vector<split_point>& points) {
    co_await reading.open(std::move(from));
    feed& text = reading.text();
    const std::uint64_t size = text.splittable_size();
    const bool is_utf8 = text.text_encoding().is_utf8();

    const auto targets = std::make_shared<split_targets>();
    std::vector<stored_lines> walks;
    stored_lines walk{text.source(), text.text_encoding()};
    for (std::size_t part = 1; part < parts; ++part) {
        const std::uint64_t target = size / parts * part + size % parts * part / parts;
        if (!is_utf8) {
            targets->measure = &place::line;
            co_await walk.advance(target, unlimited);
            walks.push_back(walk);
        }
        targets->values.push_back(is_utf8 ? target : walk.line + 1);
    }

    place end = text.origin().at;
    pipeline::stage step = [targets](block& records) {
        return std::make_shared<std::vector<place>>(targets->candidates_in(records));
    };
    co_await reading.start(std::move(step));
    while (const auto found = std::static_pointer_cast<std::vector<place>>(co_await reading.next())) {
        end = found->back();
        found->pop_back();
        for (const place& start : *found) {
            while (points.size() < parts && targets->values[points.size() - 1] <= start.*targets->measure)
                points.push_back({start.offset, start.line, start.offset});
        }
    }
    for (std::size_t index = 1; index < points.size() && !is_utf8; ++index) {
        co_await walks[index - 1].advance(size, points[index].line);
        points[index].offset = walks[index - 1].offset;
    }
    points.resize(parts + 1, {size, end.line, is_utf8 ? size : end.offset});
}

} // namespace
} // namespace detail

task<std::vector<split_point>> split_points(source from, std::size_t parts, table_options options) {
    if (parts == 0 || parts > detail::most_parts)
        throw usage_error{detail::concat("split_points takes from 1 to ", detail::most_parts, " parts")};
    options.byte_range.reset();
    detail::session reading{options, detail::session::shape::table, options.trim, options.decimal};
    std::vector<split_point> points(1);
    co_await detail::then_close(detail::find_points(reading, std::move(from), parts, points), reading);
    co_return points;
}

} // namespace millrace
