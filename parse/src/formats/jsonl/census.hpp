#pragma once

#include "formats/jsonl/shapes.hpp"
#include "text/json_text.hpp"

#include <memory>

namespace millrace::detail {

/// Counts the kinds of value that stand at one place in the rows, and at each place inside it, and says what
/// column holds them all.
class census {
public:
    /// Of a sample. It follows every key, and afterwards judges by how well the objects were filled.
    census() = default;
    /// Of a place whose column has `shape` so far. It stops following keys once they prove to be data.
    explicit census(const column_shape& shape);

    /// `depth` is zero for a whole row. Says whether the column must change for this value.
    bool observe(const json_parser& parsed, const json_token& value, std::size_t depth);

    /// The column for `slots` rows or items, of which the values were observed.
    [[nodiscard]] column_shape shape(std::size_t slots) const;
    /// The same with only the members that have changed since the last call.
    column_shape take_changes();

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] const std::vector<std::unique_ptr<census>>& members() const noexcept { return members_; }
    [[nodiscard]] const census* find(std::string_view key) const noexcept;
    /// The member for this key, which is added if it is new.
    census& member(std::string_view key);

    [[nodiscard]] const census* items() const noexcept { return items_.get(); }

    /// Of a sample's strings, if all are times in ISO 8601: whether some have an offset, and whether some have none.
    [[nodiscard]] bool has_zoned_times() const noexcept { return (times_ & (zoned | no_time)) == zoned; }
    [[nodiscard]] bool has_local_times() const noexcept { return (times_ & (local | no_time)) == local; }

    [[nodiscard]] std::size_t keys_seen() const noexcept { return keys_seen_; }

private:
    enum kind : std::uint8_t {
        truth = 1,
        integer = 2,
        long_integer = 4,
        real = 8,
        text = 16,
        array = 32,
        object = 64,
        other = 128
    };

    enum time_kind : std::uint8_t { zoned = 1, local = 2, no_time = 4 };

    static unsigned kind_of(const json_parser& parsed, const json_token& value);
    void observe_time(std::string_view string);
    void observe_members(const json_parser& parsed, const json_token& value, std::size_t depth);
    void observe_items(const json_parser& parsed, const json_token& value, std::size_t depth);
    [[nodiscard]] column_shape shape_without_children() const;
    [[nodiscard]] std::size_t keys_seen_within() const noexcept;

    std::string name_;
    unsigned kinds_ = 0;
    unsigned times_ = 0;
    bool is_fixed_ = false;
    bool has_changed_ = true;
    std::size_t most_members_ = 0; ///< Zero in a sample.
    std::size_t keys_seen_ = 0;
    std::size_t items_seen_ = 0;
    std::vector<std::unique_ptr<census>> members_;
    std::unordered_map<std::string_view, census*> by_key_;
    std::unique_ptr<census> items_;
    census* follower_ = nullptr;                             ///< The member that came after this one last time.
    std::vector<std::pair<census*, const json_token*>> met_; ///< The members of the object at hand.
    const json_token* last_value_ = nullptr;                 ///< Of this member in that object.
};

} // namespace millrace::detail
