#pragma once

#include <millrace/parse/table/batch.hpp>

#include <vector>

namespace millrace {

/// All the batches of one input, in file order.
class MILLRACE_API table {
public:
    table() noexcept = default;
    /// Throws usage_error unless every batch has this schema.
    table(millrace::schema columns, std::vector<batch> parts, std::vector<std::string> remarks);

    [[nodiscard]] const millrace::schema& schema() const noexcept { return schema_; }
    [[nodiscard]] const std::vector<batch>& batches() const noexcept { return batches_; }

    /// The messages that were passed to on_notice.
    [[nodiscard]] const std::vector<std::string>& notices() const noexcept { return notices_; }

    [[nodiscard]] std::size_t row_count() const noexcept {
        std::size_t rows = 0;
        for (const batch& each : batches_) rows += each.row_count();
        return rows;
    }

private:
    millrace::schema schema_;
    std::vector<batch> batches_;
    std::vector<std::string> notices_;
};

} // namespace millrace
