#include "flow/rows/refusals.hpp"
#include "flow/rows/spare_vectors.hpp"
#include "formats/row_maker.hpp"
#include "memory/heap_growth.hpp"

#include <millrace/parse/read/read_rows.hpp>

namespace millrace::detail {
namespace {

/// Returns the bytes that a column's strings and items take, which is about what they take inside structs.
std::size_t variable_bytes(const member_node& member, const column_layout& column) noexcept {
    if (member.kind() == member_kind::optional) return variable_bytes(member.content(), column);
    std::size_t bytes = 0;
    const type_id type = column.described->type.id;
    if (is_text(type) || type == type_id::list) {
        const auto count = static_cast<std::size_t>(static_cast<const std::int32_t*>(column.values)[column.size]);
        bytes = type == type_id::list ? count * member.content().type->size : count;
    }
    for (std::size_t child = 0; child < column.described->children.size(); ++child)
        bytes += variable_bytes(member.children[child], column_access::layout(column.children[child]));
    return bytes;
}

class struct_maker final : public row_maker {
public:
    struct_maker(std::vector<member_node> members, const table_options& options, const row_vector& kind)
        : members_{std::move(members)}, vectors_{std::make_shared<spare_vectors>(kind)},
          row_bytes_{vectors_->take(0)->held().row_bytes},
          rules_{syntax_of(options), options.unknown_columns == unknown_columns::fail}, policy_{options.on_error} {
        rules_.syntax.refuses_overflow = true; // The options do not name this maker yet.
        for (const member_node& member : members_) {
            if (member.kind() != member_kind::optional && member.column.name != options.path_column)
                needed_.push_back(member.column.name);
        }
    }

    [[nodiscard]] std::span<const std::string> needed_columns() const noexcept override { return needed_; }

    // A row takes at least two bytes of text.
    [[nodiscard]] std::size_t growth() const noexcept override { return row_bytes_ / 2; }

    std::size_t make(decoded_block& decoded, text_block& text) const override {
        batch_data& batch = *decoded.batch;
        std::vector<bound_column> bound;
        std::size_t heap_bytes = 0;
        for (const member_node& member : members_) {
            const std::optional<std::size_t> index = batch.described->find(member.column.name);
            if (!index) continue;
            bound.push_back({member, column_access::layout(batch.columns[*index])});
            heap_bytes += variable_bytes(member, bound.back().column);
        }
        const std::size_t bytes = batch.rows * row_bytes_ + heap_bytes;
        std::vector<member_misfit> misfits;
        std::shared_ptr<row_vector> structs = fill(bound, batch.rows, heap_bytes, misfits);
        if (!misfits.empty()) structs = without(*structs, refuse_misfits(std::move(misfits), policy_, decoded, text));

        batch.rows = structs->held().size;
        batch.structs = std::move(structs);
        batch.columns.clear();
        batch.kept.clear();
        batch.memory.reset(); // The next block's columns then reuse memory that is already in the cache.
        return bytes;
    }

private:
    struct bound_column {
        const member_node& member;
        const column_layout& column;
    };

    std::shared_ptr<row_vector> fill(std::span<const bound_column> bound, std::size_t rows, std::size_t heap_bytes,
                                     std::vector<member_misfit>& misfits) const {
        constexpr std::size_t tile_bytes = std::size_t{16} << 10U; // This is half of a first-level cache.
        const std::size_t tile_rows = std::clamp<std::size_t>(tile_bytes / row_bytes_, 32, 256);
        std::shared_ptr<row_vector> structs = vectors_->take(rows);
        std::vector<char*> owners;
        heap_growth heap;
        for (std::size_t first = 0; first < rows; first += tile_rows) {
            owners.resize(std::min(tile_rows, rows - first));
            heap.expect(heap_bytes / rows * owners.size());
            structs->resize(first + owners.size());
            char* const start = structs->held().data + first * row_bytes_;
            for (std::size_t row = 0; row < owners.size(); ++row) owners[row] = start + row * row_bytes_;
            for (const auto& [member, column] : bound) {
                const std::size_t earlier = misfits.size();
                fill_members(member, {column, first, owners, member.offset}, rules_, misfits);
                for (member_misfit& each : std::span{misfits}.subspan(earlier))
                    each.steps.emplace_back(column.described->name);
            }
        }
        return structs;
    }

    std::shared_ptr<row_vector> without(row_vector& all, std::vector<std::size_t> left_out) const {
        const row_vector::storage held = all.held();
        std::shared_ptr<row_vector> kept = vectors_->take(held.size - left_out.size());
        left_out.push_back(held.size);
        std::size_t first = 0;
        for (const std::size_t gap : left_out) {
            kept->move_in(held.data + first * row_bytes_, gap - first);
            first = gap + 1;
        }
        return kept;
    }

    std::vector<member_node> members_;
    std::shared_ptr<spare_vectors> vectors_;
    std::size_t row_bytes_;
    fill_rules rules_;
    on_error policy_;
    std::vector<std::string> needed_;
};

} // namespace

table_options options_for_rows(table_options options, const member_list& members, const row_vector& kind) {
    std::vector<member_node> tree = make_member_tree(members.bindings(), options.schema, row_direction::reading);
    // The given fields keep their order, since they name the columns of a file that has no header.
    std::vector<field> fields{options.schema.begin(), options.schema.end()};
    options.columns.clear();
    for (const member_node& member : tree) {
        options.columns.push_back(member.column.name);
        const auto given = std::ranges::find(fields, member.column.name, &field::name);
        (given != fields.end() ? *given : fields.emplace_back(member.column)) = member.column;
    }
    options.schema = schema{std::move(fields)};
    options.row_maker = std::make_shared<struct_maker>(std::move(tree), options, kind);
    return options;
}

row_vector* structs_of(const batch& rows) {
    row_vector* const structs = batch_access::data(rows).structs.get();
    if (structs != nullptr) structs->resize(rows.row_count()); // max_rows or max_errors may have cut the batch short.
    return structs;
}

} // namespace millrace::detail
