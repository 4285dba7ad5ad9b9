#include "native.hpp"

#include <io.h>
#include <winsock2.h>

#include <algorithm>

namespace millrace::detail::native {
namespace {

HANDLE handle_of(const io_handle& handle) noexcept { return reinterpret_cast<HANDLE>(handle.native); }

bool open(io_operation& operation) noexcept {
    io_handle& target = *operation.target;
    const auto access = static_cast<file_access>(operation.offset);
    const DWORD creation = access == file_access::read    ? OPEN_EXISTING
                           : access == file_access::write ? CREATE_ALWAYS
                                                          : OPEN_ALWAYS;
    // The backup flag lets a directory open, so that it can be refused by name.
    const DWORD flags =
        FILE_FLAG_OVERLAPPED | FILE_FLAG_BACKUP_SEMANTICS | (target.direct ? FILE_FLAG_NO_BUFFERING : 0);
    target.native = reinterpret_cast<native_handle>(
        CreateFileW(target.path.c_str(), GENERIC_READ | (access == file_access::read ? 0 : GENERIC_WRITE),
                    FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, creation, flags, nullptr));
    target.overlapped = true;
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

} // namespace

std::error_code last_error() noexcept { return {static_cast<int>(GetLastError()), std::system_category()}; }

void close(io_handle& handle) noexcept {
    if (handle.is_socket) {
        closesocket(static_cast<SOCKET>(handle.native));
    } else {
        CloseHandle(handle_of(handle));
    }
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
}

file_facts inspect(const io_handle& handle) {
    if (GetFileType(handle_of(handle)) != FILE_TYPE_DISK) return {};
    FILE_STANDARD_INFO facts{};
    if (!GetFileInformationByHandleEx(handle_of(handle), FileStandardInfo, &facts, sizeof facts))
        throw_io_error(last_error(), handle.path, "inspect");
    return {!facts.Directory, facts.Directory != 0, static_cast<std::uint64_t>(facts.EndOfFile.QuadPart)};
}

bool size_may_lie(const io_handle& /*handle*/, std::uint64_t /*size*/) noexcept { return false; }

void prepare_regular_file(io_handle& /*handle*/) noexcept {}
void expect_sequential_reads(const io_handle& /*handle*/) noexcept {}

// Reads and writes at an offset go to the completion port, and never come here.
void perform(io_operation& operation) noexcept {
    DWORD count = 0;
    const bool done = operation.kind == io_kind::open   ? open(operation)
                      : operation.kind == io_kind::sync ? FlushFileBuffers(handle_of(*operation.target)) != 0
                                                        : read_in_sequence(operation, count);
    operation.finish(count, done ? std::error_code{} : last_error());
}

} // namespace millrace::detail::native
