#pragma once

// All that the flow knows of formats. A format makes a plan from the start of an input, finds record
// boundaries, decodes a block of records, and encodes a batch. Each call here is made once for an
// input or once for a block, and none of them waits.

#include "formats/layout.hpp"
#include "formats/preview.hpp"
#include "formats/value_address.hpp"
#include "infer/shape_policy.hpp"
#include "memory/column_arena.hpp"
#include "table/batch_data.hpp"

#include <millrace/parse/detail/record_layout.hpp>
#include <millrace/parse/read/options.hpp>

namespace millrace::detail {

class splitter;

/// A chunk that has been scanned and, once it has been stitched, whole records. It only ever goes back to
/// the splitter that made it, and to that splitter's plan or one that was retyped from it.
class text_block {
public:
    virtual ~text_block() = default;

    /// The fault that ends the read after this block's records. A plan that finds an earlier fault replaces this one.
    std::exception_ptr failure;
    /// The size of its records, once it has been stitched. A long record makes it larger than its chunk.
    std::size_t text_bytes = 0;
    /// Its records as they were read. stitch() sets this, and it is valid until the block is next used. If it is left
    /// empty, no read resumes at this block's end: a resumed read starts earlier, and drops the rows that it repeats.
    std::string_view text;
    /// Where the next block starts, so that a read can resume there. stitch() sets this too.
    text_origin end;
    /// The pipeline sets this, so that a block may outlive its input.
    std::shared_ptr<const splitter> maker;
};

/// Finds the records of one input.
class splitter {
public:
    virtual ~splitter() = default;

    /// All the work that can be done without knowing what came before. Any thread may call this, for chunks in any
    /// order.
    [[nodiscard]] virtual std::unique_ptr<text_block> scan(chunk piece) const = 0;

    /// Gives the block the start of its first record, and keeps the start of the record that it leaves open. The calls
    /// are made one at a time and in order, so they must be short. Returns false if this block is the last: the input
    /// has ended, or the block has a failure.
    virtual bool stitch(text_block& scanned) = 0;
};

/// What a plan's blocks cost in memory, which sizes the chunks and is reserved while they are worked on.
struct memory_needs {
    std::size_t growth = 1;    ///< The most bytes that a byte of text takes, with its index, values and rejects.
    std::size_t row_bytes = 0; ///< The least that one row takes, beyond its text.
};

/// How a text is cut into records. A plan is a value: any number of threads may run it, on any input.
class text_plan {
public:
    virtual ~text_plan() = default;

    /// Without `reaches_end`, the text stops at a record boundary before the input's end.
    [[nodiscard]] virtual std::unique_ptr<splitter> split(const reporter& report, text_origin origin,
                                                          bool reaches_end) const = 0;
    [[nodiscard]] virtual memory_needs needs() const noexcept = 0;
};

/// A plan that says where records start.
class boundary_plan : public text_plan {
public:
    struct boundaries {
        std::size_t count = 0;
        std::function<place(std::size_t)> start_of; ///< By a record's number. It borrows the block.
        place end;
    };

    [[nodiscard]] virtual boundaries locate(text_block& records) const = 0;
};

/// A plan that gives lines, or records of unconverted fields.
class record_plan : public text_plan {
public:
    struct listing {
        std::shared_ptr<const void> owner; ///< Of what `layout` points to.
        record_layout layout;
        std::size_t bytes = 0;
    };

    [[nodiscard]] virtual listing list(text_block& records) const = 0;
};

/// New evidence about a column of the plan, or evidence about a column that the plan lacks.
struct finding {
    std::size_t row = 0;
    column_shape shown; ///< Describes the top-level column, and need list only the members concerned.
    place where{};
    std::string text{};
    /// The value did not fit. From this row on, the batch is not to be used.
    bool is_misfit = false;
    /// What a reader that cannot go back should say, if the format has better advice than the flow.
    std::optional<parse_error> refusal{};
};

/// What a block became. Rows are counted within the batch.
struct decoded_block {
    /// A notice about a row. For each `topic`, only the first remark of an input is reported.
    struct remark {
        std::size_t row = 0;
        std::string topic;
        std::string notice;
    };

    std::shared_ptr<batch_data> batch;    ///< Null if there is nothing to say.
    std::vector<std::size_t> reject_rows; ///< For each reject: how many rows come before it.
    std::vector<finding> findings;        ///< A misfit comes after the findings of all earlier rows.
    std::uint32_t widest_row = 0;         ///< As in table_shape.
    std::vector<remark> remarks;
    std::size_t blank_rows = 0;
    value_rejecter reject_value; ///< It borrows the block of text.
};

/// A plan that gives typed columns. The plan that a planner makes has only evidence. Only the plans that retyped()
/// makes from it can decode.
class batch_plan : public text_plan {
public:
    /// The input's own columns, with the evidence of its sample, resolved.
    [[nodiscard]] virtual const table_shape& sampled() const noexcept = 0;

    /// A plan that reads the input by the rules in `columns`, which have been resolved.
    [[nodiscard]] virtual std::shared_ptr<const batch_plan> retyped(std::shared_ptr<const table_shape> columns,
                                                                    typing_mode mode) const = 0;

    /// The schema of the plan's batches: the columns that this input can have, in any order.
    [[nodiscard]] virtual const std::shared_ptr<const schema>& described() const noexcept = 0;

    /// Returns where the data starts, if another input starts so much like the planned input that this plan can be
    /// tried on it. `start` is the first opening_bytes() bytes.
    [[nodiscard]] virtual std::optional<std::size_t> data_offset_in(std::string_view start) const noexcept = 0;
    [[nodiscard]] virtual std::size_t opening_bytes() const noexcept = 0;

    /// A fault that ends the read becomes the block's failure, and the batch has the rows before it.
    /// A block may be decoded more than once, by one thread at a time.
    [[nodiscard]] virtual decoded_block decode(text_block& records, column_arena& arena) const = 0;

    /// Where the rows were found, for a later read to find them again without a search. Its planner sets it.
    [[nodiscard]] const input_layout& layout() const noexcept { return layout_; }
    void set_layout(input_layout found) noexcept { layout_ = std::move(found); }

private:
    input_layout layout_;
};

/// Makes a plan for one input. The planner's arguments outlive the planner, but need not outlive the plan.
template <std::derived_from<text_plan> Plan>
class planner {
public:
    virtual ~planner() = default;

    /// Returns the plan, with `start` skipped up to the first record of data, or null if `start` has too little text so
    /// far. The byte order mark is gone already. Throws parse_error.
    virtual std::shared_ptr<const Plan> advance(preview& start) = 0;

    std::vector<std::string> notices;
    /// For each sampled column of a batch plan, the notice to give if the column ends up as the sample suggests. The
    /// list may be shorter than the columns.
    std::vector<std::string> column_notices;
    std::uint64_t blank_rows = 0;   ///< The blank rows among the skipped lines.
    bool has_seen_all_keys = false; ///< The sample was the whole of a JSON input.
    bool has_brief_sample = false;  ///< See plan_request::may_sample_briefly.
};

/// A full sample is the records in this much of the text. The types that a read starts with are inferred from it.
inline constexpr std::size_t sample_lines = 10'000;
inline constexpr std::size_t sample_bytes = std::size_t{1} << 20U;

struct plan_request {
    const table_options& options;
    const reporter& report;
    /// From earlier inputs and passes, or null.
    const table_shape* known = nullptr;
    /// The options may name columns that this input lacks, but for those that are `required`.
    bool one_of_many = false;
    /// Set if a look at the preview may wait for as long as the input's writer pleases.
    bool live = false;
    /// The layout of an earlier read, or null. It has been applied to the options.
    const input_layout* layout = nullptr;
    /// The planner may stop at the first few rows, if they give no notice and leave no doubt. The reader then starts
    /// again with a full sample, should any other row of that sample change a rule. So the result is the same.
    bool may_sample_briefly = false;
};

/// The planners' makers throw usage_error for options that contradict each other.
class table_format {
public:
    [[nodiscard]] virtual std::string_view name() const noexcept = 0;

    [[nodiscard]] virtual std::unique_ptr<planner<batch_plan>> plan_batches(const plan_request& request) const = 0;
    [[nodiscard]] virtual std::unique_ptr<planner<boundary_plan>>
    plan_boundaries(const plan_request& request) const = 0;

protected:
    ~table_format() = default;
};

// These are defined in formats.cpp, the only file that names every format.

/// Returns the format of the input at `path`, or null if `start` has too little text so far.
const table_format* choose_format(const table_options& options, std::string_view path, preview& start);

/// Finds a format by its table_format::name(), or returns null.
const table_format* format_named(std::string_view name) noexcept;

std::unique_ptr<planner<record_plan>> plan_lines(const read_options& options, const reporter& report);
std::unique_ptr<planner<record_plan>> plan_records(const read_options& options, const reporter& report);

} // namespace millrace::detail
