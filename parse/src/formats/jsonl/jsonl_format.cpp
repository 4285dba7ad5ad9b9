#include "formats/jsonl/jsonl_format.hpp"

#include "formats/jsonl/column_choice.hpp"
#include "formats/jsonl/decoder.hpp"
#include "formats/jsonl/opening.hpp"
#include "formats/jsonl/records.hpp"

#include <mutex>

namespace millrace::detail {
namespace {

/// Returns the bytes that a row takes in these columns even if it has no value for any of them.
std::size_t least_row_bytes(std::span<const column_shape> columns) noexcept {
    std::size_t bytes = 0;
    for (const column_shape& column : columns) {
        const type_id type = column.rule.type.id;
        bytes += type == type_id::structure ? 1 + least_row_bytes(column.children)
                                            : std::max(value_bytes(type), sizeof(std::int32_t));
    }
    return bytes;
}

/// Returns the most bytes that one item of any list in these columns takes, even if the item is null.
std::size_t most_item_bytes(std::span<const column_shape> columns) noexcept {
    std::size_t bytes = 0;
    for (const column_shape& column : columns) {
        if (!is_nested(column.rule.type.id)) continue;
        const std::size_t own = column.rule.type.id == type_id::list ? least_row_bytes(column.children) : 0;
        bytes = std::max({bytes, own, most_item_bytes(column.children)});
    }
    return bytes;
}

class json_batch_plan final : public batch_plan {
public:
    json_batch_plan(const json_settings& settings, std::shared_ptr<const table_shape> sampled,
                    const table_shape& columns, typing_mode mode)
        : decoding{settings, columns, mode}, sampled_{std::move(sampled)} {}

    [[nodiscard]] std::unique_ptr<splitter> split(const reporter& report, text_origin origin,
                                                  bool reaches_end) const override {
        return std::make_unique<json_splitter>(decoding.syntax, report, origin, reaches_end);
    }
    [[nodiscard]] memory_needs needs() const noexcept override {
        // The text "1," in a list becomes eight bytes, once in the builder and once in the batch. A bad value becomes a
        // reject with its message.
        const std::size_t for_values = decoding.policy == on_error::fail ? 9 : 400;
        // Absent members take room too. Later rows may be much shorter than the sample's.
        const std::size_t row_bytes = 2 * least_row_bytes(decoding.columns);
        const std::size_t short_row_bytes = std::max(decoding.usual_row_bytes / 4, std::string_view{"{}\n"}.size());
        const std::size_t for_items = 2 * most_item_bytes(decoding.columns) / std::string_view{R"({"a":1},)"}.size();
        return {for_values + row_bytes / short_row_bytes + for_items, row_bytes};
    }

    [[nodiscard]] const std::shared_ptr<const schema>& described() const noexcept override {
        return decoding.described;
    }
    [[nodiscard]] const table_shape& sampled() const noexcept override { return *sampled_; }
    [[nodiscard]] std::shared_ptr<const batch_plan> retyped(std::shared_ptr<const table_shape> columns,
                                                            typing_mode mode) const override {
        return std::make_shared<json_batch_plan>(decoding, sampled_, *columns, mode);
    }

    // Each row names its own columns, so one plan suits every file of JSON Lines with the same line end.
    [[nodiscard]] std::size_t opening_bytes() const noexcept override { return most_json_start_bytes; }
    [[nodiscard]] std::optional<std::size_t> data_offset_in(std::string_view start) const noexcept override {
        if (decoding.lacks_named_path) return std::nullopt;
        const json_syntax& syntax = decoding.syntax;
        const bool is_plain = syntax.layout == json_layout::lines && syntax.line_end == '\n' &&
                              syntax.first_line == 1 && !syntax.takes_any_value;
        const std::string_view first_line = start.substr(0, start.find('\n'));
        const bool has_lone_cr = first_line.substr(0, first_line.size() - 1).find('\r') != std::string_view::npos;
        return is_plain && start.starts_with("{\"") && !has_lone_cr ? std::optional<std::size_t>{0} : std::nullopt;
    }

    [[nodiscard]] decoded_block decode(text_block& records, column_arena& arena) const override {
        auto& block = static_cast<json_block&>(records);
        if (block.piece.text.size() == 0 && !block.ends_input) return {};
        std::unique_ptr<sink_tree> sinks = take_idle();
        if (!sinks) sinks = std::make_unique<sink_tree>(decoding);
        decoded_block made = decode_json(block, *sinks, arena);
        const std::lock_guard guard{mutex_};
        idle_.push_back(std::move(sinks));
        return made;
    }

    json_decoding decoding;

private:
    std::unique_ptr<sink_tree> take_idle() const {
        const std::lock_guard guard{mutex_};
        if (idle_.empty()) return nullptr;
        std::unique_ptr<sink_tree> last = std::move(idle_.back());
        idle_.pop_back();
        return last;
    }

    std::shared_ptr<const table_shape> sampled_;
    mutable std::mutex mutex_;
    /// Idle trees keep their scratch memory and their key guesses.
    mutable std::vector<std::unique_ptr<sink_tree>> idle_;
};

class json_batch_planner final : public planner<batch_plan> {
public:
    explicit json_batch_planner(const plan_request& request)
        : request_{request}, value_format_{syntax_of(request.options)} {}

    std::shared_ptr<const batch_plan> advance(preview& start) override {
        if (!syntax_) syntax_ = find_json_syntax(request_.options, request_.report, start, request_.layout);
        const std::optional<json_sample> sample = syntax_ ? take_json_sample(*syntax_, request_, start) : std::nullopt;
        if (!sample) return nullptr;
        json_settings settings;
        settings.syntax = *syntax_;
        settings.value_format = value_format_;
        auto sampled = std::make_shared<const table_shape>(choose_json_columns(*sample, request_, settings, notices));
        auto plan = std::make_shared<json_batch_plan>(settings, std::move(sampled), table_shape{}, typing_mode{});
        has_seen_all_keys = sample->is_whole_input;
        has_brief_sample = sample->is_brief;
        plan->set_layout(layout_of_json(*syntax_, request_.options));
        if (!syntax_->notice.empty()) notices.push_back(syntax_->notice);
        return plan;
    }

private:
    plan_request request_;
    value_syntax value_format_;
    std::optional<json_syntax> syntax_;
};

class json_boundary_plan final : public boundary_plan {
public:
    explicit json_boundary_plan(json_syntax syntax) noexcept : syntax_{std::move(syntax)} {}

    [[nodiscard]] std::unique_ptr<splitter> split(const reporter& report, text_origin origin,
                                                  bool reaches_end) const override {
        return std::make_unique<json_splitter>(syntax_, report, origin, reaches_end);
    }
    [[nodiscard]] memory_needs needs() const noexcept override { return {2, sizeof(place)}; }

    [[nodiscard]] boundaries locate(text_block& block) const override {
        record_cursor records{static_cast<json_block&>(block), syntax_};
        json_parser parser;
        std::vector<place> starts;
        for (record_cursor::found next{}; (next = records.next()) != record_cursor::found::nothing;) {
            if (next == record_cursor::found::blank_line) continue;
            // A part of an input must start at the start of a line.
            if (const std::optional<place> start = records.own_line_start()) starts.push_back(*start);
            if (syntax_.layout == json_layout::lines) {
                records.pass_line();
            } else {
                records.parse(parser); // A fault that hides the next row fails the block.
            }
        }
        const std::size_t count = starts.size();
        return {count, [found = std::move(starts)](std::size_t index) { return found[index]; }, records.end_place()};
    }

private:
    json_syntax syntax_;
};

class json_boundary_planner final : public planner<boundary_plan> {
public:
    explicit json_boundary_planner(const plan_request& request) noexcept : request_{request} {}

    std::shared_ptr<const boundary_plan> advance(preview& start) override {
        std::optional<json_syntax> syntax = find_json_syntax(request_.options, request_.report, start, request_.layout);
        return syntax ? std::make_shared<json_boundary_plan>(std::move(*syntax)) : nullptr;
    }

private:
    plan_request request_;
};

class json_text_format final : public table_format {
public:
    [[nodiscard]] std::string_view name() const noexcept override { return "JSON"; }

    [[nodiscard]] std::unique_ptr<planner<batch_plan>> plan_batches(const plan_request& request) const override {
        return std::make_unique<json_batch_planner>(request);
    }
    [[nodiscard]] std::unique_ptr<planner<boundary_plan>> plan_boundaries(const plan_request& request) const override {
        return std::make_unique<json_boundary_planner>(request);
    }
};

} // namespace

const table_format& jsonl_format() noexcept {
    static constexpr json_text_format format;
    return format;
}

} // namespace millrace::detail
