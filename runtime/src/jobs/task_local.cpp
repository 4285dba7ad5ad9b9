#include "scheduler/worker.hpp"

#include <millrace/runtime/task_local.hpp>

#include <algorithm>
#include <iterator>

namespace millrace::detail {
namespace {

thread_local const local_values* values_off_the_workers = nullptr;

/// A worker sets its task-local values whenever it takes a task from a queue. From then on, only with() changes them.
const local_values*& values_of_this_thread() noexcept {
    worker* const self = worker::current();
    return self != nullptr ? self->running_values : values_off_the_workers;
}

void set_values_if_on_a_worker(const local_values* values) noexcept {
    if (worker* const self = worker::current()) self->running_values = values;
}

} // namespace

const local_values* running_local_values() noexcept { return values_of_this_thread(); }

const local_values* exchange_local_values(const local_values* values) noexcept {
    return std::exchange(values_of_this_thread(), values);
}

void* find_local_value(const void* key) noexcept {
    const local_values* const values = running_local_values();
    if (values == nullptr) return nullptr;
    const auto found = std::ranges::find(values->bindings, key, &local_binding::key);
    return found != values->bindings.end() ? found->value.get() : nullptr;
}

scope& local_scope::enter(scope& outer) {
    outer_values_ = outer.inherited().values;
    auto values = std::make_shared<local_values>();
    if (outer_values_ != nullptr) {
        std::ranges::copy_if(outer_values_->bindings, std::back_inserter(values->bindings),
                             [this](const local_binding& each) { return each.key != added_.key; });
    }
    values->bindings.push_back(std::move(added_));
    values_ = std::move(values);
    lineage_ = outer.inherited();
    lineage_.values = values_.get();
    scope_.open(&outer, lineage_, outer.level());
    set_values_if_on_a_worker(values_.get());
    return scope_;
}

void local_scope::leave() noexcept {
    set_values_if_on_a_worker(outer_values_);
    scope_.close();
    values_.reset();
}

} // namespace millrace::detail
