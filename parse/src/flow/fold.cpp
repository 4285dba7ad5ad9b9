#include "flow/batch_reader.hpp"

#include <millrace/parse/read/fold.hpp>

namespace millrace::detail {
namespace {

template <class Reader, class Block>
task<void> drain(Reader& reader, source from, folder<Block>& into, bool in_parallel) {
    if (in_parallel) {
        block_mapper<Block> map = [&into](const Block& part) { return into.map(part); };
        co_await reader.open(std::move(from), std::move(map));
        while (const auto mapped = co_await reader.next_mapped()) into.merge(mapped.get());
    } else {
        co_await reader.open(std::move(from));
        while (const auto part = co_await reader.next()) {
            if (const auto mapped = into.map(*part)) into.merge(mapped.get());
        }
    }
}

// Only delivery knows where max_rows falls, so with that limit the user's step runs there.
template <class Reader, class Options, class Block>
task<void> fold_with(source from, Options options, folder<Block>& into) {
    Reader reader{options};
    co_await then_close(drain(reader, std::move(from), into, options.max_rows == unlimited), reader);
}

} // namespace

task<void> run_fold(source from, read_options options, folder<line_block>& into) {
    return fold_with<text_reader<line_block>>(std::move(from), std::move(options), into);
}
task<void> run_fold(source from, read_options options, folder<record_block>& into) {
    return fold_with<text_reader<record_block>>(std::move(from), std::move(options), into);
}
task<void> run_fold(source from, table_options options, folder<batch>& into) {
    return fold_with<batch_reader>(std::move(from), std::move(options), into);
}

} // namespace millrace::detail
