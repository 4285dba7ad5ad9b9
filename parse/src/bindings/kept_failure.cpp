#include "bindings/kept_failure.hpp"

#include <millrace/io/io_error.hpp>
#include <millrace/parse/parse_error.hpp>

namespace millrace::detail {

millrace_status kept_failure::keep_current() noexcept {
    cause_ = std::current_exception();
    details_ = {};
    try {
        return describe();
    } catch (const std::bad_alloc&) {
        details_.message = "out of memory";
        return millrace_out_of_memory;
    } catch (...) {
        details_.message = "an error of an unknown type";
        return millrace_other_error;
    }
}

millrace_status kept_failure::describe() {
    try {
        std::rethrow_exception(cause_);
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const parse_error& cause) {
        details_.message = cause.what();
        details_.line = cause.line();
        details_.field = cause.field();
        details_.offset = cause.offset();
        path_ = cause.path();
        details_.path = path_.empty() ? nullptr : path_.c_str();
        details_.kind = to_string(cause.kind()).data(); // A literal, so it ends in a NUL.
        return millrace_parse_error;
    } catch (const io_error& cause) {
        const std::error_condition code = cause.code().default_error_condition();
        const std::u8string path = cause.path().u8string();
        path_.assign(path.begin(), path.end());
        details_.message = cause.what();
        details_.error_number = code.category() == std::generic_category() ? code.value() : 0;
        details_.path = path_.empty() ? nullptr : path_.c_str();
        return millrace_io_error;
    } catch (const std::exception& cause) {
        details_.message = cause.what();
        if (dynamic_cast<const usage_error*>(&cause) != nullptr) return millrace_usage_error;
        return dynamic_cast<const cancelled*>(&cause) != nullptr ? millrace_cancelled : millrace_other_error;
    }
}

} // namespace millrace::detail
