#include "structs/support.hpp"

namespace {

struct buyer {
    std::int32_t id = 0;
    std::string name;
    bool operator==(const buyer&) const = default;
};

struct order_line {
    double price = 0;
    std::optional<mr::date> due;
    bool operator==(const order_line&) const = default;
};

struct order {
    long long id = 0;
    std::optional<buyer> by;
    std::vector<order_line> lines;
    std::vector<std::vector<bool>> marks;
    std::string city;
    bool operator==(const order&) const = default;
};

std::vector<order> read_orders(std::string input) {
    return test::context().block_on(
        mr::read_rows<order>(test::text(std::move(input)), mr::column_member{"id", &order::id},
                             mr::column_member{"by", &order::by, mr::column_member{"id", &buyer::id},
                                               mr::column_member{"name", &buyer::name}},
                             mr::column_member{"lines", &order::lines, mr::column_member{"price", &order_line::price},
                                               mr::column_member{"due", &order_line::due}},
                             mr::column_member{"marks", &order::marks}, mr::column_member{"to.city", &order::city}));
}

static_assert(mr::row_member<std::vector<std::optional<std::string>>>);
static_assert(!mr::row_member<std::vector<std::string_view>> && !mr::row_member<buyer>);

} // namespace

TEST_CASE("read_rows fills vectors and nested structs") {
    const auto orders =
        read_orders(R"({"id":9223372036854775807,"by":{"name":"Ada","id":7,"more":1},"marks":[[true],[]],)"
                    R"("lines":[{"price":2},{"price":0.5,"due":"1970-01-03"}],"to":{"city":"Graz"}})"
                    "\n{\"id\":2}\n");
    const order first{
        9223372036854775807, buyer{7, "Ada"}, {{2, {}}, {0.5, mr::date{std::chrono::days{2}}}}, {{true}, {}}, "Graz"};
    CHECK(orders == std::vector<order>{first, {2, {}, {}, {}, {}}});
}

TEST_CASE("read_rows refuses a null that a nested member cannot hold") {
    const auto [members, path] = GENERATE(table<const char*, const char*>({
        {R"("by":{"id":null})", R"("by.id")"},
        {R"("lines":[{"price":null}])", R"("lines[0].price")"},
        {R"("lines":[null])", R"("lines[0]")"},
        {R"("marks":[[null]])", R"("marks[0][0]")"},
    }));
    const std::string input = std::string{"{\"id\":1,"} + members + '}';
    CHECK(test::mentions(test::message_of<mr::parse_error>([&] { read_orders(input); }), path));
}

TEST_CASE("the cells of CSV fill and refuse nested members in the same way") {
    const auto csv = [](const std::string& by, const std::string& marks) {
        return "id,by,lines,marks,to.city\n1," + by + R"(,"[{""price"":2}]",)" + marks + ",Graz\n";
    };
    CHECK(read_orders(csv(R"("{""id"":7}")", "[[true]]")) ==
          std::vector<order>{{1, buyer{7, ""}, {{2, {}}}, {{true}}, "Graz"}});
    CHECK(read_orders(csv("", "")) == std::vector<order>{{1, {}, {{2, {}}}, {}, "Graz"}});
    CHECK_THROWS_AS(read_orders(csv(R"("{""id"":null}")", "[]")), mr::parse_error);
    CHECK_THROWS_AS(read_orders(csv("", "[[null]]")), mr::parse_error);
}
