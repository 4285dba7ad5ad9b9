#include "reports/column_figures.hpp"

#include <millrace/parse/text/escape.hpp>

namespace millrace {

statistics::statistics() noexcept = default;
statistics::statistics(const statistics& other) = default;
statistics::statistics(statistics&& other) noexcept = default;
statistics& statistics::operator=(const statistics& other) = default;
statistics& statistics::operator=(statistics&& other) noexcept = default;
statistics::~statistics() = default;

void statistics::require_same_schema(const batch& rows) const {
    // The batches of one read share their schema, which spares them the comparison.
    if (&rows.schema() != &described_.schema() && rows.schema() != described_.schema())
        throw usage_error{"statistics cannot add rows whose schema differs from that of the rows before"};
}

void statistics::add(const batch& rows) {
    if (columns_.empty()) {
        described_ = rows;
        columns_.resize(rows.column_count());
    }
    require_same_schema(rows);
    rows_ += rows.row_count();
    for (std::size_t index = 0; index < columns_.size(); ++index) columns_[index].add(rows.column(index));
}

void statistics::add(statistics&& later) {
    const std::uint64_t rows = rows_ + later.rows_;
    if (columns_.empty()) {
        *this = std::move(later);
    } else if (!later.columns_.empty()) {
        require_same_schema(later.described_);
        for (std::size_t index = 0; index < later.columns_.size(); ++index) columns_[index].add(later.columns_[index]);
    }
    rows_ = rows;
}

std::vector<column_summary> statistics::summaries() const {
    std::vector<column_summary> all;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
        const field& described = described_.schema()[index];
        columns_[index].summarise(described, described.name, all);
    }
    return all;
}

std::string statistics::to_json() const {
    std::string json = "{\"rows\":" + std::to_string(rows_) + ",\"columns\":[";
    for (const column_summary& each : summaries()) {
        json += json.back() == '[' ? "{\"name\":" : ",{\"name\":";
        json += json_string(each.name) + ",\"type\":" + json_string(each.type) +
                ",\"nulls\":" + std::to_string(each.nulls) + ",\"min\":" + each.min + ",\"max\":" + each.max +
                ",\"sum\":" + each.sum + '}';
    }
    return json + "]}";
}

} // namespace millrace
