#include "support/support.hpp"

#include <millrace/parse/named_options.hpp>

namespace {

mr::table_options options_by_name(std::initializer_list<std::pair<const char*, const char*>> given) {
    mr::read_settings settings;
    for (const auto& [name, text] : given) mr::find_read_option(name).set(settings, text, name);
    return settings.options;
}

} // namespace

TEST_CASE("a mark is unset, a character or a text") {
    mr::read_options options;
    CHECK((options.delimiter == std::nullopt && options.delimiter == options.comment));
    options.delimiter = ';';
    CHECK((options.delimiter == ';' && options.delimiter == ";" && options.delimiter != ','));
    options.delimiter = "||";
    CHECK((options.delimiter.text() == "||" && options.delimiter != '|' && options.delimiter != options.comment));
    options.delimiter = {};
    CHECK_FALSE(options.delimiter.has_value());
}

TEST_CASE("options are set by name or alias") {
    const mr::table_options options = options_by_name({{"null_words", "NA"},
                                                       {"null_words", "-"},
                                                       {"delimiter", "→"},
                                                       {"dialect", "mysql"},
                                                       {"format", "jsonl"},
                                                       {"infer", "plain"},
                                                       {"column_formats", "a=b=%Y"}});
    CHECK(options.null_words == std::vector<std::string>{"NA", "-"});
    CHECK(options.delimiter.text() == "→");
    CHECK(options.dialect == mr::dialect::mysql);
    CHECK(options.format == mr::format::jsonl);
    CHECK(options.infer == mr::infer::plain);
    CHECK(options.column_formats.at("a=b") == "%Y");
}

TEST_CASE("a wrong option name suggests the right one") {
    const auto message = [](const char* name) {
        return test::message_of<mr::usage_error>([&] { mr::find_read_option(name); });
    };
    CHECK(test::mentions(message("delimeter"), "did you mean delimiter?"));
    CHECK(test::mentions(message("Skip-Rows"), "did you mean skip_rows?"));
    CHECK(test::mentions(message("usecols"), "did you mean columns?"));
    CHECK(message("zebra") == "there is no option \"zebra\"");
}
