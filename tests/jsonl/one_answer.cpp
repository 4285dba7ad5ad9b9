#include "jsonl/documents.hpp"
#include "jsonl/support.hpp"

#include "formats/jsonl/walker.hpp"

#include <numeric>

TEST_CASE("JSON does not depend on the kernels, nor on where the input is cut") {
    const auto seed = GENERATE(range(0U, 40U));
    CAPTURE(seed);
    test::json_maker maker{seed};
    const bool is_array = seed % 4 == 3;
    std::string input;
    for (const std::string& row : maker.rows(25))
        input += (input.empty() ? (is_array ? "[" : "") : is_array ? ",\n" : "\n") + row;
    if (is_array) input += ']';
    for (unsigned times = 0; times < seed % 3 * (is_array ? 1 : 4); ++times) maker.damage(input);

    mr::table_options options;
    options.on_error = seed % 2 == 0 ? mr::on_error::null : mr::on_error::skip;
    if (seed % 5 == 1) options.schema = mr::schema::from_string("a:float64,A:string,d:list<int32>");
    if (seed % 5 == 2) options.columns = {"d", "a.a", "a", "$"};
    if (seed % 5 == 2) options.schema = mr::schema::from_string("d:json,a.a:string,a:json");
    const auto expected = test::batches_of(test::text(input), test::as_json(options));
    CHECK((!expected.values.empty() || !expected.error.empty()));
    test::with_each_kernel([&] {
        options.chunk_bytes = options.chunk_bytes * 3 + 60 + seed;
        CHECK(test::batches_of(test::text(input), test::as_json(options)) == expected);
    });
}

TEST_CASE("the walker itself takes rows whose keys are optional or out of order") {
    if (mr::detail::active_instruction_set() == mr::detail::instruction_set::scalar)
        return test::skip("no JSON kernels");
    mr::detail::json_decoding decoding;
    decoding.syntax.max_depth = 8;
    decoding.described = std::make_shared<const mr::schema>(
        mr::schema::from_string("n:int64,x:float64,l:list<struct<s:string,b:bool>>"));
    for (const mr::field& each : *decoding.described) decoding.columns.push_back(mr::detail::given_shape(each));
    mr::detail::sink_tree sinks{decoding};
    std::size_t row = 0;
    for (const std::string line : {R"({"n":1,"x":2.5,"l":[]})", R"({"x": -1e3, "n": null})", "{}",
                                   R"({"l":[{"b":false,"s":"\u00e9"},{}],"n":3})"}) {
        mr::detail::text_buffer text{0, line.size() + 1};
        text.append(line + '\0');
        CHECK(mr::detail::active_row_walker()(sinks, text.view().data(), row++) == &text.view().back());
    }
}

TEST_CASE("shuffled keys reach their own columns, however alike and however many they are") {
    std::vector<std::string> keys{"a", "a:", "a}", "k\\u0065y", "a key that is longer than the walker's guesses are"};
    for (int count = GENERATE(3, 300); count != 0; --count)
        keys.push_back("common_" + std::to_string(count) + "_suffix");
    std::vector<std::size_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    test::random random{keys.size()};
    std::string text;
    test::rows expected;
    while (expected.size() * keys.size() < 6000) {
        std::vector<std::string>& row = expected.emplace_back(keys.size());
        for (const std::size_t key : order) {
            row[key] = std::to_string(random.below(1000));
            text += (key == order.front() ? "{\"" : ",\"") + keys[key] + "\":" + row[key];
        }
        text += "}\n";
        for (std::size_t& key : order) std::swap(key, order[random.below(order.size())]);
    }
    CHECK((test::table_of(test::text(text)).values == expected));
}
