#pragma once

#include <millrace/io/io_error.hpp>
#include <millrace/runtime/detail/external_wait.hpp>
#include <millrace/runtime/result.hpp>

#include <utility> // Boost 1.81's Asio needs <utility> first.

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/error.hpp>
#include <boost/asio/post.hpp>

#include <memory>
#include <optional>
#include <tuple>

namespace millrace::detail {

inline void asio_value() noexcept {}

template <class... Rest>
auto asio_value(const boost::system::error_code& code, Rest... rest);
template <class... Rest>
auto asio_value(const std::exception_ptr& failure, Rest... rest);

/// A handler's arguments as the value of a task.
template <class First, class... Rest>
    requires(!std::same_as<First, boost::system::error_code> && !std::same_as<First, std::exception_ptr>)
auto asio_value(First first, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0) {
        return first;
    } else {
        return std::tuple{std::move(first), std::move(rest)...};
    }
}

template <class... Rest>
auto asio_value(const boost::system::error_code& code, Rest... rest) {
    if (code) throw io_error{code, {}, code.message()};
    return asio_value(std::move(rest)...);
}

template <class... Rest>
auto asio_value(const std::exception_ptr& failure, Rest... rest) {
    if (failure) std::rethrow_exception(failure);
    return asio_value(std::move(rest)...);
}

/// A task's wait for a handler that takes `Results`.
template <class... Results>
class asio_wait {
public:
    using value_type = decltype(asio_value(std::declval<Results>()...));

    template <class Start>
    static task<value_type> run(boost::asio::any_io_executor on, Start start) {
        operation<Start> waiting{std::move(on), start};
        co_await waiting;
        if (waiting.failure) std::rethrow_exception(waiting.failure);
        if (!waiting.results) throw cancelled{}; // The io_context was destroyed, and the handler with it.
        try {
            co_return std::apply([](Results&... each) { return asio_value(std::move(each)...); }, *waiting.results);
        } catch (const io_error& refused) {
            if (waiting.aborted && refused.code() == std::errc::operation_canceled) throw cancelled{};
            throw;
        } catch (const boost::system::system_error& refused) {
            if (waiting.aborted && refused.code() == boost::asio::error::operation_aborted) throw cancelled{};
            throw;
        }
    }

private:
    /// Used only on the executor. A posted cancel may outlive the wait.
    struct canceller {
        boost::asio::cancellation_signal signal;
        bool running = false;
    };

    template <class Start>
    struct operation final : external_wait {
        operation(boost::asio::any_io_executor where, Start& how) : on{std::move(where)}, start{&how} {}

        void await_resume() { settle(); }

        // The wait ends when the last copy of `alive` goes, whether or not the handler was called.
        void begin() override {
            const std::shared_ptr<operation> alive{this, [](operation* self) { self->complete(); }};
            boost::asio::post(on, [alive] { alive->initiate(alive); });
        }

        void initiate(const std::shared_ptr<operation>& alive) noexcept try {
            auto handler = [self = alive](Results... each) mutable {
                const auto last = std::move(self);
                last->stopper->running = false;
                last->results.emplace(std::move(each)...);
            };
            stopper->running = true;
            (*start)(boost::asio::bind_executor(
                on, boost::asio::bind_cancellation_slot(stopper->signal.slot(), std::move(handler))));
        } catch (...) {
            stopper->running = false;
            failure = std::current_exception();
        }

        void abort() noexcept override {
            aborted = true;
            boost::asio::post(on, [kept = stopper] {
                if (kept->running) kept->signal.emit(boost::asio::cancellation_type::terminal);
            });
        }

        boost::asio::any_io_executor on;
        Start* start;
        std::shared_ptr<canceller> stopper = std::make_shared<canceller>();
        std::optional<std::tuple<Results...>> results;
        std::exception_ptr failure;
        bool aborted = false;
    };
};

} // namespace millrace::detail
