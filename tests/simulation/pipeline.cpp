// The pipeline in a simulation.

#include "support/backends.hpp"

#include <set>

namespace {

/// Its file is too large to be read in one piece.
struct numbered_table {
    numbered_table() {
        for (int row = 0; row < 60; ++row) rows.push_back({std::to_string(row), "a\n" + std::string(1200, 'x')});
        std::string text = "n,s\n";
        for (const auto& row : rows) text += row[0] + ",\"" + row[1] + "\"\r\n";
        file.emplace(text);
        options.schema = mr::schema::from_string("n:int64,s:string");
        options.delimiter = ',';
        options.chunk_bytes = 5000;
    }

    [[nodiscard]] bool starts_with(const test::rows& some) const {
        return some.size() <= rows.size() && std::equal(some.begin(), some.end(), rows.begin());
    }

    test::rows rows;
    std::optional<test::temporary_file> file;
    mr::table_options options;
};

} // namespace

TEST_CASE("with an error at each point in turn, a read ends with the right rows or that error") {
    const numbered_table table;
    const std::size_t descriptors = test::open_descriptors();
    const auto seed = GENERATE(range(0U, 9U));
    for (std::size_t point = 0;; ++point) {
        CAPTURE(seed, point);
        mr::simulation world{{.seed = seed, .short_file_reads = true}};
        world.fail_file_operation(point);
        const test::outcome seen = test::batches_of(table.file->path, table.options, world);
        REQUIRE(world.counters().operations_in_flight == 0);
        test::settle(world); // A file on a network is closed by a blocking call.
        REQUIRE(test::open_descriptors() == descriptors);
        if (seen.error.empty()) {
            REQUIRE(point > 10);
            REQUIRE(seen.values == table.rows);
            break;
        }
        REQUIRE(test::mentions(seen.error, std::make_error_code(std::errc::io_error).message()));
        REQUIRE(table.starts_with(seen.values));
    }
}

TEST_CASE("with a cancel at each suspension in turn, a read ends cancelled and leaves nothing") {
    const numbered_table table;
    const std::size_t descriptors = test::open_descriptors();
    const auto seed = GENERATE(range(0U, 4U));
    bool finished = false;
    for (std::size_t steps = 0; !finished; ++steps) {
        CAPTURE(seed, steps);
        mr::simulation world{{.seed = seed, .short_file_reads = true}};
        const auto loading = world.spawn(mr::read_table(table.file->path, table.options));
        for (std::size_t step = 0; step < steps; ++step) world.run_for(0ns);
        finished = loading.done();
        loading.cancel();
        std::size_t rows = 0;
        const std::string error = test::message_of<mr::cancelled>([&] { rows = world.block_on(loading).row_count(); });
        REQUIRE((error.empty() ? rows == 60 : !finished));
        REQUIRE(world.counters().operations_in_flight == 0);
        test::settle(world); // A file on a network is closed by a blocking call.
        REQUIRE(test::open_descriptors() == descriptors);
    }
}

TEST_CASE("a cancelled read ends only once the system has let go of its buffer") {
    const test::temporary_file scratch{"abc"};
    std::set<bool> outcomes;
    mr::simulate(20, [&](mr::simulation& world) {
        const auto file = world.block_on(mr::file::open(scratch.path));
        std::string into = ".";
        const auto read = world.spawn(file.read_at(0, test::bytes_of(into)));
        world.run_for(0ns);
        REQUIRE(into == ".");
        read.cancel();
        const bool won_the_race = world.block_on(mr::as_result(read)).has_value();
        test::settle(world);
        REQUIRE(into == (won_the_race ? "a" : "."));
        outcomes.insert(won_the_race);
    });
    CHECK(outcomes.size() == 2);
}

TEST_CASE("a reader that is interrupted at any step goes on, or may be dropped while its reads drain") {
    const numbered_table table;
    const std::size_t descriptors = test::open_descriptors();
    int drops_amid_a_read = 0;
    mr::simulate(120, [&](mr::simulation& world) {
        auto batches = mr::read_batches(table.file->path, table.options);
        const auto first = world.spawn(batches.next());
        for (std::uint64_t step = 0; step != world.seed() / 2; ++step) world.run_for(0ns);
        first.cancel();
        const auto outcome = world.block_on(mr::as_result(first));
        if (world.seed() % 2 == 0) {
            std::size_t rows = outcome ? outcome->value().row_count() : 0;
            while (const std::optional<mr::batch> more = world.block_on(batches.next())) rows += more->row_count();
            REQUIRE(rows == table.rows.size());
        }
        batches = {};
        drops_amid_a_read += world.counters().operations_in_flight != 0 ? 1 : 0;
        world.shutdown();
        REQUIRE(test::open_descriptors() == descriptors);
    });
    CHECK(drops_amid_a_read > 0);
}
