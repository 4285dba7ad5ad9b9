#pragma once

#include "support/support.hpp"

namespace test {

inline mr::table_options as_logfmt() {
    mr::table_options options;
    options.format = mr::format::logfmt;
    return options;
}

inline mr::table_options by_pattern(std::string pattern) {
    mr::table_options options;
    options.pattern = std::move(pattern);
    return options;
}

inline outcome log_table(std::string input, const mr::table_options& options) {
    return table_of(text(std::move(input)), options);
}

} // namespace test
