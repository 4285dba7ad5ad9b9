#include "fuzz/targets.hpp"
#include "support/support.hpp"

TEST_CASE("each fuzz target passes its corpus, cut at every length") {
    for (const auto& [name, target] : test::fuzz_targets()) {
        std::size_t files = 0;
        for (const auto& entry : std::filesystem::directory_iterator{std::filesystem::path{MILLRACE_CORPUS} / name}) {
            const std::string input = test::context().block_on(mr::read_file(entry.path()));
            for (std::size_t size = 0; size <= input.size(); ++size) {
                CAPTURE(entry.path().string(), size);
                REQUIRE_NOTHROW(target(std::string_view{input}.substr(0, size)));
            }
            ++files;
        }
        CHECK(files != 0);
    }
}
