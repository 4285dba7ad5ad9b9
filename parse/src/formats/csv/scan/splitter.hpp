#pragma once

#include "formats/csv/scan/stitcher.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

struct csv_block final : text_block {
    explicit csv_block(const text_rules& of_input) noexcept : rules{of_input} {}

    const text_rules& rules;
    scanned_chunk scanned; ///< Holds the text until it is stitched.
    block records;
    bool is_verified = false;
};

/// Verifies a block that came from make_splitter(). A caller that shortens the block's records must pass their failure
/// on.
csv_block& verified(text_block& stitched);

std::unique_ptr<splitter> make_splitter(text_rules rules, text_origin origin);

/// What all plans for delimited text share.
template <std::derived_from<text_plan> Interface>
class csv_plan : public Interface {
public:
    explicit csv_plan(text_rules rules) noexcept : rules_{std::move(rules)} {}

    [[nodiscard]] std::unique_ptr<splitter> split(const reporter& report, text_origin origin,
                                                  bool reaches_end) const override {
        text_rules own = rules_;
        own.report = report;
        if (!reaches_end) own.footer_records = 0;
        if (!reaches_end) own.table.watches_for_footer = false;
        return make_splitter(std::move(own), origin);
    }

    /// At worst each byte ends a field and a record.
    [[nodiscard]] memory_needs needs() const noexcept override { return {text_growth() + sizeof(record_span)}; }

protected:
    [[nodiscard]] const text_rules& rules() const noexcept { return rules_; }

    /// Each byte of text needs itself, room in front of its chunk, and an index entry. A plain copy adds quotes, and
    /// has its own index.
    [[nodiscard]] std::size_t text_growth() const noexcept {
        return 2 + sizeof(std::uint32_t) + (rules_.grammar.is_simple() ? 0 : 3 + sizeof(std::uint32_t));
    }

private:
    text_rules rules_;
};

} // namespace millrace::detail
