#pragma once

#include "support/catch.hpp"
#include "support/outcome.hpp"

#include <millrace/millrace.hpp>

#include <functional>
#include <random>
#include <string>
#include <vector>

using namespace std::chrono_literals;

namespace test {

/// The same numbers from a seed with every standard library.
class random {
public:
    explicit random(std::uint64_t seed) : engine_{seed} {}

    std::uint64_t bits() { return engine_(); }
    std::size_t below(std::size_t bound) { return bits() % bound; }
    bool one_in(std::size_t chances) { return below(chances) == 0; }
    std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[below(choices.size())]; }
    std::string digits(std::size_t count);

private:
    std::mt19937_64 engine_;
};

/// A file with a name of its own, removed with this object.
class temporary_file {
public:
    explicit temporary_file(std::string_view content, std::u8string_view suffix = u8".csv");
    temporary_file(const temporary_file&) = delete;
    temporary_file& operator=(const temporary_file&) = delete;
    ~temporary_file();

    std::filesystem::path path;
};

/// Says, once for each reason, that something was not tested.
void skip(const std::string& reason);

/// A path in the folder of public test data, or nothing, with a visible note, where that is absent.
std::optional<std::filesystem::path> shared_data(const char* name);

/// False, with a visible note, where the system has no converter for it, as in a cross compiler's root.
bool has_encoding(const std::string& name);

std::string repeat(std::string_view text, std::size_t times);

/// Runs `body` once with each kernel set that this CPU has.
void with_each_kernel(const std::function<void()>& body);

/// The message of the `Error` that `body` throws. Empty if it throws none.
template <class Error, std::invocable Body>
std::string message_of(Body body) {
    try {
        body();
    } catch (const Error& failure) {
        return failure.what();
    }
    return {};
}

inline bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

} // namespace test
