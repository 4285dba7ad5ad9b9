#include "support/outcome.hpp"

#include <charconv>
#include <ostream>

namespace test {
namespace {

template <class T>
std::string shortest(T value) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

std::string cell_text(const mr::column& values, std::size_t row);

/// "[1,2]" and "{name:text}".
std::string nested_text(const mr::column& values, std::size_t row) {
    std::string text;
    if (values.type().id == mr::type_id::list) {
        for (std::int32_t item = values.offsets()[row]; item < values.offsets()[row + 1]; ++item)
            text +=
                (item == values.offsets()[row] ? "" : ",") + cell_text(values.items(), static_cast<std::size_t>(item));
        return '[' + text + ']';
    }
    for (std::size_t index = 0; index < values.child_count(); ++index)
        text += (index == 0 ? "" : ",") + values.child(index).name() + ':' + cell_text(values.child(index), row);
    return '{' + text + '}';
}

std::string cell_text(const mr::column& values, std::size_t row) {
    if (values.is_null(row)) return "<null>";
    if (values.type().id == mr::type_id::list || values.type().id == mr::type_id::structure)
        return nested_text(values, row);
    switch (values.type().id) {
    case mr::type_id::boolean: return *values.get<bool>(row) ? "true" : "false";
    case mr::type_id::int32: return shortest(*values.get<std::int32_t>(row));
    case mr::type_id::int64: return shortest(*values.get<std::int64_t>(row));
    case mr::type_id::float32: return shortest(*values.get<float>(row));
    case mr::type_id::float64: return shortest(*values.get<double>(row));
    case mr::type_id::decimal: return to_string(*values.get<mr::decimal>(row), values.type().scale);
    case mr::type_id::date: return mr::to_string(*values.get<mr::date>(row));
    case mr::type_id::uint64: return shortest(*values.get<std::uint64_t>(row));
    case mr::type_id::time: return mr::to_string(*values.get<mr::time_of_day>(row));
    case mr::type_id::timestamp:
        if (values.type().nanoseconds) return mr::to_string(*values.get<mr::timestamp_ns>(row));
        return mr::to_string(*values.get<mr::timestamp>(row));
    default: return *values.get<std::string>(row);
    }
}

void add(outcome& seen, const mr::batch& batch) { seen.add(batch); }

void add(outcome& seen, const mr::line_block& lines) {
    for (const mr::slice line : lines) seen.values.push_back({std::string{line}});
}

void add(outcome& seen, const mr::record_block& records) {
    for (const mr::record record : records) seen.values.emplace_back(record.begin(), record.end());
}

template <class Block>
mr::task<void> drain(mr::async_generator<Block> blocks, outcome& seen) {
    while (const auto block = co_await blocks.next()) add(seen, *block);
}

template <class Options, class Read>
outcome observe(Options options, Read read) {
    outcome seen;
    options.on_notice = [&](const std::string& notice) { seen.notices.push_back(notice); };
    try {
        read(options, seen);
    } catch (const mr::parse_error& fault) {
        seen.error = fault.what();
        seen.error_line = fault.line();
        seen.error_field = fault.field();
        seen.error_offset = fault.offset();
    } catch (const mr::io_error& fault) {
        seen.error = fault.what();
    }
    return seen;
}

struct trickling_reader {
    std::string bytes;
    std::size_t step;
    std::size_t done = 0;

    mr::task<std::size_t> read_some(std::span<std::byte> into) {
        const std::size_t count = bytes.copy(reinterpret_cast<char*>(into.data()), std::min(step, into.size()), done);
        done += count;
        co_return count;
    }
};

} // namespace

mr::context& context() {
    static mr::context shared{{.threads = 2}};
    return shared;
}

void outcome::add(const mr::batch& batch) {
    types = batch.schema().to_string();
    for (std::size_t row = 0; row < batch.row_count(); ++row) {
        auto& cells = values.emplace_back();
        for (std::size_t index = 0; index < batch.column_count(); ++index)
            cells.push_back(cell_text(batch.column(index), row));
    }
    for (const mr::reject& bad : batch.rejects()) {
        rejects.push_back(std::to_string(bad.line) + ':' + std::to_string(bad.field) + ':' +
                          std::string{to_string(bad.kind)} + ':' + bad.raw);
    }
}

std::ostream& operator<<(std::ostream& out, const outcome& shown) {
    const auto list = [&](const std::vector<std::string>& texts) {
        for (const std::string& each : texts) out << '[' << each << ']';
        out << '\n';
    };
    out << shown.types << '\n';
    std::ranges::for_each(shown.values, list);
    list(shown.rejects);
    list(shown.notices);
    return out << shown.error << " at " << shown.error_line << ':' << shown.error_field << ':' << shown.error_offset;
}

outcome lines_of(mr::source from, const mr::read_options& options, mr::executor& on) {
    return observe(options,
                   [&](const auto& given, outcome& seen) { on.block_on(drain(mr::read_lines(from, given), seen)); });
}

outcome records_of(mr::source from, const mr::read_options& options, mr::executor& on) {
    return observe(options,
                   [&](const auto& given, outcome& seen) { on.block_on(drain(mr::read_records(from, given), seen)); });
}

outcome batches_of(mr::source from, const mr::table_options& options, mr::executor& on) {
    return observe(options,
                   [&](const auto& given, outcome& seen) { on.block_on(drain(mr::read_batches(from, given), seen)); });
}

outcome table_of(mr::source from, const mr::table_options& options, mr::executor& on) {
    return observe(options, [&](const auto& given, outcome& seen) {
        const mr::table loaded = on.block_on(mr::read_table(from, given));
        for (const mr::batch& batch : loaded.batches()) seen.add(batch);
    });
}

mr::source trickle(std::string bytes, std::size_t step) {
    trickling_reader reader{std::move(bytes), step};
    return mr::source::stream(mr::moved(reader));
}

} // namespace test
