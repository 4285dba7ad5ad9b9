#pragma once

#include "infer/evidence.hpp"

#include <span>
#include <unordered_map>
#include <utility>

namespace millrace::detail {

/// With more members than this, an object is never a struct, so its keys need not be kept.
inline constexpr std::size_t never_more_members = 16'384;

/// Which of the values that fit a column's rule must still be observed. A misfit is always observed.
enum class watch : std::uint8_t { none, until_settled, all };

/// The evidence about a column, a struct's member or a list's items, and what the policy makes of that evidence.
struct column_shape {
    std::string name;
    /// For a selected JSON column whose name could stand for several places in a row, the keys that lead to its values.
    std::vector<std::string> keys{};
    std::optional<data_type> given{};
    std::string given_format{};
    bool is_partition = false; ///< The values come from folder names, so the column comes after the others.

    evidence seen{};  ///< The evidence of all the inputs.
    evidence own{};   ///< The evidence of the current input.
    evidence apart{}; ///< The evidence of each finished input, as if rewritten in the default format.
    /// A struct's members or a list's items. They are kept while the column is json for having too many members.
    std::vector<column_shape> children{};

    // These are set by resolve():
    value_rule rule{};
    bool is_apart = false;       ///< The inputs disagree on the format, so each input uses its own.
    bool point_is_shown = false; ///< As in column_terms.
    detail::watch watch = watch::none;

    [[nodiscard]] field to_field() const;
    [[nodiscard]] column_terms terms(const value_syntax& syntax) const noexcept {
        return {.syntax = syntax, .given = given, .time_format = given_format, .point_is_shown = point_is_shown};
    }
    /// Returns the terms for resolving `own`, which the columns of other inputs must not influence.
    [[nodiscard]] column_terms terms_alone(const value_syntax& syntax) const noexcept {
        return {syntax, given, given_format};
    }

    bool operator==(const column_shape&) const = default;
};

/// The shape of a column whose type the schema gives.
column_shape given_shape(const field& given);

/// Adds the evidence of `other`, and returns whether anything besides `own` changed. A given type takes precedence over
/// any evidence, and values under keys that match the column's name better take precedence over values under other
/// keys.
bool merge(column_shape& into, const column_shape& other);

/// Whether `name` stands for the keys `one` rather than for `other`, if the rows have both. An empty list of keys comes
/// last.
bool comes_before(const std::vector<std::string>& one, const std::vector<std::string>& other, std::string_view name);

/// Counts the members and items within a shape, at any depth.
std::size_t count_within(const column_shape& shape) noexcept;

/// Columns, in the order in which they were met.
class table_shape {
public:
    /// Where the columns get their names.
    enum class names : std::uint8_t {
        header,      ///< Names that differ only in letter case are one column, unless one input has both.
        all_keys,    ///< Each key of a JSON row is a column.
        chosen_keys, ///< The options choose among the keys.
    };

    table_shape() = default;
    explicit table_shape(names from) noexcept : named_by{from} {}

    [[nodiscard]] const std::vector<column_shape>& columns() const noexcept { return columns_; }
    /// The caller must not change the columns' names.
    [[nodiscard]] std::span<column_shape> columns() noexcept { return columns_; }

    /// The column that `name` stands for, or null. `beside` has the other columns of the input that `name` is from.
    [[nodiscard]] const column_shape* find(const std::string& name, const table_shape* beside = nullptr) const;
    [[nodiscard]] column_shape* find(const std::string& name, const table_shape* beside = nullptr) {
        return const_cast<column_shape*>(std::as_const(*this).find(name, beside));
    }

    column_shape& add(column_shape column);

    /// Merges each column of `other` into the column that its name stands for, or adds it as a new column.
    void add_all(const table_shape& other);

    bool operator==(const table_shape& other) const {
        return named_by == other.named_by && widest_row == other.widest_row && columns_ == other.columns_;
    }

    names named_by = names::header;
    std::uint32_t widest_row = 0; ///< The most keys that a JSON row has.

private:
    std::vector<column_shape> columns_;
    std::unordered_multimap<std::size_t, std::size_t> positions_; ///< By a hash of the name that ignores letter case.
};

} // namespace millrace::detail
