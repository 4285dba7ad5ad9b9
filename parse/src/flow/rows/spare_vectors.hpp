#pragma once

#include <millrace/parse/detail/row_vector.hpp>

#include <mutex>

namespace millrace::detail {

/// Keeps the vectors that blocks of structs have been moved out of. The next blocks are filled in the same memory,
/// which is still in a cache, whereas the heap would give the memory back to the system and fault it in again. Any
/// thread may use this pool.
class spare_vectors : public std::enable_shared_from_this<spare_vectors> {
public:
    explicit spare_vectors(const row_vector& kind) : kind_{kind.make_another()} {}

    /// Returns an empty vector with room for `rows`. The vector comes back to the pool when its last owner lets go.
    std::shared_ptr<row_vector> take(std::size_t rows) {
        std::unique_ptr<row_vector> vector = take_spare();
        if (!vector) vector = kind_->make_another();
        const std::size_t capacity = vector->held().capacity;
        // A vector that has come back will do so again, so it gets room for a somewhat larger block too.
        if (capacity < rows) vector->reserve(capacity == 0 ? rows : rows + rows / 8);
        return {vector.release(),
                [self = shared_from_this()](row_vector* used) { self->put(std::unique_ptr<row_vector>{used}); }};
    }

private:
    std::unique_ptr<row_vector> take_spare() {
        const std::lock_guard guard{mutex_};
        if (spares_.empty()) return nullptr;
        std::unique_ptr<row_vector> last = std::move(spares_.back());
        spares_.pop_back();
        return last;
    }

    void put(std::unique_ptr<row_vector> used) noexcept {
        used->resize(0);
        const std::lock_guard guard{mutex_};
        try {
            spares_.push_back(std::move(used));
        } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the vector is freed instead
        }
    }

    std::unique_ptr<row_vector> kind_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<row_vector>> spares_;
};

} // namespace millrace::detail
