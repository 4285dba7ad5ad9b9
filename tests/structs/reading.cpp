#include "structs/support.hpp"

#include <cstring>
#include <set>

namespace {

using std::chrono::sys_days;
using test::member_from;

struct endpoint {
    std::string host = "localhost";
    std::uint16_t port = 80;
    bool operator==(const endpoint&) const = default;
};
BOOST_DESCRIBE_STRUCT(endpoint, (), (host, port))

struct settings {
    int id = 0;
    std::optional<int> retries = 3;
    std::vector<int> codes{404};
    endpoint proxy{"proxy", 3128};
    bool operator==(const settings&) const = default;
};
BOOST_DESCRIBE_STRUCT(settings, (), (id, retries, codes, proxy))

struct keyed {
    std::int64_t key = 0;
};
BOOST_DESCRIBE_STRUCT(keyed, (), (key))

struct named_endpoint : keyed, endpoint {
    std::string file;
    std::unique_ptr<int> unbound; // Rows need not be copyable.
};
BOOST_DESCRIBE_STRUCT(named_endpoint, (keyed, endpoint), ())

struct branch {
    std::vector<branch> twigs;
};
BOOST_DESCRIBE_STRUCT(branch, (), (twigs))

static_assert(mr::row_member<std::map<std::string, std::array<std::optional<endpoint>, 2>>>);
static_assert(!mr::row_member<std::set<int>> && !mr::row_member<char> && !mr::row_member<std::map<int, int>>);

mr::task<std::size_t> count_first_batch(mr::async_generator<mr::row_batch<keyed>> batches) {
    std::size_t count = 0;
    auto first = co_await batches.next();
    count += first->rows.size();
    co_await batches.close();
    co_return count;
}

mr::task<std::size_t> count_despite_cancels(mr::async_generator<mr::row_batch<keyed>> batches) {
    for (std::size_t count = 0;;) {
        std::optional<mr::row_batch<keyed>> each;
        try {
            each = co_await mr::with_timeout(1us, batches.next());
        } catch (const mr::timed_out&) {
            continue;
        }
        if (!each) co_return count;
        count += each->rows.size();
    }
}

} // namespace

TEST_CASE("each member type is read from the text that other programs write for it") {
    constexpr sys_days march{std::chrono::year{2024} / 3 / 1};
    CHECK(member_from<std::int8_t>("-128") == -128);
    CHECK(member_from<std::uint32_t>("4294967295") == 4294967295U);
    CHECK(member_from<unsigned long long>("18446744073709551615") == ~0ULL);
    CHECK(member_from<float>("0.1") == 0.1F);
    CHECK(member_from<test::severity>("\"debug\"") == test::severity::debug);
    CHECK(member_from<std::byte>("7") == std::byte{7});
    CHECK(member_from<sys_days>("\"2024-03-01\"") == march);
    CHECK(member_from<std::chrono::year_month_day>("\"2024-03-01\"") == march);
    CHECK(member_from<std::chrono::sys_seconds>("\"2024-03-01T02:00:07+02:00\"") == march + 7s);
    CHECK(member_from<mr::timestamp_ns>("\"2024-03-01T00:00:00.000000001Z\"") == march + 1ns);
    CHECK(member_from<std::chrono::milliseconds>("250") == 250ms);
    CHECK(member_from<std::chrono::duration<double>>("0.25") == 250ms);
    CHECK(member_from<std::chrono::microseconds>("250") == 250us);
    CHECK(member_from<mr::time_of_day>("\"09:30:00\"") == 9h + 30min);
    CHECK((member_from<std::filesystem::path>("\"a/\\u00e9\"") == std::filesystem::path{u8"a/\u00e9"}));
    CHECK(member_from<std::array<int, 2>>("[1,2]") == std::array{1, 2});
    CHECK(member_from<std::optional<test::version>>("\"v12\"") == test::version{12});
    using lists = std::map<std::string, std::vector<int>>;
    CHECK(member_from<lists>(R"({"a":[1],"\u0062":[],"a":[2,3]})") == lists{{"a", {2, 3}}, {"b", {}}});
}

TEST_CASE("an absent key leaves its member's default, and a null does not") {
    test::with_each_kernel([] {
        const auto rows = test::structs_from<settings>("{\"id\":1}\n{\"proxy\":{\"port\":1}}\n"
                                                       "{\"retries\":null,\"codes\":null,\"proxy\":{\"host\":null}}\n");
        CHECK(rows == std::vector<settings>{{1}, {0, 3, {404}, {"proxy", 1}}, {0, {}, {}, {"", 3128}}});
    });
}

TEST_CASE("required makes an absent key a bad value") {
    mr::table_options options;
    options.required = {"proxy.port"};
    const auto read = [&] { test::structs_from<settings>("{\"proxy\":{}}\n", options); };
    CHECK_THAT(test::message_of<mr::parse_error>(read), test::contains("\"proxy.port\" is null or missing"));
}

TEST_CASE("only an optional member may lack its column, in one file or in one of many") {
    const auto shape =
        mr::members(mr::column_member{"id", &settings::id}, mr::column_member{"retries", &settings::retries});
    CHECK(test::structs_from<settings>("id,other\n1,2\n", {}, shape) == std::vector<settings>{{1}});
    CHECK_THAT(test::message_of<mr::parse_error>([&] { test::structs_from<settings>("di,retries\n1,2\n", {}, shape); }),
               test::contains("no single column is named \"id\"; the columns are \"di\", \"retries\""));

    const test::temporary_file with{"retries,id\n,1\n5,2\n"};
    const test::temporary_file without{"id\n3\n"};
    const auto rows = test::context().block_on(
        mr::read_rows<settings>(mr::source::files(std::vector{with.path, without.path}), shape));
    CHECK(rows == std::vector<settings>{{1, {}}, {2, 5}, {3, 3}});
}

TEST_CASE("members may come from base classes, and from the path column") {
    const test::temporary_file file{"port,key,host\n443,9,example\n"};
    mr::table_options options;
    options.path_column = "file";
    const auto shape =
        mr::members(mr::column_member{"key", &keyed::key}, mr::column_member{"file", &named_endpoint::file},
                    mr::column_member{"port", &endpoint::port});
    const auto listed = test::context().block_on(mr::read_rows<named_endpoint>(file.path, options, shape));
    CHECK(std::tuple{listed.at(0).key, listed[0].port, listed[0].file} == std::tuple{9, 443, file.path.string()});
    const auto described = test::context().block_on(mr::read_rows<named_endpoint>(file.path));
    CHECK(std::tuple{described.at(0).key, described[0].port, described[0].host} == std::tuple{9, 443, "example"});
}

TEST_CASE("a described struct that holds itself is refused") {
    CHECK_THAT(test::message_of<mr::usage_error>([] { test::structs_from<branch>("{}\n"); }),
               test::contains("\"twigs\""));
}

TEST_CASE("read_rows keeps every row in order, whether or not the first rows predict their number") {
    const auto [first_padding, last_padding] = GENERATE(table<std::size_t, std::size_t>({{0, 0}, {200, 0}, {0, 20}}));
    constexpr std::int64_t count = 6000;
    std::string input = "key,padding\n";
    for (std::int64_t row = 0; row < count; ++row)
        input += std::to_string(row) + ',' + std::string(row < 200 ? first_padding : last_padding, 'x') + '\n';
    mr::table_options options;
    options.chunk_bytes = 1024;
    options.max_rows = GENERATE(false, true) ? 1234 : mr::unlimited;
    for (mr::source from : {test::text(input), test::trickle(input, 999)}) {
        const auto rows = test::context().block_on(mr::read_rows<keyed>(std::move(from), options));
        const auto expected = std::views::iota(std::int64_t{0}, options.max_rows == mr::unlimited ? count : 1234);
        REQUIRE(rows.size() == expected.size());
        CHECK(std::ranges::equal(rows, expected, {}, &keyed::key));
    }
}

TEST_CASE("read_rows goes back where read_table does") {
    // The key "KEY" stands in for "key" only in a file that never has the key itself.
    const auto rows = test::structs_from<keyed>(test::repeat("{\"KEY\":1}\n", 40'000) + "{\"key\":2}\n");
    REQUIRE(rows.size() == 40'001);
    CHECK((rows.front().key == 0 && rows.back().key == 2));
}

TEST_CASE("a stream of structs can be closed half-way") {
    mr::table_options options;
    options.chunk_bytes = 1024;
    const std::size_t count = test::context().block_on(
        count_first_batch(mr::read_row_batches<keyed>(test::text("key\n" + test::repeat("1\n", 50'000)), options)));
    CHECK((count > 0 && count < 50'000));
}

TEST_CASE("a stream of structs goes on where it was after a timeout") {
    auto batches = mr::read_row_batches<keyed>(test::text("key\n" + test::repeat("1\n", 20'000)));
    const std::size_t count = test::context().block_on(count_despite_cancels(std::move(batches)));
    CHECK(count == 20'000);
}

TEST_CASE("a time with an offset and a time without one may fill the same member") {
    using times = std::vector<test::holding<mr::timestamp>>;
    const mr::column_member member{"v", &times::value_type::v};
    const char* input = GENERATE("v\n1970-01-01T02:00:01+02:00\n1970-01-01T00:00:02\n",
                                 "{\"v\":\"1970-01-01T02:00:01+02:00\"}\n{\"v\":\"1970-01-01T00:00:02\"}\n");
    CHECK(test::structs_from<times::value_type>(input, {}, member) == times{{mr::timestamp{1s}}, {mr::timestamp{2s}}});
}

TEST_CASE("parse_as reads dates and times as the readers do") {
    constexpr sys_days march{std::chrono::year{2024} / 3 / 1};
    CHECK(mr::parse_as<mr::date>("2024-03-01") == march);
    CHECK(mr::parse_as<mr::date>("01/03/2024", "%d/%m/%Y") == march);
    CHECK(mr::parse_as<mr::timestamp>("01/Mar/2024:00:00:05 -0100", "%d/%b/%Y:%H:%M:%S %z") == march + 1h + 5s);
    CHECK(mr::parse_as<mr::timestamp_ns>("2024-03-01 00:00:00.000000001") == march + 1ns);
    CHECK_FALSE(mr::parse_as<mr::timestamp>("2024-03-01 00:00:00.000000001"));
    CHECK_FALSE(mr::parse_as<mr::date>("2023-02-29"));
    CHECK_THROWS_AS(mr::parse_as<mr::date>("1", "%q"), mr::usage_error);
}

TEST_CASE("a decimal member takes its scale from the schema, and says so where that is missing") {
    using amount = test::holding<mr::decimal>;
    const mr::column_member member{"v", &amount::v};
    mr::table_options options;
    CHECK_THROWS_WITH(test::structs_from<amount>("v\n12.5\n", options, member), test::contains("decimal(10,2)"));
    options.schema = mr::schema::from_string("v:decimal(10,2)");
    const std::vector<amount> expected{{{1250, 0}}, {{~std::uint64_t{0}, -1}}};
    CHECK(test::structs_from<amount>("v\n12.5\n-0.01\n", options, member) == expected);
    CHECK(test::structs_from<amount>("{\"v\":12.5}\n{\"v\":\"-0.01\"}\n", options, member) == expected);
}

TEST_CASE("a string member has exactly its text, at every length around what a string holds in itself") {
    using word = test::holding<std::string>;
    std::string input = "k,v\n";
    std::vector<word> expected;
    for (std::size_t length = 40; length-- != 0;) {
        expected.push_back({std::string(length, static_cast<char>('a' + length % 26))});
        input += "1,\"" + expected.back().v + "\"\n";
    }
    mr::table_options options;
    options.schema = mr::schema::from_string(GENERATE("v:string", "v:category"));
    const std::vector<word> rows = test::structs_from<word>(input, options, mr::column_member{"v", &word::v});
    CHECK(rows == expected);
    CHECK(std::ranges::all_of(rows, [](const word& row) { return std::strlen(row.v.c_str()) == row.v.size(); }));
}
