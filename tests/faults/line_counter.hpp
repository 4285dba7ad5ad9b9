#pragma once

#include <millrace/parse/read/blocks.hpp>

namespace test {

struct line_counter {
    void parse_lines(const millrace::line_block& lines) { count += lines.size(); }
    std::size_t count = 0;
};

} // namespace test
