#include "formats/jsonl/faults.hpp"

#include "values/hints.hpp"

namespace millrace::detail {
namespace {

/// The schema under which a column of this shape would have taken the value.
std::string json_schema_advice(column_shape shape, std::string path, const json_parser& parsed, const json_token& value,
                               std::size_t depth, const reporter& report) {
    census place{shape};
    place.observe(parsed, value, depth);
    widen_json_shape(shape, place.take_changes());
    shape.name = std::move(path);
    return concat(", and this reader cannot go back; ",
                  report.set("schema", reporter::literal(schema{{shape.to_field()}}.to_string())));
}

} // namespace

parse_error explain_json_misfit(const row_writer::misfit& found, const json_parser& parsed, record_cursor& records,
                                const value_syntax& spelling, const reporter& report) {
    using cause = row_writer::misfit::cause;
    const json_sink& sink = *found.sink;
    const json_token& value = *found.value;
    const std::string_view raw = parsed.raw(value);
    std::string path = sink_tree::path_of(sink);
    std::string scratch;
    if (found.why == cause::unknown_key) {
        const json_token& key = found.value[-1];
        path += concat(sink.column != nullptr ? "." : "", parsed.content(key, scratch));
        const std::string advice =
            json_schema_advice(inferred_shape({}, type_id::string, false), path, parsed, value, sink.depth + 1, report);
        return records.error(fault_kind::inferred_type, parsed.raw(key).data(),
                             concat("the first rows have no key ", in_quotes(path), advice));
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
        const std::string advice = json_schema_advice(*sink.shape, path, parsed, value, sink.depth, report);
        return records.error(fault_kind::inferred_type, raw.data(),
                             concat(what, ", which the first rows suggested", advice));
    }
    std::string hint;
    if (value.kind == json_kind::string && !is_nested(rule.type.id))
        hint =
            column_hints{spelling, report, path}.to_read(std::array{std::string{parsed.content(value, scratch)}}, rule);
    if (hint.empty()) hint = "change the type in the schema" + or_policy("skip or null");
    return records.error(fault_kind::value, raw.data(), concat(what, "; ", hint));
}

} // namespace millrace::detail
