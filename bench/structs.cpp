// Contenders that read and write structs.

#include "contender.hpp"
#include "structs/rows.hpp"

#include <millrace/describe.hpp>

namespace bench {

BOOST_DESCRIBE_ENUM(severity, debug, info, warn, error)
BOOST_DESCRIBE_STRUCT(http_exchange, (), (method, path, status, bytes))
BOOST_DESCRIBE_STRUCT(log_entry, (), (time, level, service, message, user_id, latency_ms, http, tags))

namespace {

struct taxi_trip {
    std::int32_t vendor = 0;
    mr::timestamp pickup;
    mr::timestamp dropoff;
    std::optional<std::int32_t> passengers;
    double distance = 0;
    std::string flag;
    std::int32_t from_zone = 0;
    std::int32_t to_zone = 0;
    std::string payment;
    double fare = 0;
    double tip = 0;
    double total = 0;
};
BOOST_DESCRIBE_STRUCT(taxi_trip, (),
                      (vendor, pickup, dropoff, passengers, distance, flag, from_zone, to_zone, payment, fare, tip,
                       total))

template <class Row>
std::vector<Row> load_structs(const arguments& request) {
    return request.context().block_on(mr::read_rows<Row>(request.text("file")));
}

measurement read_log_entries(const arguments& request) {
    const stopwatch watch;
    const std::vector<log_entry> rows = load_structs<log_entry>(request);
    const double seconds = watch.seconds();
    log_checksum sum;
    sum.add(rows);
    return {seconds, sum.answer(), {}};
}

std::string trips_answer(std::size_t count, double fares) {
    return std::to_string(count) + ' ' + std::to_string(fares);
}

measurement read_trip_structs(const arguments& request) {
    const stopwatch watch;
    const std::vector<taxi_trip> rows = load_structs<taxi_trip>(request);
    const double seconds = watch.seconds();
    double fares = 0;
    for (const taxi_trip& each : rows) fares += each.fare;
    return {seconds, trips_answer(rows.size(), fares), {}};
}

measurement read_trip_columns(const arguments& request) {
    const stopwatch watch;
    const mr::table loaded = request.context().block_on(mr::read_table(request.text("file")));
    const double seconds = watch.seconds();
    double fares = 0;
    for (const mr::batch& rows : loaded.batches()) {
        for (const double fare : rows.column("fare").values<double>()) fares += fare;
    }
    return {seconds, trips_answer(loaded.row_count(), fares), {}};
}

/// With `result`, the size of the vector itself. Every string of a trip is short enough to lie inside its struct.
measurement peak_of_trip_structs(const arguments& request) {
    const std::vector<taxi_trip> rows = load_structs<taxi_trip>(request);
    return {request.has("result") ? static_cast<double>(std::span{rows}.size_bytes()) / 1e6 : peak_megabytes(), {}, {}};
}

mr::task<std::size_t> count_log_entries(std::string path) {
    std::size_t count = 0;
    auto batches = mr::read_row_batches<log_entry>(path);
    while (const auto each = co_await batches.next()) count += each->rows.size();
    co_return count;
}

measurement peak_of_streamed_structs(const arguments& request) {
    const std::size_t count = request.context().block_on(count_log_entries(request.text("file")));
    return {peak_megabytes(), std::to_string(count), {}};
}

/// The rows are loaded once, and that is not timed.
template <class Row>
measurement write_loaded_structs(const arguments& request) {
    static const std::vector<Row> rows = load_structs<Row>(request);
    mr::write_options options;
    options.sync = false;
    const stopwatch watch;
    request.context().block_on(mr::write_rows(request.text("out"), rows, options));
    return {watch.seconds(), {}, {}};
}

void add_struct_contenders(registry& all) {
    all["read_log_entries"] = read_log_entries;
    all["read_trip_structs"] = read_trip_structs;
    all["read_trip_columns"] = read_trip_columns;
    all["trip_structs_peak"] = peak_of_trip_structs;
    all["streamed_structs_peak"] = peak_of_streamed_structs;
    all["write_trip_structs"] = write_loaded_structs<taxi_trip>;
    all["write_log_entries"] = write_loaded_structs<log_entry>;
}

const registration struct_contenders{add_struct_contenders};

} // namespace
} // namespace bench
