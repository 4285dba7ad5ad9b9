#pragma once

#include <millrace/io/option_wording.hpp>

namespace millrace::cli {

/// Has the library's messages name the command's flags: "use --skip-rows 2".
class flag_wording final : public option_wording {
public:
    [[nodiscard]] std::string name(option_group group, std::string_view option) const override;
    [[nodiscard]] std::string set(option_group group, std::string_view option, std::string_view value) const override;
    [[nodiscard]] std::string turn(option_group group, std::string_view option, bool on) const override;
    [[nodiscard]] std::string set_for_column(std::string_view option, std::string_view column,
                                             std::span<const std::string> choices) const override;
};

/// An option's name as a flag: "--skip-rows", or "--no-trim" for the flag that turns it off.
std::string flag_named(std::string_view name, bool turns_off = false);

/// Returns the name of an option's flag, which is usually the option's own name.
std::string_view flag_name_of(option_group group, std::string_view option) noexcept;

} // namespace millrace::cli
