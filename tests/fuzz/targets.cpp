#include "fuzz/targets.hpp"

#include "csv/any_grammar.hpp"
#include "formats/csv/scan/scanner.hpp"
#include "fuzz/json.hpp"
#include "fuzz/logs.hpp"
#include "fuzz/spellings.hpp"
#include "support/outcome.hpp"
#include "text/utf8.hpp"

#include <boost/beast/core/detail/base64.hpp>

#include <cmath>
#include <random>
#include <sstream>

namespace test {
namespace {

using mr::detail::available_instruction_sets;
using mr::detail::padding;

void require(bool holds, std::string_view about) {
    if (!holds) throw std::logic_error{"the answers differ for " + std::string{about}};
}

void require_equal(const outcome& found, const outcome& expected) {
    if (found != expected) require(false, (std::ostringstream{} << found << "\nand " << expected).str());
}

/// Takes settings from the first bytes of an input.
class choices {
public:
    choices(std::string_view& input, std::size_t bytes) {
        for (const char byte : input.substr(0, bytes)) bits_ = bits_ * 256 + static_cast<unsigned char>(byte);
        input.remove_prefix(std::min(bytes, input.size()));
    }
    std::size_t below(std::size_t bound) { return std::exchange(bits_, bits_ / bound) % bound; }
    bool one_in(std::size_t chances) { return below(chances) == 1; }

private:
    std::uint64_t bits_ = 0;
};

/// One thread, so that a finding repeats.
mr::context& driven() {
    static mr::context only{{.threads = mr::caller_driven}};
    return only;
}

/// Ends with the best kernels in use.
template <std::invocable Body>
void with_kernels_from_scalar_up(Body body) {
    for (std::size_t index = available_instruction_sets().size(); index-- != 0;) {
        mr::detail::use_instruction_set(available_instruction_sets()[index]);
        body();
    }
}

/// The input's lines, with every other byte turned into one of `alphabet`. Empty ones are left out.
std::vector<std::string> cells_of(std::string_view input, std::string_view alphabet) {
    std::vector<std::string> cells{""};
    for (const char byte : input) {
        if (byte != '\n') {
            const bool known = alphabet.find(byte) != std::string_view::npos;
            cells.back() += known ? byte : alphabet[static_cast<unsigned char>(byte) % alphabet.size()];
        } else if (!cells.back().empty()) {
            cells.emplace_back();
        }
    }
    if (cells.back().empty()) cells.pop_back();
    return cells;
}

/// The cells through the column kernels. What they refuse is null.
template <class T>
std::vector<std::optional<T>> column_of(const std::vector<std::string>& cells, const std::string& type,
                                        const std::string& date_format = {}) {
    mr::table_options options;
    options.schema = mr::schema::from_string("x:" + type);
    options.on_error = mr::on_error::null;
    options.skip_rows = 0;
    options.date_format = date_format;
    options.infer = mr::infer::plain;
    std::string csv = "x,y\n";
    for (const std::string& cell : cells) csv += cell + ",1\n";
    std::vector<std::optional<T>> values;
    const mr::table table = driven().block_on(mr::read_table(text(csv), options));
    for (const mr::batch& part : table.batches()) {
        for (std::size_t row = 0; row < part.row_count(); ++row) values.push_back(part.column(0).get<T>(row));
    }
    require(values.size() == cells.size(), csv);
    return values;
}

void scanner(std::string_view input) {
    choices choose{input, 5};
    auto grammar = test::any_rules(choose).grammar;
    if (choose.one_in(8)) grammar = {};
    const std::string padded = std::string(padding, '\n').append(input).append(padding, '"');
    const auto end = static_cast<std::uint32_t>(padding + input.size());

    std::vector<std::uint32_t> expected(padded.size());
    mr::detail::scan_progress reference;
    expected.resize(scan_scalar(grammar, padded.data(), padding, end, reference, expected.data()) - expected.data());
    std::minstd_rand cuts{static_cast<unsigned>(choose.below(128) + 1)};
    std::optional<std::size_t> first_invalid;
    with_kernels_from_scalar_up([&] {
        std::vector<std::uint32_t> ends(padded.size());
        mr::detail::scan_progress progress;
        std::uint32_t* out = ends.data();
        for (std::uint32_t at = padding, next = 0; at < end; at = next) {
            next = std::min(end, at + static_cast<std::uint32_t>(cuts() % 200));
            out = mr::detail::scan(grammar, padded.data(), at, next, progress, out);
        }
        ends.resize(out - ends.data());
        require(ends == expected && progress == reference, to_string(mr::detail::active_instruction_set()));
        const std::size_t invalid = mr::detail::find_invalid_utf8(input);
        require(std::exchange(first_invalid, invalid).value_or(invalid) == invalid, "UTF-8");
    });
}

mr::table_options any_options(choices& choose, choices& grammar) {
    mr::table_options options;
    choose_grammar(grammar, options);
    options.on_error = static_cast<mr::on_error>(choose.below(3));
    options.encoding =
        std::array{"utf-8", "utf-8", "utf-8", "utf-8", "utf-16le", "cp932", "iso-2022-jp", "cp1252"}[choose.below(8)];
    options.header = !choose.one_in(4);
    options.trim = !choose.one_in(4);
    options.ragged = choose.one_in(4);
    options.keep_empty_rows = choose.one_in(4);
    if (choose.one_in(4)) options.skip_after_header = choose.below(4);
    if (choose.one_in(4)) options.skip_rows = choose.below(3);
    if (choose.one_in(4)) options.skip_footer = choose.below(3);
    if (choose.one_in(4)) options.max_rows = choose.below(5);
    if (choose.one_in(4)) options.max_record_bytes = 1 + choose.below(64);
    if (choose.one_in(4)) options.null_words = {"NA", "0"};
    if (choose.one_in(4)) options.thousands = " ";
    if (choose.one_in(4)) options.schema = mr::schema::from_string("a:int32,b:decimal(6,2)");
    return options;
}

void pipeline(std::string_view input) {
    choices cut{input, 2};
    choices choose{input, 7};
    choices grammar{input, 4};
    mr::table_options options = any_options(choose, grammar);
    const std::size_t reader = cut.below(4);
    if (reader >= 2 && grammar.one_in(4)) options.encoding = "bytes";
    const auto read = [&] {
        const mr::source from = text(std::string{input});
        if (reader < 2) return (reader == 0 ? table_of : batches_of)(from, options, driven());
        return (reader == 2 ? records_of : lines_of)(from, options, driven());
    };
    mr::detail::use_instruction_set(available_instruction_sets().back());
    options.chunk_bytes = input.size() + 1;
    const outcome whole = read();
    options.chunk_bytes = 1 + cut.below(200);
    mr::detail::use_instruction_set(available_instruction_sets()[cut.below(available_instruction_sets().size())]);
    const outcome in_chunks = read();
    mr::detail::use_instruction_set(available_instruction_sets().front());
    require_equal(in_chunks, whole);
}

/// What the C library makes of a whole cell.
template <class T>
std::optional<T> by_c_library(const std::string& cell) {
    char* stop = nullptr;
    errno = 0;
    T value{};
    if constexpr (std::integral<T>) {
        const long long wide = std::strtoll(cell.c_str(), &stop, 10);
        if (errno != 0 || !std::in_range<T>(wide)) return std::nullopt;
        value = static_cast<T>(wide);
    } else if constexpr (std::same_as<T, float>) {
        value = std::strtof(cell.c_str(), &stop);
    } else {
        value = std::strtod(cell.c_str(), &stop);
    }
    return *stop == '\0' && !cell.empty() ? std::optional{value} : std::nullopt;
}

template <class T>
void check_numbers(const std::vector<std::string>& cells, const std::string& type) {
    with_kernels_from_scalar_up([&] {
        const auto column = column_of<T>(cells, type);
        for (std::size_t row = 0; row < cells.size(); ++row) {
            const auto agrees = [](std::optional<T> found, const std::string& cell) {
                const std::optional<T> expected = by_c_library<T>(cell);
                return found == expected && (!found || std::signbit(*found) == std::signbit(*expected));
            };
            // A column of integers also takes "12.0".
            const std::string& cell = cells[row];
            const std::size_t point = cell.find_last_not_of('0');
            const bool is_whole = std::integral<T> && point != std::string::npos && cell[point] == '.';
            require(agrees(mr::parse_as<T>(cell), cell) &&
                        agrees(column[row], cell.substr(0, is_whole ? point : cell.size())),
                    std::string{cell}.append(" as ").append(type));
        }
    });
}

void numbers(std::string_view input) {
    const std::size_t type = choices{input, 1}.below(4);
    std::array{check_numbers<double>, check_numbers<float>, check_numbers<std::int64_t>,
               check_numbers<std::int32_t>}[type](cells_of(input, "0123456789+-.eE"),
                                                  std::array{"float64", "float32", "int64", "int32"}[type]);
}

void dates(std::string_view input) {
    const std::string format = std::array{"", "", "%d/%m/%Y", "%m/%d/%y %H:%M"}[choices{input, 1}.below(4)];
    const auto cells = cells_of(input, "0123456789-:/T .Z+");
    std::optional<std::pair<std::vector<std::optional<mr::date>>, std::vector<std::optional<mr::timestamp>>>> reference;
    with_kernels_from_scalar_up([&] {
        const std::pair found{column_of<mr::date>(cells, "date"), column_of<mr::timestamp>(cells, "timestamp", format)};
        require(found == (reference ? *reference : reference.emplace(found)),
                to_string(mr::detail::active_instruction_set()));
    });
    for (std::size_t row = 0; row < cells.size() && format.empty(); ++row) {
        // The plainest spelling, against the standard library's calendar.
        std::string shape = cells[row];
        std::ranges::replace_if(shape, [](char byte) { return byte >= '0' && byte <= '9'; }, '9');
        if (shape != "9999-99-99 99:99:99") continue;
        using namespace std::chrono;
        const auto at = [&](std::size_t place) { return std::stoi(cells[row].substr(place)); };
        const year_month_day day = year{at(0)} / at(5) / at(8);
        const bool exists = day.ok() && at(11) < 24 && at(14) < 60 && at(17) < 60;
        const mr::timestamp time = sys_days{day} + hours{at(11)} + minutes{at(14)} + seconds{at(17)};
        require(reference->second[row] == (exists ? std::optional{time} : std::nullopt), cells[row]);
    }
}

/// The bytes, and the error if there is one.
std::pair<std::vector<std::byte>, std::string> decode(std::string_view encoded, std::size_t step) {
    std::vector<std::byte> bytes;
    try {
        mr::base64_decoder decoder;
        for (std::size_t at = 0; at < encoded.size(); at += step) decoder.decode(encoded.substr(at, step), bytes);
        decoder.finish();
        return {bytes, ""};
    } catch (const mr::parse_error& fault) {
        return {bytes, fault.what()};
    }
}

void base64(std::string_view input) {
    const std::size_t step = 1 + choices{input, 1}.below(100);
    require(decode(input, step) == decode(input, input.size()), "decoding in pieces");

    namespace peer = boost::beast::detail::base64;
    std::string expected(peer::encoded_size(input.size()), '\0');
    peer::encode(expected.data(), input.data(), input.size());
    std::string encoded;
    mr::base64_encoder encoder{step % 2 == 0 ? mr::base64_lines::mime : mr::base64_lines::none};
    for (std::size_t at = 0; at < input.size(); at += step)
        encoder.encode(std::as_bytes(std::span{input.substr(at, step)}), encoded);
    encoder.finish(encoded);
    require(std::ranges::equal(decode(encoded, step).first, std::as_bytes(std::span{input})), "a round trip");
    std::erase_if(encoded, [](char byte) { return byte == '\r' || byte == '\n'; });
    require(encoded == expected, "encoding");
}

void schema(std::string_view input) {
    mr::schema parsed;
    try {
        parsed = mr::schema::from_string(input);
    } catch (const mr::usage_error& refusal) {
        require(mr::detail::find_invalid_utf8(refusal.what()) == std::string::npos, "a message");
    }
    require(mr::schema::from_string(parsed.to_string()) == parsed, parsed.to_string());
}

} // namespace

const std::map<std::string, fuzz_target*>& fuzz_targets() {
    static const std::map<std::string, fuzz_target*> all{
        {"base64", base64},   {"dates", dates},     {"json", fuzz_json},
        {"logs", fuzz_logs},  {"numbers", numbers}, {"pipeline", pipeline},
        {"scanner", scanner}, {"schema", schema},   {"spellings", fuzz_spellings}};
    return all;
}

} // namespace test
