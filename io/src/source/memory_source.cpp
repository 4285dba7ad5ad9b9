#include "source/states.hpp"

#include <millrace/runtime/this_task.hpp>

#include <algorithm>
#include <shared_mutex>
#include <stop_token>

namespace millrace {
namespace detail {
namespace {

class memory_input final : public input {
public:
    /// Cancelling `opener` abandons the input, because a reader can call abandon() only once it has been handed the
    /// input.
    memory_input(std::span<const std::byte> bytes, std::shared_ptr<const void> owner, std::string_view label,
                 const std::stop_token& opener)
        : bytes_{bytes}, owner_{std::move(owner)}, on_cancel_{opener, abandoning{this}} {
        call(label);
        size = stored_size = bytes.size();
        repeatable = true;
    }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        const std::shared_lock copying{mutex_};
        if (abandoned_.load(std::memory_order_relaxed)) throw cancelled{};
        std::ranges::copy(bytes_.subspan(offset, into.size()), into.begin());
        co_return into.size();
    }

    void abandon() noexcept override {
        abandoned_.store(true, std::memory_order_relaxed);
        const std::lock_guard no_copy_is_running{mutex_};
    }

private:
    struct abandoning {
        memory_input* self;
        void operator()() const noexcept { self->memory_input::abandon(); }
    };

    std::span<const std::byte> bytes_;
    std::shared_ptr<const void> owner_;
    std::shared_mutex mutex_;
    std::atomic<bool> abandoned_{false};
    std::stop_callback<abandoning> on_cancel_;
};

class memory_state final : public source_state {
public:
    memory_state(std::span<const std::byte> bytes, std::shared_ptr<const void> owner)
        : bytes_{bytes}, owner_{std::move(owner)} {
        name = "(memory)";
    }
    task<std::unique_ptr<input>> open(inflate_limits /*limits*/) override {
        std::stop_token opener;
        if (!owner_) opener = co_await get_stop_token();
        co_return std::make_unique<memory_input>(bytes_, owner_, name, opener);
    }

private:
    std::span<const std::byte> bytes_;
    std::shared_ptr<const void> owner_;
};

} // namespace
} // namespace detail

source source::in_memory(std::span<const std::byte> bytes, std::shared_ptr<const void> owner) {
    return source_access::make<detail::memory_state>(bytes, std::move(owner));
}

} // namespace millrace
