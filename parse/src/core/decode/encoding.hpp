#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace millrace::detail {

/// What is known about an encoding from its name: whether and where its bytes can be cut, so that
/// the pieces decode separately.
class encoding {
public:
    explicit encoding(std::string name);

    /// The name in capitals, without punctuation.
    static std::string canonical(std::string_view name);

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] bool is_utf8() const noexcept { return form_ == form::utf8; }

    /// Only a listed encoding is cut. Another may have shift states, as ISO-2022-JP does, and would
    /// decode wrongly from mid-stream without any error.
    [[nodiscard]] bool can_be_cut() const noexcept { return form_ != form::unlisted; }

    /// Whether the separators and quotes can be found without decoding.
    [[nodiscard]] bool is_byte_for_byte_ascii() const noexcept {
        return form_ == form::utf8 || form_ == form::whole_bytes;
    }

    /// Plain "UTF-16" and "UTF-32" take their byte order from the first bytes, once for all pieces.
    /// False if `start` is too short to tell.
    bool resolve_byte_order(std::string_view start);

    /// The length of the longest prefix that ends between characters. `bytes` starts at one, and its
    /// first `searched` bytes are known to hold no cut.
    [[nodiscard]] std::size_t last_cut(std::string_view bytes, std::size_t searched) const noexcept;

private:
    enum class form : std::uint8_t { utf8, whole_bytes, multi_byte, utf16, utf32, unlisted };

    std::string name_;
    form form_ = form::unlisted;
    bool order_known_ = true;
    bool big_endian_ = false;
};

} // namespace millrace::detail
