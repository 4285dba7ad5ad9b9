#include "codec/inflate.hpp"
#include "codec/parallel_inflater.hpp"
#include "source/states.hpp"
#include "sources/folder.hpp"

namespace {

std::vector<mr::compression> built_compressions() {
    std::vector<mr::compression> kinds;
    for (const auto* each :
         {&mr::detail::gzip_format, &mr::detail::zstd_format, &mr::detail::xz_format, &mr::detail::bzip2_format}) {
        if (each->make_packer != nullptr) kinds.push_back(each->kind);
    }
    return kinds;
}

/// Digits, which compress to about a half.
std::string rows_of_digits(std::size_t bytes) {
    test::random random{bytes};
    std::string text;
    while (text.size() < bytes) text += std::to_string(random.bits()) + '\n';
    return text;
}

/// What was delivered, and then the error.
[[maybe_unused]] std::pair<std::string, std::string> inflated_on(mr::context& context, const std::string& packed,
                                                                 const mr::detail::inflate_limits& limits) {
    std::string bytes;
    std::string error = test::message_of<mr::io_error>(
        [&] { context.block_on(test::drain_source(mr::source::borrow(packed), limits, 70'000, bytes)); });
    return {std::move(bytes), std::move(error)};
}

/// How much of `packed` the parallel inflater takes before it leaves the rest to the serial one.
[[maybe_unused]] mr::task<std::uint64_t> bytes_taken_in_parallel(std::string packed,
                                                                 const mr::detail::codec_format& format) {
    const mr::source stored = mr::source::borrow(packed);
    auto bytes = co_await mr::source_access::state(stored).open(test::roomy_limits);
    const auto inflater = mr::detail::parallel_inflater::make(std::move(bytes), format, test::roomy_limits);
    std::vector<std::byte> room(100'000);
    while (!inflater->has_ended()) co_await inflater->read(room);
    co_return inflater->stored_position();
}

} // namespace

TEST_CASE("compressed pieces read back as one text, from memory and from a slow stream") {
    std::string noise(200'000, '\0');
    test::random random{1};
    for (char& each : noise) each = static_cast<char>(random.bits());
    for (const mr::compression kind : built_compressions()) {
        CAPTURE(kind);
        for (const std::string& text : {std::string{}, "a\n" + noise, rows_of_digits(200'000)})
            CHECK((test::content_of(test::text(test::packed(kind, text, 70'001))) == text));
        const std::string text = rows_of_digits(2000);
        CHECK(test::content_of(test::trickle(test::packed(kind, text, 700, 9), 1), test::roomy_limits, 7) == text);
        CHECK(test::fails_with("must be from", [&] { const mr::detail::compressor refused{kind, 23}; }));
    }
}

TEST_CASE("the compression of an output follows its name") {
    CHECK(mr::detail::compression_of("a.csv.GZ") == mr::compression::gzip);
    CHECK(mr::detail::compression_of("a.zst") == mr::compression::zstd);
    CHECK(mr::detail::compression_of("a.gz.csv") == mr::compression::none);
    CHECK(mr::detail::without_compression_suffix("a.jsonl.bz2") == "a.jsonl");
    CHECK_THROWS_AS(mr::detail::compression_of("a.csv.zip"), mr::usage_error);
    CHECK_THROWS_AS(mr::detail::compression_of("a.tar.gz"), mr::usage_error);
}

#if defined(MILLRACE_HAS_GZIP) && defined(MILLRACE_HAS_ZSTD)
TEST_CASE("all that a writer has compressed is inflated in parallel") {
    const std::string text = rows_of_digits(1'500'000);
    for (const auto* format : {&mr::detail::gzip_format, &mr::detail::zstd_format}) {
        const std::string packed = test::packed(format->kind, text, 300'000);
        CHECK(test::context().block_on(bytes_taken_in_parallel(packed, *format)) == packed.size());
        CHECK(test::context().block_on(bytes_taken_in_parallel(packed + "junk", *format)) == packed.size());
    }
}

TEST_CASE("inflating in parallel gives the bytes and the errors of one thread") {
    mr::context serial{{.threads = 1}};
    const std::string text = rows_of_digits(400'000);
    const mr::compression kind = GENERATE(mr::compression::gzip, mr::compression::zstd);
    const std::string sound =
        test::packed(kind, text.substr(0, 300'000), 9000) + test::packed(kind, text.substr(300'000));
    for (unsigned seed = 0; seed < 40; ++seed) {
        CAPTURE(kind, seed);
        test::random random{seed};
        mr::detail::inflate_limits limits = test::roomy_limits;
        limits.ahead_bytes = std::size_t{16'000} << random.below(8);
        std::string packed = sound;
        const std::size_t at = 20 + random.below(packed.size() - 20);
        if (seed % 4 == 1) packed[at] = static_cast<char>(packed[at] ^ 4);
        if (seed % 4 == 2) packed.resize(at);
        if (seed % 4 == 3) limits.inflated_bytes = at;
        const auto [bytes, error] = inflated_on(test::context(), packed, limits);
        const auto [serial_bytes, serial_error] = inflated_on(serial, packed, limits);
        CHECK(error == serial_error);
        // The library keeps back what the call that met the damage had inflated, which depends on the reads.
        if (seed % 4 != 1) CHECK((bytes == serial_bytes));
        CHECK(error.empty() == (bytes == text));
    }
}

TEST_CASE("BGZF that lacks its closing block is truncated") {
    mr::context serial{{.threads = 1}};
    const std::string text = rows_of_digits(GENERATE(100, 400'000));
    const std::string whole = test::packed(mr::compression::gzip, text);
    const std::string cut = whole.substr(0, whole.size() - 28);
    for (mr::context* const context : {&serial, &test::context()}) {
        for (const std::string& damaged : {cut, cut + std::string(512, '\0'), whole + cut})
            CHECK(test::mentions(inflated_on(*context, damaged, test::roomy_limits).second, "closing block"));
        CHECK(inflated_on(*context, whole + std::string(512, '\0'), test::roomy_limits).second.empty());
    }
}

TEST_CASE("JSON that is cut in its first line is a truncated stream, and no reason to name a format") {
    const std::string packed = test::packed(mr::compression::gzip, "{\"a\":\"0123456789 abcdefghij\"}\n");
    for (std::size_t length = 20; length < packed.size() - 28; ++length) {
        CAPTURE(length);
        CHECK(test::mentions(test::table_of(test::text(packed.substr(0, length))).error, "truncated"));
    }
}

TEST_CASE("by default an input may inflate to 1 GiB, or to 1,000 times what has been read of it") {
    mr::detail::inflate_limits limits = test::roomy_limits;
    limits.inflated_bytes = mr::read_options{}.max_inflated_bytes;
    CHECK(mr::detail::most_inflated_bytes(limits, 500, 1) == 1U << 30U);
    CHECK(mr::detail::most_inflated_bytes(limits, 5'000'000, 1) == 5'000'000'000);
}

TEST_CASE("an inflater that is dropped without being closed lets go of borrowed memory") {
    struct borrower final : mr::detail::input {
        explicit borrower(bool& abandoned) : was_abandoned{abandoned} { size = 1'000'000; }
        mr::task<std::size_t> read(std::uint64_t /*offset*/, std::span<std::byte> into) override {
            co_return into.size();
        }
        void abandon() noexcept override { was_abandoned = true; }

        bool& was_abandoned;
    };
    bool abandoned = false;
    const auto drop = [&]() -> mr::task<void> {
        mr::detail::inflated(std::make_unique<borrower>(abandoned), mr::detail::zstd_format, test::roomy_limits)
            .reset();
        co_return;
    };
    test::context().block_on(drop());
    CHECK(abandoned);
}

TEST_CASE("the limit on a zstd window is exact") {
    const std::string text = rows_of_digits(300'000);
    const std::string packed = test::packed(mr::compression::zstd, text); // One segment, whose window is its size.
    mr::detail::inflate_limits limits = test::roomy_limits;
    for (const std::size_t step : {3U, 1'000'000U}) {
        limits.window_bytes = text.size();
        if (step != 3) CHECK((test::content_of(test::trickle(packed, step), limits) == text));
        limits.window_bytes = text.size() - 1;
        CHECK(
            test::fails_with("max_zstd_window_bytes", [&] { test::content_of(test::trickle(packed, step), limits); }));
    }
}
#endif

#ifdef MILLRACE_HAS_BZIP2
TEST_CASE("the blocks of bzip2 streams are inflated in parallel, with the bytes and the errors of one thread") {
    mr::context serial{{.threads = 1}};
    const std::string text = rows_of_digits(500'000);
    const std::string sound = test::packed(mr::compression::bzip2, text, 350'000, 1); // Blocks of 100,000 bytes.
    CHECK(test::context().block_on(bytes_taken_in_parallel(sound, mr::detail::bzip2_format)) == sound.size());
    const std::string empty_stream = test::packed(mr::compression::bzip2, "");
    std::string wrong_combined_crc = sound;
    wrong_combined_crc[sound.size() - 2] ^= 1;
    const std::string around_empty_stream = sound + empty_stream + sound;
    std::string wrong_block = sound;
    wrong_block[sound.size() / 2] ^= 4;
    for (const std::string& packed :
         {sound, sound + std::string(100, '\0'), sound + "junk", around_empty_stream, wrong_combined_crc,
          sound.substr(0, sound.size() / 2), sound.substr(0, sound.size() - 3), wrong_block}) {
        const auto [bytes, error] = inflated_on(test::context(), packed, test::roomy_limits);
        const auto [serial_bytes, serial_error] = inflated_on(serial, packed, test::roomy_limits);
        CHECK(error == serial_error);
        CHECK((bytes == serial_bytes));
    }
}

TEST_CASE("a bzip2 block that inflates past the budget is left to one thread, and nothing is repeated") {
    const std::string text = rows_of_digits(250'000) + std::string(3'000'000, ',') + rows_of_digits(150'000);
    mr::detail::inflate_limits limits = test::roomy_limits;
    limits.ahead_bytes = 4'000'000;
    const auto [bytes, error] =
        inflated_on(test::context(), test::packed(mr::compression::bzip2, text, text.size(), 1), limits);
    CHECK(error.empty());
    CHECK((bytes == text));
}
#endif

TEST_CASE("a binary file is named as what it is, whatever the encoding") {
    using namespace std::string_literals;
    std::string tar(1024, '\0');
    tar.replace(0, 5, "a.csv").replace(257, 5, "ustar");
    const std::vector<std::pair<std::string, std::string>> files{
        {"PAR1\x15\x04\x15\x10PAR1", "Parquet"},
        {"ARROW1\0\0\xFF\xFF"s, "Arrow"},
        {"Obj\x01\x04\x14\x61vro.codec", "Avro"},
        {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "Excel"},
        {"SQLite format 3\0\x10"s, "SQLite"},
        {"%PDF-1.7\n", "PDF"},
        {tar, "tar archive"},
    };
    mr::read_options options;
    options.encoding = "latin1";
    for (const auto& [bytes, kind] : files) {
        CAPTURE(kind);
        CHECK(test::mentions(test::lines_of(test::text(bytes), options).error, kind));
        CHECK(test::mentions(test::table_of(test::trickle(bytes, 1)).error, kind));
    }
    for (const mr::compression kind : built_compressions()) {
        CHECK(test::mentions(test::table_of(test::text(test::packed(kind, tar))).error, "tar archive"));
        CHECK(test::mentions(test::table_of(test::text(test::packed(kind, test::packed(kind, "a\n")))).error, "twice"));
    }
}

TEST_CASE("text that starts like a binary file is read") {
    for (const std::string& text :
         std::vector<std::string>{"PAR1,PAR2\n", "PK,name\n", "ORCID\n1\n", "BZh9,x\nabcdef\n", "ARROW1\n",
                                  "Obj\x01id\n", "species,DUCK\n", "7z\n", std::string(256, 'x') + "mustard\n"}) {
        CHECK(test::content_of(test::text(text)) == text);
        CHECK(test::content_of(test::trickle(text, 1)) == text);
    }
}
