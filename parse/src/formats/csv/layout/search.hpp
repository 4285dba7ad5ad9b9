#pragma once

#include "formats/csv/layout/frame.hpp"

namespace millrace::detail {

/// One way to split the start of an input, with the best frames for it.
struct layout_candidate : framing {
    sample records;
    double score = 0;

    [[nodiscard]] bool is_flawless() const noexcept { return chosen.misfits() == 0 && !is_ambiguous; }
};

struct layout_result {
    layout_candidate winner;
    /// What else was tried and reads the text, best first: "if so and so, set this option". Empty if nothing does.
    std::string advice;
    std::string notice; ///< Tells of a dialect that was chosen unasked.
};

/// Tries each delimiter and way of quoting that the options leave open, and scores how well the text reads as a
/// typed rectangle. `given` has the rules that the options make.
layout_result search_layouts(const text_prefix& text, const text_rules& given, const read_options& options,
                             const frame_request& request, std::string_view delimiters);

} // namespace millrace::detail
