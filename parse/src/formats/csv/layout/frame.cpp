#include "formats/csv/layout/frame.hpp"

#include "formats/csv/convert/name_index.hpp"

namespace millrace::detail {
namespace {

class framer {
public:
    framer(sample& records, const frame_request& request) noexcept : records_{records}, request_{request} {}

    framing find() {
        const frame plain = measure(0);
        const bool fails = !plain.reads_most() || 2 * records_.filled(0) < records_.reach(0);
        std::optional<frame> best;
        for (const std::size_t top : possible_tops()) {
            frame tried = measure(top);
            if (tried.fitting + tried.too_short <= tried.broken + 2 * tried.unnamed) continue;
            const std::size_t rows = tried.fitting + tried.too_short;
            const bool follows_facts = records_.follows_gap(top) && records_.kind(0, 0) == cell_kind::word &&
                                       2 * records_.filled(0) <= records_.filled(top);
            const bool explains_more =
                fails || ((plain.misfits() + plain.footer >= rows || follows_facts) && !follows_data(top));
            // If the text already fits a table that starts at the first row, a data row with an odd word must not pass
            // for a header.
            const bool is_named = tried.is_named() && (explains_more || records_.values(top) == 0);
            // The last header wins, since the facts above a table can look like a small table themselves.
            if (is_named ? !follows_data(top) || (!best && plain.misfits() > plain.fitting)
                         : !best && explains_more && rows + 1 >= top)
                best = std::move(tried);
        }
        const bool has_header_below = best && best->top_is == top_row::evident;
        if (plain.misfits() != 0 && plain.has_header && !has_header_below && !request_.has_row_names &&
            has_row_names(records_, {1, records_.size() - plain.footer}))
            return {measure(0, true), {}};
        if (!best || (plain.has_given_names && (plain.reads_most() || !best->has_given_names))) return {plain, {}};
        if (is_clear(*best)) return {*best, {}};
        const bool has_sparse_top =
            (best->has_header || best->top > 1) && 2 * records_.filled(0) <= best->table.columns;
        return {plain, best, plain.misfits() > plain.fitting || has_header_below || has_sparse_top};
    }

private:
    /// Returns the rows at which the shape of the text changes, since a table could start there.
    std::vector<std::size_t> possible_tops() {
        std::vector<std::size_t> tops;
        std::size_t most_filled = records_.filled(0);
        const std::size_t end = request_.may_skip_title ? std::min<std::size_t>(records_.size(), 512) : 0;
        for (std::size_t row = 1; row + 1 < end && tops.size() < 32; ++row) {
            const bool is_fuller = records_.width(row) > most_filled && records_.filled(row) > most_filled;
            if (is_fuller) most_filled = records_.filled(row);
            const bool is_new =
                is_fuller || records_.width(row) != records_.width(row - 1) || records_.follows_gap(row);
            if (is_new && 2 * records_.filled(row) >= records_.reach(row) &&
                records_.width(row + 1) * 2 > records_.reach(row) && (records_.filled(row) > 1 || most_filled == 1) &&
                records_.raw(row) != records_.raw(0))
                tops.push_back(row);
        }
        return tops;
    }

    /// Returns the first of `rows` that holds a value, if that row is near the start. The rows before it may be labels.
    std::size_t first_with_values(row_span rows) {
        for (std::size_t row = rows.begin; row < std::min(rows.end, rows.begin + 6); ++row) {
            if (records_.values(row) != 0) return row;
        }
        return rows.begin;
    }

    void judge_header(frame& made, row_span body) {
        std::size_t given = 0;
        if (!request_.names.empty()) {
            const name_index index{records_.cells(made.top)};
            for (const std::string& name : request_.names) given += index.find(name) ? 1 : 0;
        }
        made.has_given_names = given != 0 && given == request_.names.size();
        made.top_is = judge_top_row(records_, made.top, body);
        // A dump has no header, unless all the signs say so.
        const bool has_header = records_.grammar().dump == dump_kind::none ? given != 0 || made.top_is != top_row::data
                                : request_.names.empty()
                                    ? made.top_is == top_row::evident && records_.values(made.top) == 0
                                    : made.has_given_names;
        made.has_header = request_.header.value_or(has_header);
    }

    frame measure(std::size_t top, bool with_row_names = false) {
        frame made;
        made.top = top;
        row_span rows{top + 1 + std::min<std::uint64_t>(request_.skip_after_header, records_.size() - top - 1),
                      records_.size()};
        const std::size_t body = first_with_values(rows);
        table_outline& table = made.table;
        table = {records_.reach(top), body < rows.end && is_value(records_.kind(body, 0)), request_.note_mark};
        if (body + 1 < rows.end && records_.kind(body + 1, 0) == cell_kind::word &&
            records_.width(body + 1) >= table.columns && records_.filled(body + 1) >= records_.filled(body))
            table.starts_with_value = false;
        made.footer = std::min(records_.footer(table), rows.end - std::min(body + 1, rows.end));
        rows.end -= made.footer;
        judge_header(made, {body, rows.end});
        made.has_row_names = made.has_header && request_.has_row_names.value_or(with_row_names);
        if (!made.has_header) {
            table.columns = request_.listed_columns != 0 ? request_.listed_columns : records_.width(top);
            count_rows(made, {rows.begin - 1, rows.end}, table.columns);
            return made;
        }
        // Columns without a name at the end count only if some row has a value there.
        const std::size_t named =
            made.has_row_names ? records_.width(top) + 1 : std::max<std::size_t>(table.columns, 1);
        table.columns = named;
        for (std::size_t row = rows.begin; row < rows.end && table.columns < records_.width(top); ++row)
            table.columns = std::max(table.columns, records_.reach(row, records_.width(top)));
        made.broken = records_.fault(top) ? 1 : 0;
        made.labels = has_labels(rows.begin, {body, rows.end}) ? body - rows.begin : 0;
        for (std::size_t row = rows.begin; row < rows.begin + made.labels; ++row)
            table.label_records += records_.start_of(row).line - records_.end_of(row - 1).line;
        count_rows(made, {rows.begin + made.labels, rows.end}, named);
        return made;
    }

    void count_rows(frame& made, row_span rows, std::size_t named) {
        const std::size_t columns = made.table.columns;
        for (std::size_t row = rows.begin; row < rows.end; ++row) {
            const std::size_t width = records_.width(row);
            if (made.table.is_note(records_.raw(row), width)) continue;
            const std::size_t reach = width > named ? records_.reach(row) : width;
            const bool is_broken = reach > columns || records_.fault(row);
            ++(is_broken ? made.broken : width < columns && !request_.ragged ? made.too_short : made.fitting);
            if (!is_broken && width >= columns && reach > named) ++made.unnamed;
        }
        if (records_.failure()) ++made.broken;
    }

    /// Whether `row` has two different words above columns of values, or one such word and little else, as a row of
    /// units has.
    bool has_labels(std::size_t row, row_span body) {
        std::string first;
        for (std::size_t field = 0; row < body.begin && field < records_.width(row); ++field) {
            if (records_.kind(row, field) != cell_kind::word || !is_value(kind_of_column(records_, body, field)))
                continue;
            if (!first.empty() && records_.cell(row, field).text != first) return true;
            first = records_.cell(row, field).text;
        }
        return !first.empty() && 2 * records_.filled(row) < records_.width(row);
    }

    /// Whether the rows above `top` hold a table of their own. A few pairs of a name and a value are only facts.
    bool follows_data(std::size_t top) {
        for (std::size_t row = 1, alike = 0; row < top; ++row) {
            const std::size_t reach = records_.reach(row);
            const bool goes_on =
                reach > 1 && records_.width(row) == records_.width(row - 1) && records_.values(row) != 0;
            alike = goes_on && records_.values(row) == records_.values(row - 1) ? alike + 1 : 0;
            if ((goes_on && is_value(records_.kind(row, 0))) || alike > (reach > 2 ? 1U : 5U)) return true;
        }
        return false;
    }

    /// Whether no row above the frame could be the table's header, or one of its rows.
    bool is_clear(const frame& found) {
        const std::size_t columns = found.table.columns;
        const bool is_prose = may_be_one_value(records_, found.top);
        bool is_set_apart = false;
        for (std::size_t row = found.top; row-- != 0;) {
            is_set_apart = is_set_apart || records_.follows_gap(row + 1);
            const std::size_t filled = records_.filled(row);
            const bool is_narrower = records_.width(row) < columns;
            const bool is_remark = may_be_one_value(records_, row) && !is_prose && records_.values(row) == 0;
            const bool is_title = filled == 1 && columns > 2 && !is_prose && records_.values(row) == 0;
            if (is_title || (is_set_apart && (records_.width(row) != columns || filled < records_.filled(found.top))))
                continue;
            if (!found.is_named() || !(is_narrower || is_remark || 2 * filled <= records_.filled(found.top)) ||
                columns == 1)
                return false;
        }
        return found.reads_most() && !follows_data(found.top);
    }

    sample& records_;
    const frame_request& request_;
};

} // namespace

framing find_frame(sample& records, const frame_request& request) { return framer{records, request}.find(); }

} // namespace millrace::detail
