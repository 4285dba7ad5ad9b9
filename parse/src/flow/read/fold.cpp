#include "flow/read/table_reader.hpp"
#include "flow/read/text_reader.hpp"

namespace millrace::detail {
namespace {

template <class Reader, foldable Block>
task<void> fold_blocks(Reader& reader, source from, folder<Block>& into, bool in_parallel) {
    co_await reader.open(std::move(from), in_parallel ? &into : nullptr);
    if (in_parallel) co_return co_await reader.merge_all();
    while (const auto part = co_await reader.next()) {
        if (const auto folded = into.map(*part)) folded->merge();
    }
}

// Only delivery knows where max_rows falls, so with that limit the user's step runs there.
template <class Reader, foldable Block>
task<void> fold_with(source from, options_for<Block> options, folder<Block>& into) {
    Reader reader{options};
    co_await then_close(fold_blocks(reader, std::move(from), into, options.max_rows == unlimited), reader.close());
}

} // namespace

task<void> run_fold(source from, read_options options, folder<line_block>& into) {
    return fold_with<text_reader<line_block>>(std::move(from), std::move(options), into);
}
task<void> run_fold(source from, read_options options, folder<record_block>& into) {
    return fold_with<text_reader<record_block>>(std::move(from), std::move(options), into);
}
task<void> run_fold(source from, table_options options, folder<batch>& into) {
    if (options.on_restart) {
        options.on_restart = [&into, own = options.on_restart] {
            into.start_over();
            own();
        };
    }
    return fold_with<table_reader>(std::move(from), std::move(options), into);
}

} // namespace millrace::detail
