#pragma once

#include <millrace/runtime/detail/outcome.hpp>

#include <memory>
#include <source_location>
#include <string_view>

namespace millrace::detail {

class error_sink;
class job_group;
struct job_plan;

/// One object that a job has declared it reads or writes.
struct access_claim {
    const void* object;
    bool writes;
    std::source_location declared;
};

/// What the handles of one job share.
///
/// J1: a job ends only after all its dependencies have, whether it runs, fails or is cancelled.
class MILLRACE_API job_state : public outcome_base, public job_identity, public list_links<job_state> {
public:
    explicit job_state(std::source_location spawned) noexcept;
    ~job_state() override;

    // The options of spawn.
    void set_name(std::string_view name);
    void add_dependency(job_state& earlier);
    void add_claim(const access_claim& claim);
    void set_stop_token(const std::stop_token& stop);
    void set_level(priority level) noexcept { level_ = level; }

    /// Takes `work` over, even if it throws. The caller is the state's only owner so far.
    void start(scheduler& on, promise_base& work, job_group* group = nullptr);

    /// A caller that gets true has seen the job end, which strict_conflicts waits for.
    [[nodiscard]] bool done() noexcept {
        if (!ready.is_open()) return false;
        if (plan_ != nullptr) note_seen();
        return true;
    }
    void cancel() noexcept { scope_.request_stop(); }

    /// Waits for the end, and gives neither the value nor the failure.
    latch_wait until_done(on_cancel policy) noexcept { return {this, awaited_as, &id, policy}; }
    static constexpr const char* awaited_as = "the end of a job";

    /// Rethrows for a job's only observer, which then frees the exception. libstdc++ counts an exception's owners where
    /// ThreadSanitizer cannot see it, so freeing the exception on a worker would be reported as a race.
    void hand_over_failure();

private:
    friend class job_registry;
    friend struct job_runner;
    friend struct job_inspector;

    /// Moves the value out of the job's task, which has succeeded.
    virtual void keep_value(promise_base& ended) = 0;

    job_plan& plan();
    void note_seen() noexcept;

    std::optional<priority> level_;
    bool told_to_shut_down_ = false;
    std::atomic<std::uint32_t> unmet_{0}; ///< Dependencies that have not ended.
    activity doing_;                      ///< The job waits for its task, as a parent does.
    promise_base* task_ = nullptr;
    job_group* group_ = nullptr;
    job_plan* plan_ = nullptr;                        ///< Owned. Null if the job has no options besides a priority.
    std::shared_ptr<error_sink> errors_;              ///< Set if the job fails.
    std::shared_ptr<const local_values> kept_values_; ///< The task-local values of its spawner.
    std::source_location spawned_;
    scope scope_;
};

template <class T>
class job_outcome final : public job_state {
public:
    using job_state::job_state;

    /// A null `job` stands for no job.
    static T get(job_outcome* job) {
        if constexpr (std::is_void_v<T>) {
            if (job == nullptr) return;
        }
        if (job == nullptr || !job->done())
            throw usage_error{"this job has no result yet; await it, or wait for done()"};
        job->rethrow_failure();
        return job->value.copy_or_take();
    }

    shared_value<T> value;

private:
    void keep_value([[maybe_unused]] promise_base& ended) override {
        if constexpr (!std::is_void_v<T>) value.kept.emplace(std::move(*static_cast<value_promise<T>&>(ended).value));
    }
};

/// The executor whose task is running on this thread. Throws usage_error if there is none.
MILLRACE_API scheduler& current_scheduler();

/// Gives the current exception to the error handler of the calling worker's executor.
MILLRACE_API void report_callback_failure(job_state& job) noexcept;

} // namespace millrace::detail
