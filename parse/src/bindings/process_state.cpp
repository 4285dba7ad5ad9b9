// What the readers of a process share, and a forked child inherits.

#include "bindings/reader.hpp"
#include "memory/fork_guard.hpp"
#include "simd/instruction_set.hpp"

#include <map>

#include <unistd.h>

namespace millrace::detail {
namespace {

std::mutex bindings_mutex;
const fork_guard<bindings_mutex> bindings_fork_guard;

/// A forked child has none of its parent's threads, so the process is part of the key.
using context_table = std::map<std::tuple<std::int64_t, std::size_t, backend>, context>;
context_table* shared_contexts = nullptr;

} // namespace

std::int64_t this_process() noexcept { return getpid(); }

context& shared_context(const context_options& options) {
    const std::lock_guard guard{bindings_mutex};
    // The first call of this function initialises a static, under a guard that a forked child must not inherit while it
    // is held.
    std::ignore = active_instruction_set();
    if (shared_contexts == nullptr) shared_contexts = new context_table;
    return shared_contexts->try_emplace({this_process(), options.threads, options.backend}, options).first->second;
}

void caller_link::add_notice(const std::string& text) {
    const std::lock_guard guard{bindings_mutex};
    notices_.push_back(text);
}

std::optional<std::string> caller_link::take_notice() noexcept {
    const std::lock_guard guard{bindings_mutex};
    if (notices_.empty()) return std::nullopt;
    std::string oldest = std::move(notices_.front());
    notices_.pop_front();
    return oldest;
}

} // namespace millrace::detail
