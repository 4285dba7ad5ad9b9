#pragma once

#include <millrace/parse/detail/checked_storage.hpp>

namespace millrace {

/// Growable text that hands out checked slices. They go stale when it grows past its capacity, is
/// cleared, shrunk, assigned to or destroyed. Moving the buffer keeps them valid.
class buffer {
public:
    buffer() = default;
    explicit buffer(std::string_view text) { append(text); }

    void append(std::string_view text) { bytes_.append(text); }
    void clear() noexcept { bytes_.truncate(0); }
    void reserve(std::size_t bytes) { bytes_.reserve(bytes); }
    void shrink_to_fit() { bytes_.shrink_to_fit(); }

    [[nodiscard]] std::size_t size() const noexcept { return bytes_.size(); }
    [[nodiscard]] std::size_t capacity() const noexcept { return bytes_.capacity(); }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }

    /// These throw std::out_of_range unless the whole part lies in the buffer.
    [[nodiscard]] slice slice_at(std::size_t offset, std::size_t length) const { return part(offset, length); }
    [[nodiscard]] mutable_slice mutable_slice_at(std::size_t offset, std::size_t length) {
        return part(offset, length);
    }

private:
    [[nodiscard]] mutable_slice part(std::size_t offset, std::size_t length) const {
        if (offset > size() || length > size() - offset)
            detail::throw_out_of_range(std::max(offset, offset + length), size());
        return bytes_.part(offset, length);
    }

    detail::checked_storage<char> bytes_;
};

} // namespace millrace
