#include <millrace/detail/printable.hpp>
#include <millrace/io/option_wording.hpp>

#include <atomic>

namespace millrace {
namespace {

const option_wording wording_of_members;
constinit std::atomic<const option_wording*> wording_in_use{&wording_of_members};

} // namespace

std::string option_wording::name(option_group /*group*/, std::string_view option) const { return std::string{option}; }

std::string option_wording::set(option_group group, std::string_view option, std::string_view value) const {
    return "set " + name(group, option) + " to " + std::string{value};
}

std::string option_wording::turn(option_group group, std::string_view option, bool on) const {
    return on ? "set " + name(group, option) : set(group, option, "false");
}

std::string option_wording::set_for_column(std::string_view option, std::string_view column,
                                           std::span<const std::string> choices) const {
    std::string values;
    for (const std::string& choice : choices) values += (values.empty() ? "" : " or ") + literal(choice);
    return "set " + name(option_group::reading, option) + '[' + literal(column) + "] to " + values;
}

std::string option_wording::literal(std::string_view text) {
    std::string quoted = "'";
    for (const char each : detail::printable(text))
        quoted += each == '\'' ? std::string_view{"'\\''"} : std::string_view{&each, 1};
    return quoted + "'";
}

const option_wording& option_wording::current() noexcept { return *wording_in_use.load(); }

void option_wording::use(const option_wording& wording) noexcept { wording_in_use.store(&wording); }

} // namespace millrace
