// Contenders that read JSON Lines.

#include "contender.hpp"

#include <bit>
#include <cctype>

namespace bench {
namespace {

/// Of the values at one path, each weighed by its position. json_peers.py computes the same.
struct path_sum {
    std::uint64_t slots = 0;
    std::uint64_t values = 0;
    std::uint64_t sum = 0;
};

/// Some peers turn such strings into timestamps, so they are only counted.
bool starts_like_a_date(std::string_view text) {
    const auto is_digit = [](unsigned char byte) { return std::isdigit(byte) != 0; };
    return text.size() >= 10 && std::ranges::all_of(text.substr(0, 4), is_digit) && text[4] == '-' && text[7] == '-';
}

std::uint64_t fingerprint_of_cell(const mr::column& values, std::size_t row) {
    switch (values.type().id) {
    case mr::type_id::boolean: return values.get<bool>(row) == true ? 1 : 0;
    case mr::type_id::int64: return static_cast<std::uint64_t>(values.raw_values<std::int64_t>()[row]);
    case mr::type_id::float64: return std::bit_cast<std::uint64_t>(values.raw_values<double>()[row]);
    case mr::type_id::list: return static_cast<std::uint64_t>(values.offsets()[row + 1] - values.offsets()[row]);
    case mr::type_id::structure: return 0;
    default:
        const std::string_view text = values.strings()[row];
        return starts_like_a_date(text) ? 0 : text_fingerprint(text);
    }
}

void add_path_sums(const mr::column& values, const std::string& path, std::map<std::string, path_sum>& sums) {
    path_sum& own = sums[path];
    own.values += values.size() - values.null_count();
    for (std::size_t row = 0; row < values.size(); ++row) own.sum += ++own.slots * fingerprint_of_cell(values, row);
    if (values.type().id == mr::type_id::list) add_path_sums(values.items(), path + "[]", sums);
    for (std::size_t index = 0; index < values.child_count(); ++index)
        add_path_sums(values.child(index), path + '.' + values.child(index).name(), sums);
}

std::string nested_checksum(const mr::table& loaded) {
    std::map<std::string, path_sum> sums;
    for (const mr::batch& rows : loaded.batches()) {
        for (std::size_t index = 0; index < rows.column_count(); ++index)
            add_path_sums(rows.column(index), rows.column(index).name(), sums);
    }
    std::string answer = std::to_string(loaded.row_count());
    for (const auto& [path, each] : sums)
        answer += ' ' + path + '=' + std::to_string(each.values) + '/' + std::to_string(each.sum);
    return answer;
}

void add_json_contenders(registry& all) {
    // The sums take longer than the load, so as for the peers they are made once for a file.
    all["read_json"] = [answers = std::map<std::string, std::string>{}](const arguments& request) mutable {
        mr::context& context = request.context();
        const stopwatch watch;
        const mr::table loaded = context.block_on(mr::read_table(request.text("file")));
        const double seconds = watch.seconds();
        std::string& answer = answers[request.text("file")];
        if (answer.empty()) answer = nested_checksum(loaded);
        return measurement{seconds, answer, {}};
    };
}

const registration json_contenders{add_json_contenders};

} // namespace
} // namespace bench
