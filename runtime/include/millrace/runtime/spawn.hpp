#pragma once

#include <millrace/runtime/job.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace millrace {

/// An option of spawn: wait until all these jobs have ended. Then start, or fail with the first that failed.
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

    void apply_to(detail::job_state& later) const {
        for (const auto& each : jobs_) later.add_dependency(*each);
    }

private:
    using held = detail::outcome_ptr<detail::job_state>;

    template <task_value T>
    void add(const job<T>& handle) {
        if (const auto& state = detail::job_access::state(handle)) jobs_.push_back(held::share(state.get()));
    }

    std::vector<held> jobs_;
};

/// An option of spawn: what dumps and messages call the job.
class job_name {
public:
    explicit job_name(std::string_view name) : name_{name} {}
    void apply_to(detail::job_state& named) const { named.set_name(name_); }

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

inline void apply_option(job_state& state, const after& option) { option.apply_to(state); }
inline void apply_option(job_state& state, const job_name& option) { option.apply_to(state); }
inline void apply_option(job_state& state, const access_claim& claim) { state.add_claim(claim); }
inline void apply_option(job_state& state, priority level) noexcept { state.set_level(level); }
inline void apply_option(job_state& state, const std::stop_token& stop) { state.set_stop_token(stop); }

} // namespace detail

/// after, reads, writes, job_name, a priority or a std::stop_token.
template <class Option>
concept spawn_option =
    requires(detail::job_state& state, const Option& option) { detail::apply_option(state, option); };

namespace detail {

/// The first option of a spawn, if any, and the place of the call. No default argument can follow the other options, so
/// this conversion is what records the place.
class spawn_site {
public:
    spawn_site(std::source_location here) noexcept : place{here} {}

    template <spawn_option Option>
    spawn_site(const Option& option, std::source_location here = std::source_location::current()) noexcept
        : place{here}, option_{std::addressof(option)},
          apply_{[](job_state& state, const void* kept) { apply_option(state, *static_cast<const Option*>(kept)); }} {}

    void apply_to(job_state& state) const {
        if (apply_ != nullptr) apply_(state, option_);
    }

    std::source_location place;

private:
    const void* option_ = nullptr;
    void (*apply_)(job_state&, const void*) = nullptr;
};

template <class T, spawn_option... Options>
job_ptr<T> prepare_job(const spawn_site& site, const Options&... options) {
    job_ptr<T> state{new job_outcome<T>{site.place}};
    site.apply_to(*state);
    (apply_option(*state, options), ...);
    return state;
}

template <awaitable A, spawn_option... Options>
job<await_result_t<A>> spawn_on(scheduler& owner, A work, spawn_site site = std::source_location::current(),
                                const Options&... options) {
    auto state = prepare_job<await_result_t<A>>(site, options...);
    auto root = to_task(std::move(work));
    state->start(owner, task_access::release(root));
    return job_access::make(std::move(state));
}

} // namespace detail

/// From inside a task: `spawn(work, options...)` starts `work` as a job on that task's executor, by
/// default at its priority. The job does not share its stop token. Throws job_conflict, or cancelled
/// during shutdown.
template <awaitable A, spawn_option... Options>
job<await_result_t<A>> spawn(A work, detail::spawn_site first_option = std::source_location::current(),
                             const Options&... options) {
    return detail::spawn_on(detail::current_scheduler(), std::move(work), first_option, options...);
}

} // namespace millrace
