#pragma once

// The bridge to the host program's own Boost.Asio, in both directions.

#include <millrace/io/detail/asio_wait.hpp>
#include <millrace/runtime/executor.hpp>

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/executor_work_guard.hpp>

namespace millrace {
namespace detail {

/// Posts the handler when its last owner goes, so a job that never starts completes too.
template <class Handler, class T>
class asio_completion {
public:
    explicit asio_completion(Handler handler)
        : work_{boost::asio::get_associated_executor(handler)}, handler_{std::move(handler)} {}
    asio_completion(const asio_completion&) = delete;
    asio_completion& operator=(const asio_completion&) = delete;

    ~asio_completion() {
        boost::asio::post(work_.get_executor(), [handler = std::move(handler_), thrown = std::move(failure),
                                                 given = std::move(value)]() mutable {
            boost::asio::get_associated_cancellation_slot(handler).clear();
            if constexpr (std::is_void_v<T>) {
                static_cast<void>(given);
                std::move(handler)(thrown);
            } else {
                std::move(handler)(thrown, std::move(given));
            }
        });
    }

    static task<void> run(std::shared_ptr<asio_completion> self, task<T> work) {
        auto outcome = co_await as_result(std::move(work));
        if (outcome) self->value = std::move(*outcome);
        self->failure = outcome.error();
    }

    std::exception_ptr failure = std::make_exception_ptr(cancelled{});
    stored_t<T> value{};

private:
    boost::asio::executor_work_guard<boost::asio::associated_executor_t<Handler>> work_;
    Handler handler_;
};

struct start_from_asio {
    executor* on;

    template <class Handler, class T>
    void operator()(Handler handler, task<T> work) const {
        const std::stop_source stop;
        if (auto slot = boost::asio::get_associated_cancellation_slot(handler); slot.is_connected())
            slot.assign([source = stop](boost::asio::cancellation_type /*any*/) mutable { source.request_stop(); });
        const auto completion = std::make_shared<asio_completion<Handler, T>>(std::move(handler));
        try {
            on->spawn(completion->run(completion, std::move(work)), stop.get_token());
        } catch (...) {
            completion->failure = std::current_exception();
        }
    }
};

template <class T>
struct asio_signature {
    using type = void(std::exception_ptr, T);
};
template <>
struct asio_signature<void> {
    using type = void(std::exception_ptr);
};

template <class Token, class T>
using spawn_result_t = decltype(boost::asio::async_initiate<Token, typename asio_signature<T>::type>(
    std::declval<start_from_asio>(), std::declval<Token&>(), std::declval<task<T>>()));

} // namespace detail

/// Runs `work` on `on` as an Asio operation. As with co_spawn, the signature is
/// void(std::exception_ptr, T), or void(std::exception_ptr) where there is no value.
///
/// Resumes:  on the handler's executor, never inside this call.
/// Cancel:   any signal on the handler's slot cancels `work`, which has ended before the handler runs.
template <awaitable A,
          boost::asio::completion_token_for<typename detail::asio_signature<await_result_t<A>>::type> Token>
    requires std::default_initializable<detail::stored_t<await_result_t<A>>>
detail::spawn_result_t<Token, await_result_t<A>> async_spawn(executor& on, A work, Token&& token) {
    return boost::asio::async_initiate<Token, typename detail::asio_signature<await_result_t<A>>::type>(
        detail::start_from_asio{&on}, token, detail::to_task(std::move(work)));
}

/// A completion token that turns an Asio operation into a task:
///
///     std::size_t count = co_await socket.async_read_some(buffer, mr::use_task{socket});
///
/// The operation is started and cancelled on the object's executor, which must be a strand if its io_context has
/// several threads. A leading error_code or exception_ptr is thrown, and the other arguments are the value: nothing, a
/// single value, or a tuple.
///
/// Resumes:  on any worker of the awaiting task's executor.
/// Lifetime: the io_context must keep running until the await ends, and outlive the task.
/// Cancel:   sends the terminal signal, and waits for the operation's handler.
/// Throws:   io_error, cancelled.
class use_task {
public:
    explicit use_task(boost::asio::any_io_executor on) noexcept : executor_{std::move(on)} {}

    template <class Object>
        requires requires(Object& object) { boost::asio::any_io_executor{object.get_executor()}; }
    explicit use_task(Object& object) : executor_{object.get_executor()} {}

    [[nodiscard]] const boost::asio::any_io_executor& where() const noexcept { return executor_; }

private:
    boost::asio::any_io_executor executor_;
};

} // namespace millrace

template <class... Results>
class boost::asio::async_result<millrace::use_task, void(Results...)> {
    using wait = millrace::detail::asio_wait<std::decay_t<Results>...>;

public:
    using return_type = millrace::task<typename wait::value_type>;

    template <std::move_constructible Initiation, std::move_constructible... Arguments>
    static return_type initiate(Initiation initiation, const millrace::use_task& token, Arguments... arguments) {
        return wait::run(token.where(),
                         [start = std::move(initiation), ... kept = std::move(arguments)](auto handler) mutable {
                             std::move(start)(std::move(handler), std::move(kept)...);
                         });
    }
};
