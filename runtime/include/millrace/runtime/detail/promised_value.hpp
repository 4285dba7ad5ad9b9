#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace millrace::detail {

/// As much of std::optional as a promise needs, with the value on the heap.
template <class T>
class boxed_optional {
public:
    template <class From>
    void emplace(From&& from) {
        value_ = std::make_unique<T>(std::forward<From>(from));
    }
    void reset() noexcept { value_.reset(); }
    explicit operator bool() const noexcept { return value_ != nullptr; }
    T& operator*() const noexcept { return *value_; }

private:
    std::unique_ptr<T> value_;
};

/// Where a promise keeps a value. A frame is aligned only to two pointers, so a value that needs more lives outside it.
template <class T>
using promised_value = std::conditional_t<alignof(T) <= 2 * sizeof(void*), std::optional<T>, boxed_optional<T>>;

} // namespace millrace::detail
