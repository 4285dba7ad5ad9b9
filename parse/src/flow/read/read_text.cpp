#include "flow/read/text_reader.hpp"

#include <millrace/parse/read/read_text.hpp>

namespace millrace {

async_generator<line_block> read_lines(source from, read_options options) {
    return detail::generate<line_block, detail::text_reader<line_block>>(std::move(from), std::move(options));
}

async_generator<record_block> read_records(source from, read_options options) {
    return detail::generate<record_block, detail::text_reader<record_block>>(std::move(from), std::move(options));
}

} // namespace millrace
