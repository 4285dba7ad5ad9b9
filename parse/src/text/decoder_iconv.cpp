#include "text/decoder.hpp"

#include "memory/fork_guard.hpp"
#include "text/encoding.hpp"
#include "text/messages.hpp"

#include <cerrno>
#include <cstdint>

#include <iconv.h>

namespace millrace::detail {
namespace {

// Opening and closing take a lock of the C library's, which a forked child would inherit held.
std::mutex iconv_mutex;
const fork_guard<iconv_mutex> iconv_fork_guard;

iconv_t open_iconv(const std::string& name) {
    const std::lock_guard guard{iconv_mutex};
    return iconv_open("UTF-8", name.c_str());
}

} // namespace

struct decoder::state {
    iconv_t handle;

    /// The errno of the conversion, or zero.
    int convert(char** from, std::size_t* from_bytes, text_buffer& out) const {
        for (;;) {
            const std::span<char> room = out.room((from != nullptr ? *from_bytes * 3 / 2 : 0) + 32);
            char* next = room.data();
            std::size_t left = room.size();
            const int code = iconv(handle, from, from_bytes, &next, &left) == static_cast<std::size_t>(-1) ? errno : 0;
            out.commit(room.size() - left);
            if (code != E2BIG) return code;
        }
    }
};

decoder::decoder(const std::string& name) : state_{std::make_unique<state>()} {
    // After a slash, glibc takes options such as //IGNORE, which would lose text silently.
    const bool is_name = !name.empty() && name.find('/') == std::string::npos;
    if (is_name) state_->handle = open_iconv(encoding::system_name(name));
    if (is_name && reinterpret_cast<std::intptr_t>(state_->handle) != -1) return;
    if (is_name && errno == ENOMEM) throw std::bad_alloc{};
    throw usage_error{concat("the encoding ", in_quotes(name), " is not available; `iconv --list` shows the names")};
}

decoder::~decoder() {
    const std::lock_guard guard{iconv_mutex};
    iconv_close(state_->handle);
}

bool decoder::decode(std::string_view& bytes, text_buffer& out) {
    if (bytes.empty()) return true;
    char* from = const_cast<char*>(bytes.data()); // iconv(3) does not write to its input.
    std::size_t left = bytes.size();
    const int code = state_->convert(&from, &left, out);
    bytes = {from, left};
    return code == 0 || code == EINVAL;
}

void decoder::flush(text_buffer& out) { state_->convert(nullptr, nullptr, out); }

} // namespace millrace::detail
