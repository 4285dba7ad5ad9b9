#pragma once

#include "memory/fresh_pages.hpp"

#include <millrace/parse/detail/row_vector.hpp>
#include <millrace/parse/read/options.hpp>

#include <deque>

namespace millrace::detail {

/// Joins the structs of many blocks into one vector, without ever holding them twice.
///
/// A vector that doubles would hold its rows twice while it grows. So the first rows wait in their blocks until the
/// input's size gives an estimate of their number, and the vector is reserved once; the system gives it memory only
/// as it fills. Without an estimate, or past it, the blocks wait until the end, and each gives its memory back to the
/// system as its rows move.
class row_collector {
public:
    /// `all` must be empty, and must outlive the collector.
    explicit row_collector(row_vector& all) noexcept : all_{all} {}

    /// Takes the rows of `block`. `done` is the progress of the read at the end of those rows.
    void add(row_vector& block, const progress& done);
    /// Drops all the rows collected so far.
    void start_over();
    /// Call this after the last block. It does a short step of the remaining work, and returns true if work is left.
    bool finish_some();

private:
    void reserve(std::size_t rows);
    void prepare_for(std::size_t more_rows) noexcept;
    void reserve_by_estimate(const progress& done);
    void move_in_first_block();
    void move_out_last_rows();

    row_vector& all_;
    fresh_pages pages_;                               ///< The pages of all_.
    std::deque<std::unique_ptr<row_vector>> waiting_; ///< The rows that follow those in all_.
    std::size_t row_count_ = 0;
    bool has_estimated_ = false;
};

} // namespace millrace::detail
