// Contenders that write. The suite checks their files by reading them back.

#include "contender.hpp"
#include "values/print/numbers.hpp"

#include <charconv>
#include <cmath>
#include <cstring>
#include <random>

#define FMT_HEADER_ONLY
#include <fmt/compile.h>

namespace bench {
namespace {

mr::write_options without_sync() {
    mr::write_options options;
    options.sync = false;
    return options;
}

/// As for the peers, the table is loaded once, and that is not timed.
measurement write_loaded_table(const arguments& request) {
    static std::pair<std::string, mr::table> loaded;
    const std::string& file = request.text("file");
    if (loaded.first != file) loaded = {file, request.context().block_on(mr::read_table(file))};
    const stopwatch watch;
    request.context().block_on(mr::write_table(request.text("out"), loaded.second, without_sync()));
    return {watch.seconds(), {}, {}};
}

measurement peak_of_converting(const arguments& request) {
    request.context().block_on(
        mr::write_batches(request.text("out"), mr::read_batches(request.text("file")), without_sync()));
    return {peak_megabytes(), {}, {}};
}

constexpr std::size_t floats_at_once = 32;

/// Has `print` write some doubles, each with a comma after it, and gives the nanoseconds for each. They have every
/// digit, or with the request `cents` two after the point. The answer is the sum of what the texts read back as.
template <std::invocable<std::span<const double>, char*> Print>
measurement time_float_printing(const arguments& request, Print print) {
    std::mt19937_64 random{request.number("seed")};
    std::normal_distribution<double> spread{0, 1000};
    std::vector<double> values(floats_at_once * 30'000);
    for (double& value : values) value = request.has("cents") ? std::round(spread(random) * 100) / 100 : spread(random);
    std::string text(values.size() * mr::detail::slot_bytes, ' ');
    char* end = text.data();
    const stopwatch watch;
    for (std::size_t first = 0; first < values.size(); first += floats_at_once)
        end = print(std::span<const double>{values}.subspan(first, floats_at_once), end);
    const double seconds = watch.seconds();
    std::uint64_t sum = 0;
    for (const char* next = text.data(); next != end; ++next) {
        double value = 0;
        next = std::from_chars(next, end, value).ptr;
        sum += std::bit_cast<std::uint64_t>(value);
    }
    return {seconds * 1e9 / static_cast<double>(values.size()), std::to_string(sum), {}};
}

/// `print_one` gives the end of one value's text.
template <std::invocable<double, char*> Print>
contender float_printer(Print print_one) {
    return [print_one](const arguments& request) {
        return time_float_printing(request, [&](std::span<const double> values, char* out) {
            for (const double value : values) {
                out = print_one(value, out);
                *out++ = ',';
            }
            return out;
        });
    };
}

measurement print_our_floats(const arguments& request) {
    mr::detail::printed_text slots;
    std::array<mr::detail::printed_cell, floats_at_once> cells{};
    return time_float_printing(request, [&](std::span<const double> values, char* out) {
        slots.clear();
        mr::detail::print_values(mr::type_id::float64, values.data(), cells, slots);
        for (const mr::detail::printed_cell cell : cells) {
            std::memcpy(out, slots.data() + cell.at, 32); // As the encoders join cells.
            out += cell.size;
            *out++ = ',';
        }
        return out;
    });
}

void add_writers(registry& all) {
    all["print_floats"] = print_our_floats;
    all["to_chars"] = float_printer([](double value, char* out) { return std::to_chars(out, out + 32, value).ptr; });
    all["fmt"] = float_printer([](double value, char* out) { return fmt::format_to(out, FMT_COMPILE("{}"), value); });
    all["write_table"] = write_loaded_table;
    all["converting_peak"] = peak_of_converting;
}

const registration writers{add_writers};

} // namespace
} // namespace bench
