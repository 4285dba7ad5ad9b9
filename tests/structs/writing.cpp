#include "structs/support.hpp"

#include <list>

namespace {

struct visit {
    std::int64_t user_id = 0;
    std::string user_name;
    std::chrono::sys_seconds at;
    test::severity level = test::severity::info;
    std::map<std::string, std::vector<std::string>> headers;
};

const auto visit_shape =
    mr::members(mr::column_member{"user.id", &visit::user_id}, mr::column_member{"at", &visit::at},
                mr::column_member{"user.name", &visit::user_name}, mr::column_member{"level", &visit::level},
                mr::column_member{"headers", &visit::headers});

const mr::column_member visitor{"id", &visit::user_id};

} // namespace

TEST_CASE("writing is the reverse of reading: a path is nested in JSON, and a time keeps its zone") {
    const std::string json = R"({"user":{"id":7,"name":"Ada"},"at":"2024-03-01T21:30:00Z","level":"error",)"
                             R"("headers":{"a\"":["x","y"],"b":[]}})"
                             "\n";
    const std::vector<visit> visits = test::structs_from<visit>(json, {}, visit_shape);
    CHECK(test::text_of_rows(visits, test::as_jsonl(), visit_shape) == json);
    CHECK(test::text_of_rows(visits, {}, visit_shape) ==
          "user.id,at,user.name,level,headers\n"
          R"(7,2024-03-01T21:30:00Z,Ada,error,"{""a\"""":[""x"",""y""],""b"":[]}")"
          "\n");
    CHECK(test::text_of_rows(visits, {}, mr::schema::from_string("at:timestamp"),
                             mr::column_member{"at", &visit::at}) == "at\n2024-03-01T21:30:00\n");
}

TEST_CASE("a path stays one key beside a member that has its first name") {
    const std::vector<visit> visits{{7, "Ada", {}, {}, {}}};
    CHECK(test::text_of_rows(visits, test::as_jsonl(), mr::column_member{"a.b.c", &visit::user_id},
                             mr::column_member{"a.b", &visit::user_name}) == "{\"a\":{\"b.c\":7,\"b\":\"Ada\"}}\n");
}

TEST_CASE("a value that cannot be written names its row and member, and a stream gets the rows before it") {
    std::vector<visit> visits(9000);
    std::string expected;
    SECTION("text") {
        visits[8000].user_name = "caf\xE9";
        expected = R"(member "user.name": "caf\xE9" is not valid UTF-8)";
    }
    SECTION("inside a map") {
        visits[8000].headers["k"] = {"", "\xFF"};
        expected = "member \"headers.k[1]\"";
    }
    SECTION("an enum") {
        visits[8000].level = static_cast<test::severity>(-5);
        expected = "member \"level\": no enumerator has the value -5";
    }
    visits.back().user_name = "\xFF";
    std::string out;
    const auto write = [&] {
        test::context().block_on(
            mr::write_rows(mr::sink::stream(test::collector{&out}), visits, test::as_jsonl(), visit_shape));
    };
    CHECK_THAT(test::message_of<mr::usage_error>(write), test::contains("row 8001 (index 8000), " + expected));
    CHECK(std::ranges::count(out, '\n') == 8000);
}

TEST_CASE("write_rows takes any range of structs") {
    std::list<visit> listed(3);
    listed.back().user_id = 2;
    CHECK(test::text_of_rows(listed, {}, visitor) == "id\n0\n0\n2\n");
    CHECK(test::text_of_rows(listed | std::views::filter(&visit::user_id), {}, visitor) == "id\n2\n");
    CHECK(test::text_of_rows(std::list<visit>{listed}, {}, visitor) == "id\n0\n0\n2\n");
    std::array<visit, 1> one{};
    CHECK(test::text_of_rows(mr::moved(one), {}, visitor) == "id\n0\n");
}
