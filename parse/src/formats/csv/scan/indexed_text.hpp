#pragma once

#include "formats/csv/scan/scanner.hpp"
#include "text/text_buffer.hpp"

namespace millrace::detail {

/// Text and the positions of its separators. Like the text, the index has room in front, and the entry before the first
/// holds the position just before the text.
class indexed_text : public text_buffer {
public:
    indexed_text() = default;
    using text_buffer::text_buffer;
    explicit indexed_text(text_buffer text) noexcept : text_buffer{std::move(text)} {}

    [[nodiscard]] std::span<const std::uint32_t> ends() const noexcept {
        return {index_.data<std::uint32_t>() + first_, last_ - first_};
    }
    [[nodiscard]] const scan_progress& progress() const noexcept { return progress_; }

    /// Returns the fields from entry `first` to entry `last`, with the separators between them. The entries may be
    /// spare entries.
    [[nodiscard]] std::string_view between(std::size_t first, std::size_t last) const noexcept {
        return {base() + (ends().data() + first)[-1] + 1, base() + *(ends().data() + last)};
    }

    /// Indexes what has been added since the last scan.
    void scan(const csv_grammar& grammar);

    /// Puts whole scanned records in front of the text. If there is no room, does nothing and returns false.
    bool try_prepend(const indexed_text& records) noexcept;

    /// Keeps the first `fields` entries, of which the last ends a record, and moves the rest to `tail`.
    void split_off(std::size_t fields, const csv_grammar& grammar, indexed_text& tail);

    /// Returns room for `count` entries after the index, which are not counted as part of it. The call may move the
    /// index.
    std::uint32_t* spare_entries(std::size_t count);

    /// For a text that was written and indexed without the scanner: adds `count` spare entries to the index, and
    /// extends the text to the last of them.
    void commit_entries(std::size_t count, unsigned flags) noexcept;

    void stop_charging() noexcept {
        text_buffer::stop_charging();
        index_.stop_charging();
    }

private:
    void reset(char byte_before) noexcept;

    pooled_bytes index_;
    std::size_t scanned_bytes_ = 0;
    std::size_t first_ = 0;
    std::size_t last_ = 0;
    scan_progress progress_;
};

} // namespace millrace::detail
