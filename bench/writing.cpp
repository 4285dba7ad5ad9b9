// Contenders that write. The suite checks their files by reading them back.

#include "contender.hpp"

namespace bench {
namespace {

mr::write_options without_sync() {
    mr::write_options options;
    options.sync = false;
    return options;
}

/// As for the peers, the table is loaded once, and that is not timed.
measurement write_loaded_table(const arguments& request) {
    static std::pair<std::string, mr::table> loaded;
    const std::string& file = request.text("file");
    if (loaded.first != file) loaded = {file, request.context().block_on(mr::read_table(file))};
    const stopwatch watch;
    request.context().block_on(mr::write_table(request.text("out"), loaded.second, without_sync()));
    return {watch.seconds(), {}, {}};
}

measurement peak_of_converting(const arguments& request) {
    request.context().block_on(
        mr::write_batches(request.text("out"), mr::read_batches(request.text("file")), without_sync()));
    return {peak_megabytes(), {}, {}};
}

void add_writers(registry& all) {
    all["write_table"] = write_loaded_table;
    all["converting_peak"] = peak_of_converting;
}

const registration writers{add_writers};

} // namespace
} // namespace bench
