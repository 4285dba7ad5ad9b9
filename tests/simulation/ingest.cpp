// The handler of examples/ingest.cpp, over TLS, with resets and partitions.

#include "io/streams.hpp"

#ifdef MILLRACE_HAS_TLS
#include "../../examples/ingest.hpp"
#include "io/certificate.hpp"

#include <cstdlib>
#include <fstream>
#include <map>

namespace {

constexpr std::uint16_t ingest_port = 7000;

class ingest_trial {
public:
    ingest_trial() {
        test::write_certificate(pem_.path);
        keys_.emplace(mr::tls_context::server(pem_.path, pem_.path));
        trust_.emplace(mr::tls_context::client(pem_.path));
    }
    ingest_trial(const ingest_trial&) = delete;
    ~ingest_trial() { std::filesystem::remove_all(folder_); }

    /// Three clients upload two tables each. Then every file must be whole, and each acknowledged one must be there.
    void run(mr::simulation& world) {
        std::filesystem::remove_all(folder_);
        std::filesystem::create_directory(folder_);
        rows_sent_.clear();
        acknowledged_.clear();
        world.on_unhandled_error([](const std::exception_ptr& failure) {
            try {
                std::rethrow_exception(failure);
            } catch (const mr::io_error&) {  // NOLINT(bugprone-empty-catch): a reset
            } catch (const mr::timed_out&) { // NOLINT(bugprone-empty-catch): a partition
            } catch (const std::exception& other) {
                FAIL_CHECK(other.what());
            }
        });
        test::random dice{world.seed()};
        const auto talk = [&](mr::tcp_stream peer) { return ingest::talk(std::move(peer), *keys_, folder_, 2s); };
        const auto serving = world.spawn(mr::serve(mr::tcp_listener{"127.0.0.1", ingest_port}, talk));
        std::vector<mr::task<void>> actors;
        for (const char* client : {"a", "b", "c"}) actors.push_back(upload_twice(client, 1 + dice.below(300)));
        actors.push_back(cut_for_a_while(world, 1ms * dice.below(10), 1ms * dice.below(4000)));
        world.block_on(mr::when_all(std::move(actors)));
        serving.cancel();
        REQUIRE_THROWS_AS(world.block_on(serving), mr::cancelled);
        check_files(world);
    }

    std::size_t whole_uploads = 0;
    std::size_t failed_clients = 0;

private:
    static mr::task<void> cut_for_a_while(mr::simulation& world, std::chrono::milliseconds start,
                                          std::chrono::milliseconds length) {
        co_await mr::sleep_for(start);
        world.partition(ingest_port);
        co_await mr::sleep_for(length);
        world.heal(ingest_port);
    }

    mr::task<void> upload_twice(std::string client, std::size_t rows) {
        std::string body = "amount,row\n";
        for (std::size_t row = 0; row != rows; ++row) body += "1.5," + std::to_string(row) + '\n';
        try {
            const mr::tls_stream server = co_await mr::tls_stream::connect(*trust_, "localhost", ingest_port);
            mr::buffered_reader replies{server};
            for (char upload = '1'; upload != '3'; ++upload) {
                const std::string name = client + upload;
                rows_sent_[name + ".jsonl.gz"] = rows;
                std::string request = name + ' ' + std::to_string(body.size()) + '\n';
                request += body;
                // In two records, so that the network can fail between them.
                co_await server.write_all(std::string_view{request}.substr(0, request.size() / 2));
                co_await mr::sleep_for(1ms);
                co_await server.write_all(std::string_view{request}.substr(request.size() / 2));
                const std::optional<std::string_view> reply = co_await replies.read_line();
                CHECK(reply == "ok");
                acknowledged_.push_back(name + ".jsonl.gz");
            }
            co_await server.finish_writing();
        } catch (const mr::io_error&) {
            ++failed_clients;
        }
    }

    void check_files(mr::simulation& world) {
        for (const std::string& name : acknowledged_) REQUIRE(exists(folder_ / name));
        whole_uploads += acknowledged_.size();
        for (const auto& [name, rows] : rows_sent_) {
            if (!exists(folder_ / name)) continue;
            REQUIRE(world.block_on(mr::read_table(folder_ / name)).row_count() == rows);
            remove(folder_ / name);
        }
        REQUIRE(std::filesystem::is_empty(folder_));
    }

    test::temporary_file pem_{"", u8".pem"};
    std::filesystem::path folder_ = std::filesystem::path{pem_.path} += ".uploads";
    std::optional<mr::tls_context> keys_;
    std::optional<mr::tls_context> trust_;
    std::map<std::string, std::size_t> rows_sent_;
    std::vector<std::string> acknowledged_;
};

} // namespace

TEST_CASE("every upload that the ingest example acknowledges is whole") {
    const std::uint64_t seeds = std::getenv("MILLRACE_MORE_SEEDS") != nullptr ? 10'000 : 40;
    ingest_trial trial;
    mr::simulate(seeds, {.reset_chance = 0.02}, [&](mr::simulation& world) { trial.run(world); });
    CHECK(trial.whole_uploads > seeds);
    CHECK(trial.failed_clients > seeds / 2);
}

TEST_CASE("neither the random bytes of TLS nor its keys change the course of a seed") {
    for (std::uint64_t seed = 0; seed != 10; ++seed) {
        std::array<std::chrono::nanoseconds, 2> lengths{};
        for (std::chrono::nanoseconds& length : lengths) {
            mr::simulation world{{.seed = seed, .reset_chance = 0.02}};
            ingest_trial{}.run(world);
            length = world.elapsed();
        }
        CHECK(lengths[0] == lengths[1]);
    }
}
#endif
