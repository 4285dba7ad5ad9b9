#pragma once

#include "formats/encoder.hpp"

namespace millrace::detail {

/// A nested value is written as its JSON. Throws usage_error for options whose text could not be read back.
std::unique_ptr<encoder> make_csv_encoder(const encoder_request& asked);

} // namespace millrace::detail
