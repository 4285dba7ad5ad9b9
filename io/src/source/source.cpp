#include "codec/inflate.hpp"
#include "native.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/io/source.hpp>

#include <algorithm>
#include <shared_mutex>

namespace millrace {
namespace detail {
namespace {

class file_input final : public input {
public:
    file_input(owned_handle handle, file_facts facts) : handle_{std::move(handle)}, regular_{facts.regular} {
        name = printable_path(handle_->path);
        repeatable = regular_;
        if (regular_ && !native::size_may_lie(*handle_, facts.size)) size = stored_size = facts.size;
        if (size > std::uint64_t{1} << 20U) native::expect_sequential_reads(*handle_);
    }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        if (!regular_) co_return co_await read_next(*handle_, into);
        std::size_t done = 0;
        while (done < into.size()) {
            const std::size_t count = co_await io_operation{io_kind::read_at, handle_.get(), into.data() + done,
                                                            into.size() - done, offset + done};
            if (!size) co_return count;
            if (count == 0) refuse_change("shrank");
            done += count;
        }
        // A file that is being appended to is read as it was when opened, unless that cuts a line.
        if (done != 0 && offset + done == size && into.back() != std::byte{'\n'} &&
            native::inspect(*handle_).size > size)
            refuse_change("grew");
        co_return done;
    }

private:
    [[noreturn]] void refuse_change(const std::string& how) const {
        throw io_error{std::make_error_code(std::errc::io_error), handle_->path,
                       "the file " + how + " while it was being read; read it again when its writer has finished"};
    }

    owned_handle handle_;
    bool regular_;
};

class file_state final : public source_state {
public:
    explicit file_state(std::filesystem::path path) noexcept : path_{std::move(path)} {}

    task<std::unique_ptr<input>> open() override {
        file_facts facts;
        auto handle = co_await open_handle(path_, file_options{}, facts);
        co_return std::make_unique<file_input>(std::move(handle), facts);
    }

private:
    std::filesystem::path path_;
};

class memory_input final : public input {
public:
    memory_input(std::span<const std::byte> bytes, std::shared_ptr<const void> owner)
        : bytes_{bytes}, owner_{std::move(owner)} {
        name = "(memory)";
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
    std::span<const std::byte> bytes_;
    std::shared_ptr<const void> owner_;
    std::shared_mutex mutex_;
    std::atomic<bool> abandoned_{false};
};

class memory_state final : public source_state {
public:
    memory_state(std::span<const std::byte> bytes, std::shared_ptr<const void> owner) noexcept
        : bytes_{bytes}, owner_{std::move(owner)} {}
    task<std::unique_ptr<input>> open() override { co_return std::make_unique<memory_input>(bytes_, owner_); }

private:
    std::span<const std::byte> bytes_;
    std::shared_ptr<const void> owner_;
};

class stream_input final : public input {
public:
    explicit stream_input(std::shared_ptr<stream_state> stream) : stream_{std::move(stream)} { name = stream_->name; }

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
    explicit descriptor_state(owned_handle handle) : handle_{std::move(handle)} {
        name = printable_path(handle_->path);
    }
    task<std::size_t> read_some(std::span<std::byte> into) override { return read_next(*handle_, into); }

private:
    owned_handle handle_;
};

} // namespace

task<std::unique_ptr<input>> stream_state::open() {
    if (opened_.exchange(true)) throw usage_error{name + " has been read already, and a stream cannot go back"};
    co_return std::make_unique<stream_input>(shared_from_this());
}

} // namespace detail

struct source_access {
    static detail::source_state& state(const source& from) {
        if (!from.state_) throw usage_error{"this source has been moved from"};
        return *from.state_;
    }
};

task<std::unique_ptr<detail::input>> detail::open_input(source from, inflate_limits limits) {
    auto stored = co_await source_access::state(from).open();
    co_return co_await inflate_if_compressed(std::move(stored), limits);
}

source::source(std::filesystem::path path) : state_{std::make_shared<detail::file_state>(std::move(path))} {}

source source::descriptor(int number) {
    auto handle = detail::make_handle(number == 0 ? "(standard input)" : "(descriptor " + std::to_string(number) + ")");
    detail::native::duplicate(number, *handle);
    return source{std::shared_ptr<detail::source_state>{std::make_shared<detail::descriptor_state>(std::move(handle))}};
}

source source::in_memory(std::span<const std::byte> bytes, std::shared_ptr<const void> owner) {
    return source{
        std::shared_ptr<detail::source_state>{std::make_shared<detail::memory_state>(bytes, std::move(owner))}};
}

} // namespace millrace
