#pragma once

#include <millrace/detail/plain_function.hpp>
#include <millrace/parse/read/read_table.hpp>
#include <millrace/parse/read/read_text.hpp>
#include <millrace/runtime/this_task.hpp>

namespace millrace {

enum class fold_order : std::uint8_t {
    file, ///< A fresh state for each block, merged in file order.
    any,  ///< One state for each worker, merged at the end. Cheaper when a state is large.
};

template <class Block>
concept foldable = std::same_as<Block, line_block> || std::same_as<Block, record_block> || std::same_as<Block, batch>;

template <foldable Block>
using options_for = std::conditional_t<std::same_as<Block, batch>, table_options, read_options>;

namespace detail {

/// The state of one block.
class MILLRACE_API partial_fold {
public:
    virtual ~partial_fold() = default;
    /// Merges this block's state into the total. The calls are made in file order.
    virtual void merge() = 0;
};

/// What a reader hands its blocks to during a fold. It hides the types of the user's state and functions.
template <class Block>
class MILLRACE_API fold_target {
public:
    /// Runs the step on one block, in parallel with other blocks. Returns null if there is nothing to merge.
    virtual std::unique_ptr<partial_fold> map(const Block& part) = 0;
    /// Forgets every state. No call of map() is running.
    virtual void start_over() = 0;

protected:
    ~fold_target() = default;
};

MILLRACE_API task<void> run_fold(source from, read_options options, fold_target<line_block>& into);
MILLRACE_API task<void> run_fold(source from, read_options options, fold_target<record_block>& into);
MILLRACE_API task<void> run_fold(source from, table_options options, fold_target<batch>& into);

// This object holds the user's functions, because a function pointer in a coroutine's frame can crash g++ 16.
template <class Block, class State, class Step, class Merge>
struct typed_fold_target final : fold_target<Block> {
    struct alignas(64) worker_state {
        std::optional<State> state;
    };

    struct block_state final : partial_fold {
        explicit block_state(typed_fold_target& of) : owner{of}, state(of.empty) {}
        void merge() override { owner.combine(*owner.total, std::move(state)); }

        typed_fold_target& owner;
        State state;
    };

    typed_fold_target(State blank, Step add, Merge join)
        : empty(std::move(blank)), step{std::move(add)}, combine{std::move(join)}, total(std::in_place, empty) {
        refuse_coroutine<std::invoke_result_t<const Step&, State&, const Block&>>();
        refuse_coroutine<std::invoke_result_t<Merge&, State&, State&&>>();
    }

    std::unique_ptr<partial_fold> map(const Block& part) override {
        if (by_worker.empty()) {
            auto own = std::make_unique<block_state>(*this);
            step(own->state, part);
            return own;
        }
        std::optional<State>& state = by_worker[worker_index()].state;
        step(state ? *state : state.emplace(empty), part);
        return nullptr;
    }

    void start_over() override {
        total.emplace(empty);
        for (worker_state& each : by_worker) each.state.reset();
    }

    const State empty;
    const Step step;
    Merge combine;
    std::optional<State> total; ///< Always set. It is an optional because a State need not be assignable.
    std::vector<worker_state> by_worker;
};

template <class Block, class State, class Step, class Merge>
task<State> fold_task(source from, std::unique_ptr<typed_fold_target<Block, State, Step, Merge>> owned,
                      options_for<Block> options, fold_order order) {
    auto& into = *owned;
    const scope& home = co_await current_scope{};
    if (order == fold_order::any) into.by_worker = decltype(into.by_worker)(worker_count(home.owner()));
    co_await run_fold(std::move(from), std::move(options), into);
    for (auto& each : into.by_worker) {
        if (each.state) into.combine(*into.total, std::move(*each.state));
    }
    co_return std::move(*into.total);
}

} // namespace detail

/// Runs `step(state, block)` on lines, records or batches in parallel, while their bytes are still in
/// the worker's cache, and joins the states with `merge(total, std::move(state))`. Every state, the
/// total included, starts as a copy of `empty`. Name the block type: `fold<line_block>(...)`.
/// `step` may also run on blocks that follow a fault. Their states are never merged.
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: no call of `step` is running once the task resumes, so `step` may refer to the awaiter's locals.
/// Cancel:   stops the read.
/// Throws:   as read_batches; what `step` or `merge` threw.
template <foldable Block, class State, class Step, class Merge>
    requires std::copy_constructible<detail::argument_t<State>> &&
             std::invocable<const detail::argument_t<Step>&, detail::argument_t<State>&, const Block&> &&
             std::invocable<detail::argument_t<Merge>&, detail::argument_t<State>&, detail::argument_t<State>&&>
task<detail::argument_t<State>> fold(source from, State&& empty, Step&& step, Merge&& merge,
                                     options_for<Block> options = {}, fold_order order = fold_order::file) {
    using target = detail::typed_fold_target<Block, detail::argument_t<State>, detail::argument_t<Step>,
                                             detail::argument_t<Merge>>;
    return detail::fold_task(std::move(from),
                             std::make_unique<target>(detail::accept(std::forward<State>(empty)),
                                                      detail::accept(std::forward<Step>(step)),
                                                      detail::accept(std::forward<Merge>(merge))),
                             std::move(options), order);
}

} // namespace millrace
