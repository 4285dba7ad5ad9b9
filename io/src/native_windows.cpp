#include "native.hpp"

#include <io.h>
#include <winsock2.h>

#include <algorithm>

namespace millrace::detail::native {
namespace {

HANDLE handle_of(const io_handle& handle) noexcept { return reinterpret_cast<HANDLE>(handle.native); }

bool open(io_operation& operation) noexcept {
    io_handle& target = *operation.target;
    const auto mode = static_cast<open_mode>(operation.offset);
    const DWORD creation = mode == open_mode::read || mode == open_mode::existing ? OPEN_EXISTING
                           : mode == open_mode::write                             ? CREATE_ALWAYS
                           : mode == open_mode::create_new                        ? CREATE_NEW
                                                                                  : OPEN_ALWAYS;
    // An overlapped file has no position, which write_next needs.
    target.overlapped = mode <= open_mode::update;
    const DWORD rights = mode == open_mode::read     ? GENERIC_READ
                         : mode == open_mode::append ? FILE_GENERIC_WRITE & ~FILE_WRITE_DATA
                         : target.overlapped         ? GENERIC_READ | GENERIC_WRITE
                                                     : GENERIC_WRITE;
    // The backup flag lets a directory open, so that it can be refused by name.
    const DWORD flags = (target.overlapped ? FILE_FLAG_OVERLAPPED : 0) | FILE_FLAG_BACKUP_SEMANTICS |
                        (target.direct ? FILE_FLAG_NO_BUFFERING : 0);
    target.native = reinterpret_cast<native_handle>(CreateFileW(target.path.c_str(), rights | FILE_READ_ATTRIBUTES,
                                                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                                                nullptr, creation, flags, nullptr));
    return target.native != no_handle;
}

// An anonymous pipe cannot join a completion port, and a blocked ReadFile could miss its cancel.
bool wait_for_pipe(const io_operation& read) noexcept {
    DWORD available = 0;
    for (DWORD pause_ms = 0;
         PeekNamedPipe(handle_of(*read.target), nullptr, 0, nullptr, &available, nullptr) && available == 0;
         pause_ms = std::min<DWORD>(pause_ms + 1, 50)) {
        if (read.cancel_requested.load(std::memory_order_relaxed)) {
            SetLastError(ERROR_OPERATION_ABORTED);
            return false;
        }
        Sleep(pause_ms);
    }
    return true;
}

bool read_in_sequence(const io_operation& read, DWORD& count) noexcept {
    const HANDLE from = handle_of(*read.target);
    if (GetFileType(from) == FILE_TYPE_PIPE && !wait_for_pipe(read)) return false;
    OVERLAPPED request{};
    const auto size = static_cast<DWORD>(std::min<std::size_t>(read.size, 1U << 30U));
    return ReadFile(from, read.data, size, &count, read.target->overlapped ? &request : nullptr) ||
           (GetLastError() == ERROR_IO_PENDING && GetOverlappedResult(from, &request, &count, TRUE)) ||
           GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF;
}

/// Only a simulation comes here, since other backends give these to a completion port.
bool transfer_at_offset(io_operation& transfer, DWORD& count) noexcept {
    const HANDLE file = handle_of(*transfer.target);
    const auto size = static_cast<DWORD>(std::min<std::size_t>(transfer.size, 1U << 30U));
    OVERLAPPED request{};
    request.Offset = static_cast<DWORD>(transfer.offset);
    request.OffsetHigh = static_cast<DWORD>(transfer.offset >> 32U);
    const BOOL done = transfer.kind == io_kind::read_at ? ReadFile(file, transfer.data, size, &count, &request)
                                                        : WriteFile(file, transfer.data, size, &count, &request);
    return done || (GetLastError() == ERROR_IO_PENDING && GetOverlappedResult(file, &request, &count, TRUE)) ||
           GetLastError() == ERROR_HANDLE_EOF;
}

bool call(io_operation& operation, DWORD& count) noexcept {
    const HANDLE target = handle_of(*operation.target);
    switch (operation.kind) {
    case io_kind::open: return open(operation);
    case io_kind::read_at:
    case io_kind::write_at: return transfer_at_offset(operation, count);
    case io_kind::sync: return GetFileType(target) != FILE_TYPE_DISK || FlushFileBuffers(target) != 0;
    case io_kind::write_next:
        return WriteFile(target, operation.data, static_cast<DWORD>(std::min<std::size_t>(operation.size, 1U << 20U)),
                         &count, nullptr) != 0;
    default: return read_in_sequence(operation, count);
    }
}

std::uint64_t joined(DWORD high, DWORD low) noexcept { return std::uint64_t{high} << 32U | low; }

std::chrono::system_clock::time_point time_of(LARGE_INTEGER stamp) noexcept {
    using ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
    constexpr std::chrono::seconds from_1601_to_1970{11'644'473'600};
    return std::chrono::system_clock::time_point{ticks{stamp.QuadPart} - from_1601_to_1970};
}

file_info info_of(HANDLE opened, const std::filesystem::path& path) {
    BY_HANDLE_FILE_INFORMATION found{};
    FILE_BASIC_INFO times{};
    if (!GetFileInformationByHandle(opened, &found) ||
        !GetFileInformationByHandleEx(opened, FileBasicInfo, &times, sizeof times))
        throw_io_error(last_error(), path, "inspect");
    using enum std::filesystem::file_type;
    return {(found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? directory : regular,
            joined(found.nFileSizeHigh, found.nFileSizeLow),
            time_of(times.LastWriteTime),
            found.dwVolumeSerialNumber,
            joined(found.nFileIndexHigh, found.nFileIndexLow),
            time_of(times.ChangeTime)};
}

} // namespace

std::error_code last_error() noexcept { return {static_cast<int>(GetLastError()), std::system_category()}; }

std::error_code close(io_handle& handle) noexcept {
    const native_handle open = std::exchange(handle.native, no_handle);
    const bool closed = handle.is_socket ? closesocket(static_cast<SOCKET>(open)) == 0
                                         : CloseHandle(reinterpret_cast<HANDLE>(open)) != 0;
    return closed ? std::error_code{} : last_error();
}

void duplicate(int descriptor, io_handle& into) {
    const std::intptr_t original = _get_osfhandle(descriptor);
    if (original < 0) throw_io_error(std::make_error_code(std::errc::bad_file_descriptor), into.path, "open");
    HANDLE copy = nullptr;
    if (!DuplicateHandle(GetCurrentProcess(), reinterpret_cast<HANDLE>(original), GetCurrentProcess(), &copy, 0, FALSE,
                         DUPLICATE_SAME_ACCESS)) {
        throw_io_error(last_error(), into.path, "open");
    }
    into.native = reinterpret_cast<native_handle>(copy);
    into.regular = inspect(into).regular;
}

file_info status(const std::filesystem::path& path) {
    const auto open_with = [&](DWORD flags) {
        return CreateFileW(path.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                           OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags, nullptr);
    };
    HANDLE opened = open_with(0);
    // A Unix socket's name is a reparse point that cannot be followed.
    if (opened == INVALID_HANDLE_VALUE && GetLastError() == ERROR_CANT_ACCESS_FILE)
        opened = open_with(FILE_FLAG_OPEN_REPARSE_POINT);
    if (opened == INVALID_HANDLE_VALUE) {
        if (GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND) return {};
        throw_io_error(last_error(), path, "inspect");
    }
    using enum std::filesystem::file_type;
    const std::unique_ptr<void, decltype(&CloseHandle)> closes{opened, CloseHandle};
    if (const DWORD kind = GetFileType(opened); kind != FILE_TYPE_DISK)
        return {.type = kind == FILE_TYPE_PIPE ? fifo : character};
    return info_of(opened, path);
}

// NTFS journals a rename, and has no call that syncs a folder.
void sync_folder(const std::filesystem::path& /*folder*/) {}

file_facts inspect(const io_handle& handle) {
    if (GetFileType(handle_of(handle)) != FILE_TYPE_DISK) return {};
    const file_info info = info_of(handle_of(handle), handle.path);
    const bool is_folder = info.type == std::filesystem::file_type::directory;
    FILE_STANDARD_INFO links{};
    const bool is_known = GetFileInformationByHandleEx(handle_of(handle), FileStandardInfo, &links, sizeof links) != 0;
    return {!is_folder, is_folder, info, is_known && (links.DeletePending != 0 || links.NumberOfLinks == 0)};
}

void open_blocking(io_handle& file) {
    io_operation opening{io_kind::open, &file};
    if (!open(opening)) throw_io_error(last_error(), file.path, "open");
}

// The low bit of the event keeps the completion away from a port that the file has joined.
std::size_t read_blocking(const io_handle& file, std::uint64_t offset, std::span<std::byte> into) {
    const std::unique_ptr<void, decltype(&CloseHandle)> event{CreateEventW(nullptr, TRUE, FALSE, nullptr), CloseHandle};
    if (!event) throw_io_error(last_error(), file.path, "read");
    std::size_t done = 0;
    for (DWORD count = 1; count != 0 && done < into.size(); done += count) {
        OVERLAPPED request{};
        request.Offset = static_cast<DWORD>(offset + done);
        request.OffsetHigh = static_cast<DWORD>((offset + done) >> 32U);
        request.hEvent = reinterpret_cast<HANDLE>(reinterpret_cast<std::uintptr_t>(event.get()) | 1U);
        const auto size = static_cast<DWORD>(std::min<std::size_t>(into.size() - done, 1U << 30U));
        if (ReadFile(handle_of(file), into.data() + done, size, &count, &request)) continue;
        if (GetLastError() == ERROR_IO_PENDING && GetOverlappedResult(handle_of(file), &request, &count, TRUE))
            continue;
        if (GetLastError() != ERROR_HANDLE_EOF) throw_io_error(last_error(), file.path, "read");
        count = 0;
    }
    return done;
}

void prepare_regular_file(io_handle& /*handle*/, std::uint64_t /*size*/) noexcept {}
void expect_sequential_reads(const io_handle& /*handle*/) noexcept {}

bool transfer_at_once(io_operation& /*operation*/) noexcept { return false; }

void perform(io_operation& operation) noexcept {
    DWORD count = 0;
    const bool done = call(operation, count);
    operation.finish(count, done ? std::error_code{} : last_error());
}

} // namespace millrace::detail::native
