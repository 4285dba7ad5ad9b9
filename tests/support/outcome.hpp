#pragma once

#include <millrace/millrace.hpp>

#include <iosfwd>

namespace mr = millrace;

namespace test {

/// A context of two threads that lasts for the whole run.
mr::context& context();

using rows = std::vector<std::vector<std::string>>;

/// Everything that a reader delivered, and how it ended.
struct outcome {
    outcome() {} // NOLINT(modernize-use-equals-default): not an aggregate, for g++ 12

    rows values; ///< Typed cells as text; a null is "<null>".
    std::string types;
    std::vector<std::string> rejects; ///< "LINE:FIELD:KIND:RAW"
    std::vector<std::string> notices;
    std::string error;
    std::uint64_t error_line = 0;
    std::size_t error_field = 0;
    std::uint64_t error_offset = 0;

    void add(const mr::batch& batch);
    bool operator==(const outcome&) const = default;
    friend std::ostream& operator<<(std::ostream& out, const outcome& shown);
};

outcome lines_of(mr::source from, const mr::read_options& options = {}, mr::executor& on = context());
outcome records_of(mr::source from, const mr::read_options& options = {}, mr::executor& on = context());
outcome batches_of(mr::source from, const mr::table_options& options = {}, mr::executor& on = context());
outcome table_of(mr::source from, const mr::table_options& options = {}, mr::executor& on = context());

inline mr::source text(std::string bytes) { return mr::source::memory(std::move(bytes)); }

/// The same as a stream that gives at most `step` bytes a call.
mr::source trickle(std::string bytes, std::size_t step);

} // namespace test
