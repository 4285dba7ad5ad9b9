#pragma once

// The structs that Millrace and its peer fill, and the answer that both must give.

#include <bit>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace bench {

enum class severity : std::uint8_t { debug, info, warn, error };

struct http_exchange {
    std::string method;
    std::string path;
    std::uint16_t status = 0;
    std::int64_t bytes = 0;
};

struct log_entry {
    std::chrono::sys_time<std::chrono::milliseconds> time;
    severity level = severity::info;
    std::string service;
    std::string message;
    std::optional<std::int64_t> user_id;
    double latency_ms = 0;
    http_exchange http;
    std::vector<std::string> tags;
};

/// Depends on every value, and on the order of the rows.
class log_checksum {
public:
    void add(std::span<const log_entry> rows) {
        for (const log_entry& row : rows) {
            mix(row.time.time_since_epoch().count(), static_cast<int>(row.level), row.user_id.value_or(-1),
                std::bit_cast<std::uint64_t>(row.latency_ms), row.http.status, row.http.bytes, row.tags.size());
            for (const std::string* text : {&row.service, &row.message, &row.http.method, &row.http.path})
                mix_text(*text);
            for (const std::string& tag : row.tags) mix_text(tag);
        }
    }

    [[nodiscard]] std::string answer() const { return std::to_string(sum_); }

private:
    template <std::integral... Values>
    void mix(Values... values) {
        ((sum_ = sum_ * 1'000'003 + static_cast<std::uint64_t>(values)), ...);
    }
    void mix_text(const std::string& text) { mix(std::hash<std::string>{}(text)); }

    std::uint64_t sum_ = 0;
};

} // namespace bench
