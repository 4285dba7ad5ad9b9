#pragma once

#include "infer/shape.hpp"
#include "text/json_text.hpp"

#include <memory>

namespace millrace::detail {

/// Gathers the evidence of the values that stand at one place in the rows, and at each place inside it.
class census {
public:
    census() = default;
    explicit census(std::string name) noexcept : name_{std::move(name)} {}

    /// `depth` is zero for a whole row. Says whether the value added anything.
    bool observe(const json_parser& parsed, const json_token& value, std::size_t depth);

    /// The evidence, not yet resolved.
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
    bool may_be_time_ = true; ///< Every string so far is one, which matters if the schema says so too.
    std::vector<std::unique_ptr<census>> members_;
    std::unordered_map<std::string_view, census*> by_key_;
    std::unique_ptr<census> items_;
    census* follower_ = nullptr;                             ///< The member that came after this one last time.
    std::vector<std::pair<census*, const json_token*>> met_; ///< The members of the object at hand.
    const json_token* last_value_ = nullptr;                 ///< Of this member in that object.
};

} // namespace millrace::detail
