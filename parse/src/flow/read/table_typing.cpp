#include "flow/read/table_typing.hpp"

#include "flow/read/stage.hpp"
#include "formats/member_patterns.hpp"
#include "formats/row_maker.hpp"
#include "infer/observe.hpp"
#include "infer/observe_column.hpp"
#include "infer/policy.hpp"
#include "memory/charging.hpp"

namespace millrace::detail {
namespace {

std::size_t bytes_of(const reject& bad) noexcept {
    return sizeof bad + sizeof(std::size_t) + bad.raw.size() +
           2 * bad.message.size(); // The message is longer than the path.
}

/// Whether a later row could give the column another type, or give the values before another meaning.
bool may_change(const column_shape& column, const value_syntax& syntax) {
    if (column.given) return column.watch != watch::none || (column.rule.type.utc && !column.given->utc);
    return column.seen.has(evidence::json) || !is_final(column.seen, column.terms(syntax));
}

} // namespace

table_typing::table_typing(const table_options& read, pass_settings settings)
    : options{without_callbacks(read)}, syntax{syntax_of(read)}, how{std::move(settings)} {
    mode.is_pinned = options.plan || (options.byte_range && !how.is_thorough);
    mode.is_thorough = how.is_thorough;
    mode.is_partial = !how.only.empty();
}

void table_typing::settle(bool is_repeatable, std::size_t input_count, const table_shape& first_columns) {
    can_read_again = is_repeatable && !mode.is_pinned;
    // With max_rows, looking first costs little, and finds the chosen columns that the wanted rows do not reach.
    const bool wants_final_types = options.infer_from_all_rows || how.may_restart;
    how.may_restart = how.may_restart && can_read_again && options.max_rows == unlimited;
    if (how.may_look_first && can_read_again && !how.may_restart) {
        const auto any = [&](auto test) { return std::ranges::any_of(first_columns.columns(), test); };
        const bool is_open = input_count > 1 || first_columns.named_by != table_shape::names::header ||
                             any([&](const column_shape& column) { return may_change(column, syntax); });
        const bool is_in_doubt = input_count > 1 ? options.max_rows != unlimited : any([&](const column_shape& column) {
            return is_undecided(column.seen, column.terms(syntax));
        });
        const bool wants_rows = (wants_final_types && is_open) || (is_in_doubt && !options.allow_schema_change);
        if (wants_rows || (input_count > 1 && !options.allow_schema_change)) {
            how.use = batch_use::none;
            how.reads_rows = wants_rows;
        }
    }
    const bool is_free = how.use != batch_use::delivered || how.may_restart || options.allow_schema_change;
    mode.may_widen = is_free && !mode.is_pinned;
    mode.may_wait = mode.may_widen && can_read_again && !changes_schema() && !(how.earlier && how.earlier->covers_rows);
}

std::shared_ptr<const typed_input> table_typing::type(const std::shared_ptr<const batch_plan>& base,
                                                      table_shape columns, std::span<const partition> partitions,
                                                      const reporter& report) const {
    if (mode.is_partial) {
        table_shape wanted{columns.named_by};
        for (column_shape& column : columns.columns()) {
            if (how.only.contains(column.name)) wanted.add(std::move(column));
        }
        wanted.widest_row = columns.widest_row;
        columns = std::move(wanted);
    }
    auto typed = std::make_shared<typed_input>();
    typed->columns = share_columns(base, std::move(columns));
    typed->plan = base->retyped(typed->columns, mode);
    std::shared_ptr<const schema> whole = whole_schema(*typed->columns, options, report);
    std::vector<partition_column> constants;
    for (const partition& each : partitions) {
        if (const column_shape* const column = typed->columns->find(each.key))
            constants.emplace_back(each, *column, syntax, report);
    }
    if (!constants.empty() || *whole != *typed->plan->described())
        typed->order.emplace(*typed->plan->described(), std::move(whole), options.path_column, std::move(constants));
    return typed;
}

typed_block table_typing::decode(std::shared_ptr<const typed_input> typed, const std::shared_ptr<text_block>& text,
                                 std::string_view path, column_arena& arena) const {
    const std::size_t bytes_before = arena.allocated_bytes();
    typed_block made{typed->plan->decode(*text, arena), std::move(typed), nullptr, nullptr};
    made.text_bytes = text->text_bytes;
    if (!made.batch) return made;
    if (how.use != batch_use::none && (!made.findings.empty() || changes_schema())) made.text = text;
    if (must_observe_values() && options.max_rows == unlimited)
        add_value_findings(*made.batch, *made.typed->columns, made.findings);
    if (made.typed->order) made.typed->order->apply(*made.batch, path, arena);

    made.bytes = arena.allocated_bytes() - bytes_before + made.batch->columns.size() * sizeof(column) +
                 made.findings.size() * sizeof(finding) + (made.text ? text->text_bytes : 0);
    for (const reject& bad : made.batch->rejects) made.bytes += bytes_of(bad);
    return made;
}

void table_typing::finish(typed_block& block, text_block& text) const {
    const charging nobody; // The user keeps what is made here, so the read is not charged for it.
    if (how.use == batch_use::delivered && options.row_maker) block.bytes += options.row_maker->make(block, text);
    block.reject_value = nullptr;
    const bool has_content = block.batch->rows != 0 || !block.batch->rejects.empty();
    if (how.use == batch_use::delivered && how.into != nullptr && has_content)
        block.folded = how.into->map(with_members_spread(batch{block.batch}, options.columns));
}

std::shared_ptr<const table_shape> share_columns(const std::shared_ptr<const batch_plan>& base, table_shape columns) {
    if (columns == base->sampled()) return {base, &base->sampled()};
    return std::make_shared<const table_shape>(std::move(columns));
}

void add_value_findings(const batch_data& values, const table_shape& known, std::vector<finding>& findings) {
    for (const column& each : values.columns) {
        const column_shape* const shape = known.find(column_access::layout(each).described->name);
        if (auto found = shape != nullptr ? observe_values(each, *shape) : std::nullopt)
            findings.push_back({.shown = std::move(*found)});
    }
}

} // namespace millrace::detail
