#include "codec/peeked_input.hpp"
#include "codec/signatures.hpp"
#include "sink/file_calls.hpp"
#include "sink/staged_file.hpp"
#include "source/states.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/runtime/run_blocking.hpp>

#include <limits>

namespace millrace::detail {
namespace {

constexpr std::size_t append_step_bytes = std::size_t{1} << 20U;
constexpr inflate_limits append_limits{std::uint64_t{1} << 27U, std::numeric_limits<std::uint64_t>::max(),
                                       std::size_t{16} << 20U};

/// A small addition is held, and added in place by one write at the commit, so that it costs the same
/// however long the file is. A kill could cut a longer run of writes, so a large one goes into a copy.
class appending_output final : public output {
public:
    appending_output(destination to, output_options options) noexcept : to_{std::move(to)}, options_{options} {
        all_or_nothing = true;
    }

    task<void> write(std::string_view bytes) override {
        if (!copy_ && held_.size() + bytes.size() > append_step_bytes) co_await start_copy();
        if (copy_) {
            co_await copy_->write(bytes);
        } else {
            held_ += bytes;
        }
    }

    task<void> commit() override {
        if (!copy_ && !to_.before.exists()) co_await start_copy();
        if (copy_) {
            co_await copy_->commit();
        } else if (!held_.empty()) {
            co_await run_blocking([this] { native::append_at_once(to_, held_, options_.sync); });
        }
    }

    task<void> abandon() override { return copy_ ? copy_->abandon() : output::abandon(); }

private:
    task<void> start_copy() {
        copy_ = std::make_unique<staged_file>(to_, options_);
        co_await copy_->create();
        if (to_.before.exists()) {
            const file old = co_await file::open(to_.file);
            std::string step(append_step_bytes, '\0');
            for (std::uint64_t done = 0;;) {
                const std::size_t count = co_await old.read_at(done, std::as_writable_bytes(std::span{step}));
                if (count == 0) break;
                co_await copy_->write(std::string_view{step}.substr(0, count));
                done += count;
            }
        }
        co_await copy_->write(held_);
        held_ = std::string{};
    }

    destination to_;
    output_options options_;
    std::string held_;
    std::unique_ptr<staged_file> copy_;
};

task<void> refuse_other_compression(source old, compression packing) {
    auto stored = co_await source_access::state(old).open(append_limits);
    const auto bytes = co_await peeked_input::peek(std::move(stored));
    const codec_format* const format = compressed_format(bytes->start());
    const bool is_zip = starts_zip_archive(bytes->start());
    if (!is_zip && packing == (format != nullptr ? format->kind : compression::none)) co_return;
    const std::string kind = is_zip ? "a zip archive" : format != nullptr ? format->name : "not compressed";
    throw usage_error{bytes->name + ": cannot append: the file is " + kind + ", unlike what would be added"};
}

// Compressed text has to be inflated whole, which also finds a file that was cut and must not be added to.
task<std::optional<char>> last_byte_of(input& text) {
    std::string step(text.size ? 1 : append_step_bytes, '\0');
    std::optional<char> last;
    for (std::uint64_t done = std::max<std::uint64_t>(text.size.value_or(0), 1) - 1;;) {
        const std::size_t count = co_await read_on(text, done, std::as_writable_bytes(std::span{step}));
        if (count == 0) co_return last;
        last = step[count - 1];
        done += count;
    }
}

} // namespace

task<std::unique_ptr<output>> open_appending_output(destination to, output_options options) {
    co_await run_blocking([&] { native::check_writable(to); });
    auto appending = std::make_unique<appending_output>(to, options);
    if (to.before.size != 0) {
        const source old{to.given};
        co_await refuse_other_compression(old, options.packing);
        const std::unique_ptr<input> text = co_await open_input(old, append_limits);
        appending->last_byte = co_await last_byte_of(*text);
        appending->existing = to.given;
    }
    co_return appending;
}

} // namespace millrace::detail
