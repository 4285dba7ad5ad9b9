#include "writing/written.hpp"

#include <millrace/parse/named_options.hpp>

#include <cmath>

using test::one_row;
using test::write_text;

namespace {

mr::write_options writing_with(std::initializer_list<std::pair<const char*, const char*>> settings) {
    mr::write_options options;
    for (const auto& [name, value] : settings) mr::find_write_option(name).set(options, value, name);
    return options;
}

std::string field_for_text(const std::string& text, const mr::write_options& options = {}) {
    const std::string all = write_text({one_row("v:string,n:int64", text, 1)}, options).text;
    return all.substr(4, all.size() - 7);
}

struct written_leg {
    double km = 0;
    std::optional<std::string> via;
};

struct written_trip {
    long long id = 0;
    mr::decimal fare;
    std::vector<written_leg> legs;
    std::optional<mr::timestamp> at;
};

} // namespace

TEST_CASE("text is quoted if a reader would split it, trim it or take it for null") {
    CHECK(field_for_text("plain text; é") == "plain text; é");
    for (const std::string text : {"", "a,b", "a\nb", "a\rb", " a", "a\t", "\uFEFFa"})
        CHECK(field_for_text(text) == '"' + text + '"');
    CHECK(field_for_text("6\" nail") == "\"6\"\" nail\"");
    CHECK(field_for_text("NA", writing_with({{"null_word", "NA"}})) == "\"NA\"");
    CHECK(field_for_text("NAN", writing_with({{"null_word", "NA"}})) == "NAN");
    CHECK(field_for_text("a,b", writing_with({{"delimiter", "tab"}})) == "a,b");
    CHECK(write_text({one_row("v:string", "a;b")}).text == "v\n\"a;b\"\n"); // Or it would be taken for the delimiter.
}

TEST_CASE("each option of CSV changes what it names") {
    const mr::batch row = one_row("x:float64,d:date,s:string,b:bool", 2.5, "2024-01-31", std::nullopt, true);
    const auto with = [&](const char* name, const char* value) {
        return write_text({row}, writing_with({{name, value}})).text;
    };
    CHECK(write_text({row}).text == "x,d,s,b\n2.5,2024-01-31,,true\n");
    CHECK(with("header", "false") == "2.5,2024-01-31,,true\n");
    CHECK(with("quote_all", "true") == "\"x\",\"d\",\"s\",\"b\"\n\"2.5\",\"2024-01-31\",,\"true\"\n");
    CHECK(with("null_word", "\\N") == "x,d,s,b\n2.5,2024-01-31,\\N,true\n");
    CHECK(with("decimal", ",") == "x;d;s;b\n2,5;2024-01-31;;true\n");
    CHECK(with("delimiter", "||") == "x||d||s||b\n2.5||2024-01-31||||true\n");
    CHECK(with("delimiter", "-") == "x-d-s-b\n2.5-\"2024-01-31\"--true\n");
    CHECK(with("line_end", "crlf") == "x,d,s,b\r\n2.5,2024-01-31,,true\r\n");
}

TEST_CASE("options whose text would not read back are refused") {
    const auto refusal = [](std::initializer_list<std::pair<const char*, const char*>> settings) {
        return test::message_of<mr::usage_error>([&] { write_text({}, writing_with(settings)); });
    };
    CHECK(test::mentions(refusal({{"delimiter", "\""}}), "delimiter"));
    CHECK(test::mentions(refusal({{"null_word", "a,b"}}), "null_word"));
    CHECK(test::mentions(refusal({{"decimal", "'"}}), "decimal"));
    CHECK(test::mentions(refusal({{"line_end", ";"}}), "crlf"));
    CHECK(test::mentions(refusal({{"level", "3"}}), "not compressed"));
    CHECK(test::mentions(refusal({{"format", "jsonl"}, {"quote_all", "true"}}), "is for CSV"));
    CHECK(test::mentions(refusal({{"na_rep", ""}}), "did you mean null_word?"));
    CHECK_THROWS_AS(write_text({one_row("a:int64,a:int64", 1, 2)}, test::as_jsonl()), mr::usage_error);
}

TEST_CASE("text that a spreadsheet would run gets one notice, or an apostrophe") {
    const std::vector rows{one_row("@memo:string,n:int64", "=1+1", -4), one_row("@memo:string,n:int64", " -x,y", 5)};
    const test::written plain = write_text(rows);
    CHECK(plain.text == "@memo,n\n=1+1,-4\n\" -x,y\",5\n");
    REQUIRE(plain.notices.size() == 1);
    CHECK(test::mentions(plain.notices[0], "for_spreadsheet"));
    const test::written safe = write_text(rows, writing_with({{"for_spreadsheet", "true"}}));
    CHECK(safe.text == "\uFEFF'@memo,n\r\n'=1+1,-4\r\n\"' -x,y\",5\r\n");
    CHECK(safe.notices.empty());
    CHECK(write_text({one_row("n:int64,j:json", -4, "-1")}).notices.empty());
}

TEST_CASE("what a format cannot say gets a notice with the way back") {
    const auto only_notice = [](const mr::batch& row, const mr::write_options& options) {
        const std::vector<std::string> notices = write_text({row, row}, options).notices;
        return notices.size() == 1 ? notices[0] : std::to_string(notices.size());
    };
    const mr::batch nulls = one_row("a:int64,b:string", std::nullopt, std::nullopt);
    CHECK(only_notice(nulls, {}) == "0");
    CHECK(test::mentions(only_notice(one_row("b:string", std::nullopt), {}), "null_word"));
    CHECK(only_notice(nulls, writing_with({{"null_word", "0"}})) == "0");
    CHECK(test::mentions(only_notice(one_row("a:int64", 0), writing_with({{"null_word", "0"}})), "read back as null"));
    CHECK(test::mentions(only_notice(one_row("a:list<float64>", std::array{std::nan("")}), test::as_jsonl()),
                         "'a:list<float64>'"));
}

TEST_CASE("nested values are JSON in both formats") {
    using point = std::tuple<std::optional<double>, std::vector<std::optional<std::string>>>;
    const mr::batch row =
        one_row("\"k\"\"\":list<struct<x:float64,s:list<string>>>,j:json,e:struct<>,t:timestamp(utc)",
                std::vector<std::optional<point>>{point{-HUGE_VAL, {"\x1B\"", std::nullopt}}, std::nullopt, point{}},
                "[\"\u009B\", 1e999]", std::tuple{}, mr::timestamp{1500ms});
    CHECK(write_text({row}, test::as_jsonl()).text ==
          R"({"k\"":[{"x":"-Infinity","s":["\u001b\"",null]},null,{"x":null,"s":[]}],"j":["\u009b",1e999],"e":{},)"
          "\"t\":\"1970-01-01T00:00:01.500000Z\"}\n");
    CHECK(write_text({row.select("j", "e")}).text == "j,e\n\"[\"\"\\u009b\"\",1e999]\",{}\n");
}

TEST_CASE("write_rows writes members as read_rows binds them") {
    const std::vector<written_trip> trips{{1, {1250, 0}, {{2.5, "A"}, {3, {}}}, mr::timestamp{}}, {2, {}, {}, {}}};
    const mr::column_member id{"id", &written_trip::id};
    const mr::column_member legs{"legs", &written_trip::legs, mr::column_member{"km", &written_leg::km},
                                 mr::column_member{"via", &written_leg::via}};
    std::string text;
    const mr::sink to = mr::sink::stream(test::collector{&text});
    test::context().block_on(mr::write_rows(
        to, trips, test::as_jsonl(), mr::schema::from_string("fare:decimal(6,2),at:timestamp(utc)"), id, legs,
        mr::column_member{"fare", &written_trip::fare}, mr::column_member{"at", &written_trip::at}));
    CHECK(std::exchange(text, {}) ==
          R"({"id":1,"legs":[{"km":2.5,"via":"A"},{"km":3.0,"via":null}],"fare":12.50,"at":"1970-01-01T00:00:00Z"})"
          "\n{\"id\":2,\"legs\":[],\"fare\":0.00,\"at\":null}\n");

    test::context().block_on(mr::write_rows(to, std::vector<written_trip>{}, id));
    CHECK(std::exchange(text, {}) == "id\n");

    std::string expected = "id\n";
    for (int number = 0; number < 40'000; ++number) expected += std::to_string(number) + '\n';
    const auto numbered = [](int number) { return written_trip{number, {}, {}, {}}; };
    test::context().block_on(mr::write_rows(to, std::views::iota(0, 40'000) | std::views::transform(numbered), id));
    CHECK((text == expected));
}
