#include "flow/rows/gather.hpp"
#include "flow/rows/row_measure.hpp"
#include "formats/encoder.hpp"

#include <millrace/parse/write/write_rows.hpp>
#include <millrace/runtime/parallel.hpp>
#include <millrace/runtime/this_task.hpp>

#include <deque>

namespace millrace::detail {
namespace {

/// A batch of this size is still in a cache when it is encoded.
constexpr std::size_t row_group_bytes = std::size_t{1} << 18U;

/// Holds consecutive structs that become one batch.
class row_group {
public:
    row_group(std::span<const member_node> members, std::shared_ptr<const schema> columns, const reporter& report)
        : members_{members}, report_{report}, builder_{std::move(columns)} {}

    /// Takes rows until the group is full, and returns whether the cursor may have more. A row whose address will not
    /// stay valid goes into the columns at once.
    bool take_rows(row_cursor& rows, const row_measure& measure, std::uint64_t& next_index) {
        first_index_ = next_index;
        const bool can_wait = rows.keeps_rows();
        for (std::size_t bytes = 0; bytes < row_group_bytes && !failure_; ++next_index) {
            const auto* const row = static_cast<const char*>(rows.next());
            if (row == nullptr) return false;
            bytes += measure(row);
            can_wait ? waiting_.push_back(row) : add(row);
        }
        return !failure_;
    }

    /// Runs in parallel with other groups.
    void make_batch() {
        for (auto row = waiting_.begin(); row != waiting_.end() && !failure_; ++row) add(*row);
        waiting_.clear();
        made_ = batch{builder_.finish(std::exchange(row_count_, 0), arena_)};
    }

    [[nodiscard]] batch take_batch() noexcept { return std::move(made_); }

    /// Throws usage_error if the batch ended before a row that cannot be written.
    void check() const {
        if (failure_) throw usage_error{*failure_};
    }

private:
    void add(const char* row) {
        try {
            gather_members(members_, row, builder_.columns());
            ++row_count_;
        } catch (const unwritable_value& value) {
            const std::uint64_t index = first_index_ + row_count_;
            failure_ = concat(report_.input_name, ": row ", index + 1, " (index ", index, "), member ",
                              in_quotes(value.path.substr(1)), ": ", value.what);
        }
    }

    std::span<const member_node> members_;
    const reporter& report_;
    table_builder builder_;
    column_arena arena_{column_arena::use::streaming};
    std::vector<const char*> waiting_;
    std::uint64_t first_index_ = 0;
    std::size_t row_count_ = 0;
    batch made_;
    std::optional<std::string> failure_;
};

/// Each round gathers a few groups for each worker, while the groups of the previous round are being encoded.
async_generator<batch> batches_of_rows(row_cursor& rows, std::span<const member_node> members, const reporter& report) {
    const std::size_t most_groups = rows.keeps_rows() ? 2 * worker_count((co_await current_scope{}).owner()) : 1;
    const auto columns = std::make_shared<const schema>(columns_of(members));
    const row_measure measure{members};
    std::deque<row_group> groups;
    const auto make_batch = [&groups](std::size_t group) { groups[group].make_batch(); };
    std::uint64_t next_index = 0;
    for (bool has_more = true; has_more;) {
        std::size_t count = 0;
        for (; count < most_groups && has_more; ++count) {
            if (count == groups.size()) groups.emplace_back(members, columns, report);
            has_more = groups[count].take_rows(rows, measure, next_index);
        }
        co_await parallel_for(count, make_batch);
        for (std::size_t group = 0; group < count; ++group) {
            co_yield groups[group].take_batch();
            groups[group].check();
        }
    }
}

} // namespace

task<void> write_all_rows(sink to, std::unique_ptr<row_cursor> rows, write_options options, schema types,
                          member_list members) {
    std::vector<member_node> tree = make_member_tree(members.bindings(), types, row_direction::writing);
    if (writes_json(options.format, sink_name(to))) tree = nest_dotted_members(std::move(tree));
    const reporter report{printable(sink_name(to)), option_group::writing};
    co_await write_batches(std::move(to), batches_of_rows(*rows, tree, report), std::move(options));
}

} // namespace millrace::detail
