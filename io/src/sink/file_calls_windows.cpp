#include "native.hpp"
#include "sink/file_calls.hpp"

#include <array>

#include <winsock2.h>

namespace millrace::detail {
namespace native {
namespace {

HANDLE sink_handle_of(const io_handle& handle) noexcept { return reinterpret_cast<HANDLE>(handle.native); }

native_handle open_for_sink(const std::filesystem::path& path, DWORD creation,
                            SECURITY_ATTRIBUTES* access = nullptr) noexcept {
    constexpr DWORD shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    return reinterpret_cast<native_handle>(
        CreateFileW(path.c_str(), GENERIC_WRITE, shared, access, creation, FILE_ATTRIBUTE_NORMAL, nullptr));
}

} // namespace

void check_writable(const destination& to) {
    if (to.before.exists() && (GetFileAttributesW(to.file.c_str()) & FILE_ATTRIBUTE_READONLY) != 0)
        throw_io_error(std::make_error_code(std::errc::permission_denied), to.given, "write");
}

std::error_code create_beside(const std::filesystem::path& temporary, const destination& to, io_handle& into) noexcept {
    // An access list has at most 64 KiB. There is no list if the file is missing, or if the file system has no access
    // lists.
    alignas(SECURITY_DESCRIPTOR) std::array<std::byte, 0x10000 + sizeof(SECURITY_DESCRIPTOR)> list;
    DWORD bytes = 0;
    const bool has_list =
        GetFileSecurityW(to.file.c_str(), DACL_SECURITY_INFORMATION, list.data(), list.size(), &bytes) != 0;
    SECURITY_ATTRIBUTES access{sizeof access, has_list ? list.data() : nullptr, FALSE};
    into.native = open_for_sink(temporary, CREATE_NEW, &access);
    return into.native == no_handle ? last_error() : std::error_code{};
}

std::error_code replace(const std::filesystem::path& from, const std::filesystem::path& to) noexcept {
    return MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != 0
               ? std::error_code{}
               : last_error();
}

std::error_code take_free_name(const std::filesystem::path& from, const std::filesystem::path& to) noexcept {
    if (MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_WRITE_THROUGH) != 0) return {};
    const bool is_taken = GetLastError() == ERROR_ALREADY_EXISTS || GetLastError() == ERROR_FILE_EXISTS;
    return is_taken ? std::make_error_code(std::errc::file_exists) : last_error();
}

bool may_remove_links_to(const destination& /*to*/) noexcept { return true; }

void append_at_once(const destination& to, const file_lock& /*lock*/, std::string_view bytes, bool sync) {
    const owned_handle opened = make_handle(to.given);
    opened->native = open_for_sink(to.file, OPEN_EXISTING);
    const HANDLE file = sink_handle_of(*opened);
    LARGE_INTEGER length{};
    if (opened->native == no_handle || !SetFilePointerEx(file, length, &length, FILE_END))
        throw_io_error(last_error(), to.given, "open");
    DWORD count = 0;
    if (WriteFile(file, bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr) && count == bytes.size() &&
        (!sync || FlushFileBuffers(file)))
        return;
    const std::error_code cause = last_error();
    const bool restored = SetFilePointerEx(file, length, nullptr, FILE_BEGIN) && SetEndOfFile(file);
    throw_io_error(cause, to.given, restored ? "write" : "write, nor take back what was written");
}

} // namespace native

// The lock is the existence of an object that is named after the file. Unlike a mutex, the object belongs to no thread.
std::optional<file_lock> file_lock::try_to_take(const std::filesystem::path& file, const std::filesystem::path& shown) {
    const file_info folder = native::status(std::filesystem::absolute(file).parent_path());
    const std::wstring name =
        L"Local\\millrace-lock-" + std::to_wstring(folder.inode) + L'-' + std::to_wstring(hash_value(file.filename()));
    owned_handle held = make_handle(shown);
    const HANDLE object = CreateEventW(nullptr, TRUE, FALSE, name.c_str());
    if (object == nullptr) throw_io_error(native::last_error(), shown, "lock");
    const bool is_taken = GetLastError() == ERROR_ALREADY_EXISTS;
    held->native = reinterpret_cast<native_handle>(object);
    if (is_taken) return std::nullopt;
    return file_lock{std::move(held)};
}

file_lock::~file_lock() = default;

io_handle* file_lock::descriptor() const noexcept { return nullptr; }

} // namespace millrace::detail
