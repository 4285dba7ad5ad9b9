#include "formats/csv/csv_format.hpp"
#include "formats/csv/write/encoder.hpp"
#include "formats/jsonl/encoder.hpp"
#include "formats/jsonl/jsonl_format.hpp"
#include "formats/jsonl/opening.hpp"
#include "formats/logs/log_format.hpp"
#include "text/ascii.hpp"

namespace millrace::detail {
namespace {

/// Takes one of `suffixes` off `name`, in any letter case.
bool take_any_suffix(std::string_view& name, std::initializer_list<std::string_view> suffixes) noexcept {
    const auto* const found = std::ranges::find_if(suffixes, [&](std::string_view suffix) {
        return equal_but_for_case(name.substr(name.size() - std::min(name.size(), suffix.size())), suffix);
    });
    if (found != suffixes.end()) name.remove_suffix(found->size());
    return found != suffixes.end();
}

/// Returns `automatic` if the name does not show the format.
format format_by_suffix(std::string_view path) noexcept {
    take_any_suffix(path, {".gz", ".gzip", ".bgz", ".zst", ".zstd", ".xz", ".bz2", ".zip"});
    if (take_any_suffix(path, {".jsonl", ".ndjson", ".json"})) return format::jsonl;
    return take_any_suffix(path, {".logfmt"}) ? format::logfmt : format::automatic;
}

format chosen_or_named(format chosen, std::string_view path) noexcept {
    return chosen != format::automatic ? chosen : format_by_suffix(path);
}

} // namespace

const table_format* choose_format(const table_options& options, std::string_view path, preview& start) {
    if (!options.pattern.empty()) return &pattern_format();
    switch (chosen_or_named(options.format, path)) {
    case format::csv: return &csv_format();
    case format::jsonl: return &jsonl_format();
    case format::logfmt: return &logfmt_format();
    case format::automatic: break;
    }
    if (!options.rows_at.empty()) return &jsonl_format();
    if (options.delimiter || options.dialect != millrace::dialect::standard) return &csv_format();
    const std::optional<bool> is_json = starts_as_json(options, start);
    return !is_json ? nullptr : *is_json ? &jsonl_format() : &csv_format();
}

const table_format* format_named(std::string_view name) noexcept {
    for (const table_format* const each : {&csv_format(), &jsonl_format(), &logfmt_format(), &pattern_format()}) {
        if (each->name() == name) return each;
    }
    return nullptr;
}

bool writes_json(format chosen, std::string_view name) noexcept {
    return chosen_or_named(chosen, name) == format::jsonl;
}

std::unique_ptr<encoder> make_encoder(const encoder_request& asked) {
    const format chosen = asked.options.format;
    std::string_view extension = asked.extension;
    if (chosen == format::automatic && take_any_suffix(extension, {".parquet", ".pq", ".arrow", ".feather", ".ipc",
                                                                   ".orc", ".avro", ".xlsx", ".xls", ".ods", ".xml"})) {
        throw usage_error{concat(asked.report.input_name, ": only CSV and JSON Lines can be written, not ",
                                 asked.extension, "; choose another name, or set ", asked.report.option("format"))};
    }
    if (chosen_or_named(chosen, extension) == format::logfmt)
        throw usage_error{concat(asked.report.input_name, ": only CSV and JSON Lines can be written, not logfmt")};
    return writes_json(chosen, extension) ? make_jsonl_encoder(asked) : make_csv_encoder(asked);
}

std::unique_ptr<planner<record_plan>> plan_lines(const read_options& options, const reporter& report) {
    return plan_raw_text(options, report, text_kind::lines);
}

std::unique_ptr<planner<record_plan>> plan_records(const read_options& options, const reporter& report) {
    const format known = options.delimiter ? options.format : chosen_or_named(options.format, report.input_name);
    const bool has_whole_lines = known == format::jsonl || known == format::logfmt;
    return plan_raw_text(options, report, has_whole_lines ? text_kind::whole_lines : text_kind::records);
}

} // namespace millrace::detail

millrace::format millrace::format_for_name(std::string_view name) noexcept {
    return detail::writes_json(format::automatic, name) ? format::jsonl : format::csv;
}
