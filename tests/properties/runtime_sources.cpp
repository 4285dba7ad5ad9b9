#include "properties/tokens.hpp"

namespace {

using namespace test::properties;

template <mr::awaitable A>
mr::task<std::size_t> await_and_count(A wait) {
    co_await wait;
    co_return 1;
}

/// Gives one token for a wait that succeeds, and keeps the wait's standing in a race.
template <mr::awaitable A>
mr::task<std::size_t> one_token_for(A wait) {
    return mr::detail::forwarding(await_and_count(std::move(wait)));
}

class channel_tokens final : public token_source {
public:
    mr::task<std::size_t> supply() override { return one_token_for(values_.send(std::make_unique<int>(1))); }
    mr::task<std::size_t> take() override { return one_token_for(values_.receive()); }
    mr::task<std::size_t> drain() override {
        std::size_t count = 0;
        while (values_.try_receive()) ++count;
        co_return count;
    }

private:
    mr::channel<std::unique_ptr<int>> values_{2};
};

class permit_tokens final : public token_source {
public:
    mr::task<std::size_t> supply() override {
        permits_.release(2);
        co_return 2;
    }
    mr::task<std::size_t> take() override { return one_token_for(permits_.acquire()); }
    mr::task<std::size_t> drain() override {
        std::size_t count = 0;
        while (permits_.try_acquire()) ++count;
        co_return count;
    }

private:
    mr::async_semaphore permits_{0};
};

/// A single value that cannot be copied, for which every take() competes.
class completion_tokens final : public token_source {
public:
    mr::task<std::size_t> supply() override { co_return result_.set(std::make_unique<int>(1)) ? 1 : 0; }
    mr::task<std::size_t> take() override { return mr::detail::forwarding(take_if_first()); }
    mr::task<std::size_t> drain() override {
        if (!result_.done()) co_return 0;
        co_return co_await take();
    }

private:
    mr::task<std::size_t> take_if_first() {
        try {
            co_await result_;
            co_return 1;
        } catch (const mr::usage_error&) {
            co_return 0;
        }
    }

    mr::completion<std::unique_ptr<int>> result_;
};

/// A blocking call that has started cannot be stopped, so its result must arrive.
class blocking_tokens final : public token_source {
public:
    mr::task<std::size_t> supply() override {
        ++heap_;
        co_return 1;
    }
    mr::task<std::size_t> take() override {
        return mr::run_blocking([this] { return heap_.exchange(0); });
    }
    mr::task<std::size_t> drain() override { co_return heap_.exchange(0); }
    [[nodiscard]] bool yields_to_winner() const override { return false; }

private:
    std::atomic<std::size_t> heap_{0};
};

const source_kind channel_kind{"channel", make_source<channel_tokens>};
const source_kind permit_kind{"semaphore", make_source<permit_tokens>};
const source_kind completion_kind{"completion", make_source<completion_tokens>};
const source_kind blocking_kind{"run_blocking", make_source<blocking_tokens>};

} // namespace
