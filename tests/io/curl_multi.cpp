// libcurl's multi interface, run by a context: its callbacks say what to wait for, and a task waits.

#include "io/streams.hpp"

#include <curl/curl.h>

#include <map>

namespace {

class curl_driver {
public:
    curl_driver() {
        curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, &curl_driver::on_socket);
        curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
        curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, &curl_driver::on_timer);
        curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
    }
    curl_driver(const curl_driver&) = delete;
    curl_driver& operator=(const curl_driver&) = delete;
    ~curl_driver() {
        for (CURL* transfer : transfers_) {
            curl_multi_remove_handle(multi_, transfer);
            curl_easy_cleanup(transfer);
        }
        curl_multi_cleanup(multi_);
    }

    void fetch(const std::string& url, std::string& into) {
        CURL* transfer = transfers_.emplace_back(curl_easy_init());
        curl_easy_setopt(transfer, CURLOPT_URL, url.c_str());
        curl_easy_setopt(transfer, CURLOPT_PROXY, "");
        curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, &curl_driver::on_bytes);
        curl_easy_setopt(transfer, CURLOPT_WRITEDATA, &into);
        curl_multi_add_handle(multi_, transfer);
    }

    // Every wait has ended before libcurl runs again, so it may close any socket.
    mr::task<void> run() {
        for (int running = 1; running != 0;) {
            std::vector<mr::task<void>> waits;
            std::vector<std::pair<curl_socket_t, int>> events;
            for (const auto& [socket, wanted] : sockets_) {
                for (const int event : {CURL_CSELECT_IN, CURL_CSELECT_OUT}) {
                    if ((wanted & event) == 0) continue;
                    waits.push_back(event == CURL_CSELECT_IN ? mr::wait_readable(socket) : mr::wait_writable(socket));
                    events.emplace_back(socket, event);
                }
            }
            if (due_) {
                waits.push_back(mr::sleep_for(*due_ - std::chrono::steady_clock::now()));
                events.emplace_back(CURL_SOCKET_TIMEOUT, 0);
            }
            const auto first = co_await mr::when_any(std::move(waits));
            const auto [socket, event] = events[first.first];
            if (socket == CURL_SOCKET_TIMEOUT) due_.reset();
            curl_multi_socket_action(multi_, socket, event, &running);
        }
    }

private:
    static_assert(CURL_POLL_IN == CURL_CSELECT_IN && CURL_POLL_OUT == CURL_CSELECT_OUT);

    static int on_socket(CURL* /*transfer*/, curl_socket_t socket, int wanted, void* self, void* /*own*/) {
        auto& sockets = static_cast<curl_driver*>(self)->sockets_;
        sockets[socket] = wanted;
        if (wanted == CURL_POLL_REMOVE) sockets.erase(socket);
        return 0;
    }

    static int on_timer(CURLM* /*multi*/, long wait_ms, void* self) {
        auto& due = static_cast<curl_driver*>(self)->due_;
        due = std::chrono::steady_clock::now() + std::chrono::milliseconds{wait_ms};
        if (wait_ms < 0) due.reset();
        return 0;
    }

    static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, void* into) {
        static_cast<std::string*>(into)->append(bytes, count);
        return count;
    }

    CURLM* multi_ = curl_multi_init();
    std::vector<CURL*> transfers_;
    std::map<curl_socket_t, int> sockets_;
    std::optional<std::chrono::steady_clock::time_point> due_;
};

/// Answers with the request's line, many times over. It never answers "/stall".
mr::task<void> repeat_request_line(mr::tcp_stream peer) {
    mr::buffered_reader input{peer};
    std::optional<std::string_view> line = co_await input.read_line();
    const std::string request{line.value_or("")};
    while (line && (!line->empty() || test::mentions(request, "/stall"))) line = co_await input.read_line();
    if (!line) co_return;
    const std::string reply = "HTTP/1.0 200 OK\r\n\r\n" + test::repeat(request, 10'000);
    co_await peer.write_all(reply);
}

} // namespace

TEST_CASE("a context runs libcurl's transfers, and a timeout ends them") {
    const mr::tcp_listener listener;
    ON_EACH_BACKEND();
    context->spawn(mr::serve(listener, repeat_request_line));
    const std::string site = "http://127.0.0.1:" + std::to_string(listener.port()) + '/';
    std::array<std::string, 8> pages;
    curl_driver curl;
    for (std::size_t index = 0; index < pages.size(); ++index) curl.fetch(site + std::to_string(index), pages[index]);
    context->block_on(curl.run());
    for (std::size_t index = 0; index < pages.size(); ++index)
        CHECK((pages[index] == test::repeat("GET /" + std::to_string(index) + " HTTP/1.1", 10'000)));

    curl.fetch(site + "stall", pages[0]);
    CHECK_THROWS_AS(context->block_on(mr::with_timeout(20ms, curl.run())), mr::timed_out);
}
