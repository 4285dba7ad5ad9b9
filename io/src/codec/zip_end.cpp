#include "codec/zip_end.hpp"

#include "codec/zip_records.hpp"
#include "source/paths.hpp"

#include <algorithm>

// The picture shows the end of an archive, from section 4.3 of APPNOTE.TXT. Offsets count from the archive's own start,
// so in an archive that follows another they fall short of the records that hold them.
//
//     list of files | ZIP64 end record | ZIP64 locator | end record | comment
//                     (both only in ZIP64)
namespace millrace::detail {
namespace {

constexpr std::size_t zip_end_bytes = 22;
constexpr std::size_t zip64_locator_bytes = 20;
constexpr std::size_t zip64_end_bytes = 56;
constexpr std::size_t longest_zip_comment = 0x1'0000; // This is libzip's limit, which is a byte too many.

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

[[noreturn]] void refuse_joined_archives(const input& archive) {
    refuse_content(archive.path,
                   "the zip archive is corrupt, or several have been joined; read them as separate files");
}

/// Returns where the list of files starts, according to the end record at `end` in `tail`.
task<std::uint64_t> find_zip_list(input& archive, const zip_tail& tail, std::size_t end) {
    const std::string_view record = std::string_view{tail.bytes}.substr(end);
    const std::string_view after_comment = record.substr(zip_end_bytes + zip_number(record, 20, 2));
    // Another archive follows, and was cut short.
    if (after_comment.find("PK\3\4") != std::string_view::npos) refuse_joined_archives(archive);

    const std::string_view locator = std::string_view{tail.bytes}.substr(end - std::min(end, zip64_locator_bytes));
    if (end < zip64_locator_bytes || !locator.starts_with("PK\6\7")) {
        if (zip_number(record, 12, 4) + zip_number(record, 16, 4) < tail.offset + end) refuse_joined_archives(archive);
        co_return zip_number(record, 16, 4);
    }

    const std::uint64_t locator_offset = tail.offset + end - zip64_locator_bytes;
    const std::uint64_t zip64_offset = zip_number(locator, 8, 8);
    if (zip64_offset > locator_offset || locator_offset - zip64_offset < zip64_end_bytes)
        refuse_joined_archives(archive);
    const std::string zip64 = co_await read_zip_bytes(archive, zip64_offset, zip64_end_bytes);
    // The record's length leaves out its signature and the length itself.
    if (!zip64.starts_with("PK\6\6") || zip64_offset + 12 + zip_number(zip64, 4, 8) != locator_offset)
        refuse_joined_archives(archive);
    co_return zip_number(zip64, 48, 8);
}

} // namespace

task<zip_tail> read_zip_tail(input& archive) {
    const std::size_t searched_bytes =
        std::min<std::uint64_t>(*archive.size, zip64_locator_bytes + zip_end_bytes + longest_zip_comment);
    zip_tail tail;
    tail.offset = *archive.size - searched_bytes;
    tail.bytes = co_await read_zip_bytes(archive, tail.offset, searched_bytes);
    const std::optional<std::size_t> end = find_zip_end(tail.bytes);
    if (!end) co_return tail;

    const std::uint64_t list_offset = co_await find_zip_list(archive, tail, *end);
    if (list_offset > tail.offset + *end) co_return tail;
    if (list_offset < tail.offset) {
        // A damaged offset must not make us fetch the whole archive.
        const std::string signature = co_await read_zip_bytes(archive, list_offset, 4);
        if (signature != "PK\1\2") co_return tail;
        const std::string before = co_await read_zip_bytes(archive, list_offset, tail.offset - list_offset);
        tail.bytes.insert(0, before);
        tail.offset = list_offset;
    }
    tail.list_at = list_offset - tail.offset;
    // The last member may be an archive too, whose end record must not be taken for the outer archive's.
    std::fill_n(tail.bytes.begin(), *tail.list_at, '\0');
    co_return tail;
}

} // namespace millrace::detail
