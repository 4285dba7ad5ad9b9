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

    /// Returns the name that the system's converter uses: "EUC-JP" for "euc_jp". An unknown name stays as it is.
    static std::string system_name(std::string_view name);

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] bool is_utf8() const noexcept { return form_ == form::utf8; }

    /// Only a listed encoding is cut. Any other encoding may have shift states, as ISO-2022-JP does, and would decode
    /// wrongly from mid-stream without any error.
    [[nodiscard]] bool can_be_cut() const noexcept { return form_ != form::unlisted; }

    /// The bytes of a CR or an LF, in an encoding that can be cut.
    [[nodiscard]] std::size_t unit_bytes() const noexcept {
        return form_ == form::utf16 ? 2 : form_ == form::utf32 ? 4 : 1;
    }

    /// Appends one byte for each whole unit of `bytes`, which is a line end only if the unit is.
    void append_ascii_units(std::string_view bytes, std::string& out) const;

    /// Plain "UTF-16" and "UTF-32" take their byte order from the first bytes, once for all pieces.
    /// False if `start` is too short to tell.
    bool resolve_byte_order(std::string_view start);

    /// The length of the longest prefix that ends between characters. `bytes` starts at a character boundary, and its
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
