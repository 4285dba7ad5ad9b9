#include "formats/jsonl/decoder.hpp"

#include "formats/jsonl/faults.hpp"
#include "formats/jsonl/value_finder.hpp"
#include "formats/jsonl/walker.hpp"
#include "table/rejects.hpp"

namespace millrace::detail {
namespace {

class json_block_decoder {
public:
    json_block_decoder(json_block& block, sink_tree& sinks)
        : block_{block}, report_{*block.report}, sinks_{sinks}, reading_{sinks.reading},
          records_{block, reading_.syntax}, writer_{sinks} {}

    decoded_block run(column_arena& arena) {
        row_walker& walk = active_row_walker();
        for (record_cursor::found next{}; (next = records_.next()) != record_cursor::found::nothing;) {
            const std::size_t rows_before = rows_;
            if (next == record_cursor::found::blank_line) {
                ++(reading_.keeps_empty_rows && sinks_.required_columns.empty() ? rows_ : out_.blank_rows);
            } else if (records_.accept(walk(sinks_, records_.record_start(), rows_))) {
                ++rows_;
            } else {
                take_unusual_row();
            }
            if (rows_ == rows_before) passed_.push_back(rows_);
        }
        out_.batch = sinks_.table.finish(rows_, arena);
        out_.batch->rejects = std::move(rejects_);
        out_.reject_value = make_json_rejecter(block_, reading_, std::move(passed_));
        return std::move(out_);
    }

private:
    using misfit = row_writer::misfit;

    [[nodiscard]] const char* start_of(const json_token& token) const noexcept { return parser_.raw(token).data(); }

    /// `number` counts the faults of one record, from 1.
    void refuse(const parse_error& fault, std::size_t number = 1) {
        if (reading_.policy == on_error::fail) records_.fail(fault);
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

    [[nodiscard]] bool is_widening(const misfit& each) const noexcept {
        if (each.why == misfit::cause::rival_key) return reading_.widens;
        return reading_.widens && each.sink->is_open && each.why != misfit::cause::missing;
    }

    /// Turns them into faults and widenings. Says whether the row stays.
    bool judge_misfits() {
        faults_.clear();
        std::ranges::copy_if(writer_.misfits(), std::back_inserter(faults_),
                             [&](const misfit& each) { return !is_widening(each); });
        std::ranges::sort(faults_, {}, [](const misfit& each) { return std::pair{each.value, each.sink->order}; });
        std::size_t number = 0;
        for (const misfit& each : faults_) {
            const parse_error fault = explain_json_misfit(each, parser_, records_, reading_, report_);
            // It is the other rows that are wrong then, so on_error cannot help.
            if (each.why == misfit::cause::rival_key && !records_.has_failed()) records_.fail(fault);
            refuse(fault, ++number);
            const bool loses_required = each.why != misfit::cause::unknown_key && each.sink->is_required;
            if (reading_.policy != on_error::null || loses_required) return false;
        }
        const json_sink* observed = nullptr; // A column's misfits stand together, and its census sees them all at once.
        for (const misfit& each : writer_.misfits()) {
            if (!is_widening(each)) continue;
            if (each.why == misfit::cause::rival_key) {
                change_keys_for(each);
            } else if (std::exchange(observed, each.column) != each.column || each.column == nullptr) {
                widen_for(each);
            }
        }
        return !records_.has_failed();
    }

    void change_keys_for(const misfit& each) {
        const auto [found, is_first] =
            rivals_.try_emplace(each.sink, inferred_shape(each.sink->shape->name, type_id::string, false));
        if (found->second.observe(parser_, *each.value, each.sink->depth) || is_first)
            add_widening(found->second, sink_tree::keys_of(*each.sink), *each.value);
    }

    void widen_for(const misfit& each) {
        const bool is_new = each.column == nullptr;
        const std::string name{is_new ? parser_.content(each.value[-1], scratch_) : each.column->shape->name};
        auto found = censuses_.find(name);
        if (found == censuses_.end()) {
            if (is_new && reading_.columns.size() + ++new_columns_ > reading_.most_columns) {
                if (!records_.has_failed())
                    records_.fail(
                        records_.error(fault_kind::limit, start_of(*each.value), too_many_keys(reading_, report_)));
                return;
            }
            found =
                censuses_
                    .emplace(name, census{is_new ? inferred_shape(name, type_id::string, false) : *each.column->shape})
                    .first;
        } else if (is_new && each.value->kind == json_kind::null) {
            return;
        }
        census& column = found->second;
        const bool has_changed =
            column.observe(parser_, is_new ? *each.value : *each.column_value, is_new ? 1 : each.column->depth);
        if (!has_changed && !(is_new && each.value->kind == json_kind::null)) return;
        add_widening(column, is_new ? key_path{} : each.column->shape->keys, *each.value);
    }

    void add_widening(census& column, key_path keys, const json_token& value) {
        constexpr std::size_t most_shown_bytes = 256;
        column_shape needed = column.take_changes();
        needed.keys = std::move(keys);
        out_.widenings.push_back({rows_, std::move(needed), records_.locate(start_of(value)),
                                  std::string{parser_.raw(value).substr(0, most_shown_bytes)}});
    }

    json_block& block_;
    const reporter& report_;
    sink_tree& sinks_;
    const json_reading& reading_;
    record_cursor records_;
    json_parser parser_;
    row_writer writer_;
    std::size_t rows_ = 0;
    std::vector<std::size_t> passed_; ///< As make_json_rejecter takes them.
    std::vector<reject> rejects_;
    std::vector<misfit> faults_;
    std::unordered_map<std::string, census> censuses_; ///< Of the columns that had misfits.
    std::unordered_map<const json_sink*, census> rivals_;
    std::size_t new_columns_ = 0;
    std::string scratch_;
    decoded_block out_;
};

} // namespace

decoded_block decode_json(json_block& block, sink_tree& sinks, column_arena& arena) {
    return json_block_decoder{block, sinks}.run(arena);
}

} // namespace millrace::detail
