#include "sources/folder.hpp"

using test::mentions;

TEST_CASE("folders named key=value under the one that was named become the last columns") {
    const test::source_folder folder;
    const bool is_json = GENERATE(false, true);
    const auto write = [&](const std::string& path, const char* csv, const char* json) {
        folder.write("run=7/" + path + (is_json ? "/part.jsonl" : "/part.csv"), is_json ? json : csv);
    };
    write("day=2024-01-31/land=a%2Fb/rate=1", "qty\n1\n", "{\"qty\":1}\n");
    write("day=2024-02-01/land=007/rate=2.5", "qty\n2\n", "{\"qty\":2}\n");
    write("day=__HIVE_DEFAULT_PARTITION__/land=50%/rate=3", "qty,memo\n3,x\n", "{\"qty\":3,\"memo\":\"x\"}\n");
    const test::rows expected{{"1", "<null>", "2024-01-31", "a/b", "1"},
                              {"2", "<null>", "2024-02-01", "007", "2.5"},
                              {"3", "x", "<null>", "50%", "3"}};
    const mr::source pattern = mr::source::glob(folder.at("run=7/day=*/**/part.*"));
    for (const auto& seen :
         {test::table_of(folder.at("run=7")), test::batches_of(folder.at("run=7")), test::table_of(pattern)}) {
        CAPTURE(is_json, seen.error);
        CHECK(seen.types == "qty:int64,memo:string,day:date,land:string,rate:float64");
        CHECK(seen.values == expected);
    }
    mr::table_options options;
    options.plan = mr::scan_plan::from_json(test::context().block_on(mr::inspect(folder.at("run=7"))).to_json());
    CHECK(test::batches_of(folder.at("run=7"), options).values == expected);
    CHECK(test::table_of(folder.at("run=7/day=2024-02-01/land=007"), options).values == test::rows{expected[1]});
    options = {};
    options.partitions = false;
    CHECK(test::table_of(folder.at("run=7"), options).types == "qty:int64,memo:string");
}

TEST_CASE("the options name a partition as any column") {
    const test::source_folder folder;
    const bool is_json = GENERATE(false, true);
    folder.write("year=2024/a", is_json ? "{\"qty\":1}\n" : "qty\n1\n");
    folder.write("year=2025/a", is_json ? "{\"qty\":2}\n" : "qty\n2\n");
    mr::table_options options;
    options.columns = {"year"};
    options.required = {"year"};
    CHECK(test::table_of(folder.path, options).values == test::rows{{"2024"}, {"2025"}});
    options.columns = {"qty"};
    CHECK(test::table_of(folder.path, options).types == "qty:int64");
    options.columns = {};
    options.schema = mr::schema::from_string("year:string");
    CHECK(test::batches_of(folder.path, options).types == "qty:int64,year:string");
    options.schema = mr::schema::from_string("year:bool");
    CHECK(mentions(test::table_of(folder.path, options).error, "the folder's value \"2024\""));
}

TEST_CASE("a partition that turns to text keeps its spelling, and a file's own column comes before it") {
    const test::source_folder folder;
    folder.write("a/id=1.50/x.csv", "qty\n1\n");
    folder.write("a/id=none/x.csv", "qty\n2\n");
    CHECK(test::table_of(folder.at("a")).values == test::rows{{"1", "1.50"}, {"2", "none"}});
    folder.write("b/day=2024-01-31/x.csv", "day,qty\n2024-01-31 10:00:00,1\n");
    CHECK(test::table_of(folder.at("b")).types == "day:timestamp,qty:int64");
}

TEST_CASE("files that share no column are an error that lists them") {
    const test::source_folder folder;
    folder.write("agency.csv", "agency_id,name\n1,Ferry\n");
    folder.write("routes.csv", "route_id,agency_id\n1,1\n");
    folder.write("stops.csv", "stop_id,lat\n1,2.5\n");
    for (const auto& seen : {test::table_of(folder.path), test::batches_of(folder.path)}) {
        CHECK(seen.values.empty());
        for (const char* name : {"agency.csv", "routes.csv", "stops.csv"}) CHECK(mentions(seen.error, name));
    }
    mr::table_options options;
    options.columns = {"name", "lat"};
    CHECK(test::table_of(folder.path, options).values.size() == 3);
}
