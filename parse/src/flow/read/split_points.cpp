#include "flow/read/pipeline_consumer.hpp"
#include "flow/read/plan_data.hpp"
#include "flow/read/stored_lines.hpp"

#include <millrace/parse/read/split_points.hpp>

namespace millrace {
namespace detail {
namespace {

constexpr std::size_t most_parts = std::size_t{1} << 24U;

/// The records of a block that may be split points: the first record, which ends a search that began in an earlier
/// block, and the records that reach a target.
struct split_candidates {
    std::vector<place> starts;
    place end;

    [[nodiscard]] std::size_t held_bytes() const noexcept { return starts.size() * sizeof(place); }
};

/// Each point is the first record that reaches its target: an offset in UTF-8, and otherwise a line.
struct split_targets {
    std::vector<std::uint64_t> values;
    std::uint64_t place::* measure = &place::offset;

    [[nodiscard]] split_candidates candidates_in(const boundary_plan::boundaries& records) const {
        split_candidates found{{}, records.end};
        for (std::size_t first = 0; first < records.count;) {
            found.starts.push_back(records.start_of(first));
            const auto next = std::ranges::upper_bound(values, found.starts.back().*measure);
            if (next == values.end() || *next > records.end.*measure) break;
            for (std::size_t last = records.count; first < last;) {
                const std::size_t middle = first + (last - first) / 2;
                if (records.start_of(middle).*measure < *next) {
                    first = middle + 1;
                } else {
                    last = middle;
                }
            }
        }
        return found;
    }
};

class split_stage final : public stage<split_candidates> {
public:
    split_stage(const table_options& options, split_targets targets)
        : options_{without_callbacks(options)}, targets_{std::move(targets)} {}

    task<input_work<split_candidates>> plan(feed& text, input_place /*place*/) override {
        const table_format* const format = co_await text.find_format(options_);
        const auto maker = format->plan_boundaries({options_, text.report()});
        const std::shared_ptr<const boundary_plan> made = co_await text.plan_with(*maker);
        input_work<split_candidates> work;
        work.opening = split_candidates{{}, text.start().origin().at};
        work.plan = made;
        work.convert = [this, &locator = *made](const std::shared_ptr<text_block>& records) {
            return targets_.candidates_in(locator.locate(*records));
        };
        co_return work;
    }

private:
    table_options options_;
    split_targets targets_;
};

class point_finder {
public:
    point_finder(const table_options& options, std::size_t parts)
        : options_{options}, parts_{parts}, account_{std::make_shared<memory_account>(current_scheduler())},
          stored_{options, account_}, consumer_{options} {}

    task<void> find(source from) {
        scheduler& owner = (co_await current_scope{}).owner();
        stored_.attach(co_await open_input(from, budget{options_, 1, account_}.input_limits()), 4096);
        const std::uint64_t size = stored_.splittable_size();
        co_await stored_.skip_byte_order_mark(); // This also settles the byte order.
        const split_targets targets = co_await choose_targets(size);

        place end;
        consumer_.start(owner, std::move(from), std::make_unique<split_stage>(options_, targets));
        while (const std::optional<split_candidates> found = co_await consumer_.next()) {
            if (found->end.offset >= end.offset) end = found->end;
            for (const place& start : found->starts) {
                while (points.size() < parts_ && targets.values[points.size() - 1] <= start.*targets.measure)
                    points.push_back({start.offset, start.line, start.offset});
            }
        }
        for (std::size_t index = 1; index < points.size() && !walks_.empty(); ++index) {
            co_await walks_[index - 1].advance(size, points[index].line);
            points[index].offset = walks_[index - 1].offset;
        }
        points.resize(parts_ + 1, {size, end.line, stored_.text_encoding().is_utf8() ? size : end.offset});
    }

    task<void> close(task<void> closing_lanes) {
        co_await closing_lanes;
        if (auto closing = stored_.take_closing()) co_await *closing;
    }
    task<void> close() { return close(consumer_.close()); }

    std::vector<split_point> points{split_point{}};

private:
    task<split_targets> choose_targets(std::uint64_t size) {
        split_targets targets;
        const bool is_utf8 = stored_.text_encoding().is_utf8();
        stored_lines walk{stored_.source(), stored_.text_encoding()};
        for (std::size_t part = 1; part < parts_; ++part) {
            const std::uint64_t target = size / parts_ * part + size % parts_ * part / parts_;
            if (!is_utf8) {
                targets.measure = &place::line;
                co_await walk.advance(target, unlimited);
                walks_.push_back(walk);
            }
            targets.values.push_back(is_utf8 ? target : walk.line + 1);
        }
        co_return targets;
    }

    const table_options& options_;
    std::size_t parts_;
    std::shared_ptr<memory_account> account_;
    feed stored_; ///< For tying lines to stored offsets, where the text is decoded.
    std::vector<stored_lines> walks_;
    pipeline_consumer<split_candidates> consumer_;
};

} // namespace
} // namespace detail

task<std::vector<split_point>> split_points(source from, std::size_t parts, table_options options) {
    if (parts == 0 || parts > detail::most_parts)
        throw usage_error{detail::concat("split_points takes from 1 to ", detail::most_parts, " parts")};
    options = detail::with_plan_applied(options);
    options.byte_range.reset();
    detail::point_finder finder{options, parts};
    co_await detail::then_close(finder.find(std::move(from)), finder.close());
    co_return std::move(finder.points);
}

} // namespace millrace
