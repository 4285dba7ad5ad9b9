#include "codec/codec.hpp"
#include "source/paths.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/io/detail/compressor.hpp>

#include <array>
#include <mutex>
#include <vector>

namespace millrace::detail {
namespace {

struct compression_suffix {
    std::string_view text;
    compression kind;
};

constexpr std::array<compression_suffix, 7> compression_suffixes{{{".gz", compression::gzip},
                                                                  {".gzip", compression::gzip},
                                                                  {".bgz", compression::gzip},
                                                                  {".zst", compression::zstd},
                                                                  {".zstd", compression::zstd},
                                                                  {".xz", compression::xz},
                                                                  {".bz2", compression::bzip2}}};

compression_suffix compression_suffix_of(std::string_view name) noexcept {
    for (const compression_suffix& each : compression_suffixes) {
        if (has_suffix(name, each.text)) return each;
    }
    return {"", compression::none};
}

const codec_format& format_to_write(compression kind) {
    for (const codec_format* each : {&gzip_format, &zstd_format, &xz_format, &bzip2_format}) {
        if (each->kind != kind) continue;
        if (each->make_packer != nullptr) return *each;
        throw usage_error{missing_support(each->name) + "; write plain text, or " + rebuild_advice(each->name)};
    }
    throw usage_error{"a compressor needs a kind of compression"};
}

} // namespace

compression compression_of(std::string_view name) {
    for (const std::string_view suffix : {".zip", ".7z", ".lz4", ".tar", ".tgz"}) {
        if (!has_suffix(without_compression_suffix(name), suffix)) continue;
        throw usage_error{printable(name) + ": Millrace writes no " + std::string{suffix} +
                          " files; end the name in .gz, .zst, .xz or .bz2"};
    }
    return compression_suffix_of(name).kind;
}

std::string_view without_compression_suffix(std::string_view name) noexcept {
    return name.substr(0, name.size() - compression_suffix_of(name).text.size());
}

struct compressor::state {
    state(const codec_format& chosen, std::optional<int> wanted)
        : format{chosen}, level{wanted.value_or(chosen.usual_level)} {}

    /// A packer's tables are costly to make, so each packer is kept for the next piece.
    std::unique_ptr<packer> take_packer() {
        {
            const std::lock_guard lock{mutex};
            if (!idle.empty()) {
                std::unique_ptr<packer> last = std::move(idle.back());
                idle.pop_back();
                return last;
            }
        }
        return format.make_packer(level);
    }

    const codec_format& format;
    int level;
    std::mutex mutex;
    std::vector<std::unique_ptr<packer>> idle;
};

compressor::compressor(compression kind, std::optional<int> level)
    : state_{std::make_unique<state>(format_to_write(kind), level)} {
    const codec_format& format = state_->format;
    if (state_->level >= format.lowest_level && state_->level <= format.highest_level) return;
    throw usage_error{std::string{"the level of "} + format.name + " must be from " +
                      std::to_string(format.lowest_level) + " to " + std::to_string(format.highest_level) + ", not " +
                      std::to_string(state_->level)};
}

compressor::~compressor() = default;

std::size_t compressor::bound(std::size_t piece_bytes) const noexcept {
    return state_->format.packed_bound(piece_bytes);
}

std::size_t compressor::compress(std::string_view piece, std::span<char> into) const {
    if (into.size() < bound(piece.size())) throw usage_error{"compress needs the room that bound gives"};
    std::unique_ptr<packer> worker = state_->take_packer();
    const std::size_t length = worker->pack(piece, into);
    const std::lock_guard lock{state_->mutex};
    state_->idle.push_back(std::move(worker));
    return length;
}

std::string_view compressor::ending() const noexcept { return state_->format.ending; }

} // namespace millrace::detail
