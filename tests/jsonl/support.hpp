#pragma once

#include "support/support.hpp"

namespace test {

inline mr::table_options as_json(mr::table_options options = {}) {
    options.format = mr::format::jsonl;
    return options;
}

inline outcome json_table(std::string input, const mr::table_options& options = {}) {
    return table_of(text(std::move(input)), as_json(options));
}

/// As a pipe gives it, which cannot be read twice.
inline outcome json_stream(std::string input, const mr::table_options& options = {}) {
    return batches_of(trickle(std::move(input), 50'000), as_json(options));
}

/// `line` so often that what follows lies past the sample.
inline std::string past_json_sample(const std::string& line) { return repeat(line + '\n', 10'001); }

} // namespace test
