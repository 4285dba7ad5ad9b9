#include "flow/inputs.hpp"

namespace millrace::detail {

task<std::unique_ptr<input>> inputs::open(std::size_t index) {
    if (index == 0) {
        opened_source opened = co_await open_source(*from_, shares_.input_limits());
        if (opened.bytes) co_return std::move(opened.bytes);
        members_ = std::move(opened.members);
        if (count() > 1) shares_.expect_many(is_distant(members_.front()));
        if (count() > 1 && options_.byte_range)
            throw usage_error{concat("byte_range is a part of one file, and this source has ", count())};
    }
    co_return co_await open_input(members_[index], shares_.input_limits());
}

void inputs::clear() noexcept {
    from_.reset();
    members_.clear();
}

} // namespace millrace::detail
