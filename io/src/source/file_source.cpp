#include "native.hpp"
#include "source/states.hpp"

namespace millrace::detail {
namespace {

class file_input final : public input {
public:
    file_input(owned_handle handle, file_facts facts, std::string_view label)
        : handle_{std::move(handle)}, regular_{facts.regular} {
        call(label);
        repeatable = regular_;
        live = !regular_;
        if (regular_ && !handle_->size_may_lie) size = stored_size = facts.size;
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
        if (done != 0 && offset + done == size && into.back() != std::byte{'\n'}) {
            const std::uint64_t size_now = co_await current_size(*handle_);
            if (size_now > size) refuse_change("grew");
        }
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

} // namespace

task<std::unique_ptr<input>> file_state::open(inflate_limits /*limits*/) {
    file_facts facts;
    auto handle = co_await open_handle(path_from_utf8(name), file_options{}, facts);
    co_return std::make_unique<file_input>(std::move(handle), facts, name);
}

} // namespace millrace::detail

millrace::source::source(std::filesystem::path path)
    : state_{std::make_shared<detail::file_state>(detail::utf8_of(path))} {}
