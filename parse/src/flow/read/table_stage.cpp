#include "flow/read/table_stage.hpp"

#include "formats/row_maker.hpp"
#include "text/ascii.hpp"

namespace millrace::detail {
namespace {

/// The options may choose the path column and list it in the schema, but no input has it.
table_options without_path_column(table_options options) {
    std::erase(options.columns, options.path_column);
    std::vector<field> fields{options.schema.begin(), options.schema.end()};
    std::erase_if(
        fields, [&](const field& each) { return each.name == options.path_column && each.type.id == type_id::string; });
    options.schema = schema{std::move(fields)};
    return options;
}

/// A planner must not look for a partition's column in the input. Only a header can show that the input has it too.
table_options without_partitions(table_options options, std::span<const partition> partitions, bool may_have_header) {
    const auto is_key = [&](const std::string& name) {
        return std::ranges::any_of(partitions,
                                   [&](const partition& each) { return equal_but_for_case(name, each.key); });
    };
    std::erase_if(options.required, is_key);
    if (may_have_header) return options;
    std::erase_if(options.columns, is_key);
    std::erase_if(options.column_formats, [&](const auto& each) { return is_key(each.first); });
    std::vector<field> fields{options.schema.begin(), options.schema.end()};
    std::erase_if(fields, [&](const field& each) { return is_key(each.name); });
    options.schema = schema{std::move(fields)};
    return options;
}

bool needs_own_format(const column_shape& column) noexcept {
    return column.is_apart && column.rule.type.id != type_id::string;
}

} // namespace

const column_shape* find_unmet_key(const table_shape& table) noexcept {
    if (table.named_by != table_shape::names::chosen_keys) return nullptr;
    const auto found = std::ranges::find_if(table.columns(), [](const column_shape& column) {
        return column.seen.has(evidence::json) && !column.seen.has(evidence::value) && column.keys.empty() &&
               !column.given && !column.is_partition;
    });
    return found != table.columns().end() ? &*found : nullptr;
}

table_stage::table_stage(std::shared_ptr<table_typing> typing, std::size_t workers)
    : typing_{std::move(typing)},
      arenas_(workers, column_arena{typing_->how.use == batch_use::kept ? column_arena::use::keeping
                                                                        : column_arena::use::streaming}) {
    if (!typing_->options.path_column.empty()) own_options_ = without_path_column(typing_->options);
    if (const auto& earlier = typing_->how.earlier) typing_->known.set({earlier, &earlier->table});
}

task<void> table_stage::plan_from_sample(feed& text, table_opening& opened) {
    const table_options& shared = own_options_ ? *own_options_ : typing_->options;
    std::optional<table_options> narrowed;
    if (!opened.partitions.empty())
        narrowed = without_partitions(shared, opened.partitions, shared.header && opened.format->name() == "CSV");
    const table_options& options = narrowed ? *narrowed : shared;
    const known_columns* const earlier = typing_->how.earlier.get();
    const plan_request request{
        .options = options,
        .report = text.report(),
        .known = opened.typed_from.get(),
        .one_of_many = opened.where.count > 1 || narrowed || (text.source().stretch && earlier != nullptr) ||
                       options.plan || typing_->how.is_thorough,
        .live = text.source().live,
        .layout = options.plan && earlier->layout ? &*earlier->layout : nullptr,
        .may_sample_briefly = typing_->how.may_sample_briefly && opened.where.count == 1 && text.source().repeatable};
    const auto maker = opened.format->plan_batches(request);
    opened.plan = co_await text.plan_with(*maker);
    opened.notices = std::move(maker->notices);
    opened.column_notices = std::move(maker->column_notices);
    opened.blank_rows = maker->blank_rows;
    opened.has_brief_sample = maker->has_brief_sample;
    opened.has_seen_all_keys = maker->has_seen_all_keys;
}

// Inference costs as much as reading a small file, so an input that starts like the first is not sampled. Its blocks
// report whatever the first input's rules do not allow for. Only a sample shows a key whose values are all null.
task<bool> table_stage::try_first_plan(feed& text, table_opening& opened) {
    if (opened.where.index == 0 || opened.format != first_format_ || !typing_->how.reads_rows ||
        std::ranges::any_of(opened.typed_from->columns(), needs_own_format) ||
        find_unmet_key(*opened.typed_from) != nullptr)
        co_return false;
    if (!text.start().look(unlimited, first_plan_->opening_bytes())) co_await text.read_more();
    const auto data_offset =
        first_plan_->data_offset_in(text.start().look(unlimited, first_plan_->opening_bytes())->text);
    if (!data_offset) co_return false;
    text.start().skip(*data_offset);
    opened.plan = first_plan_;
    co_return true;
}

void table_stage::add_earlier_evidence(const table_opening& opened, table_shape& own) const {
    const known_columns* const earlier = typing_->how.earlier.get();
    const table_shape* const kept =
        earlier != nullptr ? earlier->evidence_of_input(opened.report.input_name, opened.where.index) : nullptr;
    for (std::size_t at = 0; kept != nullptr && at < kept->columns().size(); ++at) {
        const column_shape& column = kept->columns()[at];
        if (column_shape* const sampled = own.find(column.name)) {
            sampled->own = column.own;
        } else if (opened.plan->sampled().find(column.name) != nullptr) {
            own.add(column);
        }
    }
}

table_shape table_stage::own_evidence(table_opening& opened, bool was_sampled) const {
    const table_options& options = typing_->options;
    table_shape own = was_sampled ? opened.plan->sampled() : table_shape{};
    // The sample of a later input may reach past max_rows, so its values count only once its blocks are read.
    const bool may_pass_limit = opened.where.index != 0 && options.max_rows != unlimited && typing_->how.reads_rows;
    for (column_shape& column : own.columns()) {
        if (may_pass_limit && !column.seen.has(evidence::json)) column.seen = column.own = {};
    }
    add_partition_columns(opened.partitions, opened.plan->sampled(), options, typing_->syntax, own);
    add_earlier_evidence(opened, own);
    return own;
}

table_shape table_stage::columns_for(const table_opening& opened) const {
    const bool is_first_text = !opened.typed_from || opened.typed_from->columns().empty();
    table_shape columns =
        is_first_text && !typing_->options.plan ? table_shape{opened.plan->sampled().named_by} : *opened.typed_from;
    for (column_shape& column : columns.columns()) column.own = {};
    if (!typing_->options.plan) {
        columns.add_all(*opened.own);
        return columns;
    }
    // Under a plan, the sample says only which format this input uses for a column on which the inputs disagree.
    for (const column_shape& column : opened.own->columns()) {
        column_shape* const planned = columns.find(column.name, opened.own.get());
        if (planned == nullptr && !column.seen.has(evidence::json)) {
            throw opened.report.error(fault_kind::header, {},
                                      concat("the plan has no column ", in_quotes(column.name),
                                             "; inspect this input too, or choose among the others with ",
                                             opened.report.option("columns")));
        }
        if (planned == nullptr) continue;
        if (column.given && column.given != planned->given) {
            planned->given.reset();
            merge(*planned, column);
        }
        planned->own = column.own;
    }
    return columns;
}

std::shared_ptr<const typed_input> table_stage::type(const table_opening& opened) {
    const bool is_shared = opened.plan == first_plan_ && opened.own->columns().empty();
    if (const auto shared = is_shared ? shared_.get() : nullptr; shared && shared->from == opened.typed_from)
        return shared->typed;
    table_shape columns = columns_for(opened);
    resolve(columns, typing_->syntax, typing_->mode);
    std::shared_ptr<const typed_input> typed =
        typing_->type(opened.plan, std::move(columns), opened.partitions, opened.report);
    if (is_shared) shared_.set(std::make_shared<const shared_typing>(shared_typing{opened.typed_from, typed}));
    return typed;
}

task<input_work<table_product>> table_stage::plan(feed& text, input_place place) {
    const table_options& options = typing_->options;
    const input& stored = text.source();
    if (place.count > 1 && !stored.repeatable && !options.allow_schema_change && !options.plan) {
        throw usage_error{concat(stored.name, " can be read only once, so its columns cannot be matched with those of ",
                                 "other files; read it by itself, or save it to a file first")};
    }
    const auto opened = std::make_shared<table_opening>();
    opened->where = place;
    opened->report = text.report();
    opened->path = stored.path;
    opened->format = co_await text.find_format(options);
    opened->is_empty = text.start().rest().text.size() == 0 && text.start().rest().last;
    opened->typed_from = typing_->known.get();
    if (options.partitions && !opened->is_empty)
        opened->partitions = partitions_of(stored, options.plan ? opened->typed_from.get() : nullptr);
    const bool starts_like_first = co_await try_first_plan(text, *opened);
    if (!starts_like_first) co_await plan_from_sample(text, *opened);
    opened->own = share_columns(opened->plan, own_evidence(*opened, !starts_like_first));
    if (place.index == 0) {
        typing_->settle(stored.repeatable, place.count, *opened->own);
        first_format_ = opened->format;
        first_plan_ = opened->plan;
    }
    const std::shared_ptr<const typed_input> typed = type(*opened);
    opened->typed.set(typed);
    if (!opened->typed_from) typing_->known.set(typed->columns);

    input_work<table_product> work;
    if (typing_->how.reads_rows) work.plan = typed->plan;
    work.added_growth = typed->order ? typed->order->growth(stored.path) : 0;
    if (options.row_maker) work.added_growth += options.row_maker->growth();
    work.convert = [this, opened](const std::shared_ptr<text_block>& records) { return convert(records, *opened); };
    work.opening.emplace().opening = opened;
    co_return work;
}

std::optional<table_product> table_stage::convert(const std::shared_ptr<text_block>& records, const table_opening& of) {
    table_product made{typing_->decode(of.typed.get(), records, of.path, arenas_[worker_index()]), nullptr};
    if (!made.batch) return std::nullopt;
    if (!made.text) typing_->finish(made, *records);
    return made;
}

} // namespace millrace::detail
