// The peer of read_rows: a hand-written On-Demand loop. Each thread reads its own part of the file in pieces that stay
// in its cache, and fills a vector of its own. It speaks as main.cpp does.

#include "rows.hpp"

#include <simdjson.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <thread>

namespace {

namespace chrono = std::chrono;
namespace ondemand = simdjson::ondemand;
using bench::log_entry;

/// Only the layout that the file has: 2024-03-01T10:00:00.123Z.
chrono::sys_time<chrono::milliseconds> parse_time(std::string_view text) {
    const auto number = [&](std::size_t at, std::size_t digits) {
        int value = 0;
        for (const char digit : text.substr(at, digits)) value = 10 * value + (digit - '0');
        return value;
    };
    return chrono::sys_days{chrono::year{number(0, 4)} / number(5, 2) / number(8, 2)} + chrono::hours{number(11, 2)} +
           chrono::minutes{number(14, 2)} + chrono::seconds{number(17, 2)} + chrono::milliseconds{number(20, 3)};
}

bench::severity parse_severity(std::string_view name) {
    using enum bench::severity;
    return name == "info" ? info : name == "debug" ? debug : name == "warn" ? warn : error;
}

void fill(bench::http_exchange& http, ondemand::object object) {
    for (ondemand::field member : object) {
        const std::string_view key = member.escaped_key();
        ondemand::value value = member.value();
        if (key == "method") {
            http.method = std::string_view{value};
        } else if (key == "path") {
            http.path = std::string_view{value};
        } else if (key == "status") {
            http.status = static_cast<std::uint16_t>(std::uint64_t{value});
        } else if (key == "bytes") {
            http.bytes = std::int64_t{value};
        }
    }
}

void fill(log_entry& row, ondemand::object object) {
    for (ondemand::field member : object) {
        const std::string_view key = member.escaped_key();
        ondemand::value value = member.value();
        if (key == "time") {
            row.time = parse_time(value);
        } else if (key == "level") {
            row.level = parse_severity(value);
        } else if (key == "service") {
            row.service = std::string_view{value};
        } else if (key == "message") {
            row.message = std::string_view{value};
        } else if (key == "user_id") {
            if (!value.is_null()) row.user_id = std::int64_t{value};
        } else if (key == "latency_ms") {
            row.latency_ms = double{value};
        } else if (key == "http") {
            fill(row.http, value);
        } else if (key == "tags") {
            for (const std::string_view tag : value.get_array()) row.tags.emplace_back(tag);
        }
    }
}

/// The start of the first line that begins at `offset` or later.
std::size_t line_start(const std::string& path, std::size_t offset) {
    if (offset == 0) return 0;
    std::ifstream file{path, std::ios::binary};
    std::string rest;
    std::getline(file.seekg(static_cast<std::streamoff>(offset - 1)), rest);
    return offset + rest.size();
}

void read_part(const std::string& path, std::size_t begin, std::size_t end, std::vector<log_entry>& rows) {
    constexpr std::size_t piece_bytes = std::size_t{256} << 10U;
    constexpr std::size_t shortest_row_bytes = 128;
    rows.reserve((end - begin) / shortest_row_bytes);
    std::ifstream file{path, std::ios::binary};
    std::vector<char> piece(piece_bytes + simdjson::SIMDJSON_PADDING);
    ondemand::parser parser;
    while (begin < end) {
        const std::size_t size = std::min(piece_bytes, end - begin);
        file.seekg(static_cast<std::streamoff>(begin)).read(piece.data(), static_cast<std::streamsize>(size));
        const std::size_t whole_lines = std::string_view{piece.data(), size}.rfind('\n') + 1;
        ondemand::document_stream documents = parser.iterate_many(piece.data(), whole_lines, piece_bytes);
        for (auto document : documents) fill(rows.emplace_back(), document.get_object());
        begin += whole_lines;
    }
}

} // namespace

int main() {
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words{line.substr(line.find('\t') + 1)};
        std::map<std::string, std::string> request;
        for (std::string key; std::getline(words, key, '=');) std::getline(words, request[key], '\t');
        const std::string& path = request.at("file");
        const std::size_t bytes = std::filesystem::file_size(path);
        std::vector<std::vector<log_entry>> parts(std::stoul(request.at("threads")));

        const auto start = chrono::steady_clock::now();
        std::vector<std::jthread> threads;
        for (std::size_t part = 0; part < parts.size(); ++part) {
            threads.emplace_back(read_part, path, line_start(path, bytes * part / parts.size()),
                                 line_start(path, bytes * (part + 1) / parts.size()), std::ref(parts[part]));
        }
        threads.clear();
        const chrono::duration<double> taken = chrono::steady_clock::now() - start;

        bench::log_checksum sum;
        for (const std::vector<log_entry>& rows : parts) sum.add(rows);
        parts.clear();
        std::cout << "{\"value\":" << taken.count() << ",\"answer\":\"" << sum.answer() << "\",\"version\":\""
                  << SIMDJSON_VERSION << "\"}" << std::endl;
    }
}
