#pragma once

#include "formats/csv/scan/plain_copy.hpp"
#include "formats/csv/scan/text_rules.hpp"

#include <millrace/parse/detail/record_layout.hpp>

#include <exception>
#include <optional>

namespace millrace::detail {

/// Whole records whose boundaries are certain, and the fault that follows them, if any.
class block {
public:
    block() = default;
    block(indexed_text records, place start) noexcept
        : text{std::move(records)}, start_{start}, cursor_{text.begin()}, cursor_line_{start.line} {}

    /// Lists the records, without comments and (unless the grammar keeps them) without empty lines. The list stops
    /// before the first record that is too long, that is not UTF-8 if invalid text ends the read, or that may be
    /// several rows joined by stray quotes. That record's fault becomes `failure`.
    void verify(const text_rules& rules);

    /// Makes cells() a plain_copy of the text, which is required unless the grammar is simple.
    void copy_fields(const text_rules& rules);

    /// The text to take values from. Its entries match those of `text`, from which places and messages are made.
    [[nodiscard]] indexed_text& cells() noexcept { return copy_ ? copy_->cells : text; }
    [[nodiscard]] const indexed_text& cells() const noexcept { return copy_ ? copy_->cells : text; }
    [[nodiscard]] std::string_view cell(std::size_t entry) const noexcept { return cells().between(entry, entry); }

    /// Drops the records from number `index` on, because of `fault`.
    void fail_at(std::size_t index, const parse_error& fault);

    /// Whether find_fault() could find anything.
    [[nodiscard]] bool may_have_faults(const csv_grammar& grammar) const noexcept {
        return has_invalid_text_ || may_have_bad_fields(grammar);
    }
    /// Returns the record's fault, if it has a misplaced quote or invalid text that verify() let pass.
    std::optional<parse_error> find_fault(record_span record, const text_rules& rules);

    [[nodiscard]] std::span<const record_span> records() const noexcept {
        return {records_.data<record_span>(), record_count_};
    }
    [[nodiscard]] std::size_t empty_lines() const noexcept { return empty_lines_; }
    [[nodiscard]] std::size_t held_bytes() const noexcept {
        return text.end() + text.ends().size_bytes() + records().size_bytes() +
               (copy_ ? cells().end() + cells().ends().size_bytes() : 0);
    }
    [[nodiscard]] place end() const noexcept {
        return {start_.line + text.progress().lines, start_.offset + text.size()};
    }

    [[nodiscard]] std::uint32_t field_begin(std::size_t entry) const noexcept {
        return (text.ends().data() + entry)[-1] + 1;
    }
    [[nodiscard]] std::string_view raw(std::size_t first, std::size_t count = 1) const noexcept {
        return text.between(first, first + count - 1);
    }

    /// Returns the line and offset of a position. This is cheap while successive positions are near each other.
    place locate(std::uint32_t position, std::size_t field = 0) noexcept;

    /// Stops charging the block's memory to the read, when the block is handed to the consumer.
    void stop_charging() noexcept {
        text.stop_charging();
        cells().stop_charging();
        records_.stop_charging();
    }

    indexed_text text;
    std::exception_ptr failure;
    bool ends_input = false;

private:
    bool list_uniform_records(const csv_grammar& grammar) noexcept;
    void list_records(const csv_grammar& grammar);
    void fail_at_position(std::uint32_t position, const parse_error& fault);
    std::uint32_t refuse_long_record(const text_rules& rules);
    void refuse_invalid_text(std::uint32_t until, const text_rules& rules);
    void refuse_swallowed_rows(const text_rules& rules);
    parse_error invalid_byte_at(std::uint32_t position, const text_rules& rules);
    [[nodiscard]] bool may_have_bad_fields(const csv_grammar& grammar) const noexcept;
    std::optional<parse_error> find_fault_in_field(std::string_view field, std::size_t number, const text_rules& rules);

    place start_;
    std::optional<plain_copy> copy_;
    bool has_invalid_text_ = false;
    pooled_bytes records_;
    std::size_t record_count_ = 0;
    std::size_t empty_lines_ = 0;
    std::uint32_t cursor_ = 0;
    std::uint64_t cursor_line_ = 0;
    std::string scratch_;
};

} // namespace millrace::detail
