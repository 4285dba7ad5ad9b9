#include "flow/rows/fill.hpp"
#include "formats/json_cells.hpp"
#include "text/json_text.hpp"
#include "text/messages.hpp"

// A map's column is JSON, since its keys are data. The values of all the maps in a tile are decoded as one column of
// their own, and are then filled like any other members.
namespace millrace::detail {
namespace {

class map_filler {
public:
    map_filler(const member_node& map, const fill_rules& rules, std::vector<member_misfit>& misfits) noexcept
        : map_{map}, rules_{rules}, misfits_{misfits} {}

    void add_keys(std::size_t row, std::string_view json, char* at) {
        if (parser_.parse(json, json.size()) || parser_.root().kind != json_kind::object) {
            misfits_.push_back({row, printable(json, most_shown_bytes) + " is not an object, which a map needs"});
            return;
        }
        keys_.clear();
        for (const json_token* key = &parser_.root() + 1; key != parser_.root().next(); key = key[1].next())
            keys_.push_back(key);
        map_.type->clear(at);
        // The keys are visited backwards, so that a repeated key keeps its last value.
        for (auto key = keys_.rbegin(); key != keys_.rend(); ++key) {
            void* const value = map_.type->insert(at, parser_.content(**key, scratch_));
            if (value == nullptr) continue;
            entries_.push_back({row, parser_.raw(**key), parser_.raw((*key)[1])});
            values_.push_back(static_cast<char*>(value));
        }
    }

    void fill_values() {
        if (entries_.empty()) return;
        const member_node& value = map_.content();
        batch_data decoded;
        decoded.described = std::make_shared<const schema>(std::vector{value.column});
        decoded.columns.emplace_back(column_layout{});
        column_arena arena{column_arena::use::streaming};
        const auto text_of = [this](std::size_t entry) { return std::optional{entries_[entry].value}; };
        const std::size_t earlier = misfits_.size();
        for (const std::size_t entry : fill_from_json_cells(decoded, 0, entries_.size(), text_of,
                                                            {rules_.syntax, {}, rules_.refuses_unknown_keys}, arena)) {
            const std::string what = concat(printable(entries_[entry].value, most_shown_bytes), " is not of type ",
                                            printable(value.column.type_name(), most_shown_bytes));
            misfits_.push_back({entry, what, {}, value.kind() == member_kind::optional});
            values_[entry] = nullptr;
        }
        fill_members(value, {column_access::layout(decoded.columns.front()), 0, values_}, rules_, misfits_);
        for (member_misfit& each : std::span{misfits_}.subspan(earlier)) {
            const written_entry& bad = entries_[each.row];
            each.steps.emplace_back(std::string{unescape_json(bad.key.substr(1, bad.key.size() - 2), scratch_)});
            each.row = bad.row;
        }
    }

private:
    static constexpr std::size_t most_shown_bytes = 60;

    /// The key and the value are JSON, as they were written.
    struct written_entry {
        std::size_t row;
        std::string_view key;
        std::string_view value;
    };

    const member_node& map_;
    const fill_rules& rules_;
    std::vector<member_misfit>& misfits_;
    std::vector<written_entry> entries_;
    std::vector<char*> values_; ///< Where each entry's value goes.
    json_parser parser_;
    std::vector<const json_token*> keys_;
    std::string scratch_;
};

} // namespace

void fill_maps(const member_node& map, const fill_tile& tile, const fill_rules& rules,
               std::vector<member_misfit>& misfits) {
    map_filler filler{map, rules, misfits};
    tile.for_each([&](std::size_t row, char* at) { filler.add_keys(row, text_at(tile.column, row), at); });
    filler.fill_values();
}

} // namespace millrace::detail
