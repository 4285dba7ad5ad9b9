#include "codec/zip_end.hpp"

#include "codec/codec.hpp"
#include "source/paths.hpp"

// The end of an archive, from section 4.3 of APPNOTE.TXT. Offsets count from the archive's own start, so in an
// archive that follows another they fall short of the records that hold them.
//
//     list of files | ZIP64 end record | ZIP64 locator | end record | comment
//                     (both only in ZIP64)
namespace millrace::detail {
namespace {

constexpr std::size_t zip_end_bytes = 22;
constexpr std::size_t zip64_locator_bytes = 20;
constexpr std::size_t zip64_end_bytes = 56;
constexpr std::size_t longest_zip_comment = 0xFFFF;

std::uint64_t zip_number(std::string_view record, std::size_t at, std::size_t bytes) noexcept {
    return little_endian(std::as_bytes(std::span{record}).subspan(at, bytes));
}

/// Prefers the record whose comment ends with the file, since a comment may hold the signature too.
std::optional<std::size_t> find_zip_end(std::string_view tail) noexcept {
    std::optional<std::size_t> padded;
    for (std::size_t at = tail.size(); at-- != 0;) {
        if (!tail.substr(at).starts_with("PK\5\6") || at + zip_end_bytes > tail.size()) continue;
        const std::size_t end = at + zip_end_bytes + zip_number(tail, at + 20, 2);
        if (end == tail.size()) return at;
        if (end < tail.size() && !padded) padded = at;
    }
    return padded;
}

task<std::string> read_zip_bytes(input& archive, std::uint64_t offset, std::size_t count) {
    std::string bytes(count, '\0');
    co_await archive.read(offset, std::as_writable_bytes(std::span{bytes}));
    co_return bytes;
}

task<bool> is_one_archive(input& archive) {
    const std::size_t tail_bytes =
        std::min<std::uint64_t>(*archive.size, zip64_locator_bytes + zip_end_bytes + longest_zip_comment);
    const std::uint64_t tail_offset = *archive.size - tail_bytes;
    const std::string tail = co_await read_zip_bytes(archive, tail_offset, tail_bytes);
    const std::optional<std::size_t> end = find_zip_end(tail);
    if (!end) co_return true;

    const std::string_view record = std::string_view{tail}.substr(*end);
    const std::string_view after_comment = record.substr(zip_end_bytes + zip_number(record, 20, 2));
    if (after_comment.find("PK\3\4") != std::string_view::npos) co_return false; // The next archive was cut.

    const std::string_view locator = std::string_view{tail}.substr(*end - std::min(*end, zip64_locator_bytes));
    if (*end < zip64_locator_bytes || !locator.starts_with("PK\6\7"))
        co_return zip_number(record, 12, 4) + zip_number(record, 16, 4) >= tail_offset + *end;

    const std::uint64_t locator_offset = tail_offset + *end - zip64_locator_bytes;
    const std::uint64_t zip64_offset = zip_number(locator, 8, 8);
    if (zip64_offset > locator_offset || locator_offset - zip64_offset < zip64_end_bytes) co_return false;
    const std::string zip64 = co_await read_zip_bytes(archive, zip64_offset, zip64_end_bytes);
    // The record's length leaves out its signature and the length itself.
    co_return zip64.starts_with("PK\6\6") && zip64_offset + 12 + zip_number(zip64, 4, 8) == locator_offset;
}

} // namespace

task<void> refuse_joined_archives(input& archive) {
    const bool is_one = co_await is_one_archive(archive);
    if (is_one) co_return;
    refuse_content(archive.path,
                   "the zip archive is corrupt, or several have been joined; read them as separate files");
}

} // namespace millrace::detail
