#pragma once

#include "formats/encoder.hpp"

namespace millrace::detail {

/// Makes an encoder that writes one object per line. Throws usage_error for an option that only CSV has.
std::unique_ptr<encoder> make_jsonl_encoder(const encoder_request& asked);

} // namespace millrace::detail
