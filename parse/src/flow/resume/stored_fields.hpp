#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Positions and a segment writer's state are stored alike, as one line of fields with blanks between them:
//
//     millrace-KIND VERSION FIELD... CHECKSUM
namespace millrace::detail {

class field_writer {
public:
    field_writer(std::string_view kind, std::uint64_t version);

    void add(std::uint64_t number);
    void add(std::string_view text);
    [[nodiscard]] std::string finish() const;

private:
    std::string line_;
};

/// Every member throws usage_error, which says what is wrong with the line.
class field_reader {
public:
    field_reader(std::string_view line, std::string_view kind, std::uint64_t version);

    [[nodiscard]] bool at_end() const noexcept { return rest_.empty(); }
    std::uint64_t number();
    std::string text();
    [[noreturn]] void refuse_damage() const;

private:
    std::string_view next_field();

    std::string_view rest_;
    std::string kind_;
};

} // namespace millrace::detail
