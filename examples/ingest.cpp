// Stores tables that arrive over TLS:   ingest CERTIFICATE KEY FOLDER PORT TIMEOUT_SECONDS
// A request is "NAME BYTES\n" and that much CSV or JSON Lines. Its rows with a positive `amount` go to
// FOLDER/NAME.jsonl.gz, and "ok\n" means that they are on the device. FOLDER/admin.sock tells what the service does.

#include <millrace/millrace.hpp>

#include <iostream>

namespace mr = millrace;

static mr::async_generator<mr::batch> positive_rows(mr::source body) {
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

/// The reply to the next request, or nothing once the client has finished.
static mr::task<std::optional<std::string>> store(mr::buffered_reader& input, std::filesystem::path folder) {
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

static mr::task<void> run(const mr::context& context, char** arguments) {
    const mr::tls_context keys = mr::tls_context::server(arguments[1], arguments[2]);
    const std::filesystem::path folder = arguments[3];
    const std::chrono::duration<double> limit{mr::parse_as<double>(arguments[5]).value()};
    const auto talk = [&](mr::tcp_stream peer) -> mr::task<void> {
        const mr::tls_stream secure = co_await mr::with_timeout(limit, mr::tls_stream::accept(keys, std::move(peer)));
        mr::buffered_reader input{secure, 200};
        while (const std::optional<std::string> reply = co_await mr::with_timeout(limit, store(input, folder)))
            co_await mr::with_timeout(limit, secure.write_all(*reply));
        co_await mr::with_timeout(limit, secure.finish_writing());
    };
    const auto report = [&](mr::unix_stream peer) -> mr::task<void> {
        const std::string tasks = mr::to_string(context.dump());
        co_await mr::with_timeout(limit, peer.write_all(tasks));
    };
    const mr::signal_set signals{SIGTERM, SIGINT};
    const mr::unix_listener admin{folder / "admin.sock"};
    mr::tcp_listener listener{"127.0.0.1", mr::parse_as<std::uint16_t>(arguments[4]).value()};
    std::cout << "listening on 127.0.0.1:" << listener.port() << '\n' << std::flush;
    co_await mr::when_any(signals.next(), mr::serve(std::move(listener), talk), mr::serve(admin, report));
}

int main(int argc, char** argv) try {
    if (argc != 6) throw mr::usage_error{"usage: ingest CERTIFICATE KEY FOLDER PORT TIMEOUT_SECONDS"};
    mr::context context;
    context.block_on(run(context, argv));
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
