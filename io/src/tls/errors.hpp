#pragma once

#include <openssl/err.h>

#include <string>
#include <system_error>

namespace millrace::detail {

/// The first cause in this thread's queue of OpenSSL errors, which it empties.
inline std::string take_openssl_reason() {
    const unsigned long code = ERR_get_error();
    ERR_clear_error();
    if (ERR_GET_LIB(code) == ERR_LIB_SYS) return std::generic_category().message(ERR_GET_REASON(code));
    const char* reason = ERR_reason_error_string(code);
    return reason != nullptr ? reason : "OpenSSL gives no reason";
}

} // namespace millrace::detail
