#pragma once

#include "formats/format.hpp"

namespace millrace::detail {

/// Turns each decoded block into the user's structs. Any number of threads may use it at once.
class row_maker {
public:
    virtual ~row_maker() = default;

    /// The chosen columns that a header must have. Any other chosen column may be absent.
    [[nodiscard]] virtual std::span<const std::string> needed_columns() const noexcept = 0;

    /// The most bytes of structs that a byte of text makes.
    [[nodiscard]] virtual std::size_t growth() const noexcept = 0;

    /// Replaces the batch's columns by structs, and returns roughly the bytes that the structs hold. A value that
    /// does not fit its member becomes a reject of `decoded`, or the failure of `text`.
    virtual std::size_t make(decoded_block& decoded, text_block& text) const = 0;
};

} // namespace millrace::detail
