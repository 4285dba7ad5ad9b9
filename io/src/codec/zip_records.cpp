#include "codec/zip_records.hpp"

#include "source/paths.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t zip_listed_file_bytes = 46;
constexpr std::size_t zip_file_header_bytes = 30;
constexpr std::uint64_t zip_field_is_wide = 0xFFFF'FFFF;

/// ZIP64's extra field holds whichever of the two lengths and the offset the record has no room for, in that order.
std::optional<std::uint64_t> zip_header_offset(std::string_view record, std::string_view extras) noexcept {
    constexpr std::uint64_t zip64_tag = 1;
    if (const std::uint64_t offset = zip_number(record, 42, 4); offset != zip_field_is_wide) return offset;
    std::size_t at = 0;
    if (zip_number(record, 24, 4) == zip_field_is_wide) at += 8;
    if (zip_number(record, 20, 4) == zip_field_is_wide) at += 8;
    while (extras.size() >= 4) {
        const std::string_view field = extras.substr(4, zip_number(extras, 2, 2));
        if (zip_number(extras, 0, 2) == zip64_tag && field.size() >= at + 8) return zip_number(field, at, 8);
        extras.remove_prefix(4 + field.size());
    }
    return std::nullopt;
}

} // namespace

task<std::string> read_zip_bytes(input& archive, std::uint64_t offset, std::size_t count) {
    std::string bytes(count, '\0');
    co_await archive.read(offset, std::as_writable_bytes(std::span{bytes}));
    co_return bytes;
}

std::vector<std::uint64_t> zip_header_offsets(std::string_view list) {
    std::vector<std::uint64_t> offsets;
    while (list.size() >= zip_listed_file_bytes && list.starts_with("PK\1\2")) {
        const std::size_t extras_at = zip_listed_file_bytes + zip_number(list, 28, 2);
        const std::size_t extra_bytes = zip_number(list, 30, 2);
        const std::size_t record_bytes = extras_at + extra_bytes + zip_number(list, 32, 2);
        if (record_bytes > list.size()) break;
        const std::optional<std::uint64_t> offset = zip_header_offset(list, list.substr(extras_at, extra_bytes));
        if (!offset) break;
        offsets.push_back(*offset);
        list.remove_prefix(record_bytes);
    }
    return offsets;
}

task<std::uint64_t> find_packed_bytes(input& archive, std::uint64_t header_offset, std::uint64_t packed_bytes) {
    const std::uint64_t size = archive.size.value_or(0);
    if (header_offset <= size && size - header_offset >= zip_file_header_bytes) {
        const std::string header = co_await read_zip_bytes(archive, header_offset, zip_file_header_bytes);
        const std::uint64_t begin =
            header_offset + zip_file_header_bytes + zip_number(header, 26, 2) + zip_number(header, 28, 2);
        if (header.starts_with("PK\3\4") && begin <= size && packed_bytes <= size - begin) co_return begin;
    }
    refuse_content(archive.path, "the zip archive is truncated or corrupt: a file is not where its list says");
}

} // namespace millrace::detail
