#pragma once

#include "flow/read/stage.hpp"
#include "flow/read/table_typing.hpp"

namespace millrace::detail {

/// An input that has been planned.
struct table_opening {
    input_place where;
    reporter report;
    std::string path;
    const table_format* format = nullptr;
    std::shared_ptr<const batch_plan> plan; ///< From the input's own planner, or shared with the first input.
    /// The evidence of the input's sample and of earlier passes over it. Empty if the input starts like the first
    /// input, and so has neither.
    std::shared_ptr<const table_shape> own;
    std::vector<partition> partitions;
    bool is_empty = false;
    bool has_seen_all_keys = false; ///< As its planner says.
    bool has_brief_sample = false;  ///< As its planner says.
    std::vector<std::string> notices;
    std::vector<std::string> column_notices;
    std::uint64_t blank_rows = 0;

    std::shared_ptr<const table_shape> typed_from; ///< What was known of the table when this input was typed.
    latest<typed_input> typed;
};

/// Of the JSON columns that only the option `columns` names, the first whose key has not been met, or null.
const column_shape* find_unmet_key(const table_shape& table) noexcept;

/// An input's opening, or one of its blocks.
struct table_product : typed_block {
    std::shared_ptr<table_opening> opening;

    [[nodiscard]] std::size_t held_bytes() const noexcept { return bytes; }
};

/// The lanes' side of one pass over a table: plans each input, and decodes its blocks.
class table_stage final : public stage<table_product> {
public:
    table_stage(std::shared_ptr<table_typing> typing, std::size_t workers);

    task<input_work<table_product>> plan(feed& text, input_place place) override;

private:
    /// The first input's plan, typed for an input that starts like it.
    struct shared_typing {
        std::shared_ptr<const table_shape> from;
        std::shared_ptr<const typed_input> typed;
    };

    task<void> plan_from_sample(feed& text, table_opening& opened);
    task<bool> try_first_plan(feed& text, table_opening& opened);
    void add_earlier_evidence(const table_opening& opened, table_shape& own) const;
    [[nodiscard]] table_shape own_evidence(table_opening& opened, bool was_sampled) const;
    [[nodiscard]] table_shape columns_for(const table_opening& opened) const;
    std::shared_ptr<const typed_input> type(const table_opening& opened);
    std::optional<table_product> convert(const std::shared_ptr<text_block>& records, const table_opening& of);

    std::shared_ptr<table_typing> typing_;
    std::optional<table_options> own_options_; ///< For the planners, if there is a path column.
    std::vector<column_arena> arenas_;         ///< One for each worker.
    latest<shared_typing> shared_;

    // The first input sets the following members.
    const table_format* first_format_ = nullptr;
    std::shared_ptr<const batch_plan> first_plan_;
};

} // namespace millrace::detail
