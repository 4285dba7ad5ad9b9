#include "jsonl/support.hpp"

namespace {

mr::table_options choosing_members(std::vector<std::string> columns) {
    mr::table_options options;
    options.columns = std::move(columns);
    return options;
}

const std::string two_users = R"({"n":1,"user":{"id":7,"home":{"city":"Oslo"}},"other":true})"
                              "\n"
                              R"({"n":2,"user":null})"
                              "\n";

} // namespace

TEST_CASE("a pattern in columns gives each member of an object, in the pattern's place") {
    const mr::table_options options = choosing_members({"user.*", "n"});
    for (const test::outcome& seen : {test::json_table(two_users, options), test::json_stream(two_users, options)}) {
        CHECK(seen.types == "user.id:int64,user.home:struct<city:string>,n:int64");
        CHECK(seen.values == test::rows{{"7", "{city:Oslo}", "1"}, {"<null>", "<null>", "2"}});
    }
    CHECK(test::json_table(two_users, choosing_members({"user.home.*"})).types == "user.home.city:string");
    CHECK(test::json_table(two_users, choosing_members({"user.*", "user.id"})).types ==
          "user.home:struct<city:string>,user.id:int64");
    CHECK(test::json_table(R"({"u.*":1,"u":{"a":2}})", choosing_members({"u.*"})).values == test::rows{{"1"}});
    CHECK(test::mentions(test::json_table(two_users, choosing_members({"usr.*"})).error, "no row has that key"));
}

TEST_CASE("a pattern in columns gives a member that comes late, or in another file, and takes types by path") {
    const std::string early = R"({"user":{"id":1}})";
    const std::string late = R"({"user":{"late":"x"}})";
    mr::table_options options = choosing_members({"user.*"});
    options.schema = mr::schema::from_string("user.id:int32");
    const mr::source two_files = mr::source::joined({test::text(early), test::text(late)});
    for (const test::outcome& seen : {test::json_table(test::past_json_sample(early) + late, options),
                                      test::table_of(two_files, options), test::batches_of(two_files, options)}) {
        CHECK(seen.types == "user.id:int32,user.late:string");
        CHECK(seen.values.at(seen.values.size() - 1) == std::vector<std::string>{"<null>", "x"});
    }
}

TEST_CASE("a pattern in columns gives the columns of a header that start with it") {
    const mr::source flat = test::text("user.id,n,username,user.name\n7,1,x,Ada\n");
    CHECK(test::table_of(flat, choosing_members({"n", "user.*"})).values == test::rows{{"1", "7", "Ada"}});
    CHECK(test::table_of(flat, choosing_members({"user.*", "user.id"})).values == test::rows{{"Ada", "7"}});
    CHECK(test::mentions(test::table_of(flat, choosing_members({"usr.*"})).error, "no single column"));
    const mr::source two_files = mr::source::joined({flat, test::text("user.age\n30\n")});
    CHECK(test::batches_of(two_files, choosing_members({"user.*"})).types ==
          "user.id:int64,user.name:string,user.age:int64");

    mr::table_options nested = choosing_members({"u.*"});
    nested.schema = mr::schema::from_string("u:struct<a:int64>");
    CHECK(test::table_of(test::text("n,u\n1,\"{\"\"a\"\":5}\"\n"), nested).types == "u.a:int64");
}

TEST_CASE("a pattern in columns holds in a fold, and with a plan") {
    const mr::table_options options = choosing_members({"user.*"});
    const auto add = [](std::int64_t& sum, const mr::batch& rows) {
        sum += rows.column("user.id").raw_values<std::int64_t>()[0];
    };
    const auto merge = [](std::int64_t& sum, std::int64_t part) { sum += part; };
    CHECK(test::context().block_on(mr::fold<mr::batch>(test::text(two_users), std::int64_t{0}, add, merge, options)) ==
          7);

    const std::string types = "user.id:int64,user.home:struct<city:string>";
    mr::table_options planned;
    planned.plan = test::context().block_on(mr::inspect(test::text(two_users), options));
    CHECK(planned.plan->schema().to_string() == types);
    CHECK(test::json_table(two_users, planned).types == types);
    planned = options;
    planned.plan = test::context().block_on(mr::inspect(test::text(two_users)));
    CHECK(test::json_table(two_users, planned).types == types);
}
