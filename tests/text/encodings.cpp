#include "support/support.hpp"

using namespace std::string_literals;

namespace {

/// The bytes of the line `A,"x<LF>y",WORD<CRLF>`, in parts, as Python's codecs write them.
struct spelled {
    const char* encoding;
    std::string word;
    std::string stored_word;
    std::size_t unit_bytes = 1;
    bool big_endian = false;
    std::string mark = {};

    [[nodiscard]] std::string ascii(std::string_view text) const {
        std::string bytes;
        for (const char each : text)
            bytes += big_endian ? std::string(unit_bytes - 1, 0) + each : each + std::string(unit_bytes - 1, 0);
        return bytes;
    }
};

// The second byte of 表 in CP932 and of 功 in Big5 is a backslash, and that of ポ is a bar.
std::vector<spelled> spellings() {
    return {
        {"utf-16le", "上😀", "\x0A\x4E\x3D\xD8\x00\xDE"s, 2},
        {"utf-16be", "上😀", "\x4E\x0A\xD8\x3D\xDE\x00"s, 2, true},
        {"utf-16", "上😀", "\x0A\x4E\x3D\xD8\x00\xDE"s, 2, false, "\xFF\xFE"},
        {"UTF-16", "上😀", "\x4E\x0A\xD8\x3D\xDE\x00"s, 2, true, "\xFE\xFF"},
        {"utf-32le", "上😀", "\x0A\x4E\0\0\0\xF6\x01\0"s, 4},
        {"utf-32be", "上😀", "\0\0\x4E\x0A\0\x01\xF6\0"s, 4, true},
        {"utf-32", "上😀", "\0\0\x4E\x0A\0\x01\xF6\0"s, 4, true, "\0\0\xFE\xFF"s},
        {"cp932", "表ポ①", "\x95\x5C\x83\x7C\x87\x40"},
        {"shift_jis", "表ポ", "\x95\x5C\x83\x7C"},
        {"SJIS", "C:\\~①", "C:\\~\x87\x40"},
        {"shift_jis", "C:\\~①", "C:\\~\x87\x40"},
        {"euc_jp", "表", "\xC9\xBD"},
        {"latin-1", "é", "\xE9"},
        {"iso8859_15", "€", "\xA4"},
        {"Windows_1251", "я", "\xFF"},
        {"koi8_r", "я", "\xD1"},
        {"mac_roman", "é", "\x8E"},
        {"utf-8-sig", "é", "é", 1, false, "\xEF\xBB\xBF"},
        {"utf_16_be", "上", "\x4E\x0A", 2, true},
        {"euc-jp", "表ポ", "\xC9\xBD\xA5\xDD"},
        {"gbk", "中文", "\xD6\xD0\xCE\xC4"},
        {"big5", "功能", "\xA5\x5C\xAF\xE0"},
        {"euc-kr", "한글", "\xC7\xD1\xB1\xDB"},
        {"cp1252", "€é", "\x80\xE9"},
#ifndef _WIN32
        {"iso-2022-jp", "あが", "\x1B$B$\"$,\x1B(B"},
        {"iso2022_jp", "あ", "\x1B$B$\"\x1B(B"},
        {"cp1255", "ש", "\xF9"},
#endif
    };
}

} // namespace

TEST_CASE("each encoding gives the same records, wherever a chunk cuts a character") {
    for (const spelled& how : spellings()) {
        if (!test::has_encoding(how.encoding)) continue;
        const std::string line = how.ascii("A,\"x\ny\",") + how.stored_word;
        const std::string bytes = (how.mark + line).append(how.ascii("\r\n")).append(line);
        const test::rows expected(2, {"A", "x\ny", how.word});
        mr::read_options options;
        options.encoding = how.encoding;
        options.delimiter = ',';
        for (options.chunk_bytes = 0; options.chunk_bytes < 20; ++options.chunk_bytes) {
            CAPTURE(how.encoding, options.chunk_bytes);
            REQUIRE(test::records_of(test::text(bytes), options).values == expected);
            REQUIRE(test::records_of(test::trickle(bytes, 3), options).values == expected);
        }
        options.chunk_bytes = 1001;
        const auto many = test::records_of(test::text(how.mark + test::repeat(line + how.ascii("\n"), 2000)), options);
        REQUIRE((many.values == test::rows(2000, expected[0])));
    }
}

TEST_CASE("bytes that the named encoding lacks are an error with their place, after the rows before") {
    const auto [encoding, bytes] =
        GENERATE(table<const char*, std::string>({{"cp932", "a,b\nc,\x81\x20\n"},
                                                  {"cp932", "a,b\nc,\x95"},
                                                  {"utf-16le", "a\0,\0b\0\n\0c\0,\0\x00\xDC\n\0"s},
                                                  {"utf-16le", "a\0,\0b\0\n\0c\0,\0d"s}}));
    mr::read_options options;
    if (!test::has_encoding(encoding)) return;
    options.encoding = encoding;
    options.chunk_bytes = GENERATE(0U, 1U, 5U);
    const auto seen = test::records_of(test::text(bytes), options);
    CHECK(seen.values == test::rows{{"a", "b"}});
    CHECK(test::mentions(seen.error, "line 2, field 2"));
    CHECK(test::mentions(seen.error, "check encoding"));
}
