#pragma once

#include "support/catch.hpp"

#include <millrace/millrace.hpp>

#include <functional>
#include <random>
#include <string>
#include <vector>

namespace mr = millrace;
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

std::string repeat(std::string_view text, std::size_t times);

/// Runs `body` once with each kernel set that this CPU has.
void with_each_kernel(const std::function<void()>& body);

/// A context of two threads that lasts for the whole run.
mr::context& context();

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
