#include "formats/jsonl/decoder.hpp"

#include "formats/jsonl/faults.hpp"
#include "formats/jsonl/noted.hpp"
#include "formats/jsonl/value_finder.hpp"
#include "formats/jsonl/walker.hpp"
#include "table/rejects.hpp"

namespace millrace::detail {
namespace {

class json_block_decoder {
public:
    json_block_decoder(json_block& block, sink_tree& sinks)
        : block_{block}, report_{*block.report}, sinks_{sinks}, decoding_{sinks.decoding},
          records_{block, decoding_.syntax}, writer_{sinks} {}

    decoded_block run(column_arena& arena) {
        row_walker& walk = active_row_walker();
        for (record_cursor::found next{}; (next = records_.next()) != record_cursor::found::nothing;) {
            const std::size_t rows_before = rows_;
            if (next == record_cursor::found::blank_line) {
                ++(decoding_.keeps_empty_rows && sinks_.required_columns.empty() ? rows_ : out_.blank_rows);
            } else if (records_.accept(walk(sinks_, records_.record_start(), rows_))) {
                ++rows_;
            } else {
                take_unusual_row();
            }
            if (rows_ == rows_before) passed_.push_back(rows_);
        }
        out_.batch = sinks_.table.finish(rows_, arena);
        out_.batch->rejects = std::move(rejects_);
        report_censuses();
        add_noted_evidence(sinks_, block_.start.at, out_);
        out_.reject_value = make_json_rejecter(block_, decoding_, std::move(passed_));
        return std::move(out_);
    }

private:
    using misfit = row_writer::misfit;

    [[nodiscard]] const char* start_of(const json_token& token) const noexcept { return parser_.raw(token).data(); }

    /// `number` counts the faults of one record, from 1.
    void refuse(const parse_error& fault, std::size_t number = 1) {
        if (decoding_.policy == on_error::fail) records_.fail(fault);
        if (records_.has_failed()) return;
        rejects_.emplace_back(fault, reject_has_record(number, records_.raw().size()) ? records_.raw() : "");
        out_.reject_rows.push_back(rows_);
    }

    void take_unusual_row() {
        sinks_.table.truncate(rows_);
        if (const std::optional<parse_error> fault = records_.parse(parser_)) return refuse(*fault);
        writer_.write(parser_, rows_);
        if (!judge_misfits()) return sinks_.table.truncate(rows_);
        if (const json_token* key = writer_.repeated_key(); key != nullptr && out_.remarks.empty()) {
            const std::string what =
                concat("the key ", in_quotes(parser_.content(*key, scratch_)),
                       " is repeated in its object; here and from here on, the last value is kept");
            out_.remarks.push_back({rows_, "repeated key", records_.message(start_of(*key), what)});
        }
        ++rows_;
    }

    /// Holds the census of the misfits at one place, and the last value that added evidence since the last report.
    struct place_census {
        census found;
        key_path keys;
        std::optional<finding> unreported = std::nullopt;
        bool is_reported = false;
    };

    static bool is_evidence(const misfit& each) noexcept {
        return each.why == misfit::cause::rival_key || (each.sink->is_open && each.why != misfit::cause::missing);
    }

    /// Turns the row's misfits into findings and faults. Returns whether the row is kept.
    bool judge_misfits() {
        // A column's misfits are adjacent, and its census observes them all at once.
        const json_sink* observed = nullptr;
        for (const misfit& each : writer_.misfits()) {
            if (is_evidence(each) && (std::exchange(observed, each.column) != each.column || each.column == nullptr))
                observe(each);
        }
        faults_.clear();
        std::ranges::copy_if(writer_.misfits(), std::back_inserter(faults_),
                             [&](const misfit& each) { return !is_evidence(each); });
        std::ranges::sort(faults_, {}, [](const misfit& each) { return std::pair{each.value, each.sink->order}; });
        std::size_t number = 0;
        for (const misfit& each : faults_) {
            refuse(explain_json_misfit(each, parser_, records_, decoding_, report_), ++number);
            const bool loses_required = each.why != misfit::cause::unknown_key && each.sink->is_required;
            if (decoding_.policy != on_error::null || loses_required) return false;
        }
        return !records_.has_failed();
    }

    /// Returns null for a new key once the rows have so many keys that they will not be split into columns.
    place_census* census_for(const misfit& each) {
        if (each.column != nullptr) {
            const auto [found, is_first] =
                known_.try_emplace(each.column, place_census{census{each.column->shape->name}, {}});
            if (is_first)
                found->second.keys =
                    each.why == misfit::cause::rival_key ? sink_tree::keys_of(*each.sink) : each.column->shape->keys;
            if (is_first) censuses_.push_back(&found->second);
            return &found->second;
        }
        const std::string key{parser_.content(each.value[-1], scratch_)};
        if (const auto found = added_.find(key); found != added_.end()) return &found->second;
        if (added_.size() > std::max<std::size_t>(never_more_members, 64 * std::size_t{sinks_.root().most_keys}))
            return nullptr;
        return censuses_.emplace_back(&added_.try_emplace(key, place_census{census{key}, {}}).first->second);
    }

    // A place's first misfit is reported at once. Later misfits are reported together, as the evidence may be large.
    void observe(const misfit& each) {
        place_census* const place = census_for(each);
        if (place == nullptr) return;
        const bool is_new = each.column == nullptr;
        const bool has_changed =
            place->found.observe(parser_, is_new ? *each.value : *each.column_value, is_new ? 1 : each.column->depth);
        if (place->is_reported && !has_changed) return;
        constexpr std::size_t most_shown_bytes = 256;
        place->unreported = {.row = rows_,
                             .shown = {},
                             .where = records_.locate(start_of(*each.value)),
                             .text = std::string{parser_.raw(*each.value).substr(0, most_shown_bytes)},
                             .is_misfit = true};
        if (out_.findings.empty())
            place->unreported->refusal = explain_json_misfit(each, parser_, records_, decoding_, report_);
        if (!place->is_reported || decoding_.limits_rows) report(*place);
    }

    void report(place_census& place) {
        finding& made = out_.findings.emplace_back(*std::exchange(place.unreported, std::nullopt));
        made.shown = place.found.shape();
        made.shown.keys = place.keys;
        place.is_reported = true;
    }

    /// The censuses are reported last, so that the columns keep the order in which their keys were met.
    void report_censuses() {
        for (place_census* const place : censuses_) {
            if (place->unreported) report(*place);
        }
    }

    json_block& block_;
    const reporter& report_;
    sink_tree& sinks_;
    const json_decoding& decoding_;
    record_cursor records_;
    json_parser parser_;
    row_writer writer_;
    std::size_t rows_ = 0;
    std::vector<std::size_t> passed_; ///< See `passed` in make_json_rejecter().
    std::vector<reject> rejects_;
    std::vector<misfit> faults_;
    std::unordered_map<const json_sink*, place_census> known_;
    std::unordered_map<std::string, place_census> added_;
    std::vector<place_census*> censuses_; ///< The entries of both maps, in the order in which they were met.
    std::string scratch_;
    decoded_block out_;
};

} // namespace

decoded_block decode_json(json_block& block, sink_tree& sinks, column_arena& arena) {
    return json_block_decoder{block, sinks}.run(arena);
}

} // namespace millrace::detail
