#include "fuzz/json.hpp"
#include "jsonl/documents.hpp"

TEST_CASE("generated and damaged JSON is read as simdjson reads it") {
    const auto seed = GENERATE(range(0U, 30U));
    CAPTURE(seed);
    test::json_maker maker{seed};
    std::string input;
    for (std::string& row : maker.rows(20)) {
        if (row.size() % 3 == 0) maker.damage(row);
        input += row + '\n';
    }
    CHECK_NOTHROW(test::fuzz_json(input));
}
