#pragma once

#include "formats/csv/indexed_text.hpp"
#include "text/messages.hpp"

#include <millrace/parse/detail/record_layout.hpp>

#include <exception>
#include <optional>

namespace millrace::detail {

/// How one input is split, and what is refused.
struct text_rules {
    dialect grammar;
    reporter report;
    std::size_t max_record_bytes = 0;
    std::size_t footer_records = 0;

    [[nodiscard]] parse_error record_too_long(place where) const;
};

/// Whole records whose boundaries are certain, and the fault that follows them, if any.
class block {
public:
    block() = default;
    block(indexed_text records, place start) noexcept
        : text{std::move(records)}, start_{start}, cursor_{text.begin()}, cursor_line_{start.line} {}

    /// Lists the records, without comments and (unless they are plain lines) without empty ones.
    /// Stops before the first that is too long or not UTF-8, and makes that the failure.
    void verify(const text_rules& rules);

    /// Drops the records from number `index` on, because of `fault`.
    void fail_at(std::size_t index, const parse_error& fault);

    /// Whether find_quote_fault() could find anything.
    [[nodiscard]] bool may_have_quote_faults(const dialect& grammar) const noexcept;
    std::optional<parse_error> find_quote_fault(record_span record, const text_rules& rules);

    [[nodiscard]] std::span<const record_span> records() const noexcept {
        return {records_.data<record_span>(), record_count_};
    }
    [[nodiscard]] std::size_t empty_lines() const noexcept { return empty_lines_; }
    [[nodiscard]] place end() const noexcept {
        return {start_.line + text.progress().lines, start_.offset + text.size()};
    }

    [[nodiscard]] std::uint32_t field_begin(std::size_t entry) const noexcept {
        return (text.ends().data() + entry)[-1] + 1;
    }
    [[nodiscard]] std::string_view raw(std::size_t first, std::size_t count = 1) const noexcept {
        return {text.base() + field_begin(first), text.ends()[first + count - 1] - field_begin(first)};
    }

    /// Cheap while the positions asked for stay near each other.
    place locate(std::uint32_t position, std::size_t field = 0) noexcept;

    indexed_text text;
    std::exception_ptr failure;

private:
    bool list_uniform_records(const dialect& grammar) noexcept;
    void list_records(const dialect& grammar) noexcept;
    void fail_at_position(std::uint32_t position, const parse_error& fault);
    std::uint32_t refuse_long_record(const text_rules& rules);
    void refuse_invalid_utf8(const text_rules& rules, std::uint32_t until);

    place start_;
    pooled_bytes records_;
    std::size_t record_count_ = 0;
    std::size_t empty_lines_ = 0;
    std::uint32_t cursor_ = 0;
    std::uint64_t cursor_line_ = 0;
    std::string scratch_;
};

} // namespace millrace::detail
