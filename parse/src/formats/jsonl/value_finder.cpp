#include "formats/jsonl/value_finder.hpp"

#include "formats/jsonl/records.hpp"

namespace millrace::detail {
namespace {

class json_value_finder {
public:
    json_value_finder(json_block& block, const json_decoding& decoding, std::vector<std::size_t> passed) noexcept
        : block_{&block}, decoding_{&decoding}, passed_{std::move(passed)} {}

    reject operator()(const value_address& value, std::string_view what) {
        go_to(value.row);
        const json_token* found = column_value(value.column);
        for (const value_step& step : value.steps) {
            if (const json_token* const inside = follow(*found, step)) found = inside;
        }
        const std::string message = concat("in ", in_quotes(value.path()), ", ", what);
        return {records_->error(fault_kind::value, parser_.raw(*found).data(), message), records_->raw()};
    }

private:
    void go_to(std::size_t row) {
        if (!records_) records_.emplace(*block_, decoding_->syntax);
        const auto passed_before = static_cast<std::size_t>(std::ranges::upper_bound(passed_, row) - passed_.begin());
        for (; records_met_ <= row + passed_before; ++records_met_) {
            if (records_->next() == record_cursor::found::record) records_->parse(parser_);
        }
    }

    /// Returns the column's value in the parsed row, or the whole row if the column is not one of the row's values.
    const json_token* column_value(const std::string& name) {
        const auto column = std::ranges::find(decoding_->columns, name, &column_shape::name);
        const auto index = static_cast<std::size_t>(column - decoding_->columns.begin());
        if (index >= decoding_->sources.size()) return &parser_.root();
        for (const key_path& keys : decoding_->sources[index]) {
            const json_token* found = &parser_.root();
            for (auto key = keys.begin(); key != keys.end() && found != nullptr; ++key) found = follow(*found, *key);
            if (found != nullptr) return found;
        }
        return &parser_.root();
    }

    /// Returns null if the step leads nowhere. If a key is repeated, its last value counts.
    const json_token* follow(const json_token& value, const value_step& step) {
        const json_token* found = nullptr;
        if (const auto* const wanted = std::get_if<std::string>(&step)) {
            if (value.kind != json_kind::object) return nullptr;
            for (const json_token* key = &value + 1; key != value.next(); key = key[1].next()) {
                if (parser_.content(*key, scratch_) == *wanted) found = key + 1;
            }
            return found;
        }
        found = &value + 1;
        for (std::size_t item = 0; item < std::get<std::size_t>(step) && found != value.next(); ++item)
            found = found->next();
        return found != value.next() ? found : nullptr;
    }

    json_block* block_;
    const json_decoding* decoding_;
    std::vector<std::size_t> passed_;
    std::optional<record_cursor> records_;
    std::size_t records_met_ = 0;
    json_parser parser_;
    std::string scratch_;
};

} // namespace

value_rejecter make_json_rejecter(json_block& block, const json_decoding& decoding, std::vector<std::size_t> passed) {
    return json_value_finder{block, decoding, std::move(passed)};
}

} // namespace millrace::detail
