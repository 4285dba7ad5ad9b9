#include "flow/write/write_flow.hpp"

#include "flow/read/inputs.hpp"

#include <millrace/io/detail/compressor.hpp>
#include <millrace/runtime/detail/ordered_window.hpp>
#include <millrace/runtime/detail/tracing.hpp>
#include <millrace/runtime/this_task.hpp>
#include <millrace/runtime/when_all.hpp>

namespace millrace::detail {
namespace {

/// There are enough slots that no worker runs dry while a piece is written, and few enough that the pieces stay in the
/// caches.
window_limits writing_limits(std::size_t workers) noexcept {
    const std::size_t slots = 2 * workers + 2;
    return {slots, slots << 20U};
}

printed_text compressed_text(const compressor& packer, std::string_view text) {
    printed_text packed;
    const std::size_t bound = packer.bound(text.size());
    char* const room = packed.room(bound);
    packed.end_at(room + packer.compress(text, {room, bound}));
    return packed;
}

class write_window final : public ordered_window<encoded_text> {
public:
    write_window(scheduler& owner, compression packing, std::optional<int> level)
        : ordered_window{writing_limits(worker_count(owner)), std::make_shared<memory_account>(owner)}, owner_{owner} {
        if (packing != compression::none) compressor_.emplace(packing, level);
    }

    /// Takes pieces as there is room for them, so a slow sink holds the generator back.
    task<void> feed(async_generator<write_piece>& pieces, const write_options& options) {
        std::exception_ptr failure;
        try {
            while (std::optional<write_piece> piece = co_await pieces.next()) {
                ticket place;
                const auto claim_slot = [&] {
                    if (!has_room(piece->bytes)) return false;
                    place = claim(piece->bytes);
                    return true;
                };
                co_await until(claim_slot);
                launch(owner_, encode(std::move(*piece), place));
                tell_notices(options);
            }
        } catch (const cancelled&) {
            throw;
        } catch (const std::bad_alloc&) { // Starting a lane may have failed, and its slot would never be filled.
            throw;
        } catch (...) {
            failure = std::current_exception();
        }
        const monitor::guard guard = lock();
        if (failure) fill(claim(0), std::nullopt, 0, failure);
        end();
    }

    task<void> drain(output& to) {
        while (std::optional<encoded_text> piece = co_await next()) {
            keep_notices(*piece);
            has_text_ = has_text_ || piece->text.size() != 0;
            co_await to.write(piece->text.view());
        }
    }

    [[nodiscard]] bool has_text() const noexcept { return has_text_; }
    [[nodiscard]] std::string_view ending() const noexcept { return compressor_ ? compressor_->ending() : ""; }

    [[nodiscard]] std::string as_stored(std::string_view text) const {
        return std::string{compressor_ ? compressed_text(*compressor_, text).view() : text};
    }

    void tell_notices(const write_options& options) {
        for (; told_ < kept_.load(std::memory_order_acquire); ++told_) { // Pairs with keep_notices().
            if (options.on_notice) options.on_notice(notices_[told_]);
        }
    }

private:
    task<void> encode(write_piece piece, ticket place) {
        std::optional<encoded_text> made;
        std::exception_ptr failure;
        try {
            // The piece is moved, so that its rows are freed before their room is given to other pieces.
            made = encode_piece(std::move(piece), compressor_ ? &*compressor_ : nullptr);
        } catch (...) {
            failure = std::current_exception();
        }
        const std::size_t bytes = made ? made->text.size() : 0;
        const monitor::guard guard = lock();
        fill(place, std::move(made), bytes, std::move(failure));
        co_return;
    }

    void keep_notices(encoded_text& piece) noexcept {
        for (std::size_t about = 0; about < notices_.size(); ++about) {
            if (piece.notices[about].empty() || std::exchange(seen_[about], true)) continue;
            notices_[kept_.load(std::memory_order_relaxed)] = std::move(piece.notices[about]);
            // Pairs with tell_notices(), which could otherwise read a string that is half made.
            kept_.fetch_add(1, std::memory_order_release);
        }
    }

    scheduler& owner_;
    std::optional<compressor> compressor_;
    bool has_text_ = false;

    // drain() finds the notices in file order, and feed() reports them, so that on_notice never runs beside the
    // generator.
    std::array<bool, caveat_count> seen_{};
    std::array<std::string, caveat_count> notices_;
    std::atomic<std::size_t> kept_{0};
    std::size_t told_ = 0;
};

/// Starts and ends an output. Text that an appender gets apart from the pieces is compressed as the pieces are.
class output_start final : public piece_sink, private opening_maker {
public:
    output_start(output& to, piece_source& from, const write_window& window) noexcept
        : to_{to}, from_{from}, window_{window} {
        all_or_nothing = to.all_or_nothing;
    }

    task<std::string> begin() override {
        has_begun_ = true;
        if (!to_.appends) co_return co_await from_.opening(nullptr);
        co_await to_.begin(*this);
        co_return std::string{};
    }

    /// Ends the output after the last piece.
    task<void> end() {
        if (to_.appends && !has_begun_) co_await to_.begin(*this);
        std::string last = to_.appends || window_.has_text() ? "" : window_.as_stored("");
        last += window_.ending();
        co_await to_.write(last);
    }

private:
    // A compressed file needs one member, even if it has no text.
    task<std::string> opening(const existing_text* old) override {
        const std::string text = co_await from_.opening(old);
        co_return text.empty() && old != nullptr ? text : window_.as_stored(text);
    }

    output& to_;
    piece_source& from_;
    const write_window& window_;
    bool has_begun_ = false;
};

compression compression_for(const sink& to, const write_options& options) {
    const compression packing =
        options.compression == compression::automatic ? compression_of(sink_name(to)) : options.compression;
    if (packing == compression::none && options.level) {
        const reporter report{printable(sink_name(to)), option_group::writing};
        throw usage_error{concat(report.option("level"), " is for compression, and ", report.input_name,
                                 " is not compressed; name it .gz or .zst, or set ", report.option("compression"))};
    }
    return packing;
}

} // namespace

encoded_text encode_piece(write_piece piece, const compressor* packer) {
    encoded_text made;
    made.text.room(piece.bytes);
    piece.encode(made);
    trace_stage("encode", made.text.size());
    if (packer != nullptr && made.text.size() != 0) {
        made.text = compressed_text(*packer, made.text.view());
        trace_stage("compress", made.text.size());
    }
    return made;
}

void check_line_end(const write_options& options, const reporter& report) {
    if (const std::string& end = options.line_end; !end.empty() && end != "\n" && end != "\r\n")
        throw usage_error{concat(report.option("line_end"), " must be LF or CRLF, not ", in_quotes(end))};
}

task<void> write_pieces(sink to, const write_options& options, piece_source& from) {
    const compression packing = compression_for(to, options);
    const scope& home = co_await current_scope{};
    const auto window = std::make_shared<write_window>(home.owner(), packing, options.level);
    const output_options opening{options.append, options.sync, packing};
    const std::string name = sink_name(to);
    const std::unique_ptr<output> opened = co_await open_output(std::move(to), opening);
    output_start start{*opened, from, *window};
    std::exception_ptr failure;
    try {
        async_generator<write_piece> pieces = from.pieces(start);
        co_await when_all(output_being_written.with(name, window->feed(pieces, options)), window->drain(*opened));
        co_await start.end();
        window->tell_notices(options);
        co_await opened->commit();
    } catch (...) {
        failure = std::current_exception();
    }
    co_await window->close();
    if (!failure) co_return;
    co_await opened->abandon();
    std::rethrow_exception(failure);
}

} // namespace millrace::detail
