#include "formats/jsonl/advice.hpp"

namespace millrace::detail {
namespace {

/// Returns the shape that `name` refers to in a schema, or null.
const column_shape* shape_named(std::span<const column_shape> columns, std::string_view name) {
    const std::vector<path_step> steps = find_path({const_cast<column_shape*>(columns.data()), columns.size()}, name);
    return steps.empty() ? nullptr : steps.back().shape;
}

class json_schema_adviser {
public:
    json_schema_adviser(const row_writer::misfit& found, const json_parser& parsed, const json_decoding& decoding,
                        const reporter& report)
        : sink_{*found.sink}, value_{*found.value}, parsed_{parsed}, columns_{decoding.columns}, report_{report} {}

    [[nodiscard]] std::string for_wrong_type() const {
        if (!can_be_named(sink_)) return keep_as_json(sink_);
        const field wider = widened(*sink_.shape, sink_tree::path_of(sink_), sink_.depth);
        // The advice cannot check for large integers, because the rows between the sample and this row are gone.
        const bool may_round = sink_.shape->rule.type.id == type_id::int64 && wider.type.id == type_id::float64;
        return set_schema({wider}) + (may_round ? "; the type json keeps integers of more than 15 digits exact" : "");
    }

    [[nodiscard]] std::string for_new_member(std::string_view key) const {
        const std::string path = concat(sink_tree::path_of(sink_), '.', key);
        // A schema names a new member by the text after the last dot, so a key with a dot cannot be added.
        if (key.find('.') != std::string_view::npos || !can_be_named(sink_) || shape_named(columns_, path) != nullptr)
            return keep_as_json(sink_);
        return set_schema({first_field(path, sink_.depth + 1)});
    }

    /// The advised schema must also list each column that the key could be mistaken for, or for a path into.
    [[nodiscard]] std::string for_new_column(std::string_view key) const {
        std::vector<field> fields;
        for (const column_shape& column : columns_) {
            const auto leads_here = [&](std::string_view name) { return shape_named({&column, 1}, name) != nullptr; };
            const bool has_members = is_nested(column.rule.type.id);
            if (has_members ? leads_here(key) || leads_here(key.substr(0, key.rfind('.'))) : leads_here(key))
                fields.push_back(has_members ? field{column.name, type_id::json} : column.to_field());
        }
        fields.push_back(first_field(std::string{key}, 1));
        return set_schema(std::move(fields));
    }

    [[nodiscard]] std::string for_rival_key() const {
        if (sink_.depth > 1) return report_.set("columns", reporter::literal(whole_row_name));
        const column_shape& column = *sink_.shape;
        const std::string both = set_schema({field{column.keys.front(), type_id::json},
                                             !column.given ? first_field(column.name, 1) : column.to_field()});
        // Among chosen columns a name with dots is a path, whatever the schema says.
        return column.keys.size() == 1 ? both : concat("leave out ", report_.option("columns"), " and ", both);
    }

private:
    [[nodiscard]] std::string set_schema(std::vector<field> fields) const {
        return report_.set("schema", reporter::literal(schema{std::move(fields)}.to_string()));
    }

    /// A sink cannot be named if keys with dots give another place the same path.
    [[nodiscard]] bool can_be_named(const json_sink& sink) const {
        return shape_named(columns_, sink_tree::path_of(sink)) == sink.shape;
    }

    [[nodiscard]] std::string keep_as_json(const json_sink& sink) const {
        const json_sink* named = &sink;
        while (!can_be_named(*named)) named = named->parent; // A top-level column can always be named.
        return set_schema({field{sink_tree::path_of(*named), type_id::json}});
    }

    [[nodiscard]] field widened(column_shape shape, std::string name, std::size_t depth) const {
        census place;
        place.observe(parsed_, value_, depth);
        shape.keys.clear();
        merge(shape, place.shape());
        resolve(shape, plain_syntax);
        shape.name = std::move(name);
        return shape.to_field();
    }

    [[nodiscard]] field first_field(std::string name, std::size_t depth) const {
        return widened({}, std::move(name), depth);
    }

    const json_sink& sink_;
    const json_token& value_;
    const json_parser& parsed_;
    std::span<const column_shape> columns_;
    const reporter& report_;
};

} // namespace

std::string advise_json_schema(const row_writer::misfit& found, const json_parser& parsed,
                               const json_decoding& decoding, const reporter& report) {
    const json_schema_adviser adviser{found, parsed, decoding, report};
    if (found.why == row_writer::misfit::cause::wrong_type) return adviser.for_wrong_type();
    if (found.why == row_writer::misfit::cause::rival_key) return adviser.for_rival_key();
    std::string scratch;
    const std::string_view key = parsed.content(found.value[-1], scratch);
    return found.sink->column != nullptr ? adviser.for_new_member(key) : adviser.for_new_column(key);
}

} // namespace millrace::detail
