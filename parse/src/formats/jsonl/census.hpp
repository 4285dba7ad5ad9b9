#pragma once

#include "infer/shape.hpp"
#include "text/json_text.hpp"

#include <memory>

namespace millrace::detail {

/// Gathers the evidence of the values that occur at one place in the rows, and at each place nested in those values.
class census {
public:
    census() = default;
    explicit census(std::string name) noexcept : name_{std::move(name)} {}

    /// `depth` is zero for a whole row. Returns whether the value added any evidence.
    bool observe(const json_parser& parsed, const json_token& value, std::size_t depth);

    /// Returns the evidence as a shape whose types are not resolved yet.
    [[nodiscard]] column_shape shape() const;

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] const std::vector<std::unique_ptr<census>>& members() const noexcept { return members_; }
    [[nodiscard]] const census* find(std::string_view key) const noexcept;
    [[nodiscard]] std::uint32_t widest_object() const noexcept { return facts_.widest_object; }

private:
    census& member(std::string_view key);
    bool observe_number(std::string_view text, json_kind kind);
    void observe_time(std::string_view string);
    bool observe_members(const json_parser& parsed, const json_token& value, std::size_t depth);
    bool observe_items(const json_parser& parsed, const json_token& value, std::size_t depth);
    bool keep_only(std::uint32_t kinds);

    std::string name_;
    evidence facts_{.seen = evidence::json};
    /// True while every string could be a time. This matters if the schema gives the column a time type.
    bool may_be_time_ = true;
    std::vector<std::unique_ptr<census>> members_;
    std::unordered_map<std::string_view, census*> by_key_;
    std::unique_ptr<census> items_;
    census* follower_ = nullptr;                             ///< The member that last followed this member.
    std::vector<std::pair<census*, const json_token*>> met_; ///< The members of the current object.
    const json_token* last_value_ = nullptr;                 ///< This member's last value in the current object.
};

} // namespace millrace::detail
