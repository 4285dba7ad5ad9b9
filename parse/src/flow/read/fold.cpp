#include "flow/read/table_reader.hpp"
#include "flow/read/text_reader.hpp"

namespace millrace::detail {
namespace {

template <class Reader, foldable Block>
task<void> fold_in_parallel(Reader& reader, source from, fold_target<Block>& into) {
    co_await reader.open(std::move(from), &into);
    co_await reader.merge_all();
}

template <class Reader, foldable Block>
task<void> fold_in_order(Reader& reader, source from, fold_target<Block>& into) {
    co_await reader.open(std::move(from));
    while (const auto part = co_await reader.next()) {
        if (const auto folded = into.map(*part)) folded->merge();
    }
}

// Only delivery knows where max_rows falls and which rows a resumed read repeats, so in those cases the user's step
// runs at delivery.
template <class Reader, foldable Block>
task<void> fold_with(source from, options_for<Block> options, fold_target<Block>& into) {
    if (is_followed(from)) {
        following<Block, Reader, options_for<Block>> reader{options};
        co_return co_await then_close(fold_in_order(reader, std::move(from), into), reader.close());
    }
    Reader reader{options};
    const bool is_parallel = options.max_rows == unlimited && options.resume.is_start();
    task<void> folding = is_parallel ? fold_in_parallel(reader, from, into) : fold_in_order(reader, from, into);
    co_await then_close(std::move(folding), reader.close());
}

} // namespace

task<void> run_fold(source from, read_options options, fold_target<line_block>& into) {
    return fold_with<text_reader<line_block>>(std::move(from), std::move(options), into);
}
task<void> run_fold(source from, read_options options, fold_target<record_block>& into) {
    return fold_with<text_reader<record_block>>(std::move(from), std::move(options), into);
}
task<void> run_fold(source from, table_options options, fold_target<batch>& into) {
    if (options.on_restart) {
        options.on_restart = [&into, own = options.on_restart] {
            into.start_over();
            own();
        };
    }
    return fold_with<table_reader>(std::move(from), std::move(options), into);
}

} // namespace millrace::detail
