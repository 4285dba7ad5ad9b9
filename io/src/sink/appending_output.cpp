#include "codec/peeked_input.hpp"
#include "codec/signatures.hpp"
#include "native.hpp"
#include "sink/file_calls.hpp"
#include "sink/staged_file.hpp"
#include "source/states.hpp"

#include <millrace/detail/assert.hpp>
#include <millrace/detail/printable.hpp>
#include <millrace/runtime/result.hpp>
#include <millrace/runtime/run_blocking.hpp>
#include <millrace/runtime/timer.hpp>

#include <limits>

namespace millrace::detail {
namespace {

constexpr std::size_t append_step_bytes = std::size_t{1} << 20U;
constexpr inflate_limits append_limits{std::uint64_t{1} << 27U, std::numeric_limits<std::uint64_t>::max(),
                                       std::size_t{16} << 20U, true};
constexpr std::chrono::milliseconds longest_pause_for_lock{16};

task<void> refuse_other_compression(source old, compression packing) {
    auto stored = co_await source_access::state(old).open(append_limits);
    const auto bytes = co_await peeked_input::peek(std::move(stored));
    const codec_format* const format = compressed_format(bytes->start());
    const bool is_zip = starts_zip_archive(bytes->start());
    if (!is_zip && packing == (format != nullptr ? format->kind : compression::none)) co_return;
    const std::string kind = is_zip ? "a zip archive" : format != nullptr ? format->name : "not compressed";
    throw usage_error{bytes->name + ": cannot append: the file is " + kind + ", unlike what would be added"};
}

// Returns the last byte of a text. Compressed text has to be inflated whole, which also detects a truncated file that
// must not be appended to.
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

task<void> copy_stored_bytes(source from, std::uint64_t offset, output& to) {
    const std::unique_ptr<input> bytes = co_await source_access::state(from).open(append_limits);
    std::string step(append_step_bytes, '\0');
    for (;;) {
        const std::size_t count = co_await read_on(*bytes, offset, std::as_writable_bytes(std::span{step}));
        if (count == 0) co_return;
        co_await to.write(std::string_view{step}.substr(0, count));
        offset += count;
    }
}

/// A small addition is held, and added in place by one write at the commit, so that it costs the same however long the
/// file is. A kill could cut a longer run of writes, so a large addition goes into a copy.
///
/// O3: the old file is read and written only under its lock, and the rows are added to the version that was checked
///     last. The lock is not held while the rows are made, since that may take any time.
class appending_output final : public output {
public:
    appending_output(destination to, output_options options) noexcept : to_{std::move(to)}, options_{options} {
        appends = all_or_nothing = true;
    }

    task<void> begin(opening_maker& maker) override {
        maker_ = &maker;
        const std::optional<file_lock> lock = co_await lock_and_check();
    }

    task<void> write(std::string_view bytes) override {
        if (!copy_ && held_.size() + bytes.size() > append_step_bytes) {
            const std::optional<file_lock> lock = co_await lock_and_check();
            co_await make_copy(lock);
        }
        if (copy_) {
            co_await copy_->write(bytes);
        } else {
            held_ += bytes;
        }
    }

    // A missing file cannot be locked, so another appender may create it at the last moment.
    task<void> commit() override {
        const result<void> first = co_await as_result(lock_and_commit());
        try {
            first.value();
            co_return;
        } catch (const io_error& failure) {
            if (failure.code() != std::errc::device_or_resource_busy) throw;
        }
        co_await lock_and_commit();
    }

    task<void> abandon() override { return copy_ ? copy_->abandon() : output::abandon(); }

private:
    /// Locks the old file and checks it, or returns nothing if there is no file. The lock is polled, since a call that
    /// waited for it could not be cancelled.
    task<std::optional<file_lock>> lock_and_check() {
        std::optional<file_lock> lock;
        file_info now;
        const auto try_to_lock = [&] {
            if (!native::status(to_.file).exists()) return true;
            if (auto taken = file_lock::try_to_take(to_.file, to_.given)) lock.emplace(std::move(*taken));
            if (lock) now = native::status(to_.file);
            return lock.has_value();
        };
        for (std::chrono::milliseconds pause{1};; pause = std::min(2 * pause, longest_pause_for_lock)) {
            const bool has_turn = co_await run_blocking(try_to_lock);
            if (has_turn) break;
            co_await sleep_for(pause);
        }
        if (is_checked_ && now == to_.before) co_return lock;
        to_.before = now;
        is_copy_stale_ = true;
        co_await check(lock);
        is_checked_ = true;
        co_return lock;
    }

    task<void> check(const std::optional<file_lock>& lock) {
        std::optional<existing_text> old;
        if (to_.before.size != 0) {
            const source bytes = old_file(*lock);
            co_await refuse_other_compression(bytes, options_.packing);
            const std::unique_ptr<input> text = co_await open_input(bytes, append_limits);
            const std::optional<char> last_byte = co_await last_byte_of(*text);
            if (last_byte) old.emplace(bytes, *last_byte);
        }
        if (maker_ != nullptr) opening_ = co_await maker_->opening(old ? &*old : nullptr);
    }

    [[nodiscard]] source old_file(const file_lock& lock) const {
        if (lock.descriptor() == nullptr) return source{to_.given};
        return source_access::make<file_state>(share_handle(*lock.descriptor()));
    }

    /// The rows so far come from memory, or from an earlier copy that another appender has made stale.
    task<void> make_copy(const std::optional<file_lock>& lock) {
        auto copy = std::make_unique<staged_file>(to_, options_);
        co_await copy->create();
        if (lock) co_await copy_stored_bytes(old_file(*lock), 0, *copy);
        co_await copy->write(opening_);
        co_await copy->write(held_);
        if (copy_) co_await copy_stored_bytes(source{copy_->hidden_path()}, rows_offset_, *copy);
        held_ = std::string{};
        rows_offset_ = to_.before.size + opening_.size();
        is_copy_stale_ = false;
        std::swap(copy_, copy);
        if (copy) co_await copy->abandon();
    }

    task<void> lock_and_commit() {
        const std::optional<file_lock> lock = co_await lock_and_check();
        MILLRACE_ASSERT(lock.has_value() == to_.before.exists(), "O3");
        if (lock && !copy_) {
            const std::string addition = opening_ + held_;
            const auto add = [&] { native::append_at_once(to_, *lock, addition, options_.sync); };
            if (!addition.empty()) co_await run_blocking(add);
            co_return;
        }
        if (is_copy_stale_) co_await make_copy(lock);
        co_await copy_->commit();
    }

    destination to_; ///< `to_.before` is the version that was checked last.
    output_options options_;
    opening_maker* maker_ = nullptr;
    bool is_checked_ = false;
    std::string opening_;
    std::string held_;
    std::unique_ptr<staged_file> copy_;
    std::uint64_t rows_offset_ = 0; ///< Where the new rows start in the copy.
    bool is_copy_stale_ = true;
};

} // namespace

task<std::unique_ptr<output>> open_appending_output(destination to, output_options options) {
    co_await run_blocking([&] { native::check_writable(to); });
    co_return std::make_unique<appending_output>(to, options);
}

} // namespace millrace::detail
