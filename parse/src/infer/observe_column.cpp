#include "infer/observe_column.hpp"

#include "infer/cell_sieve.hpp"
#include "infer/observe.hpp"
#include "infer/policy.hpp"
#include "table/batch_data.hpp"

#include <bit>
#include <limits>

namespace millrace::detail {
namespace {

/// Observes each cell that could matter under `rule`. As soon as the evidence resolves to a different rule, returns
/// that rule.
std::optional<value_rule> sift(column_cells& column, const value_rule& rule, const column_terms& terms, evidence& facts,
                               bool& has_bad_values) {
    cell_sieve sieve{rule, terms, false};
    bool needs_all = needs_every_value(facts, rule, terms);
    for (std::size_t first = 0; first < column.size(); first += tile_rows) {
        const std::size_t count = std::min(tile_rows, column.size() - first);
        const std::optional<cells> tile = column.tile(first, count);
        const bool uses_patterns = tile && needs_all;
        std::uint64_t left = first_cells(count);
        if (tile) left &= needs_all ? sieve.doubtful(*tile, facts) : sieve.left_by_rule(*tile);
        for (; left != 0; left &= left - 1) {
            const auto row = static_cast<std::size_t>(std::countr_zero(left));
            if (uses_patterns && sieve.is_known(*tile, row)) continue;
            const std::optional<std::string_view> text = column.value(first + row);
            if (!text) continue;
            const bool has_changed = observe(facts, *text, terms);
            has_bad_values = has_bad_values || (!has_changed && terms.given && !fits(*text, rule, terms.syntax));
            if (has_changed) {
                if (value_rule next = resolve(facts, terms); next != rule) return next;
                if (is_final(facts, terms)) return std::nullopt;
                needs_all = needs_every_value(facts, rule, terms);
            }
            if (uses_patterns) sieve.note(*tile, row, *text, facts);
        }
    }
    return std::nullopt;
}

/// Returns the evidence of the cells that fit the most popular candidate. The default format wins a tie.
evidence observe_majority(column_cells& cells, const column_terms& terms) {
    const auto candidates_of = [](const evidence& facts) { return facts.kinds != 0 ? facts.kinds : facts.days; };
    std::vector<evidence> each;
    std::array<std::size_t, 64> votes{};
    for (std::size_t row = 0; row < cells.size(); ++row) {
        const std::optional<std::string_view> text = cells.value(row);
        const evidence found = text ? evidence_of(*text, {}, terms) : evidence{};
        if (!found.has(evidence::value)) continue;
        each.push_back(found);
        for (std::uint64_t left = candidates_of(found); left != 0; left &= left - 1) ++votes[std::countr_zero(left)];
    }
    const std::ptrdiff_t winner = std::ranges::max_element(votes) - votes.begin();
    evidence facts;
    for (const evidence& found : each) {
        const evidence both = merge(facts, found);
        if ((candidates_of(both) >> winner & 1U) != 0 && std::popcount(both.currencies) <= 1) facts = both;
    }
    return facts;
}

evidence evidence_of_integers(std::span<const std::int64_t> values) noexcept {
    constexpr int exact_bits = std::numeric_limits<double>::digits;
    std::uint64_t signs = 0;
    std::uint64_t shifted = 0;
    for (const std::int64_t value : values) {
        signs |= static_cast<std::uint64_t>(value);
        shifted |= static_cast<std::uint64_t>(value) + (std::uint64_t{1} << exact_bits);
    }
    const auto would_round = [](std::int64_t value) {
        const auto bits = value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
        return 64 - std::countl_zero(bits) - std::countr_zero(bits) > exact_bits;
    };
    evidence facts{.seen = signs >> 63U != 0 ? evidence::negative : 0U};
    if (shifted >> (exact_bits + 1) != 0 && std::ranges::any_of(values, would_round))
        facts.kinds &= ~std::uint32_t{evidence::any_real};
    return facts;
}

template <std::signed_integral Count>
evidence evidence_of_times(std::span<const Count> values, std::int64_t nanoseconds_each) noexcept {
    const auto most = static_cast<Count>(std::numeric_limits<std::int64_t>::max() / nanoseconds_each);
    unsigned is_past = 0;
    for (const Count value : values) is_past |= value > most || value < -most ? 1U : 0U;
    return {.seen = is_past != 0 ? evidence::past_nanoseconds : 0U};
}

} // namespace

evidence observe_sample(column_cells& cells, const column_terms& terms) {
    evidence facts;
    bool has_bad_values = false;
    // Each new rule starts again at the first cell, since a cell that the previous rule's kernel accepted may not fit
    // the new rule.
    for (std::optional rule = resolve(facts, terms); rule && !is_final(facts, terms);)
        rule = sift(cells, *rule, terms, facts, has_bad_values);
    return has_bad_values && terms.syntax.proves ? observe_majority(cells, terms) : facts;
}

evidence observe_block(column_cells& cells, const column_shape& column, const column_terms& terms,
                       std::size_t needed_rows, const std::function<void(std::size_t, const evidence&)>& on_change) {
    evidence facts = column.own;
    cell_sieve sieve{column.rule, terms, column.watch == watch::all};
    bool needs_all = column.watch != watch::none;
    for (std::size_t first = 0; first < cells.size(); first += tile_rows) {
        const std::size_t count = std::min(tile_rows, cells.size() - first);
        const auto tile = cells.tile(first, count);
        for (std::uint64_t left = tile ? sieve.doubtful(*tile, facts) : first_cells(count); left != 0;
             left &= left - 1) {
            const auto row = static_cast<std::size_t>(std::countr_zero(left));
            if (!needs_all && first + row >= needed_rows) return facts;
            if (tile && sieve.is_known(*tile, row)) continue;
            const std::optional<std::string_view> text = cells.value(first + row);
            if (!text) continue;
            const bool has_changed = observe(facts, *text, terms);
            if (tile) sieve.note(*tile, row, *text, facts);
            if (!has_changed) continue;
            on_change(first + row, facts);
            if (is_final(facts, terms)) return facts;
            if (column.watch == watch::until_settled) needs_all = needs_every_value(facts, column.rule, terms);
        }
    }
    return facts;
}

std::optional<column_shape> observe_values(const column& values, const column_shape& known) {
    if (known.given) return std::nullopt;
    const data_type type = values.type();
    evidence facts;
    if (type.id == type_id::int64) facts = evidence_of_integers(values.raw_values<std::int64_t>());
    if (type.id == type_id::date) facts = evidence_of_times(values.raw_values<std::int32_t>(), 86'400'000'000'000);
    if (type.id == type_id::timestamp && !type.nanoseconds)
        facts = evidence_of_times(values.raw_values<std::int64_t>(), 1000);

    std::vector<column_shape> within;
    const column_layout& layout = column_access::layout(values);
    const std::vector<field>& members = layout.described->children;
    // A block has the members that were known when it was decoded, which are usually the first of the members known
    // now.
    for (std::size_t at = 0; at < members.size(); ++at) {
        const bool is_in_place = at < known.children.size() && known.children[at].name == members[at].name;
        const auto child = is_in_place ? known.children.begin() + static_cast<std::ptrdiff_t>(at)
                                       : std::ranges::find(known.children, members[at].name, &column_shape::name);
        if (child == known.children.end()) continue;
        if (auto found = observe_values(layout.children[at], *child)) within.push_back(std::move(*found));
    }
    if (within.empty() && merge(known.seen, facts) == known.seen) return std::nullopt;
    return column_shape{
        .name = known.name, .keys = known.keys, .seen = facts, .own = facts, .children = std::move(within)};
}

} // namespace millrace::detail
