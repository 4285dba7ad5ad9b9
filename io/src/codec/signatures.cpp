#include "codec/signatures.hpp"

#include "source/paths.hpp"

#include <array>

namespace millrace::detail {
namespace {

using namespace std::string_view_literals;

/// A table's header could begin with "PAR1" or "ORC", so each kind is known by bytes that text does not have.
struct binary_kind {
    std::size_t offset;
    std::string_view magic;
    std::string_view also; ///< These bytes must also occur somewhere in the start.
    std::string_view name;
    std::string_view remedy;
};

constexpr std::string_view export_it = "export it as CSV first";
constexpr std::string_view unpack_it = "unpack it, and read its files";
constexpr std::string_view inflate_it = "inflate it first";
constexpr std::string_view read_with_arrow = "read it with an Arrow library, or export it as CSV first";
constexpr std::string_view check_the_path = "check the path";

constexpr auto binary_kinds = std::to_array<binary_kind>({
    {0, "PAR1\x15", "", "a Parquet file", read_with_arrow},
    {0, "ARROW1\0\0"sv, "", "an Arrow or Feather file", read_with_arrow},
    {0, "FEA1\0"sv, "", "a Feather file", read_with_arrow},
    {0, "ORC", "\0"sv, "an ORC file", read_with_arrow},
    {0, "Obj\x01", "avro.", "an Avro file", export_it},
    {0, "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "", "an Excel workbook or another Office document", export_it},
    {0, "PK\x03\x04", "[Content_Types].xml", "an Excel workbook or another Office document", export_it},
    {0, "PK\x03\x04", "mimetypeapplication/vnd.oasis", "an OpenDocument workbook or document", export_it},
    {0, "SQLite format 3\0"sv, "", "an SQLite database", export_it},
    {8, "DUCK", "\0\0\0"sv, "a DuckDB database", export_it},
    {0, "\x89HDF\r", "", "an HDF5 file", export_it},
    {0, "\x93NUMPY", "\0"sv, "a NumPy array", export_it},
    {0, "$FL2@(#)", "", "an SPSS file", export_it},
    {0, "<stata_dta><header>", "", "a Stata file", export_it},
    {12, "\xC2\xEA\x81\x60\xB3\x14\x11\xCF", "", "a SAS data set", export_it},
    {257, "ustar", "\0\0"sv, "a tar archive", unpack_it},
    {0, "7z\xBC\xAF\x27\x1C", "", "a 7z archive", unpack_it},
    {0, "Rar!\x1A\x07", "", "a RAR archive", unpack_it},
    {0, "\x04\x22\x4D\x18", "", "compressed with lz4", inflate_it},
    {0, "\xFF\x06\0\0sNaPpY"sv, "", "compressed with Snappy", inflate_it},
    {0, "\x1F\x9D\x90", "", "packed by compress", inflate_it},
    {0, "%PDF-1.", "", "a PDF document", check_the_path},
    {0, "%PDF-2.", "", "a PDF document", check_the_path},
    {0, "\x89PNG\r", "", "a PNG image", check_the_path},
    {0, "\xFF\xD8\xFF", "\0"sv, "a JPEG image", check_the_path},
});

// A zstd stream starts with a frame, or one of the sixteen skippable frames, which pzstd writes first.
bool starts_zstd(std::string_view start) noexcept {
    return start.starts_with("\x28\xB5\x2F\xFD") ||
           (start.size() >= 4 && (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2A\x4D\x18");
}

// "BZh" and the level could be text, so the mark of the first block, or of the end, is required too.
bool starts_bzip2(std::string_view start) noexcept {
    return start.size() >= 10 && start.starts_with("BZh") && start[3] >= '1' && start[3] <= '9' &&
           (start.substr(4, 6) == "1AY&SY" || start.substr(4, 6) == "\x17\x72\x45\x38\x50\x90");
}

} // namespace

const codec_format* compressed_format(std::string_view start) noexcept {
    if (start.starts_with("\x1F\x8B\x08")) return &gzip_format;
    if (start.starts_with("\xFD\x37zXZ\0"sv)) return &xz_format;
    if (starts_zstd(start)) return &zstd_format;
    return starts_bzip2(start) ? &bzip2_format : nullptr;
}

// An archive starts with a member, or with the end record if it has no members.
bool starts_zip_archive(std::string_view start) noexcept {
    return start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06");
}

// No reader has anything to deliver before a line has ended.
bool signature_is_settled(std::string_view start) noexcept {
    return start.size() >= signature_bytes || start.find_first_of("\r\n") != std::string_view::npos ||
           compressed_format(start) != nullptr;
}

void refuse_binary_kind(std::string_view start, std::string_view path) {
    start = start.substr(0, signature_bytes);
    for (const binary_kind& kind : binary_kinds) {
        if (start.size() < kind.offset || !start.substr(kind.offset).starts_with(kind.magic)) continue;
        if (start.find(kind.also) == std::string_view::npos) continue;
        refuse_content(path, "the input is " + std::string{kind.name} + ", not text; " + std::string{kind.remedy});
    }
}

} // namespace millrace::detail
