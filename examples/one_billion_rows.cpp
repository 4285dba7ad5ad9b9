// Solves the One Billion Row Challenge: from lines such as "Hamburg;12.0", it finds each station's lowest, mean and
// highest temperature. The station is read as a category, so a batch is summed by its codes, and each worker looks a
// name up only once a batch, in a map of its own.
//
//     one_billion_rows FILE

#include <millrace/millrace.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <map>
#include <unordered_map>
#include <vector>

namespace mr = millrace;

namespace {

/// Temperatures are in tenths of a degree, so that the sum is exact in any order.
struct summary {
    std::int64_t lowest = std::numeric_limits<std::int64_t>::max();
    std::int64_t highest = std::numeric_limits<std::int64_t>::min();
    std::int64_t sum = 0;
    std::int64_t count = 0;

    void add(const summary& other) {
        *this = {std::min(lowest, other.lowest), std::max(highest, other.highest), sum + other.sum,
                 count + other.count};
    }
};

struct text_hash : std::hash<std::string_view> {
    using is_transparent = void;
};
using stations = std::unordered_map<std::string, summary, text_hash, std::equal_to<>>;

void add_rows(stations& seen, const mr::batch& rows) {
    const mr::string_cells names = rows.column(0).categories();
    const std::span<const std::int32_t> codes = rows.column(0).codes();
    const std::span<const mr::decimal> degrees = rows.column(1).values<mr::decimal>();
    std::vector<summary> by_code(names.size());
    for (std::size_t row = 0; row < codes.size(); ++row) {
        const auto tenths = static_cast<std::int64_t>(degrees[row].low);
        by_code[static_cast<std::size_t>(codes[row])].add({tenths, tenths, tenths, 1});
    }
    for (std::size_t code = 0; code < names.size(); ++code) {
        auto found = seen.find(names[code].view());
        if (found == seen.end()) found = seen.emplace(names[code].view(), summary{}).first;
        found->second.add(by_code[code]);
    }
}

void merge(stations& total, stations&& part) {
    for (const auto& [name, figures] : part) total[name].add(figures);
}

} // namespace

int main(int argc, char** argv) try {
    if (argc != 2) throw mr::usage_error{"usage: one_billion_rows FILE"};
    mr::table_options options;
    options.header = false;
    options.delimiter = ';';
    options.quoting = mr::quoting::none;
    options.schema = mr::schema::from_string("station:category,degrees:decimal(9,1)");
    options.required = {"station", "degrees"};

    mr::context context;
    const stations none;
    const stations all =
        context.block_on(mr::fold<mr::batch>(argv[1], none, add_rows, merge, options, mr::fold_order::any));

    const char* before = "";
    std::cout << std::fixed << std::setprecision(1) << '{';
    for (const auto& [name, figures] : std::map<std::string, summary>{all.begin(), all.end()}) {
        const double mean = std::floor(static_cast<double>(figures.sum) / static_cast<double>(figures.count) + 0.5);
        std::cout << std::exchange(before, ", ") << name << '=' << static_cast<double>(figures.lowest) / 10 << '/'
                  << mean / 10 << '/' << static_cast<double>(figures.highest) / 10;
    }
    std::cout << "}\n";
    return 0;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
