#pragma once

#include "formats/jsonl/decoding.hpp"
#include "formats/jsonl/paths.hpp"
#include "table/table_builder.hpp"
#include "values/kernels/time_layout.hpp"

#include <array>
#include <deque>

namespace millrace::detail {

struct json_sink;

/// Remembers a text that was seen between the end of one value of an object and the start of the next value, such as
/// `,"fare":`, or at the end of the object.
struct key_guess {
    static constexpr std::size_t most_bytes = 32;

    std::array<char, most_bytes> text{};
    /// Has a bit for each byte of the text. The initial mask matches no text.
    std::uint64_t mask = std::uint64_t{1} << most_bytes;
    std::uint32_t length = 0;
    std::uint32_t lead = 0;      ///< Counts the hits since the guess last changed rank.
    json_sink* member = nullptr; ///< Null for the closing brace.
};

/// The likeliest guess comes first.
using key_guesses = std::array<key_guess, 3>;

/// Remembers a text that has led to a member of an object, wherever in the object the text was.
struct known_key {
    key_guess guess;
    const void* place = nullptr; ///< The object, or its `first` guesses for a key that no comma precedes.
};

/// A key is stored in the slot that the hash of its text names, or in the next slot.
using known_keys = std::array<known_key, 257>;

/// Says where the values of one place in the rows go.
struct json_sink {
    enum class role : std::uint8_t {
        int64,
        float64,
        string,
        boolean,
        structure,
        list,
        json,
        converted,    ///< A column of any other type, or one whose numbers are all observed.
        empty_object, ///< A json column that any other value widens.
        route,        ///< The sink has no column, but its members lead to columns.
        fork,         ///< Each of its members takes the value.
        rival,        ///< A fork without members, at which the walker gives up. See rival_keys.
        skipped,
    };

    key_guesses after;
    role does = role::skipped;
    bool is_required = false;
    bool is_open = false;              ///< An unknown key is a misfit, and not just unwanted.
    bool refuses_unknown_keys = false; ///< An unknown key is a fault, because of unknown_columns.
    std::uint32_t most_keys = 0;       ///< The most keys that one object in this block had.
    column_builder* column = nullptr;
    std::vector<json_sink*> members; ///< A list has one member, the sink for its items.
    std::vector<const json_sink*> required_members;
    std::size_t levels_left = 0; ///< How deep the sink's value may nest.
    key_guesses first;
    std::unordered_map<std::string_view, json_sink*> by_key;
    json_sink* others = nullptr; ///< Shared by unwanted keys, once many have sinks of their own.
    const column_shape* shape = nullptr;
    const json_sink* parent = nullptr;
    std::string key;
    std::size_t order = 0;                  ///< The sink's rank among all the sinks of its tree.
    std::size_t depth = 0;                  ///< Zero for a whole row.
    std::uint64_t visited = 0;              ///< The last attempt at a row that met this route.
    const json_token* last_value = nullptr; ///< The value that row_writer last met in the current object.
    std::optional<time_layout> iso_times;   ///< Set for a column of dates or timestamps that a kernel may read.
    evidence noted;                         ///< The evidence of the values converted in this block.

    /// Notes a time that has an offset, or lacks one, as its column's type expects.
    void note_usual_zone() noexcept {
        if (shape->rule.checks_offsets) noted.seen |= shape->rule.type.utc ? evidence::offset : evidence::local;
    }
};

/// Holds the columns of one block, and the sinks that lead to them. Only one thread may use a tree at a time.
class sink_tree {
public:
    explicit sink_tree(const json_decoding& plan);

    [[nodiscard]] json_sink& root() noexcept { return *root_; }

    /// Returns the sink for a key of `object`. Returns null if `object` lacks the key, and is open or refuses unknown
    /// keys.
    json_sink* find(json_sink& object, std::string_view key);

    /// Adds a value that is written as a number, a word or a string to a column whose type was given, or whose role is
    /// `converted`. For a string, `text` is the unescaped content. Returns false if the value does not fit, or is a
    /// null in a required column.
    bool convert(json_sink& sink, json_kind kind, std::string_view text);

    /// Returns the keys that lead from a row to a sink outside any column, or to a column of the table.
    static key_path keys_of(const json_sink& sink);

    /// Returns a path such as "order.items[].price".
    static std::string path_of(const json_sink& sink);

    const json_decoding& decoding;
    table_builder table;
    /// Each sink that fills a top-level column, with the column's index.
    std::vector<std::pair<json_sink*, std::size_t>> columns;
    std::vector<const json_sink*> required_columns; ///< Only top-level columns are listed.
    std::uint64_t attempt = 0;
    std::string scratch;
    std::unique_ptr<known_keys> seen_keys; ///< Made by the walker, when its guesses first fail.

private:
    json_sink& add(json_sink::role does, const json_sink* parent, std::string_view key);
    void attach(json_sink& sink, const column_shape& shape, column_builder& column);
    json_sink& add_member(json_sink& object, json_sink::role does, std::string_view key);
    json_sink& branch(json_sink& fork, json_sink::role does);
    json_sink& fork_for(const key_path& keys);
    void straighten(json_sink*& sink);

    std::deque<json_sink> sinks_;
    json_sink* root_ = nullptr;
};

} // namespace millrace::detail
