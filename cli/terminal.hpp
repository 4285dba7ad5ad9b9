#pragma once

#include <millrace/parse/read/options.hpp>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace millrace::cli {

/// Readies the standard streams, and gives the arguments after the program's name, as UTF-8.
std::vector<std::string> start_up(int argc, char** argv);

/// Ends the process without a word, as other filters do when their reader has had enough. On a system without SIGPIPE,
/// this returns the exit status instead.
int end_for_closed_pipe() noexcept;

std::filesystem::path path_from_utf8(const std::string& text);

/// This also works if neither file exists yet.
bool are_same_file(const std::filesystem::path& first, const std::filesystem::path& second);
bool is_plain_file_or_missing(const std::filesystem::path& path);
bool is_output_a_terminal() noexcept;
/// The width that COLUMNS gives, or else that of the terminal on standard output. Zero if there is neither.
std::size_t output_width();

/// Standard output or a new file. Every failure to write is an io_error.
class output {
public:
    output();
    explicit output(const std::filesystem::path& path);

    void write(std::string_view text) const;

private:
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
};

/// Messages on stderr and, if stderr is a terminal, a progress bar under them.
class status_line {
public:
    /// No bar is drawn between lines of data on the same terminal.
    explicit status_line(bool data_is_streaming);
    status_line(const status_line&) = delete;
    status_line& operator=(const status_line&) = delete;
    ~status_line() { clear(); }

    void show(const progress& now);
    void say(std::string_view message);
    void clear() noexcept;

private:
    bool enabled_;
    std::size_t drawn_width_ = 0;
    std::chrono::steady_clock::time_point drawn_at_;
};

} // namespace millrace::cli
