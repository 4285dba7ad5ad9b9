#include "flow/read/column_notes.hpp"

#include "infer/hints.hpp"
#include "infer/shape_policy.hpp"
#include "table/batch_data.hpp"

#include <map>

namespace millrace::detail {
namespace {

std::string type_with_format(const column_shape& column) {
    constexpr std::size_t longest_type = 200;
    return is_nested(column.rule.type.id) ? printable(column.to_field().type_name(), longest_type)
                                          : describe(column.rule);
}

} // namespace

void column_notes::add_from_sample(const std::string& name, const column_shape& sampled, const std::string& notice) {
    auto& kept = notes_[name].from_samples;
    std::string type = type_with_format(sampled);
    if (std::ranges::none_of(kept, [&](const auto& each) { return each.first == type; }))
        kept.emplace_back(std::move(type), notice);
}

void column_notes::add_change(const std::string& name, const column_shape* before, cause why) {
    note& kept = notes_[name];
    kept.was_added = kept.was_added || before == nullptr;
    if (kept.first_type.empty() && before != nullptr && before->seen.has(evidence::value))
        kept.first_type = type_with_format(*before);
    kept.why = std::move(why);
}

void column_notes::forget_counts() {
    inputs_ = {};
    for (auto& each : notes_) each.second.lacking = {};
}

void column_notes::add_lack_so_far(const std::string& name) {
    if (inputs_.inputs != 0) notes_[name].lacking = inputs_;
}

const column_notes::cause* column_notes::last_cause(const std::string& name) const {
    const auto found = notes_.find(name);
    return found != notes_.end() && found->second.why ? &*found->second.why : nullptr;
}

std::string column_notes::about_change(const note& kept, const column_shape& column, const value_syntax& syntax) {
    const cause& why = *kept.why;
    if (kept.was_added) return "added this column, which is null in the rows before";
    const column_hints hints{syntax, why.report, column.name, column.seen.has(evidence::semicolons)};
    const std::string type = type_with_format(column);
    const bool had_type = !kept.first_type.empty() && (kept.first_type != "string" || column.seen.has(evidence::json));
    if (has_proven_format(column.rule) && (!had_type || type.starts_with(kept.first_type + ' ')))
        return hints.about_format(column.rule, why.text);

    // A value with two candidates has left the column as text.
    const bool may_be_read =
        column.rule.type.id == type_id::string && column.seen.has_candidates() && !column.seen.has(evidence::json);
    const std::string hint = may_be_read ? hints.to_read(std::array{why.text}, column.rule) : "";
    if (!had_type || type == kept.first_type)
        return hint.empty() ? "" : concat("the column stays text, as in ", in_quotes(why.text), "; ", hint);
    return concat("widened the whole column from ", kept.first_type, " to ", type, " because of ",
                  why.text.empty() ? "its values in this file" : in_quotes(why.text), hint.empty() ? "" : "; ", hint);
}

void column_notes::tell(const table_shape& table, const value_syntax& syntax, notice_pool& notices) const {
    if (notes_.empty()) return;
    std::map<std::string, std::vector<field>> lacking;
    for (const column_shape& column : table.columns()) {
        const auto found = notes_.find(column.name);
        if (found == notes_.end()) continue;
        const note& kept = found->second;
        if (kept.lacking.inputs != 0) lacking[kept.lacking.who()].emplace_back(column.name, type_id::string);

        const std::string type = type_with_format(column);
        const auto is_true = [&](const auto& each) {
            return each.first == type || (column.is_apart && each.first.starts_with(type + ' '));
        };
        const auto sampled = std::ranges::find_if(kept.from_samples, is_true);
        std::string notice = sampled != kept.from_samples.end() ? sampled->second : "";
        if (const std::string change = notice.empty() && kept.why ? about_change(kept, column, syntax) : "";
            !change.empty())
            notice = kept.why->report.at(kept.why->where, change, column.name);
        if (notice.empty()) continue;
        if (inputs_.inputs > 1)
            notice += concat(" (the column is in ", count_of(inputs_.inputs - kept.lacking.inputs, "file"), ')');
        notices.add(notice_pool::subject::column, concat("type of ", column.name, ':', type), std::move(notice));
    }
    for (const auto& [who, columns] : lacking) {
        const bool is_one = notes_.at(columns.front().name).lacking.inputs == 1;
        notices.add(notice_pool::subject::column, "lack of " + list_names(columns),
                    concat(who, is_one ? ": has" : ": have", " no column", columns.size() == 1 ? " " : "s ",
                           list_names(columns), "; a column is null in the rows of each file that lacks it"));
    }
}

} // namespace millrace::detail
