#pragma once

#include "text/text_buffer.hpp"

#include <memory>
#include <string>

namespace millrace::detail {

/// Converts one encoding to UTF-8 through the system's library.
class decoder {
public:
    /// Throws usage_error if the system does not know the encoding.
    explicit decoder(const std::string& name);
    decoder(const decoder&) = delete;
    decoder& operator=(const decoder&) = delete;
    ~decoder();

    /// Appends the text of `bytes` to `out`, and drops what it decoded from `bytes`. An unfinished last character stays
    /// in `bytes`. Returns false if decoding stopped at an invalid sequence.
    bool decode(std::string_view& bytes, text_buffer& out);

    /// Appends what the decoder still holds, as CP1255 and CP1258 do with their last character.
    void flush(text_buffer& out);

private:
    struct state;
    std::unique_ptr<state> state_;
};

} // namespace millrace::detail
