// The pipeline on the simulated backend.

#include "support/simulation.hpp"

namespace {

using test::simulation;

struct numbered_table {
    numbered_table() {
        for (int row = 0; row < 60; ++row) rows.push_back({std::to_string(row), "a\n" + std::to_string(row)});
        std::string text = "n,s\n";
        for (const auto& row : rows) text += row[0] + ",\"" + row[1] + "\"\r\n";
        file.emplace(text);
        options.schema = mr::schema::from_string("n:int64,s:string");
        options.delimiter = ',';
        options.chunk_bytes = 50;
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
        simulation world{seed, seed % 3 == 0 ? mr::caller_driven : 1 + seed % 4};
        world.backend.fails_at = point;
        const test::outcome seen = test::batches_of(table.file->path, table.options, world);
        REQUIRE(world.backend.in_flight() == 0);
        REQUIRE(test::open_descriptors() == descriptors);
        if (world.backend.completed <= point) {
            REQUIRE(seen.error.empty());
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
        simulation world{seed, mr::caller_driven};
        const auto loading = world.spawn(mr::read_table(table.file->path, table.options));
        for (std::size_t step = 0; step < steps; ++step) world.run_for(0ns);
        finished = loading.done();
        loading.cancel();
        std::size_t rows = 0;
        const std::string error = test::message_of<mr::cancelled>([&] { rows = world.block_on(loading).row_count(); });
        REQUIRE((error.empty() ? rows == 60 : !finished));
        REQUIRE(world.backend.in_flight() == 0);
        REQUIRE(test::open_descriptors() == descriptors);
    }
}

TEST_CASE("a cancelled read holds its buffer until the backend lets go") {
    const test::temporary_file scratch{"abc"};
    simulation world{GENERATE(range(0U, 8U)), mr::caller_driven};
    const auto file = world.block_on(mr::file::open(scratch.path));
    world.backend.paused = true;
    std::string into = ".";
    const auto read = world.spawn(file.read_at(0, test::bytes_of(into)));
    test::settle(world);
    read.cancel();
    test::settle(world);
    REQUIRE_FALSE(read.done());
    world.backend.paused = false;
    const bool won_the_race = world.block_on(mr::as_result(read)).has_value();
    CHECK(into == (won_the_race ? "a" : "."));
}

TEST_CASE("a dropped generator's pipeline lives until its reads have drained") {
    const numbered_table table;
    const std::size_t descriptors = test::open_descriptors();
    simulation world{GENERATE(range(0U, 20U)), mr::caller_driven};
    auto batches = mr::read_batches(table.file->path, table.options);
    REQUIRE(world.block_on(batches.next()));
    world.backend.paused = true;
    test::settle(world);
    batches = {};
    test::settle(world);
    CHECK(test::open_descriptors() == descriptors + world.backend.in_flight());
    world.backend.paused = false;
    world.shutdown();
    CHECK(test::open_descriptors() == descriptors);
}
