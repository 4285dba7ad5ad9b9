#pragma once

#include <millrace/export.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace millrace {

/// Readers and writers have some options of the same name, such as `delimiter`.
enum class option_group : std::uint8_t { reading, writing };

/// How messages name an option and advise a value for it. This class uses the names of the members, as in "set
/// skip_rows to 2". A program whose users set options in another way, such as by flags, derives its own wording.
/// Any number of threads call it at once.
class MILLRACE_API option_wording {
public:
    option_wording() = default;
    option_wording(const option_wording&) = delete;
    option_wording& operator=(const option_wording&) = delete;
    virtual ~option_wording() = default;

    /// "skip_rows"
    [[nodiscard]] virtual std::string name(option_group group, std::string_view option) const;
    /// "set skip_rows to 2". A value that is text has been through literal().
    [[nodiscard]] virtual std::string set(option_group group, std::string_view option, std::string_view value) const;
    /// "set ragged", or "set header to false"
    [[nodiscard]] virtual std::string turn(option_group group, std::string_view option, bool on) const;
    /// "set column_formats['day'] to '%d/%m/%Y' or '%m/%d/%Y'", for a read option that maps columns to values.
    [[nodiscard]] virtual std::string set_for_column(std::string_view option, std::string_view column,
                                                     std::span<const std::string> choices) const;

    /// Text in single quotes, as a shell reads it, with control characters escaped.
    static std::string literal(std::string_view text);

    /// The wording of all the messages of this process.
    static const option_wording& current() noexcept;
    /// Call this before the first read or write. `wording` must outlive the last read or write.
    static void use(const option_wording& wording) noexcept;
};

} // namespace millrace
