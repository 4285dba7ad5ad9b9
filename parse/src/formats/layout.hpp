#pragma once

#include <millrace/parse/read/options.hpp>

namespace millrace::detail {

/// Where the rows of an input are, as a list of choices. Most are options, with the text that named_options.hpp
/// takes. A read that is given a layout searches only for the choices that the layout lacks.
class input_layout {
public:
    /// The choices that no option can express: where the names of a CSV table stand, how the values of a JSON
    /// text follow one another, and what kind of value a row is.
    static constexpr std::string_view names = "names";
    static constexpr std::string_view json_values = "json_values";
    static constexpr std::string_view json_rows = "json_rows";

    input_layout() = default;
    /// The choices that the options make.
    explicit input_layout(const table_options& options);

    /// The choices on which both agree. Each input then finds the others for itself.
    static input_layout common(const input_layout& one, const input_layout& other);

    [[nodiscard]] const std::map<std::string, std::string, std::less<>>& entries() const noexcept { return entries_; }
    /// Empty if that choice is still open.
    [[nodiscard]] std::string_view find(std::string_view name) const noexcept;
    /// Returns false, and changes nothing, if no choice has that name.
    bool set(std::string_view name, std::string text);

    /// Sets each option that the caller has left at its default. Throws usage_error for a text that is not valid.
    void apply_to(table_options& options) const;

    bool operator==(const input_layout&) const = default;

private:
    std::map<std::string, std::string, std::less<>> entries_;
};

} // namespace millrace::detail
