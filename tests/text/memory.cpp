#include "support/support.hpp"

#include <unordered_set>

namespace {

std::vector<std::string> copy_of(const mr::string_list& list) { return {list.begin(), list.end()}; }

} // namespace

TEST_CASE("a slice goes stale in each way that its owner can change") {
    auto list = std::make_unique<mr::string_list>();
    auto bytes = std::make_unique<mr::buffer>("first");
    list->reserve(4, 16);
    list->push_back("first");
    list->push_back("second");
    bytes->reserve(16);
    const mr::slice row = (*list)[0];
    const mr::slice part = bytes->slice_at(0, 5);
    const mr::mutable_slice writable = bytes->mutable_slice_at(1, 2);
    list->push_back("x");
    bytes->append("x");
    REQUIRE((row == "first" && part == "first"));

    const std::string long_text(100, 'x');
    SECTION("growth") {
        list->push_back(long_text);
        bytes->append(long_text);
    }
    SECTION("clear") {
        list->clear();
        bytes->clear();
    }
    SECTION("removal") {
        list->erase(2);
        bytes->clear();
    }
    SECTION("compaction") {
        list->compact();
        bytes->shrink_to_fit();
    }
    SECTION("assignment") {
        *list = mr::string_list{};
        *bytes = mr::buffer{"other"};
    }
    SECTION("destruction, after which another owner takes the same generation cell") {
        list.reset();
        bytes.reset();
        list = std::make_unique<mr::string_list>();
        bytes = std::make_unique<mr::buffer>("first");
    }
    for (const mr::slice stale : {row, part, mr::slice{writable}}) {
        CHECK_FALSE(stale.valid());
        CHECK_THROWS_AS(stale.view(), mr::stale_slice);
        CHECK_THROWS_AS(stale[0], mr::stale_slice);
        CHECK_THROWS_AS(stale.subslice(1), mr::stale_slice);
        CHECK_THROWS_AS(stale == "first", mr::stale_slice);
        CHECK_THROWS_AS(mr::split(stale, ','), mr::stale_slice);
    }
}

TEST_CASE("moving an owner keeps its slices valid, and the emptied owner can be used again") {
    mr::buffer first{"text"};
    const mr::slice part = first.slice_at(1, 2);
    std::vector<mr::buffer> owners;
    owners.push_back(std::move(first));
    owners.resize(100);
    first.append("new"); // NOLINT(bugprone-use-after-move)
    const mr::slice renewed = first.slice_at(0, 3);
    CHECK(part == "ex");
    first.clear();
    CHECK_FALSE(renewed.valid());
    owners.clear();
    CHECK_FALSE(part.valid());
}

TEST_CASE("slices compare, hash and search as string views do") {
    static_assert(std::ranges::contiguous_range<mr::slice> && std::ranges::random_access_range<mr::string_list>);
    const std::vector<std::string> words{"", "a", "ab", "b", "abab", "\xC3\xA9", std::string{"a\0b", 3}};
    mr::string_list list;
    for (const std::string& word : words) list.push_back(word);
    for (std::size_t x = 0; x < words.size(); ++x) {
        const mr::slice text = list[x];
        CHECK(std::hash<mr::slice>{}(text) == std::hash<std::string_view>{}(words[x]));
        for (std::size_t y = 0; y < words.size(); ++y) {
            CHECK(((text <=> list[y]) == (words[x] <=> words[y])));
            CHECK((text == words[y]) == (x == y));
            CHECK(text.find(list[y]) == words[x].find(words[y]));
            CHECK(text.rfind(words[y]) == words[x].rfind(words[y]));
        }
    }
    std::ranges::sort(list[4]);
    CHECK(list[4] == "aabb");
    CHECK(list[4].subslice(1, 2) == "ab");
    CHECK_THROWS_AS(list[4].subslice(5), std::out_of_range);
}

TEST_CASE("a string list behaves as a vector of strings does") {
    test::random random{GENERATE(range(0U, 10U))};
    mr::string_list list;
    std::vector<std::string> model;
    for (int step = 0; step < 200; ++step) {
        const std::size_t at = random.below(model.size() + 1);
        if (random.one_in(4)) {
            const std::size_t count = std::min(random.below(3), model.size() - at);
            list.erase(at, count);
            model.erase(model.begin() + std::ptrdiff_t(at), model.begin() + std::ptrdiff_t(at + count));
        } else if (at < model.size() && random.one_in(3)) {
            list.push_back(list[at]);
            model.push_back(model[at]);
        } else {
            model.push_back(random.digits(random.below(20)));
            REQUIRE(list.push_back(model.back()) == model.size() - 1);
            REQUIRE(list.back() == model.back());
            REQUIRE(list.find(model.back()) == std::size_t(std::ranges::find(model, model.back()) - model.begin()));
        }
        if (random.one_in(10)) list.compact();
        REQUIRE(copy_of(list) == model);
    }
    list.shrink_to_fit();
    CHECK(list.element_capacity() == std::accumulate(model.begin(), model.end(), std::string{}).size());
    list.append(list);
    CHECK(list[model.size()] == model[0]);
    CHECK_FALSE(list.find("absent"));
    CHECK_THROWS_AS(list[list.size()], std::out_of_range);
    CHECK_THROWS_AS(list.erase(list.size()), std::out_of_range);
}

TEST_CASE("a jagged array holds rows of any plain type") {
    mr::jagged_array<double> rows;
    CHECK_THROWS_AS(rows.back(), std::out_of_range);
    rows.push_back({1.5, 2.5});
    rows.push_back(std::vector<double>{});
    rows[0][1] = 4;
    CHECK(std::ranges::equal(rows[0], std::array{1.5, 4.0}));
    CHECK(rows.back().empty());
}
