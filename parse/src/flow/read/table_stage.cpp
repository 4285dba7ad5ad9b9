#include "flow/read/table_stage.hpp"

#include "formats/row_maker.hpp"

namespace millrace::detail {
namespace {

bool finds_misfits(pass_kind kind) noexcept { return kind == pass_kind::survey || kind == pass_kind::keeping; }

std::size_t bytes_of(const reject& bad) noexcept {
    return sizeof bad + sizeof(std::size_t) + bad.raw.size() +
           2 * bad.message.size(); // The message is longer than the path.
}

/// The options may choose the path column and list it in the schema, but no input has it.
table_options without_path_column(table_options options) {
    std::erase(options.columns, options.path_column);
    std::vector<field> fields{options.schema.begin(), options.schema.end()};
    std::erase_if(
        fields, [&](const field& each) { return each.name == options.path_column && each.type.id == type_id::string; });
    options.schema = schema{std::move(fields)};
    return options;
}

} // namespace

table_stage::table_stage(const table_options& options, pass_settings how, std::size_t workers)
    : whole_options_{without_callbacks(options)},
      arenas_(workers,
              column_arena{how.kind == pass_kind::keeping ? column_arena::use::keeping : column_arena::use::streaming}),
      how_{std::move(how)} {
    if (!options.path_column.empty()) own_options_ = without_path_column(whole_options_);
}

task<void> table_stage::plan_from_sample(feed& text, bool like_first, table_opening& opened) {
    const plan_request request{own_options_ ? *own_options_ : whole_options_,
                               text.report(),
                               how_.known ? &how_.known->shape() : nullptr,
                               finds_misfits(how_.kind),
                               opened.where.count > 1,
                               like_first,
                               text.source().live};
    const auto maker = opened.format->plan_batches(request);
    opened.plan = co_await text.plan_with(*maker);
    opened.notices = std::move(maker->notices);
    opened.blank_rows = maker->blank_rows;
    opened.sampled = true;
}

void table_stage::settle_pass(const table_opening& first) {
    const bool is_alone = first.where.count == 1;
    if (is_alone && how_.kind == pass_kind::survey && !first.plan->can_widen()) how_.kind = pass_kind::delivering;
    first_format_ = first.format;
    first_plan_ = first.plan;
    described_ = first.plan->described();
    if (is_alone && whole_options_.path_column.empty()) return;
    if (!how_.known) {
        auto found = std::make_shared<known_columns>();
        for (const column_shape& column : first.plan->findings())
            found->absorb(*first.format, column, {first.report, {}, {}}, unlimited);
        how_.known = std::move(found);
    }
    described_ = whole_schema(how_.known->shape(), whole_options_, first.report);
    first_order_ = std::make_shared<arrangement>(*first.plan->described(), described_, whole_options_.path_column);
}

task<input_work<table_product>> table_stage::plan(feed& text, input_place place) {
    const input& stored = text.source();
    if (place.count > 1 && !stored.repeatable) {
        throw usage_error{concat(stored.name, " can be read only once, so its columns cannot be matched with those of ",
                                 "other files; read it by itself, or save it to a file first")};
    }
    const bool is_final = !stored.repeatable || whole_options_.byte_range || how_.kind == pass_kind::headers;
    if (place.count == 1 && is_final) how_.kind = pass_kind::delivering;

    auto opened = std::make_unique<table_opening>();
    opened->where = place;
    opened->report = text.report();
    opened->format = co_await text.find_format(whole_options_);
    if (whole_options_.header && whole_options_.dialect == millrace::dialect::standard) text.source().expect_header();
    opened->is_empty = text.start().rest().text.size() == 0 && text.start().rest().last;
    if (how_.known && !opened->is_empty) how_.known->require_format(*opened->format, text.report());

    // An input that starts like the first is read by the same plan, until a misfit shows that it needs its own.
    std::optional<std::size_t> data_offset;
    if (place.index != 0 && opened->format == first_format_) {
        if (!text.start().look(unlimited, first_plan_->opening_bytes())) co_await text.read_more();
        data_offset = first_plan_->data_offset_in(text.start().look(unlimited, first_plan_->opening_bytes())->text);
    }
    if (data_offset && how_.kind != pass_kind::headers && !how_.known->sampled_inputs.contains(place.index)) {
        text.start().skip(*data_offset);
        opened->plan = first_plan_;
    } else {
        co_await plan_from_sample(text, place.index == 0 || data_offset, *opened);
    }
    if (place.index == 0) settle_pass(*opened);

    std::shared_ptr<const arrangement> order = first_order_;
    if (opened->plan != first_plan_)
        order = std::make_shared<arrangement>(*opened->plan->described(), described_, whole_options_.path_column);
    if (order && opened->sampled && !opened->is_empty) opened->missing = order->missing();
    opened->kind = how_.kind;
    opened->described = described_;
    opened->known = how_.known;

    input_work<table_product> work;
    if (how_.kind != pass_kind::headers) work.plan = opened->plan;
    work.added_growth = order ? order->growth(stored.path) : 0;
    if (whole_options_.row_maker) work.added_growth += whole_options_.row_maker->growth();
    work.convert = [this, &decoder = *opened->plan, order, &stored](text_block& records) {
        return convert(records, decoder, order.get(), stored.path);
    };
    work.opening.emplace().opening = std::move(opened);
    co_return work;
}

std::optional<table_product> table_stage::convert(text_block& records, const batch_plan& decoder,
                                                  const arrangement* order, std::string_view path) {
    column_arena& arena = arenas_[worker_index()];
    const std::size_t bytes_before = arena.allocated_bytes();
    table_product made{decoder.decode(records, arena), nullptr, nullptr};
    if (!made.batch) return std::nullopt;
    if (order != nullptr) order->apply(*made.batch, path, arena);

    made.bytes = arena.allocated_bytes() - bytes_before + made.batch->columns.size() * sizeof(column);
    if (whole_options_.row_maker && how_.kind == pass_kind::delivering)
        made.bytes += whole_options_.row_maker->make(made, records);
    made.reject_value = nullptr;
    for (const reject& bad : made.batch->rejects) made.bytes += bytes_of(bad);
    const bool has_content = made.batch->rows != 0 || !made.batch->rejects.empty();
    if (how_.into != nullptr && how_.kind == pass_kind::delivering && has_content)
        made.folded = how_.into->map(batch{made.batch});
    return made;
}

} // namespace millrace::detail
