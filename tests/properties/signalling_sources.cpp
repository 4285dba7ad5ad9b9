// Batches, reservations, broadcasts, watched values, events, conditions, shared locks, tickers and scopes.

#include "properties/tokens.hpp"

namespace {

using namespace test::properties;

/// Awaits `wait`, and gives the tokens that `count` finds in its value. It keeps the wait's standing in a race.
template <mr::awaitable A, std::invocable<mr::await_result_t<A>&> Count>
mr::task<std::size_t> count_tokens(A wait, Count count) {
    return mr::detail::forwarding([](A kept, Count counter) -> mr::task<std::size_t> {
        auto value = co_await kept;
        co_return counter(value);
    }(std::move(wait), count));
}

class batch_tokens : public token_source {
public:
    mr::task<std::size_t> supply() override {
        return count_tokens(values.reserve(), [](auto& room) { return room.send(1) ? 1U : 0U; });
    }
    mr::task<std::size_t> take() override {
        return count_tokens(values.receive_many(3, 30us), [](const auto& batch) { return batch.size(); });
    }
    mr::task<std::size_t> drain() override { co_return values.size(); }

    mr::channel<int> values{2};
};

const mr::task_local<int> token_weight;

/// The same batches, taken through every kind of scope.
class scoped_tokens final : public batch_tokens {
public:
    mr::task<std::size_t> supply() override {
        std::size_t supplied = 0;
        const auto send = [&]() -> mr::task<void> { supplied = co_await mr::shield(send_weight()); };
        const auto body = [&](mr::task_group& group) { return group.spawn(send()); };
        static_cast<void>(co_await mr::as_result(token_weight.with(1, mr::with_group(body))));
        co_return supplied;
    }
    mr::task<std::size_t> take() override {
        return token_weight.with(
            1, mr::until(never_.get_token(), mr::with_deadline(mr::now() + 1h, batch_tokens::take())));
    }

private:
    mr::task<std::size_t> send_weight() {
        co_await mr::yield();
        co_return values.try_send(+*token_weight.get()) ? 1 : 0;
    }

    std::stop_source never_;
};

/// A value that was missed counts as taken with the next one.
class broadcast_tokens final : public token_source {
public:
    mr::task<std::size_t> supply() override { co_return news_.send(1) ? 1 : 0; }
    mr::task<std::size_t> take() override {
        return count_tokens(listener_.receive(), [this](const auto& /*value*/) {
            return static_cast<std::size_t>(1 + listener_.missed() - std::exchange(missed_, listener_.missed()));
        });
    }
    mr::task<std::size_t> drain() override {
        news_.close();
        std::size_t count = 0;
        while (co_await listener_.receive()) ++count;
        co_return count + static_cast<std::size_t>(listener_.missed() - missed_);
    }
    [[nodiscard]] bool takes_may_overlap() const override { return false; }

private:
    mr::broadcast<int> news_{2};
    mr::broadcast<int>::receiver listener_ = news_.subscribe();
    std::uint64_t missed_ = 0;
};

/// The value is the number of tokens supplied so far.
class watched_tokens final : public token_source {
public:
    mr::task<std::size_t> supply() override {
        const std::lock_guard guard{one_supplier_};
        total_.set(total_.get() + 1);
        co_return 1;
    }
    mr::task<std::size_t> take() override {
        return count_tokens(changes_.next(), [this](std::size_t total) { return total - std::exchange(seen_, total); });
    }
    mr::task<std::size_t> drain() override {
        const auto last = co_await mr::as_result(mr::with_timeout(0s, take()));
        co_return last ? *last : 0;
    }
    [[nodiscard]] bool takes_may_overlap() const override { return false; }

private:
    std::mutex one_supplier_;
    mr::watched<std::size_t> total_;
    mr::watched<std::size_t>::subscriber changes_ = total_.subscribe();
    std::size_t seen_ = 0;
};

/// A stock behind an event, a tick, a permit and a shared lock, none of which may stay taken after a cancel.
class guarded_tokens final : public token_source {
public:
    mr::task<std::size_t> supply() override {
        const auto reading = co_await shared_.lock_shared();
        ++stock_;
        stocked_.set();
        co_return 1;
    }
    mr::task<std::size_t> take() override {
        const auto turn = co_await one_taker_.permit();
        co_await ticks_.next();
        co_await stocked_.wait();
        const auto writing = co_await shared_.lock();
        stocked_.reset();
        co_return stock_.exchange(0);
    }
    mr::task<std::size_t> drain() override {
        const bool all_is_free = one_taker_.try_acquire() && shared_.try_lock() && stocked_.is_set() == (stock_ != 0);
        co_return all_is_free ? stock_.load() : mr::unlimited;
    }
    [[nodiscard]] bool yields_to_winner() const override { return false; }

private:
    mr::async_semaphore one_taker_{1};
    mr::ticker ticks_{20us};
    mr::async_event stocked_;
    mr::async_shared_mutex shared_;
    std::atomic<std::size_t> stock_{0};
};

class condition_tokens final : public token_source {
public:
    mr::task<std::size_t> supply() override {
        const auto held = co_await mutex_.lock();
        ++stock_;
        stocked_.notify_one();
        co_return 1;
    }
    mr::task<std::size_t> take() override {
        auto held = co_await mutex_.lock();
        co_await stand_aside{};
        const auto is_stocked = [this] { return stock_ != 0; };
        co_await stocked_.wait(held, is_stocked);
        --stock_;
        co_return 1;
    }
    mr::task<std::size_t> drain() override { co_return mutex_.try_lock() ? stock_ : mr::unlimited; }

private:
    mr::async_mutex mutex_;
    mr::async_condition stocked_;
    std::size_t stock_ = 0;
};

const source_kind batch_kind{"receive_many", make_source<batch_tokens>};
const source_kind scoped_kind{"scopes", make_source<scoped_tokens>};
const source_kind broadcast_kind{"broadcast", make_source<broadcast_tokens>};
const source_kind watched_kind{"watched", make_source<watched_tokens>};
const source_kind guarded_kind{"event, ticker, permit and shared lock", make_source<guarded_tokens>};
const source_kind condition_kind{"condition", make_source<condition_tokens>};

} // namespace
