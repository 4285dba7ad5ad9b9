#include "summary.hpp"

#include <millrace/parse/read/fold.hpp>

namespace millrace::cli {

block_summary summarise(command_input& input, bool with_figures) {
    const auto step = [with_figures](block_summary& part, const batch& rows) {
        part.rows = rows;
        if (with_figures) part.figures.add(rows);
    };
    const auto merge = [&input](block_summary& total, block_summary&& part) {
        input.take_rejects(part.rows.rejects());
        if (total.rows.column_count() == 0) total.rows = part.rows;
        total.figures.add(std::move(part.figures));
    };
    const block_summary nothing;
    block_summary all;
    const table_options options = input.for_final_types([] {}); // A fold forgets its states by itself.
    input.run([&] { all = input.runtime().block_on(fold<batch>(input.from(), nothing, step, merge, options)); });
    return all;
}

} // namespace millrace::cli
