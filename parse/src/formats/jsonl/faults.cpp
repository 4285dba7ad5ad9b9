#include "formats/jsonl/faults.hpp"

#include "formats/column_names.hpp"
#include "formats/jsonl/advice.hpp"
#include "infer/hints.hpp"

namespace millrace::detail {

parse_error explain_json_misfit(const row_writer::misfit& found, const json_parser& parsed, record_cursor& records,
                                const json_decoding& decoding, const reporter& report) {
    using cause = row_writer::misfit::cause;
    const json_sink& sink = *found.sink;
    const json_token& value = *found.value;
    const std::string_view raw = parsed.raw(value);
    std::string path = sink_tree::path_of(sink);
    std::string scratch;
    const auto advice = [&] {
        return ", and this reader cannot go back; " + advise_json_schema(found, parsed, decoding, report);
    };
    if (found.why == cause::unknown_key) {
        const json_token& key = found.value[-1];
        path += concat(sink.column != nullptr || sink.parent != nullptr ? "." : "", parsed.content(key, scratch));
        if (!sink.is_open)
            return records.error(fault_kind::header, parsed.raw(key).data(), about_unknown("key", path, report));
        return records.error(fault_kind::inferred_type, parsed.raw(key).data(),
                             concat("the first rows have no key ", in_quotes(path), advice()));
    }
    if (found.why == cause::rival_key) {
        return records.error(fault_kind::inferred_type, raw.data(),
                             concat("the first rows have no key ", in_quotes(sink.key), ", so the column ",
                                    in_quotes(path), " was filled from ", in_quotes(sink.shape->keys.front()),
                                    advice()));
    }
    const auto or_policy = [&](std::string_view policies) {
        return records.syntax().rejects_bad_rows ? std::string{} : ", or " + report.set("on_error", policies);
    };
    if (found.why == cause::missing) {
        return records.error(
            fault_kind::value, raw.data(),
            concat(in_quotes(path), " is null or missing, and it is required; make it optional", or_policy("skip")));
    }
    const value_rule& rule = sink.shape->rule;
    const std::string type = to_string(rule.type);
    const std::string what =
        concat(printable(raw, 60), " in ", in_quotes(path), " is not ", type[0] == 'i' ? "an " : "a ", type);
    if (sink.is_open) {
        return records.error(fault_kind::inferred_type, raw.data(),
                             concat(what, ", which the first rows suggested", advice()));
    }
    std::string hint;
    if (value.kind == json_kind::string && !is_nested(rule.type.id))
        hint = column_hints{decoding.value_format, report, path}.to_read(
            std::array{std::string{parsed.content(value, scratch)}}, rule);
    if (hint.empty()) hint = "change the type in the schema" + or_policy("skip or null");
    return records.error(fault_kind::value, raw.data(), concat(what, "; ", hint));
}

} // namespace millrace::detail
