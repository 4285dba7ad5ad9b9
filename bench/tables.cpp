// Contenders that read CSV: Millrace, two C++ peers, and the limits.

#include "contender.hpp"
#include "flow/read/table_reader.hpp"
#include "formats/csv/scan/scanner.hpp"

#include <millrace/parse/named_options.hpp>

#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <unistd.h>

// A one-thread peer: its read-ahead thread would take the second core.
#define CSV_IO_NO_THREAD
#include <libfccp/csv.h>

namespace bench {
namespace {

mr::source table_source(const std::string& name) {
    return name.find('*') == std::string::npos ? mr::source{name} : mr::source::glob(name);
}

/// Any word of the request that is the name of an option.
mr::table_options options_from(const arguments& request) {
    mr::read_settings settings;
    for (const auto table : {mr::named_read_options(), mr::named_table_options()}) {
        for (const mr::named_read_option& option : table) {
            if (const std::string name{option.name}; request.has(name)) option.set(settings, request.text(name), name);
        }
    }
    return settings.options;
}

/// The row count and, for each column, the sum of its values' bits or of its texts' fingerprints.
/// peers.py computes the same.
std::string checksum(const mr::table& loaded) {
    std::string answer = std::to_string(loaded.row_count());
    for (std::size_t index = 0; index < loaded.schema().size(); ++index) {
        std::uint64_t sum = 0;
        for (const mr::batch& rows : loaded.batches()) {
            const mr::column& values = rows.column(index);
            switch (values.type().id) {
            case mr::type_id::string:
                for (const mr::slice text : values.strings()) sum += text_fingerprint(text);
                break;
            case mr::type_id::float64:
                for (const double value : values.raw_values<double>()) sum += std::bit_cast<std::uint64_t>(value);
                break;
            case mr::type_id::date:
                for (const std::int32_t value : values.raw_values<std::int32_t>()) sum += value;
                break;
            case mr::type_id::boolean:
                for (std::size_t row = 0; row < values.size(); ++row) sum += values.get<bool>(row) == true ? 1 : 0;
                break;
            default:
                for (const std::int64_t value : values.raw_values<std::int64_t>()) sum += value;
            }
        }
        answer += ' ' + std::to_string(sum);
    }
    return answer;
}

// As for the peers, freeing the table is not timed.
measurement load_table(const arguments& request) {
    mr::context& context = request.context();
    const mr::table_options options = options_from(request);
    std::optional<mr::trace> recording;
    if (request.has("trace")) recording.emplace(context, request.text("trace"));
    const stopwatch watch;
    const mr::table loaded = context.block_on(mr::read_table(table_source(request.text("file")), options));
    const double seconds = watch.seconds();
    return {seconds, request.has("rows_only") ? std::to_string(loaded.row_count()) : checksum(loaded), {}};
}

measurement describe(const arguments& request) {
    return {0, request.context().block_on(mr::read_table(table_source(request.text("file")))).schema().to_string(), {}};
}

mr::task<std::size_t> count_batches(std::string path, mr::table_options options) {
    std::size_t rows = 0;
    auto batches = mr::read_batches(table_source(path), std::move(options));
    while (const auto batch = co_await batches.next()) rows += batch->row_count();
    co_return rows;
}

mr::task<std::size_t> count_fields(std::string path) {
    std::size_t fields = 0;
    auto blocks = mr::read_records(path);
    while (const auto block = co_await blocks.next()) {
        for (const mr::record record : *block) fields += record.size();
    }
    co_return fields;
}

/// The bytes of the table's columns.
double result_megabytes(const mr::table& loaded) {
    std::size_t bytes = 0;
    for (const mr::batch& rows : loaded.batches()) {
        for (std::size_t index = 0; index < rows.column_count(); ++index) {
            const mr::detail::column_layout& layout = mr::column_access::layout(rows.column(index));
            const bool is_text = layout.bytes != nullptr;
            bytes += layout.size / 8 + layout.size * (is_text ? 4 : mr::detail::value_bytes(layout.described->type.id));
            if (is_text) bytes += static_cast<const std::int32_t*>(layout.values)[layout.size];
        }
    }
    return static_cast<double>(bytes) / 1e6;
}

/// The CPU time of read_table by stage. What the lanes do not account for is serial: planning and delivery.
measurement time_stages(const arguments& request) {
    using mr::detail::phase;
    const mr::table_options options = options_from(request);
    const auto meter = std::make_shared<mr::detail::flow_meter>();
    mr::detail::table_reader reader{options, meter};
    mr::table kept;
    mr::context& context = request.context();
    const stopwatch watch;
    context.block_on(mr::detail::then_close(reader.read_all(request.text("file"), kept), reader.close()));
    measurement result{watch.seconds(), {}, {}};
    double rest = result.value;
    for (const auto& [name, step] : std::map<std::string, phase>{{"read", phase::read},
                                                                 {"decode", phase::decode},
                                                                 {"scan", phase::scan},
                                                                 {"stitch", phase::stitch},
                                                                 {"convert", phase::convert}}) {
        rest -= result.details[name] = std::chrono::duration<double>{meter->time_in(step)}.count();
    }
    result.details["plan and deliver"] = rest;
    return result;
}

/// Reading and the scanner, with nothing after them.
std::size_t scan_only(const std::string& path) {
    constexpr std::size_t chunk_bytes = std::size_t{256} * 1024;
    constexpr auto from = static_cast<std::uint32_t>(mr::detail::padding);
    const mr::detail::csv_grammar grammar{',', mr::quoting::standard, {}, {}, false};
    std::vector<char> text(chunk_bytes + 2 * mr::detail::padding);
    std::vector<std::uint32_t> ends(text.size());
    mr::detail::scan_progress progress;
    std::size_t fields = 0;
    const int file = open(path.c_str(), O_RDONLY);
    for (ssize_t count = 0; (count = read(file, text.data() + from, chunk_bytes)) > 0;) {
        fields += mr::detail::scan(grammar, text.data(), from, from + static_cast<std::uint32_t>(count), progress,
                                   ends.data()) -
                  ends.data();
    }
    close(file);
    return fields;
}

/// The loop that people write first. It knows quotes, so that it gets the same answer.
std::size_t getline_fields(const std::string& path) {
    std::ifstream in{path};
    std::size_t fields = 0;
    bool quoted = false;
    std::vector<std::string> record(1);
    for (std::string line; std::getline(in, line);) {
        for (const char byte : line) {
            if (byte == '"') {
                quoted = !quoted;
            } else if (byte == ',' && !quoted) {
                record.emplace_back();
            } else {
                record.back() += byte;
            }
        }
        if (quoted) continue;
        fields += record.size();
        record.assign(1, {});
    }
    return fields;
}

/// fast-cpp-csv-parser takes its column count at compile time, and no line ends inside quotes.
template <std::size_t... Column>
std::size_t fccp_fields(const std::string& path, std::index_sequence<Column...> /*columns*/) {
    io::CSVReader<sizeof...(Column), io::trim_chars<>, io::double_quote_escape<',', '"'>> reader{path};
    std::array<char*, sizeof...(Column)> cells{};
    std::size_t fields = 0;
    while (reader.read_row(cells[Column]...)) fields += cells.size();
    return fields;
}

template <std::size_t Columns = 1>
std::size_t fccp_fields(const std::string& path, std::size_t columns) {
    if (columns == Columns) return fccp_fields(path, std::make_index_sequence<Columns>{});
    if constexpr (Columns < 12) return fccp_fields<Columns + 1>(path, columns);
    throw std::runtime_error{"built for at most 12 columns"};
}

std::string small_file(const arguments& request, std::size_t index) {
    return request.text("folder") + '/' + std::to_string(index) + ".csv";
}

mr::task<std::size_t> load_small_files(const arguments& request) {
    // A server would bound its open files too.
    const auto share = [](const arguments& asked, std::size_t first, std::size_t step) -> mr::task<std::size_t> {
        std::size_t rows = 0;
        for (std::size_t index = first; index < asked.number("count"); index += step)
            rows += (co_await mr::read_table(small_file(asked, index))).row_count();
        co_return rows;
    };
    constexpr std::size_t at_once = 64;
    std::vector<mr::task<std::size_t>> shares;
    shares.reserve(at_once);
    for (std::size_t first = 0; first < at_once; ++first) shares.push_back(share(request, first, at_once));
    std::size_t rows = 0;
    for (const std::size_t each : co_await mr::when_all(std::move(shares))) rows += each;
    co_return rows;
}

/// Typed columns from rows of a name, two integers and two floats.
std::size_t loop_over_small_files(const arguments& request) {
    std::size_t rows = 0;
    for (std::size_t index = 0; index < request.number("count"); ++index) {
        std::ifstream in{small_file(request, index)};
        std::vector<std::string> names;
        std::vector<std::int64_t> integers;
        std::vector<double> floats;
        std::string line;
        for (std::getline(in, line); std::getline(in, line); ++rows) {
            std::istringstream cells{line};
            std::getline(cells, names.emplace_back(), ',');
            std::string cell;
            for (int field = 0; field < 2 && std::getline(cells, cell, ','); ++field)
                integers.push_back(std::stoll(cell));
            while (std::getline(cells, cell, ',')) floats.push_back(std::stod(cell));
        }
        keep(floats);
    }
    return rows;
}

} // namespace

void add_table_contenders(registry& all) {
    all["read_table"] = load_table;
    all["describe"] = describe;
    all["stages"] = time_stages;
    all["read_batches"] = [](const arguments& request) {
        return timed(
            [&] { return request.context().block_on(count_batches(request.text("file"), options_from(request))); });
    };
    all["read_records"] = [](const arguments& request) {
        return timed([&] { return request.context().block_on(count_fields(request.text("file"))); });
    };
    all["pread"] = [](const arguments& request) { return timed([&] { return read_through(request.text("file")); }); };
    all["scan"] = [](const arguments& request) { return timed([&] { return scan_only(request.text("file")); }); };
    all["getline"] = [](const arguments& request) {
        return timed([&] { return getline_fields(request.text("file")); });
    };
    all["fccp"] = [](const arguments& request) {
        return timed([&] { return fccp_fields(request.text("file"), request.number("columns")); });
    };
    all["small_files"] = [](const arguments& request) {
        return timed([&] { return request.context().block_on(load_small_files(request)); });
    };
    all["small_files_loop"] = [](const arguments& request) {
        return timed([&] { return loop_over_small_files(request); });
    };
    all["one_small_file"] = [](const arguments& request) {
        constexpr int loads = 2000;
        mr::context& context = request.context();
        const std::string path = small_file(request, 0);
        const stopwatch watch;
        for (int load = 0; load < loads; ++load) context.block_on(mr::read_table(path));
        return measurement{watch.seconds() / loads, {}, {}};
    };
    all["streaming_peak"] = [](const arguments& request) {
        request.context().block_on(count_batches(request.text("file"), options_from(request)));
        return measurement{peak_megabytes(), {}, {}};
    };
    all["table_peak"] = [](const arguments& request) {
        const mr::table loaded = request.context().block_on(mr::read_table(table_source(request.text("file"))));
        return measurement{request.has("result") ? result_megabytes(loaded) : peak_megabytes(), {}, {}};
    };
}

const registration table_contenders{add_table_contenders};

} // namespace bench
