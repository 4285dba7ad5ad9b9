#include "native.hpp"
#include "source/states.hpp"

#include <millrace/detail/printable.hpp>

#ifdef __linux__
#include <fcntl.h>
#endif

namespace millrace {
namespace detail {
namespace {

class stream_input final : public input {
public:
    explicit stream_input(std::shared_ptr<stream_state> stream) : stream_{std::move(stream)} {
        call(stream_->name);
        live = true;
    }

    task<std::size_t> read(std::uint64_t /*offset*/, std::span<std::byte> into) override {
        const std::size_t count = co_await stream_->read_some(into);
        if (count > into.size()) throw usage_error{"read_some reported more bytes than it was given room for"};
        co_return count;
    }

private:
    std::shared_ptr<stream_state> stream_;
};

class descriptor_state final : public stream_state {
public:
    explicit descriptor_state(owned_handle handle) : handle_{std::move(handle)} { name = utf8_of(handle_->path); }
    task<std::size_t> read_some(std::span<std::byte> into) override { return read_next(*handle_, into); }

private:
    owned_handle handle_;
};

/// With a larger pipe, its writer waits less often and each read fills a whole chunk. Linux rations the memory of a
/// user's pipes, so only standard input is enlarged. Any other kind of file refuses.
void widen_standard_input() noexcept {
#ifdef __linux__
    constexpr int wanted_bytes = 1 << 20;
    if (const int bytes = fcntl(0, F_GETPIPE_SZ); bytes > 0 && bytes < wanted_bytes)
        fcntl(0, F_SETPIPE_SZ, wanted_bytes);
#endif
}

} // namespace

task<std::unique_ptr<input>> stream_state::open(inflate_limits /*limits*/) {
    if (opened_.exchange(true))
        throw usage_error{printable(name) + " has been read already, and a stream cannot go back"};
    co_return std::make_unique<stream_input>(shared_from_this());
}

std::shared_ptr<stream_state> descriptor_stream(int number) {
    auto handle = make_handle(number == 0 ? "(standard input)" : "(descriptor " + std::to_string(number) + ")");
    native::duplicate(number, *handle);
    if (number == 0) widen_standard_input();
    return std::make_shared<descriptor_state>(std::move(handle));
}

} // namespace detail

source source::descriptor(int number) {
    return source{std::shared_ptr<detail::source_state>{detail::descriptor_stream(number)}};
}

} // namespace millrace
