#pragma once

// This is what ingest.cpp does with one connection. The code is in a header so that a test can run it in a simulation.

#include <millrace/millrace.hpp>

namespace ingest {

namespace mr = millrace;

inline mr::async_generator<mr::batch> positive_rows(mr::source body) {
    mr::table_options options;
    options.schema = mr::schema::from_string("amount:float64");
    options.memory_bytes = std::size_t{16} << 20U;
    options.max_inflated_bytes = std::uint64_t{4} << 30U;
    auto batches = mr::read_batches(std::move(body), options);
    while (const std::optional<mr::batch> rows = co_await batches.next()) {
        const mr::column amount = rows->column("amount");
        co_yield rows->filter([&](std::size_t row) { return amount.get<double>(row) > 0.0; });
    }
}

/// Returns the reply to the next request, or nothing once the client has finished.
inline mr::task<std::optional<std::string>> store(mr::buffered_reader& input, std::filesystem::path folder) {
    const std::optional<std::string_view> line = co_await input.read_line();
    if (!line) co_return std::nullopt;
    const std::size_t gap = line->find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_");
    const bool has_name = gap != 0 && gap < line->size() && (*line)[gap] == ' ';
    const auto size = mr::parse_as<std::uint64_t>(has_name ? line->substr(gap + 1) : "");
    if (!size) throw mr::error{"a request starts with NAME BYTES, and a name has only a-z, 0-9, - and _"};
    const mr::sink file{folder / (std::string{line->substr(0, gap)} + ".jsonl.gz")};
    try {
        co_await mr::write_batches(file, positive_rows(input.take(*size)));
    } catch (const mr::parse_error& fault) { // The next request still starts at the right byte.
        co_return std::string{"error "} + fault.what() + '\n';
    }
    co_return "ok\n";
}

inline mr::task<void> talk(mr::tcp_stream peer, const mr::tls_context& keys, std::filesystem::path folder,
                           std::chrono::duration<double> limit) {
    const mr::tls_stream secure = co_await mr::tls_stream::accept(keys, std::move(peer), limit);
    mr::buffered_reader input{secure, 200};
    while (const std::optional<std::string> reply = co_await mr::with_timeout(limit, store(input, folder)))
        co_await mr::with_timeout(limit, secure.write_all(*reply));
    co_await mr::with_timeout(limit, secure.finish_writing());
}

} // namespace ingest
