#pragma once

#include "formats/csv/layout/frame.hpp"

namespace millrace::detail {

/// One way to split the start of an input, with the best frames for it.
struct layout_candidate : framing {
    sample records;

    [[nodiscard]] bool is_flawless() const noexcept { return chosen.misfits() == 0 && !is_ambiguous; }
};

struct layout_result {
    layout_candidate winner;
    /// Advice about the other candidates that fit the text, best first: "if <condition>, set <option>". Empty if none
    /// fits.
    std::string advice;
    std::string notice; ///< Tells of a dialect that was chosen unasked.
};

/// What the options have fixed, and what they leave open.
struct layout_query {
    text_rules rules;
    std::string delimiters; ///< The delimiters that may yet be chosen, the usual delimiter first.
    bool is_quoting_open = false;
    std::optional<bool> has_names_in_note = {};
    frame_request frame = {};
};

/// Tries each open delimiter and way of quoting, and scores how closely the result resembles a rectangle of typed
/// columns.
layout_result search_layouts(const text_prefix& text, const layout_query& query);

} // namespace millrace::detail
