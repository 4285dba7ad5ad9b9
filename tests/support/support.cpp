#include "support/support.hpp"

#include "simd/instruction_set.hpp"
#include "text/encoding.hpp"

#include <fstream>
#include <iostream>
#include <set>

#include <unistd.h>
#ifndef _WIN32
#include <iconv.h>
#endif

namespace test {

std::string random::digits(std::size_t count) {
    std::string made;
    while (made.size() < count) made += static_cast<char>('0' + below(10));
    return made;
}

temporary_file::temporary_file(std::string_view content, std::u8string_view suffix) {
    static std::atomic<int> made{0};
    path = std::filesystem::temp_directory_path() /
           ("millrace-" + std::to_string(getpid()) + '-' + std::to_string(++made));
    path += suffix;
    std::ofstream{path, std::ios::binary} << content;
}

temporary_file::~temporary_file() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
}

void skip(const std::string& reason) {
    static std::set<std::string> said;
    if (said.insert(reason).second) std::cout << "SKIPPED: " << reason << '\n';
}

std::optional<std::filesystem::path> shared_data(const char* name) {
    const char* folder = std::getenv("MILLRACE_SHARED");
    if (folder != nullptr && exists(std::filesystem::path{folder} / "data" / name))
        return std::filesystem::path{folder} / "data" / name;
    skip(std::string{"the public test data ("} + name + ") is not beside the project");
    return std::nullopt;
}

bool has_encoding([[maybe_unused]] const std::string& name) {
#ifndef _WIN32
    iconv_t converter = iconv_open("UTF-8", mr::detail::encoding::system_name(name).c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        skip("this system's iconv lacks some encodings");
        return false;
    }
    iconv_close(converter);
#endif
    return true;
}

std::string repeat(std::string_view text, std::size_t times) {
    std::string made;
    for (made.reserve(text.size() * times); times != 0; --times) made += text;
    return made;
}

void with_each_kernel(const std::function<void()>& body) {
    struct restore {
        ~restore() { mr::detail::use_instruction_set(mr::detail::available_instruction_sets().front()); }
    } const at_exit;
    for (const mr::detail::instruction_set kernels : mr::detail::available_instruction_sets()) {
        INFO("kernels: " << to_string(kernels));
        mr::detail::use_instruction_set(kernels);
        body();
    }
}

} // namespace test
