#pragma once

#include "flow/read/arrangement.hpp"
#include "flow/read/known_columns.hpp"
#include "flow/read/stage.hpp"

#include <millrace/parse/read/fold.hpp>

namespace millrace::detail {

/// What a pass over a table is for.
enum class pass_kind : std::uint8_t {
    headers,    ///< Plans each of many inputs, and reads no further. One input is delivered as it is.
    survey,     ///< Finds the misfits of inferred columns. If there can be none, it delivers.
    keeping,    ///< Finds them too, and its batches are the table if there are none.
    delivering, ///< A misfit is a fault.
};

struct pass_settings {
    pass_kind kind = pass_kind::delivering;
    std::shared_ptr<const known_columns> known; ///< Null in the first pass.
    folder<batch>* into = nullptr;              ///< Called only in a pass that delivers.
};

/// An input that has been planned.
struct table_opening {
    input_place where;
    reporter report;
    const table_format* format = nullptr;
    std::shared_ptr<const batch_plan> plan;
    bool sampled = false; ///< The plan is the input's own, and not that of the first.
    bool is_empty = false;
    std::vector<std::string> notices;
    std::uint64_t blank_rows = 0;
    std::vector<std::string> missing;

    // Of the whole pass, which the first input settles:
    pass_kind kind = pass_kind::delivering;
    std::shared_ptr<const schema> described;
    std::shared_ptr<const known_columns> known; ///< Null if the one input's plan says it all.
};

/// An input's opening, or one of its blocks.
struct table_product : decoded_block {
    std::unique_ptr<table_opening> opening;
    std::unique_ptr<partial_fold> folded;
    std::size_t bytes = 0;

    [[nodiscard]] std::size_t held_bytes() const noexcept { return bytes; }
};

/// The lanes' side of one pass over a table: plans each input, and decodes its blocks.
class table_stage final : public stage<table_product> {
public:
    table_stage(const table_options& options, pass_settings how, std::size_t workers);

    task<input_work<table_product>> plan(feed& text, input_place place) override;

private:
    task<void> plan_from_sample(feed& text, bool like_first, table_opening& opened);
    void settle_pass(const table_opening& first);
    std::optional<table_product> convert(text_block& records, const batch_plan& decoder, const arrangement* order,
                                         std::string_view path);

    const table_options whole_options_;
    std::optional<table_options> own_options_; ///< For the planners, if there is a path column.
    std::vector<column_arena> arenas_;         ///< One for each worker.

    // Settled by the first input:
    pass_settings how_;
    const table_format* first_format_ = nullptr;
    std::shared_ptr<const batch_plan> first_plan_;
    std::shared_ptr<const arrangement> first_order_;
    std::shared_ptr<const schema> described_;
};

} // namespace millrace::detail
