#include "terminal.hpp"

#include <millrace/io/io_error.hpp>
#include <millrace/parse/text/parse_as.hpp>

#include <csignal>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#ifdef _WIN32
#include <windows.h>

#include <shellapi.h>
#else
#include <sys/ioctl.h>
#endif

namespace millrace::cli {

#ifdef _WIN32

std::vector<std::string> start_up(int /*argc*/, char** /*argv*/) {
    _setmode(STDOUT_FILENO, _O_BINARY);
    SetConsoleOutputCP(CP_UTF8);
    int count = 0;
    const std::unique_ptr<wchar_t* [], decltype(&LocalFree)> wide {
        CommandLineToArgvW(GetCommandLineW(), &count), LocalFree
    };
    std::vector<std::string> arguments;
    for (int index = 1; index < count; ++index) {
        const std::u8string text = std::filesystem::path{wide[index]}.u8string();
        arguments.emplace_back(text.begin(), text.end());
    }
    return arguments;
}

#else

std::vector<std::string> start_up(int argc, char** argv) {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN); // A file that passes its limit is then an error, and is cleaned up.
    // A closed standard stream would give its number to the next file opened. This fills the gap
    // with a descriptor that refuses to be used in that direction.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
    return {argv + std::min(argc, 1), argv + argc};
}

#endif

int end_for_closed_pipe() noexcept {
#ifdef SIGPIPE
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
#endif
    return 1;
}

std::filesystem::path path_from_utf8(const std::string& text) { return std::u8string{text.begin(), text.end()}; }

bool are_same_file(const std::filesystem::path& first, const std::filesystem::path& second) {
    std::error_code failure;
    const auto place_of = [&](const std::filesystem::path& path) {
        return std::filesystem::weakly_canonical(std::filesystem::absolute(path, failure), failure);
    };
    if (std::filesystem::exists(first, failure)) return std::filesystem::equivalent(first, second, failure);
    return place_of(first) == place_of(second) && !failure;
}

bool is_plain_file_or_missing(const std::filesystem::path& path) {
    std::error_code missing;
    const std::filesystem::file_status found = std::filesystem::symlink_status(path, missing);
    return is_regular_file(found) || !exists(found);
}

bool is_output_a_terminal() noexcept { return isatty(STDOUT_FILENO) != 0; }

std::size_t output_width() {
    const char* const given = std::getenv("COLUMNS"); // NOLINT(concurrency-mt-unsafe): nothing here sets a variable
    if (const auto width = parse_as<std::uint16_t>(given != nullptr ? given : "")) return *width;
#ifdef _WIN32
    CONSOLE_SCREEN_BUFFER_INFO console{};
    if (GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &console) == 0) return 0;
    return static_cast<std::size_t>(console.srWindow.Right - console.srWindow.Left);
#else
    winsize window{};
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
#endif
}

output::output() : path_{"(standard output)"}, stream_{stdout, std::fflush} {}

output::output(const std::filesystem::path& path) : path_{path}, stream_{nullptr, std::fclose} {
#ifdef _WIN32
    stream_.reset(_wfopen(path.c_str(), L"wb"));
#else
    stream_.reset(std::fopen(path.c_str(), "wb"));
#endif
    if (!stream_) fail();
}

void output::write(std::string_view text) const {
    if (text.empty()) return;
    if (std::fwrite(text.data(), 1, text.size(), stream_.get()) != text.size() || std::fflush(stream_.get()) != 0)
        fail();
}

void output::fail() const {
    const std::error_code code{errno, std::generic_category()};
    throw io_error{code, path_, "cannot write: " + code.message()};
}

status_line::status_line(bool data_is_streaming)
    : enabled_{isatty(STDERR_FILENO) != 0 && !(data_is_streaming && is_output_a_terminal())} {}

void status_line::show(const progress& now) {
    const auto time = std::chrono::steady_clock::now();
    if (!enabled_ || time - drawn_at_ < std::chrono::milliseconds{50}) return;
    drawn_at_ = time;
    std::string line = fmt::format("{:.1f} MB", static_cast<double>(now.bytes_done) / 1e6);
    if (const std::uint64_t total = now.bytes_total.value_or(0); total != 0) {
        constexpr std::uint64_t bar_width = 30;
        const std::uint64_t done = std::min(now.bytes_done, total);
        line = fmt::format("[{:<{}}] {:3}%  {}", std::string(done * bar_width / total, '#'), bar_width,
                           done * 100 / total, line);
    }
    drawn_width_ = std::max(drawn_width_, line.size());
    std::fprintf(stderr, "\r%-*s", static_cast<int>(drawn_width_), line.c_str());
}

void status_line::say(std::string_view message) {
    clear();
    std::fprintf(stderr, "millrace: %.*s\n", static_cast<int>(message.size()), message.data());
}

void status_line::clear() noexcept {
    if (drawn_width_ != 0) std::fprintf(stderr, "\r%*s\r", static_cast<int>(std::exchange(drawn_width_, 0)), "");
}

} // namespace millrace::cli
