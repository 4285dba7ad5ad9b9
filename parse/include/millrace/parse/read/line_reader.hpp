#pragma once

#include <millrace/io/context.hpp>
#include <millrace/parse/read/read_text.hpp>

namespace millrace {

/// Does what read_lines does, for plain synchronous code. It starts no thread, and must not be used on a worker.
///
///     mr::line_reader lines{"server.log"};
///     while (const auto line = lines.next()) std::cout << *line << '\n';
class line_reader {
public:
    explicit line_reader(source from, read_options options = {})
        : blocks_{read_lines(std::move(from), std::move(options))} {}

    /// Returns the next line, or nothing at the end. The line may go stale at the next call. Throws as read_lines does.
    std::optional<slice> next() {
        while (next_ == block_.size()) {
            auto block = context_.block_on(blocks_.next());
            if (!block) return std::nullopt;
            block_ = std::move(*block);
            next_ = 0;
        }
        return block_[next_++];
    }

private:
    context context_{{.threads = caller_driven}};
    async_generator<line_block> blocks_;
    line_block block_;
    std::size_t next_ = 0;
};

} // namespace millrace
