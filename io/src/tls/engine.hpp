#pragma once

#include "net/read_buffer.hpp"

#include <millrace/io/tls.hpp>

#include <mutex>
#include <optional>
#include <string>

struct ssl_st;

namespace millrace::detail {

/// OpenSSL between two buffers. The engine does no I/O, and none of its calls suspends, since OpenSSL keeps its errors
/// for each thread. A reader and a writer may use it at once.
class tls_engine {
public:
    /// With a `host`, this is the client.
    tls_engine(tls_context settings, std::optional<std::string> host);

    enum class step : std::uint8_t {
        done,
        needs_input,
        closed, ///< The peer has sent its closing alert.
        failed, ///< For good; failure() says why.
    };

    step shake_hands();
    /// Decrypts what has arrived, and sets `count`, which may be more than zero whatever the step.
    step decrypt(std::span<std::byte> into, std::size_t& count);
    step encrypt(std::span<const std::byte> bytes);
    step close();

    /// Whether the peer has closed, and nothing has been written since.
    [[nodiscard]] bool owes_only_an_answer();

    [[nodiscard]] bool peer_has_closed();

    /// What is to be sent, in order.
    std::string take_output();

    [[nodiscard]] std::string failure();

    read_buffer input; ///< Only the reader may touch this.

private:
    friend struct tls_transport;
    struct freer {
        void operator()(ssl_st* connection) const noexcept;
    };

    void open();
    void expect_host(const std::string& host);
    step judge(int result);
    [[nodiscard]] std::string explain() const;

    std::mutex mutex_;
    tls_context settings_;
    std::unique_ptr<ssl_st, freer> connection_;
    std::optional<std::string> host_;
    std::string output_;
    std::string failure_;
    bool owes_answer_ = false;
    /// Amid a handshake message, OpenSSL tries to read for a write. The reader may be moving `input` just then.
    bool is_writing_ = false;
};

} // namespace millrace::detail
