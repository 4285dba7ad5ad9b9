#pragma once

#include "reports/exact_sum.hpp"

#include <millrace/parse/table/statistics.hpp>

#include <variant>

namespace millrace::detail {

/// What statistics keeps of one column, and of its members or its items.
struct column_figures {
    __extension__ using wide = __int128;
    using extreme = std::variant<std::monostate, wide, double, std::string>;

    void add(const column& values);
    void add(const column_figures& later);
    void summarise(const field& described, const std::string& path, std::vector<column_summary>& into) const;

    std::uint64_t nulls = 0;
    extreme min;
    extreme max;
    exact_sum sum;
    std::vector<column_figures> children;

private:
    void include(const extreme& lowest, const extreme& highest);
    template <class T>
    void add_values(const column& values);
    void add_bools(const column& values);
    void add_strings(const column& values);

    static std::string extreme_as_json(const extreme& value, data_type type);
};

} // namespace millrace::detail
