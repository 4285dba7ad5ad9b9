// Stores tables that arrive over TLS:   ingest CERTIFICATE KEY FOLDER PORT TIMEOUT_SECONDS
// A request is "NAME BYTES\n" and that much CSV or JSON Lines. Its rows with a positive `amount` go to
// FOLDER/NAME.jsonl.gz, and "ok\n" means that they are on the device. FOLDER/admin.sock tells what the service does.

#include "ingest.hpp"

#include <iostream>

namespace mr = millrace;

static mr::task<void> run(const mr::context& context, char** arguments) {
    const mr::tls_context keys = mr::tls_context::server(arguments[1], arguments[2]);
    const std::filesystem::path folder = arguments[3];
    const std::chrono::duration<double> limit{mr::parse_as<double>(arguments[5]).value()};
    const auto talk = [&](mr::tcp_stream peer) { return ingest::talk(std::move(peer), keys, folder, limit); };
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
