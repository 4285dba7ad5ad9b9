#pragma once

#include "formats/encoder.hpp"

#include <millrace/io/sink.hpp>
#include <millrace/runtime/async_generator.hpp>

// pieces ─▶ encode ─▶ compress ─▶ write ─▶ commit
// in order  on lanes, in any order  in order
namespace millrace::detail {

/// Describes a run of text that is still to be encoded. The piece owns or shares all the data that it needs.
struct write_piece {
    write_piece(std::size_t estimate, std::function<void(encoded_text&)> step) noexcept
        : bytes{estimate}, encode{std::move(step)} {}

    std::size_t bytes; ///< An estimate of the text's size.
    std::function<void(encoded_text&)> encode;
};

class compressor;

/// Makes a piece's text, and compresses it unless `packer` is null.
encoded_text encode_piece(write_piece piece, const compressor* packer);

/// Throws usage_error unless the option is unset, LF or CRLF.
void check_line_end(const write_options& options, const reporter& report);

/// This is the view that a piece_source has of the sink.
class piece_sink {
public:
    /// Calls opening() on the source, and returns the part of its text that the first piece must hold.
    virtual task<std::string> begin() = 0;

    bool all_or_nothing = false; ///< Nobody sees a byte before the commit.

protected:
    ~piece_sink() = default;
};

class piece_source {
public:
    /// This is called once. `to` is open, and outlives the generator.
    virtual async_generator<write_piece> pieces(piece_sink& to) = 0;

    /// Returns the text that goes before the first piece, and after `old` unless `old` is null. This is called again at
    /// the commit, if another appender has changed the file by then.
    virtual task<std::string> opening(const existing_text* /*old*/) { co_return std::string{}; }

protected:
    ~piece_source() = default;
};

/// Opens the sink, writes every piece, and commits, or else abandons. A sink that shows its bytes at once
/// gets all the pieces before a failure. Nothing of `from` is in use once this has ended.
task<void> write_pieces(sink to, const write_options& options, piece_source& from);

/// Awaits `writing`. If the write fails, the generator `items` is allowed to finish its own clean-up.
template <std::move_constructible Item>
task<void> write_and_close(task<void> writing, async_generator<Item>& items) {
    std::exception_ptr failure;
    try {
        co_await writing;
    } catch (...) {
        failure = std::current_exception();
    }
    if (!failure) co_return;
    try {
        co_await items.close();
    } catch (...) { // NOLINT(bugprone-empty-catch): the first failure is the cause
    }
    std::rethrow_exception(failure);
}

} // namespace millrace::detail
