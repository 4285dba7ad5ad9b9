#include "support/support.hpp"

#include <millrace/parse/named_options.hpp>

using test::mentions;

TEST_CASE("a text that looks like another grammar gets a hint, which works") {
    struct example {
        const char* text;
        const char* option;
        const char* as_shown;
        const char* value;
        const char* types;
    };
    const example given = GENERATE(
        example{"1\ta\\nb\n2\t\\N\n", "dialect", "postgres or mysql", "postgres", "column_1:int64,column_2:string"},
        example{"'k','v'\n1,'a'\n", "quote", "\"'\"", "'", "k:int64,v:string"},
        example{"k||v\n1||a\n", "delimiter", "'||'", "||", "k:int64,v:string"},
        example{" k     v\n 1  2.50\n10 12.25\n", "delimiter", "whitespace", "whitespace", "k:int64,v:float64"},
        example{"k,v\nm,km/h\n1,2.5\n3,4\n", "skip_after_header", "1", "1", "k:int64,v:float64"});
    CAPTURE(given.text);
    const std::string hint = std::string{"set "} + given.option + " to " + given.as_shown;
    const auto before = test::table_of(test::text(given.text));
    CHECK(std::ranges::any_of(before.notices, [&](const std::string& notice) { return mentions(notice, hint); }));

    mr::read_settings settings;
    mr::find_read_option(given.option).set(settings, given.value, given.option);
    const auto after = test::table_of(test::text(given.text), settings.options);
    CHECK(after.types == given.types);
    CHECK(after.notices.empty());
}

TEST_CASE("an escape that would drop the line breaks of a dump gets a hint") {
    mr::table_options options;
    options.escape = '\\';
    CHECK(mentions(test::table_of(test::text("k,v\n1,up\\ndown\n"), options).notices.at(0), "set dialect"));
    CHECK(test::table_of(test::text("k,v\n1,C:\\\\new\\,x\n"), options).notices.empty());
}

TEST_CASE("ordinary tables get no such hint") {
    const char* const text = GENERATE("k\tv\n1\tC:\\New\n", "created at\n2024-01-01 10:00:00\n2024-01-02 11:00:00\n",
                                      "full name\nAda King\nAlan Turing\n", "a,b\nx,y\n1,z\n2,w\n");
    for (const std::string& notice : test::table_of(test::text(text)).notices) {
        CAPTURE(text, notice);
        CHECK_FALSE(
            (mentions(notice, "dialect") || mentions(notice, "delimiter") || mentions(notice, "skip_after_header")));
    }
}
