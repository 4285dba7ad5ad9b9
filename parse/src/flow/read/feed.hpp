#pragma once

#include "flow/read/transcoder.hpp"
#include "flow/resume/earlier_marks.hpp"
#include "formats/format.hpp"
#include "memory/charging.hpp"

#include <millrace/io/detail/input.hpp>

namespace millrace::detail {

/// The failure with which an open stretch of a followed file ends. It keeps a planner from taking the text for the
/// whole input.
struct text_pause : std::exception {};

/// Hands out one input as chunks of UTF-8, and lets a planner look at the start first.
///
/// Plain text at known offsets is read in parallel. Any other input is read by one claim at a time.
class feed {
public:
    /// The right to read the next chunk.
    struct claim {
        enum class from : std::uint8_t { preview, offset, sequence };
        from kind = from::sequence;
        std::uint64_t offset = 0;
        std::size_t size = 0;
        bool last = false;
    };

    /// The feed's buffers are charged to `account`. Throws usage_error for an unknown encoding.
    feed(const read_options& options, std::shared_ptr<memory_account> account);

    // The following members are called before the first claim, from one task.

    /// After this call, the task from take_closing() must be awaited.
    void attach(std::unique_ptr<input> bytes, std::size_t chunk_bytes);
    task<void> skip_byte_order_mark();

    [[nodiscard]] input& source() const noexcept { return *input_; }
    [[nodiscard]] const reporter& report() const noexcept { return report_; }
    [[nodiscard]] const encoding& text_encoding() const noexcept { return transcoder_.text_encoding(); }

    [[nodiscard]] preview& start() noexcept { return start_; }
    /// Reads until start() has enough text for the look that last failed.
    task<void> read_more();

    task<const table_format*> find_format(const table_options& options);

    template <std::derived_from<text_plan> Plan>
    task<std::shared_ptr<const Plan>> plan_with(planner<Plan>& maker) {
        for (;;) {
            if (std::shared_ptr<const Plan> plan = maker.advance(start_)) co_return plan;
            co_await read_more();
        }
    }

    /// Throws usage_error, with the reason, unless the input can be read in parts.
    [[nodiscard]] std::uint64_t splittable_size() const;
    /// Restricts the rest of the read to what is left of `part`.
    task<void> restrict_to(split_range part);
    [[nodiscard]] bool reaches_end() const noexcept { return end_ == input_->size; }

    /// Finds this input among `earlier`, and continues where the earlier read stood. Call it after planning. Throws
    /// io_error.
    task<met_file> resume(const earlier_marks& earlier);
    [[nodiscard]] bool is_pause(const std::exception_ptr& failure) const noexcept {
        return pause_ && failure == pause_;
    }

    /// How much text is left, if that is known. Until it is decoded, a stored byte counts as one byte of text.
    [[nodiscard]] std::optional<std::uint64_t> bytes_left() noexcept;
    void begin_claims(std::size_t chunk_bytes) noexcept;

    // The following members are called under the pipeline's lock.

    /// Returns the claim that take_claim() would return, without taking it.
    [[nodiscard]] claim next_claim() const noexcept;
    /// False while a read in sequence is running.
    [[nodiscard]] bool can_claim() const noexcept { return !is_reading_; }
    claim take_claim() noexcept;
    /// Call this after read(), for a claim in sequence.
    void release() noexcept { is_reading_ = false; }

    // The following members may be called on any worker.

    /// A failed read gives a last chunk that carries the failure.
    task<stored_chunk> read(claim what);
    void decode(stored_chunk& piece) const {
        const charging charged{account_};
        transcoder_.decode(piece);
    }

    /// Waits for memory, for a step that found no room in the account. Throws the error from out_of_budget() if the
    /// read must give up.
    task<void> wait_for_room(std::size_t bytes) const;

    /// After the last read, returns the task that waits for the input's read-ahead work, or nothing if the input is not
    /// open. The task is created together with the input, so closing needs no memory.
    std::optional<task<void>> take_closing() noexcept { return std::exchange(closing_, std::nullopt); }

private:
    [[nodiscard]] text_buffer make_text(std::size_t bytes) const;
    stored_chunk replay(claim what);
    task<void> read_in_sequence(stored_chunk& piece, std::size_t size);
    void keep_head(std::uint64_t offset, std::string_view bytes);
    void end_text(text_end& piece) const noexcept;

    // These are defined in flow/resume/resume_feed.cpp.
    task<void> read_head(const earlier_marks& earlier);
    task<void> go_to(const text_place& place);
    task<text_prefix> look_ahead(std::size_t bytes);
    task<void> discard_until(std::uint64_t offset);
    task<void> pass_late_line_end();

    std::shared_ptr<memory_account> account_;
    reporter report_;
    transcoder transcoder_;
    std::size_t chunk_bytes_ = 0;
    std::unique_ptr<input> input_;
    std::optional<task<void>> closing_;
    std::uint64_t offset_ = 0;
    std::optional<std::uint64_t> end_;
    std::exception_ptr pause_; ///< Set for a stretch of a followed file.
    std::string head_;         ///< The first stored bytes, as far as they were read for planning.
    bool is_planning_ = true;

    preview start_;
    std::size_t previewed_bytes_ = 0;
    std::size_t replayed_bytes_ = 0;
    bool preview_is_all_ = false;
    bool is_reading_ = false;
};

} // namespace millrace::detail
