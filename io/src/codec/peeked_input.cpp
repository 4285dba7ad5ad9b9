#include "codec/peeked_input.hpp"

#include "codec/signatures.hpp"
#include "file/file_version.hpp"

#include <algorithm>

namespace millrace::detail {

peeked_input::peeked_input(std::unique_ptr<input> stored) : stored_{std::move(stored)} {
    describe_as(*stored_);
    size = stored_->size;
}

task<std::unique_ptr<peeked_input>> peeked_input::peek(std::unique_ptr<input> stored) {
    auto peeked = std::make_unique<peeked_input>(std::move(stored));
    co_await close_on_failure(*peeked, peeked->take_start());
    co_return peeked;
}

task<void> peeked_input::take_start() {
    // Copying a small file again costs less than a second system call.
    std::string room(size && *size <= file_version::whole_bytes ? *size : signature_bytes, '\0');
    try {
        while (!ended_ && !signature_is_settled(start_)) {
            const auto into = std::as_writable_bytes(std::span{room}).subspan(start_.size());
            const std::size_t count = co_await read_on(*stored_, start_.size(), into);
            start_.append(room, start_.size(), count);
            ended_ = count == 0 || start_.size() == size;
        }
    } catch (const cancelled&) {
        throw;
    } catch (...) {
        if (start_.empty()) throw;
        failure_ = std::current_exception();
    }
}

std::unique_ptr<input> peeked_input::unwrap(std::unique_ptr<peeked_input> peeked) noexcept {
    if (peeked->size && !peeked->ended_) return std::move(peeked->stored_);
    return peeked;
}

task<std::size_t> peeked_input::read(std::uint64_t offset, std::span<std::byte> into) {
    // If the input has a size, a read must be filled, so a read that reaches past the start goes wholly to the input.
    if (offset < start_.size() && (!size || offset + into.size() <= start_.size()))
        co_return start_.copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
    if (failure_) std::rethrow_exception(failure_);
    if (ended_) co_return 0;
    co_return co_await stored_->read(offset, into);
}

task<std::size_t> read_on(input& from, std::uint64_t offset, std::span<std::byte> into) {
    if (from.size) into = into.first(std::min<std::uint64_t>(into.size(), *from.size - offset));
    if (into.empty()) co_return 0;
    co_return co_await from.read(offset, into);
}

} // namespace millrace::detail
