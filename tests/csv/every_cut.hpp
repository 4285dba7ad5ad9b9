#pragma once

#include "support/support.hpp"

namespace test {

inline mr::context& context_of(std::size_t threads) {
    static std::map<std::size_t, mr::context> contexts;
    return contexts.try_emplace(threads, mr::context_options{.threads = threads, .spin = 0us}).first->second;
}

/// Every chunk size from one byte to the whole text, under each kernel, taking 1 to 8 threads in turn.
/// With a `step`, each kernel gets its own share of the sizes.
template <class Read>
void check_every_cut(std::size_t text_bytes, mr::table_options options, const outcome& expected, Read read,
                     std::size_t step = 1) {
    std::size_t turn = 0;
    with_each_kernel([&] {
        ++turn;
        for (options.chunk_bytes = 1 + turn % step; options.chunk_bytes <= text_bytes + 1;
             options.chunk_bytes += step) {
            const std::size_t threads = 1 + (turn + options.chunk_bytes) % 8;
            CAPTURE(options.chunk_bytes, threads);
            REQUIRE(read(options, context_of(threads)) == expected);
        }
    });
}

} // namespace test
