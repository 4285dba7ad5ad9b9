#pragma once

#include "flow/rows/fill.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

/// Applies on_error to the values that did not fit their members: they become rejects of `decoded`, in file order among
/// its other rejects, or the first misfit becomes the failure of `text`. The last step of each misfit is its column's
/// name. Returns the rows to leave out, in order.
std::vector<std::size_t> refuse_misfits(std::vector<member_misfit> misfits, on_error policy, decoded_block& decoded,
                                        text_block& text);

} // namespace millrace::detail
