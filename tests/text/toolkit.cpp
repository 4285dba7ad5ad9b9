#include "support/allocations.hpp"
#include "support/support.hpp"

namespace {

using words = std::vector<std::string>;

words collect(auto fields) {
    words all;
    for (const auto field : fields) all.emplace_back(field);
    return all;
}

template <class T>
void check_limits() {
    using limits = std::numeric_limits<T>;
    CHECK(mr::parse_as<T>(std::to_string(limits::max())) == limits::max());
    CHECK(mr::parse_as<T>(std::to_string(limits::min())) == limits::min());
    for (std::string beyond : {std::to_string(limits::max()), std::to_string(limits::min())}) {
        beyond = beyond == "0" ? "-1" : beyond.replace(beyond.size() - 1, 1, 1, char(beyond.back() + 1));
        CHECK_FALSE(mr::parse_as<T>(beyond));
    }
}

std::string decoded(std::string_view text, std::size_t step) {
    mr::base64_decoder decoder;
    std::vector<std::byte> bytes;
    for (std::size_t at = 0; at < text.size(); at += step) decoder.decode(text.substr(at, step), bytes);
    decoder.finish();
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string encoded(std::string_view bytes, std::size_t step, mr::base64_lines lines = mr::base64_lines::none) {
    mr::base64_encoder encoder{lines};
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += step)
        encoder.encode(std::as_bytes(std::span{bytes.substr(at, step)}), text);
    encoder.finish(text);
    return text;
}

} // namespace

TEST_CASE("split takes each kind of delimiter, and keeps or drops empty fields") {
    CHECK(collect(mr::split(",a,,b,", ',')) == words{"", "a", "", "b", ""});
    CHECK(collect(mr::split(",a,,b,", ',', mr::empty_fields::drop)) == words{"a", "b"});
    CHECK(collect(mr::split("", ',')) == words{""});
    CHECK(collect(mr::split("a::b:::c", "::")) == words{"a", "b", ":c"});
    CHECK(collect(mr::split("a;b|c", mr::any_of{";|"})) == words{"a", "b", "c"});
    CHECK(collect(mr::split(" \ta  b\r\n")) == words{"a", "b"});
    CHECK(collect(mr::split(" ")).empty());
    CHECK_THROWS_AS(mr::split("a", ""), mr::usage_error);
    CHECK(mr::strip(" \ta b\n") == "a b");
    CHECK(mr::strip_left("xxax", "x") == "ax");
    CHECK(mr::strip_right("xxx", "x").empty());
}

TEST_CASE("splitting at a character undoes joining, for fields of any length") {
    test::random random{1};
    std::vector<mr::slice> reused;
    for (int turn = 0; turn < 2000; ++turn) {
        words fields(1 + random.below(12));
        mr::buffer joined;
        for (std::string& field : fields) {
            field = random.digits(random.below(random.one_in(5) ? 90 : 9)) + random.pick({"", "\x89", "\x08"});
            joined.append((&field == fields.data() ? "" : "\t") + field);
        }
        mr::split_into(reused, joined.slice_at(0, joined.size()), '\t');
        REQUIRE(collect(reused) == fields);
        REQUIRE(collect(mr::split(joined.slice_at(0, joined.size()), '\t')) == fields);
    }
}

TEST_CASE("parse_as wants the whole field, and refuses an integer that does not fit") {
    std::apply([](auto... zero) { (check_limits<decltype(zero)>(), ...); },
               std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                          std::int64_t, std::uint64_t>{});
    for (const char* bad : {"", "-", "+", "+-1", " 1", "1 ", "1x", "0x1", "1,5", "--1", "nan(1)"}) {
        CAPTURE(bad);
        CHECK_FALSE((mr::parse_as<int>(bad) || mr::parse_as<double>(bad) || mr::parse_as<bool>(bad)));
        CHECK_FALSE((mr::is_integer(bad) || mr::is_number(bad)));
    }
    CHECK(mr::parse_as<int>("+007") == 7);
    CHECK(mr::parse_as<float>("-1.5E+2") == -150.0F);
    CHECK(mr::parse_as<bool>("FALSE") == false);
    CHECK((mr::is_integer(test::repeat("9", 40)) && !mr::is_integer("1.0") && mr::is_number("1.0")));
}

TEST_CASE("parse_hex gives the bits in either byte order") {
    CHECK(mr::parse_hex<float>("3F800000") == 1.0F);
    CHECK(mr::parse_hex<float>("0000803f", std::endian::little) == 1.0F);
    CHECK(mr::parse_hex<double>("0xC004000000000000") == -2.5);
    CHECK(mr::parse_hex<std::int8_t>("ff") == -1);
    CHECK(mr::parse_hex<int>("3412", std::endian::little) == 0x1234);
    for (const char* bad : {"", "0x", "100", "-1", "g", " 1"}) CHECK_FALSE(mr::parse_hex<std::uint8_t>(bad));
    CHECK((mr::is_hex("0x00fF") && !mr::is_hex("0x") && !mr::is_hex("fg")));
}

TEST_CASE("Base64 gives the vectors of RFC 4648, wherever the input is cut") {
    const words texts{"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    const std::size_t step = GENERATE(1U, 2U, 3U, 5U, 100U);
    for (std::size_t size = 0; size < texts.size(); ++size) {
        CHECK(encoded(std::string_view{"foobar", size}, step) == texts[size]);
        CHECK(decoded(texts[size], step) == std::string_view{"foobar", size});
    }
    const std::string bytes = test::repeat("\xFB\xFF\xBF", 38) + "f";
    const std::string line = test::repeat("+/+/", 19) + "\r\n";
    CHECK(encoded(bytes, step, mr::base64_lines::mime) == line + line + "Zg==");
    CHECK(decoded(line + line + " Zg=\t=\n", step) == bytes);
}

TEST_CASE("the Base64 decoder gives the position of a stray character and of bad padding") {
    const auto [text, offset] = GENERATE(table<const char*, int>({{"Zm9v\nZm*v", 7},
                                                                  {"Zm9v\xC3\xA9xx", 4},
                                                                  {"Z===", 1},
                                                                  {"Zg=x", 3},
                                                                  {"Zg===", 4},
                                                                  {"Zg==Zg==", 4},
                                                                  {"Zh==", 2},
                                                                  {"Zm9vZg", 6}}));
    const std::string_view bad = text;
    const std::size_t step = GENERATE(1U, 100U);
    CHECK(test::mentions(test::message_of<mr::parse_error>([&] { decoded(bad, step); }),
                         "offset " + std::to_string(offset) + ':'));
}

TEST_CASE("natural order goes by the value of numbers") {
    const words sorted{
        "", "1", "a", "a01", "a1", "a1b", "a2", "a10", "a" + test::repeat("9", 30), "a1" + test::repeat("0", 30), "b"};
    for (std::size_t x = 0; x < sorted.size(); ++x) {
        for (std::size_t y = 0; y < sorted.size(); ++y) CHECK(mr::natural_less{}(sorted[x], sorted[y]) == (x < y));
    }
    using path = std::filesystem::path;
    CHECK(mr::natural_less{}(path{"d2/file10"}, path{"d10/file2"}));
    CHECK(mr::natural_less{}(path{"d/z"}, path{"d-1/a"}));
}

TEST_CASE("the text functions allocate nothing") {
    const std::string line = " 12.5, 0x1F ,Zm9v" + std::string(100, ' ');
    std::vector<std::string_view> fields(3);
    std::vector<std::byte> bytes;
    bytes.reserve(100);
    mr::base64_decoder decoder;
    const test::allocations watch;
    mr::split_into(fields, line, ',');
    const double sum = *mr::parse_as<double>(*mr::split(fields[0]).begin()) + *mr::parse_hex<int>(mr::strip(fields[1]));
    decoder.decode(fields[2], bytes);
    const std::size_t count = watch.count();
    CHECK(count == 0);
    CHECK(sum + static_cast<double>(bytes.size()) == 46.5);
}
