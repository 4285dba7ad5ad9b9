#include "flow/read/text_reader.hpp"

namespace millrace::detail {
namespace {

template <foldable Block>
class text_stage final : public stage<text_product> {
public:
    text_stage(const read_options& options, fold_target<Block>* into)
        : options_{without_callbacks(options)}, into_{into} {}

    task<input_work<text_product>> plan(feed& text, input_place /*place*/) override {
        const auto maker = (std::same_as<Block, line_block> ? plan_lines : plan_records)(options_, text.report());
        const std::shared_ptr<const record_plan> made = co_await text.plan_with(*maker);
        input_work<text_product> work;
        work.opening.emplace(); // Tells open() that the first input can be read.
        work.plan = made;
        work.convert = [&lister = *made,
                        into = into_](const std::shared_ptr<text_block>& records) -> std::optional<text_product> {
            record_plan::listing listed = lister.list(*records);
            if (listed.layout.size == 0) return std::nullopt;
            if (into == nullptr) return text_product{std::move(listed), nullptr};
            // The state may be as large as the text that it was made of.
            const charging nobody; // Memory that the user's code allocates is not charged to the read.
            auto state = into->map(Block{std::move(listed.owner), listed.layout});
            return text_product{{nullptr, {}, listed.bytes}, std::move(state)};
        };
        co_return work;
    }

private:
    read_options options_;
    fold_target<Block>* into_;
};

} // namespace

template <text_block_type Block>
task<void> text_reader<Block>::open(source from, fold_target<Block>* into) {
    scope& here = co_await current_scope{};
    consumer_.start(here.owner(), std::move(from), std::make_unique<text_stage<Block>>(options_, into));
    co_await consumer_.next();
}

template <text_block_type Block>
task<std::optional<Block>> text_reader<Block>::next() {
    while (rows_left_ != 0) {
        std::optional<text_product> part = co_await consumer_.next();
        if (!part) break;
        record_layout& layout = part->listed.layout;
        if (layout.size == 0) continue;
        consumer_.positions().drop_repeated(layout);
        const bool is_cut = layout.size > rows_left_;
        if (is_cut) layout.size = rows_left_;
        rows_left_ -= layout.size;
        position after = consumer_.positions().after({layout.size, 0}, is_cut);
        if (layout.size != 0) co_return Block{std::move(part->listed.owner), layout, std::move(after)};
    }
    co_return std::nullopt;
}

template <text_block_type Block>
task<void> text_reader<Block>::merge_all() {
    while (const std::optional<text_product> part = co_await consumer_.next()) {
        if (part->folded) part->folded->merge();
    }
}

template class text_reader<line_block>;
template class text_reader<record_block>;

} // namespace millrace::detail
