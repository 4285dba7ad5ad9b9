#pragma once

#include <millrace/runtime/job.hpp>

#include <ranges>
#include <string_view>

namespace millrace {

/// An option of spawn: start when these jobs have ended, and fail with the first that has failed.
class after {
public:
    template <task_value... T>
    explicit after(const job<T>&... jobs) {
        (add(jobs), ...);
    }
    template <task_value T>
    explicit after(const std::vector<job<T>>& jobs) {
        for (const job<T>& each : jobs) add(each);
    }

    void apply_to(detail::job_settings& settings) const {
        settings.dependencies.insert(settings.dependencies.end(), jobs_.begin(), jobs_.end());
    }

private:
    template <task_value T>
    void add(const job<T>& handle) {
        if (const auto& state = detail::job_access::state(handle)) jobs_.push_back(state);
    }

    std::vector<std::shared_ptr<detail::job_state>> jobs_;
};

/// An option of spawn: what job_conflict calls the job.
class job_name {
public:
    explicit job_name(std::string_view name) : name_{name} {}
    void apply_to(detail::job_settings& settings) const { settings.name = name_; }

private:
    std::string name_;
};

/// An option of spawn: the job reads `object`, and may share it with other readers.
/// Objects are told apart by their address.
template <class T>
    requires std::is_object_v<T>
detail::access_claim reads(T& object, std::source_location declared = std::source_location::current()) noexcept {
    return {std::addressof(object), false, declared};
}

/// An option of spawn: the job changes `object`, and shares it with nobody.
template <class T>
    requires std::is_object_v<T>
detail::access_claim writes(T& object, std::source_location declared = std::source_location::current()) noexcept {
    return {std::addressof(object), true, declared};
}

namespace detail {

inline void apply_option(job_settings& settings, const after& option) { option.apply_to(settings); }
inline void apply_option(job_settings& settings, const job_name& option) { option.apply_to(settings); }
inline void apply_option(job_settings& settings, const access_claim& claim) { settings.claims.push_back(claim); }
inline void apply_option(job_settings& settings, priority level) noexcept { settings.level = level; }
inline void apply_option(job_settings& settings, const std::stop_token& stop) noexcept { settings.stop = stop; }

} // namespace detail

/// after, reads, writes, job_name, a priority or a std::stop_token.
template <class Option>
concept spawn_option =
    requires(detail::job_settings& settings, const Option& option) { detail::apply_option(settings, option); };

namespace detail {

template <class T, spawn_option... Options>
std::shared_ptr<job_outcome<T>> prepare_job(const Options&... options) {
    auto state = std::make_shared<job_outcome<T>>();
    (apply_option(state->settings, options), ...);
    return state;
}

template <awaitable A, spawn_option... Options>
job<await_result_t<A>> spawn_on(scheduler& owner, A work, const Options&... options) {
    auto state = prepare_job<await_result_t<A>>(options...);
    start_job(owner, state, state->store(to_task(std::move(work))));
    return job_access::make(std::move(state));
}

} // namespace detail

/// From inside a task: starts `work` as a job on that task's executor, by default at its priority.
/// The job does not share its stop token. Throws job_conflict, or cancelled during shutdown.
template <awaitable A, spawn_option... Options>
job<await_result_t<A>> spawn(A work, const Options&... options) {
    return detail::spawn_on(detail::current_scheduler(), std::move(work), options...);
}

} // namespace millrace
