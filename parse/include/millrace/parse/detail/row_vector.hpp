#pragma once

#include <millrace/export.hpp>

#include <memory>
#include <vector>

namespace millrace::detail {

/// Presents a std::vector of the user's structs to the library, which does not know their type.
class MILLRACE_API row_vector {
public:
    struct storage {
        char* data;
        std::size_t size;
        std::size_t capacity;
        std::size_t row_bytes;
    };

    virtual ~row_vector() = default;

    /// Returns an empty vector of the same type.
    [[nodiscard]] virtual std::unique_ptr<row_vector> make_another() const = 0;
    [[nodiscard]] virtual storage held() noexcept = 0;

    /// `other` must be of the same type.
    virtual void swap(row_vector& other) noexcept = 0;
    /// The vector must be empty.
    virtual void reserve(std::size_t count) = 0;
    /// New rows have their members' defaults. The capacity must suffice.
    virtual void resize(std::size_t count) = 0;
    /// Moves `count` rows, which start at `first`, to the end of this vector. The capacity must suffice.
    virtual void move_in(char* first, std::size_t count) = 0;
};

template <class Row>
class typed_row_vector final : public row_vector {
public:
    [[nodiscard]] std::unique_ptr<row_vector> make_another() const override {
        return std::unique_ptr<row_vector>{new typed_row_vector};
    }
    [[nodiscard]] storage held() noexcept override {
        return {reinterpret_cast<char*>(rows.data()), rows.size(), rows.capacity(), sizeof(Row)};
    }

    void swap(row_vector& other) noexcept override { rows.swap(static_cast<typed_row_vector&>(other).rows); }
    void reserve(std::size_t count) override { rows.reserve(count); }
    void resize(std::size_t count) override { rows.resize(count); }
    void move_in(char* first, std::size_t count) override {
        for (std::size_t row = 0; row < count; ++row) rows.push_back(std::move(reinterpret_cast<Row*>(first)[row]));
    }

    std::vector<Row> rows;
};

} // namespace millrace::detail
