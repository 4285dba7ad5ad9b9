// This file has the calls that describe the table which a reader has loaded.

#include "bindings/reader.hpp"

#include <millrace/parse/table/display.hpp>

namespace {

template <auto Display>
const char* display_for_c(millrace_reader& reader, millrace::display_options options) noexcept try {
    const millrace::table none;
    reader.last_text = Display(reader.loaded ? *reader.loaded : none, options);
    return reader.last_text.c_str();
} catch (const std::bad_alloc&) {
    return nullptr;
}

} // namespace

millrace_reader* millrace_reader::holding(millrace::table rows) {
    auto reader = std::make_unique<millrace_reader>();
    reader->hold(std::move(rows));
    return reader.release();
}

void millrace_reader::hold(millrace::table rows) {
    std::vector<const millrace::reject*> found;
    for (const millrace::batch& each : rows.batches()) {
        for (const millrace::reject& bad : each.rejects()) found.push_back(&bad);
    }
    loaded = std::move(rows);
    rejects = std::move(found);
}

millrace_shape millrace_loaded_shape(const millrace_reader* reader) {
    const std::optional<millrace::table>& rows = reader->loaded;
    if (!rows) return {};
    return {rows->row_count(), rows->schema().size(), rows->batches().size(), reader->rejects.size()};
}

millrace_column millrace_loaded_column(millrace_reader* reader, size_t index) try {
    if (!reader->loaded || index >= reader->loaded->schema().size()) return {};
    const millrace::field& column = reader->loaded->schema()[index];
    reader->last_text = column.type_name();
    return {column.name.c_str(), column.name.size(), reader->last_text.c_str()};
} catch (const std::bad_alloc&) {
    return {};
}

millrace_error millrace_reject(const millrace_reader* reader, size_t index) {
    if (index >= reader->rejects.size()) return {};
    const millrace::reject& bad = *reader->rejects[index];
    return {.message = bad.message.c_str(),
            .line = bad.line,
            .field = bad.field,
            .offset = bad.offset,
            .error_number = 0,
            .raw = bad.raw.data(),
            .raw_bytes = bad.raw.size(),
            .path = bad.path.c_str(),
            .kind = to_string(bad.kind).data()};
}

const char* millrace_position(millrace_reader* reader) try {
    const bool has_batches = reader->loaded && !reader->loaded->batches().empty();
    const millrace::position reached = has_batches ? reader->loaded->batches().back().position() : millrace::position{};
    reader->last_text = (reached.is_start() ? reader->settings.options.resume : reached).to_string();
    return reader->last_text.c_str();
} catch (const std::bad_alloc&) {
    return nullptr;
}

const char* millrace_display_as_text(millrace_reader* reader, size_t rows, size_t width) {
    return display_for_c<millrace::display_as_text>(*reader, {rows, width});
}

const char* millrace_display_as_html(millrace_reader* reader, size_t rows, size_t width) {
    return display_for_c<millrace::display_as_html>(*reader, {rows, width});
}

millrace_reader* millrace_slice(const millrace_reader* reader, size_t first, size_t count) try {
    if (!reader->loaded) return millrace_reader::holding({});
    std::span<const millrace::batch> part{reader->loaded->batches()};
    part = part.subspan(std::min(first, part.size()));
    part = part.first(std::min(count, part.size()));
    millrace_reader* const slice = millrace_reader::holding({reader->loaded->schema(), {part.begin(), part.end()}, {}});
    slice->settings.runtime = reader->settings.runtime;
    slice->settings.options.resume = reader->settings.options.resume;
    return slice;
} catch (const std::bad_alloc&) {
    return nullptr;
}
