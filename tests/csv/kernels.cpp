#include "csv/any_grammar.hpp"
#include "formats/csv/scan/stitcher.hpp"
#include "formats/csv/scan/undouble.hpp"
#include "support/support.hpp"
#include "text/utf8.hpp"

using namespace mr::detail;

namespace {

auto simple_grammar(test::random& random) {
    mr::table_options options;
    options.quoting = static_cast<mr::quoting>(random.below(4));
    options.trim = random.one_in(2);
    return rules_for(options, {}).grammar;
}

std::string untidy_text(test::random& random) {
    std::string text;
    const std::size_t plain = random.below(12);
    for (std::size_t parts = random.below(300); parts != 0; --parts) {
        text += random.below(plain + 1) != 0 ? "x" : random.pick({"\"",  "\"", "\"\"", ",",    ",\"",  "\",", "'",
                                                                  "','", "\n", "\r",   "\r\n", " ",    ", ",  "\t",
                                                                  "\\",  "\\", "\\N",  "\\.",  "\\1",  "|",   "||",
                                                                  "|||", "|,", "→",    "\n#",  "\n##", "é"});
        if (random.one_in(200)) text.append(70, " |\\"[random.below(3)]);
    }
    return text;
}

/// Long enough for the loop that takes only such text, with something now and then that ends it.
std::string mostly_tidy_text(test::random& random) {
    std::string text;
    const bool has_quotes = !random.one_in(3);
    for (std::size_t fields = 100 + random.below(2000); fields != 0; --fields) {
        text += has_quotes && random.one_in(2) ? random.pick({"\"\"", "\"a,\n\"", "\"\"\"\"", "\"é \"\"b\"\" c\""})
                                               : random.pick({"", "1", "xyz xyz"});
        if (random.one_in(400)) text += random.pick({"\r", "\"", " ", ", \"a\"", "x"});
        text += random.pick({",", ",", "\n"});
    }
    return text;
}

} // namespace

TEST_CASE("each scanner kernel agrees with the reference, wherever it is stopped and resumed") {
    for (unsigned seed = 0; seed < 1500; ++seed) {
        test::random random{seed};
        const auto grammar = seed % 3 == 0 ? simple_grammar(random) : test::any_rules(random).grammar;
        std::string text(padding, '\n');
        text += seed % 15 == 0 ? mostly_tidy_text(random) : untidy_text(random);
        const auto end = static_cast<std::uint32_t>(text.size());
        text += test::repeat("\",\xFF\n", padding / 4);
        CAPTURE(seed);

        std::vector<std::uint32_t> expected(text.size());
        scan_progress reference;
        expected.resize(scan_scalar(grammar, text.data(), padding, end, reference, expected.data()) - expected.data());
        test::with_each_kernel([&] {
            std::vector<std::uint32_t> ends(text.size());
            scan_progress progress;
            std::uint32_t* out = ends.data();
            for (std::uint32_t at = padding, next = 0; at < end; at = next) {
                next = std::min(end, at + static_cast<std::uint32_t>(random.below(seed % 15 == 0  ? 9000
                                                                                  : seed % 2 == 0 ? 10
                                                                                                  : 300)));
                out = scan(grammar, text.data(), at, next, progress, out);
            }
            ends.resize(out - ends.data());
            REQUIRE(ends == expected);
            REQUIRE(progress == reference);
        });
    }
}

TEST_CASE("each kernel makes the same plain copy as the reference") {
    for (unsigned seed = 0; seed < 1000; ++seed) {
        test::random random{seed};
        text_rules rules = test::any_rules(random);
        rules.grammar.comment.clear(); // What is copied of a comment is never read.
        indexed_text text{0, 0};
        text.append(untidy_text(random) + '\n');
        text.scan(rules.grammar);
        CAPTURE(seed, text.view());

        std::optional<std::tuple<std::string, std::vector<std::uint32_t>, unsigned, bool>> first;
        test::with_each_kernel([&] {
            const plain_copy copy{text, rules.grammar, rules.null_words};
            const std::tuple found{std::string{copy.cells.view()},
                                   std::vector(copy.cells.ends().begin(), copy.cells.ends().end()),
                                   copy.cells.progress().seen, copy.has_faults};
            if (!first) first = found;
            REQUIRE(std::get<0>(found) == std::get<0>(*first));
            REQUIRE((found == *first));
        });
    }
}

TEST_CASE("each kernel undoubles quotes in place, and leaves the other fields alone") {
    for (unsigned seed = 0; seed < 200; ++seed) {
        test::random random{seed};
        std::vector<std::string> fields(20);
        std::string written;
        for (std::string& field : fields) {
            const bool quoted = !random.one_in(4);
            if (!quoted) field = random.pick({"", "x", "x\"\""});
            const std::size_t plain = random.below(8);
            for (std::size_t size = quoted ? random.below(70) / (1 + random.below(9)) : 0; size != 0; --size)
                field += random.below(plain + 1) == 0 ? "\"" : random.pick({"a", ",", "\xFF"});
            if (quoted) written += '"';
            for (const char byte : field) written.append(quoted && byte == '"' ? 2 : 1, byte);
            written += quoted ? "\"," : ",";
        }
        CAPTURE(seed, written);
        test::with_each_kernel([&] {
            indexed_text text{0, 0};
            text.append(written);
            text.scan({',', mr::quoting::standard});
            active_undouble_kernel()(text);
            std::vector<std::string> found;
            for (const std::uint32_t& end : text.ends())
                found.emplace_back(field_at(text.base(), &end, field_marks::quotes));
            REQUIRE(found == fields);
        });
    }
}

TEST_CASE("each UTF-8 kernel finds the first invalid byte at any position") {
    // The boundaries of Unicode's table 3-7, from just outside and from just inside.
    const std::string invalid =
        GENERATE("\x80", "\xBF", "\xC0\x80", "\xC1\xBF", "\xC2", "\xE0\x9F\xBF", "\xE1\x80", "\xED\xA0\x80",
                 "\xF0\x8F\xBF\xBF", "\xF0\x90\x80", "\xF4\x90\x80\x80", "\xF5\x80\x80\x80", "\xFF");
    const std::array<const char*, 9> valid{"a",
                                           "\xC2\x80",
                                           "\xDF\xBF",
                                           "\xE0\xA0\x80",
                                           "\xED\x9F\xBF",
                                           "\xEE\x80\x80",
                                           "\xF0\x90\x80\x80",
                                           "\xF4\x8F\xBF\xBF",
                                           "\x7F"};
    test::with_each_kernel([&] {
        test::random random{7};
        for (std::string before; before.size() < 300; before += valid[random.below(valid.size())]) {
            CAPTURE(before.size());
            REQUIRE(find_invalid_utf8(before) == std::string::npos);
            REQUIRE(find_invalid_utf8(before + invalid) == before.size());
            REQUIRE(find_invalid_utf8((before + invalid).append(100, 'z')) == before.size());
            if (active_instruction_set() != instruction_set::scalar)
                REQUIRE(valid_utf8_prefix(before) + 68 >= before.size());
        }
    });
}

TEST_CASE("guesses are nearly always right, with quoted line ends or with stray quotes") {
    const std::string row = GENERATE("1,\"some\ntext, \"\"more\"\"\nand more\",2\n", "1,6\" nail,size 7\",2\n");
    const std::string text = test::repeat(row, 2000);
    const text_rules rules{{',', mr::quoting::standard, {}, {}, false}, {}, 1000, 0};
    stitcher stitching{rules, {}};
    std::size_t records = 0;
    for (std::size_t at = 0; at < text.size(); at += 499) {
        scanned_chunk piece;
        piece.text = indexed_text{128, 499};
        piece.text.append(std::string_view{text}.substr(at, 499));
        stitching.scan_from_guess(piece);
        records += stitching.stitch(std::move(piece)).text.progress().record_ends;
    }
    CHECK(records == 2000);
    CHECK(stitching.repairs() <= 1);
}
