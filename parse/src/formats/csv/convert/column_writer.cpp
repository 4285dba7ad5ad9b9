#include "formats/csv/convert/column_writer.hpp"

#include "formats/json_cells.hpp"
#include "text/ascii.hpp"

#include <bit>
#include <cstring>
#include <utility>

namespace millrace::detail {
namespace {

std::size_t aligned(std::size_t bytes) noexcept { return (bytes + 63) & ~std::size_t{63}; }

/// A table's memory is in no cache, and a kernel that reloads its own small stores waits for all earlier stores. So
/// each tile prefetches the memory that the next tile will write.
void prefetch_output(const void* from, std::size_t bytes) noexcept {
    for (std::size_t at = 0; at < bytes; at += 64) __builtin_prefetch(static_cast<const char*>(from) + at, 1);
}

string_rules make_string_rules(const table_plan& plan, const csv_grammar& grammar, unsigned flags) noexcept {
    string_rules rules{(flags & seen::quotes) != 0, (flags & seen::doubled) != 0, grammar.trims, 0};
    for (const std::string& word : plan.syntax.null_words)
        rules.odd_lengths |= std::uint64_t{1} << std::min<std::size_t>(word.size(), 63);
    if ((flags & seen::irregular) != 0) rules.odd_lengths = ~std::uint64_t{1};
    return rules;
}

} // namespace

column_writer::column_writer(const table_plan& plan, const csv_grammar& grammar, const indexed_text& text,
                             std::span<const std::uint32_t> rows)
    : plan_{plan}, grammar_{grammar}, text_{text}, rows_{rows},
      string_rules_{make_string_rules(plan, grammar, text.progress().seen)} {
    value_kernels_.reserve(plan.columns.size());
    for (const column_plan& rule : plan.columns) value_kernels_.emplace_back(rule, plan.syntax);
    coders_.reserve(plan.columns.size());
    for (const column_plan& rule : plan.columns)
        coders_.push_back(rule.type.id == type_id::category ? std::make_unique<category_coder>() : nullptr);
}

std::size_t column_writer::text_bytes(std::uint32_t field) const noexcept {
    if (rows_.empty()) return 0;
    const std::uint32_t* const ends = text_.ends().data() + field;
    std::size_t bytes = 0;
    for (const std::uint32_t row : rows_) bytes += ends[row] - (ends + row)[-1] - 1;
    return bytes;
}

void column_writer::lay_out(batch_data& batch, column_arena& arena) const {
    const std::size_t bitmap_bytes = aligned((rows_.size() + 7) / 8);
    const std::size_t offsets_bytes = aligned((rows_.size() + 1) * sizeof(std::int32_t));
    std::vector<std::size_t> starts{0};
    starts.reserve(plan_.columns.size() + 1);
    for (const column_plan& rule : plan_.columns) {
        std::size_t bytes =
            rule.type.id == type_id::boolean ? bitmap_bytes : aligned(rows_.size() * value_bytes(rule.type.id));
        // The string kernels write whole vectors, past the last cell's end.
        if (rule.type.id == type_id::string) bytes = offsets_bytes + aligned(text_bytes(rule.field)) + padding;
        if (rule.type.id == type_id::category) bytes = offsets_bytes;
        starts.push_back(starts.back() + bitmap_bytes + bytes);
    }
    batch.memory = arena.allocate(starts.back());
    batch.columns.reserve(plan_.columns.size());
    const stamp borrowed = batch.lifetime.current();
    for (const field& described : *plan_.described) {
        char* const start = batch.memory.get() + starts[batch.columns.size()];
        column_layout layout{.described = &described,
                             .validity = reinterpret_cast<std::uint64_t*>(start),
                             .values = start + bitmap_bytes,
                             .borrowed = borrowed};
        if (described.type.id == type_id::string) {
            layout.bytes = start + bitmap_bytes + offsets_bytes;
            *static_cast<std::int32_t*>(layout.values) = 0;
        }
        batch.columns.emplace_back(layout);
    }
}

cell_text column_writer::cell(const cells& tile, std::size_t row) {
    return read_cell(tile.written(row), grammar_, plan_.syntax, scratch_);
}

std::uint64_t column_writer::write_values(const cells& tile, std::size_t column, const column_layout& out,
                                          std::size_t first_row) {
    const column_plan& rule = plan_.columns[column];
    const std::size_t width = value_bytes(rule.type.id);
    char* const values = static_cast<char*>(out.values) + first_row * width;
    prefetch_output(values + tile.count * width, tile.count * width);
    const bool is_bool = rule.type.id == type_id::boolean;
    std::uint64_t true_bits = 0;
    const cell_masks masks = value_kernels_[column](tile, is_bool ? static_cast<void*>(&true_bits) : values);
    std::uint64_t nulls = masks.empty;
    std::uint64_t misfits = 0;
    // The cells that a kernel leaves are mostly one word again and again, such as NA.
    std::string_view last_text;
    value_slot value{};
    bool is_null = false;
    bool is_misfit = false;
    for (std::uint64_t odd = masks.odd; odd != 0; odd &= odd - 1) {
        const auto row = static_cast<std::size_t>(std::countr_zero(odd));
        if (const std::string_view text = tile.written(row); std::exchange(last_text, text) != text || text.empty()) {
            const cell_text read = as_value(cell(tile, row), grammar_, plan_.syntax);
            value = {};
            const bool is_value = !read.null && convert_value(read.text, rule, plan_.syntax, value);
            is_null = read.null || (!is_value && plan_.syntax.means_no_value(read.text, !rule.inferred));
            is_misfit = !is_value && !is_null;
        }
        std::memcpy(values + row * width, value.bytes, width);
        nulls |= std::uint64_t{is_null} << row;
        misfits |= std::uint64_t{is_misfit} << row;
        true_bits |= std::uint64_t{value.bytes[0] != 0} << row;
    }
    if (is_bool) static_cast<std::uint64_t*>(out.values)[first_row / tile_rows] = true_bits;
    out.validity[first_row / tile_rows] = ~(nulls | misfits);
    return misfits;
}

void column_writer::write_strings(const cells& tile, const column_layout& out, std::size_t first_row) {
    string_sink sink{out.bytes, static_cast<std::int32_t*>(out.values) + first_row, 0};
    for (std::size_t row = 0; (row = kernels_.strings(tile, row, string_rules_, sink)) < tile.count; ++row) {
        cell_text read = cell(tile, row);
        if (read.null) {
            sink.empty |= std::uint64_t{1} << row;
            read.text = {};
        }
        std::ranges::copy(read.text, sink.bytes + sink.offsets[row]);
        sink.offsets[row + 1] = sink.offsets[row] + static_cast<std::int32_t>(read.text.size());
    }
    out.validity[first_row / tile_rows] = ~sink.empty;
    constexpr std::size_t most_prefetched_bytes = 2048; // The processor follows a longer run by itself.
    const auto written = static_cast<std::size_t>(sink.offsets[tile.count] - sink.offsets[0]);
    prefetch_output(sink.offsets + tile.count, tile.count * sizeof(std::int32_t));
    prefetch_output(sink.bytes + sink.offsets[tile.count], std::min(written, most_prefetched_bytes));
}

// The first loop takes the cells that need no copy and have a code already. The second takes the others in row order.
void column_writer::write_codes(const cells& tile, std::size_t column, const column_layout& out,
                                std::size_t first_row) {
    category_coder& coder = *coders_[column];
    std::int32_t* const codes = static_cast<std::int32_t*>(out.values) + first_row;
    const cells local = tile; // Copies, which the stores below cannot alias.
    const string_rules rules = string_rules_;
    std::uint64_t unknown = 0;
    for (std::size_t row = local.count; row-- != 0;) {
        std::string_view text = local.written(row);
        unknown = 2 * unknown + (rules.unwrap_in_place(text) && coder.guess_code(text, codes[row]) ? 0 : 1);
    }
    std::uint64_t nulls = 0;
    for (; unknown != 0; unknown &= unknown - 1) {
        const auto row = static_cast<std::size_t>(std::countr_zero(unknown));
        cell_text read{local.written(row)};
        if (!rules.unwrap_in_place(read.text)) {
            read = cell(tile, row);
            padded_.assign(read.text).append(category_coder::slack_bytes, '\0');
            read.text = {padded_.data(), read.text.size()};
        }
        nulls |= std::uint64_t{read.null} << row;
        codes[row] = read.null ? 0 : coder.code_of(read.text);
    }
    out.validity[first_row / tile_rows] = ~nulls;
}

void column_writer::add_categories(batch_data& batch, column_arena& arena) const {
    std::size_t bytes = 0;
    for (const auto& coder : coders_) bytes += coder ? aligned(coder->dictionary_bytes()) : 0;
    if (bytes == 0) return;
    const std::shared_ptr<char> memory = arena.allocate(bytes + padding);
    batch.keep(memory);
    char* next = memory.get();
    for (std::size_t column = 0; column < coders_.size(); ++column) {
        if (!coders_[column]) continue;
        coders_[column]->place(next, column_access::layout(batch.columns[column]));
        next += aligned(coders_[column]->dictionary_bytes());
    }
}

void column_writer::write_json(batch_data& batch, std::size_t column, column_arena& arena,
                               std::vector<misfit>& misfits) {
    const column_plan& rule = plan_.columns[column];
    const cells all = cells_of(text_, grammar_, rule.field, rows_);
    const auto text_of = [&](std::size_t row) {
        const cell_text read = as_value(cell(all, row), grammar_, plan_.syntax);
        return read.null ? std::nullopt : std::optional{read.text};
    };
    const std::vector<std::size_t> bad = fill_from_json_cells(
        batch, column, rows_.size(), text_of, {plan_.syntax, rule.required_paths, plan_.refuses_unknown_keys}, arena);
    if (!rule.required) {
        for (const std::size_t row : bad) misfits.push_back({row, column});
        return;
    }
    const std::uint64_t* const validity = column_access::layout(batch.columns[column]).validity;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        if ((validity[row / 64] >> row % 64 & 1U) == 0) misfits.push_back({row, column});
    }
}

std::shared_ptr<batch_data> column_writer::write(column_arena& arena, std::vector<misfit>& misfits) {
    auto batch = std::make_shared<batch_data>();
    batch->described = plan_.described;
    lay_out(*batch, arena);
    std::vector<bool> is_outgrown(plan_.columns.size());
    for (std::size_t first_row = 0; first_row < rows_.size(); first_row += tile_rows) {
        for (std::size_t column = 0; column < plan_.columns.size(); ++column) {
            const column_plan& rule = plan_.columns[column];
            if (is_written_as_json(rule.type.id)) continue;
            const column_layout& out = column_access::layout(batch->columns[column]);
            const cells tile = cells_of(text_, grammar_, rule.field,
                                        rows_.subspan(first_row, std::min(tile_rows, rows_.size() - first_row)));
            if (is_outgrown[column]) {
                out.validity[first_row / tile_rows] = 0;
                continue;
            }
            std::uint64_t bad = 0;
            if (rule.type.id == type_id::string) {
                write_strings(tile, out, first_row);
            } else if (rule.type.id == type_id::category) {
                write_codes(tile, column, out, first_row);
            } else {
                bad = write_values(tile, column, out, first_row);
            }
            is_outgrown[column] = bad != 0 && rule.inferred;
            if (rule.required) bad = ~out.validity[first_row / tile_rows] & every_cell(tile);
            for (; bad != 0; bad &= bad - 1)
                misfits.push_back({first_row + static_cast<std::size_t>(std::countr_zero(bad)), column});
        }
    }
    for (std::size_t column = 0; column < plan_.columns.size(); ++column) {
        if (is_written_as_json(plan_.columns[column].type.id)) write_json(*batch, column, arena, misfits);
    }
    add_categories(*batch, arena);
    return batch;
}

} // namespace millrace::detail
