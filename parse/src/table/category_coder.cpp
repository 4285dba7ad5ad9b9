#include "table/category_coder.hpp"

#include <limits>
#include <random>
#include <stdexcept>

namespace millrace::detail {
namespace {

constexpr unsigned first_slot_bits = 6;

} // namespace

category_coder::key category_coder::random_seed() {
    static const key seed = [] {
        std::random_device device;
        std::uniform_int_distribution<std::uint64_t> any;
        return key{any(device), any(device)};
    }();
    return seed;
}

category_coder::category_coder()
    : seed_{random_seed()}, slots_(std::size_t{1} << first_slot_bits), shift_{64 - first_slot_bits} {}

category_coder::key category_coder::key_of(std::string_view text) const noexcept {
    if (text.size() < sizeof(key)) return short_key(text.data(), text.size());
    std::uint64_t hash = text.size();
    for (std::size_t at = 0; at < text.size(); at += sizeof(key)) {
        key part{};
        std::memcpy(&part, text.data() + std::min(at, text.size() - sizeof part), sizeof part);
        hash = hash_of({part.low, part.high ^ hash});
    }
    return {hash, of_long_text};
}

std::string_view category_coder::text_of(std::uint32_t entry) const noexcept {
    return {bytes_.data() + offsets_[entry - 1], static_cast<std::size_t>(offsets_[entry] - offsets_[entry - 1])};
}

std::int32_t category_coder::code_of(std::string_view text) {
    const key wanted = key_of(text);
    for (std::size_t at = hash_of(wanted) >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
        const std::uint32_t entry = slots_[at];
        if (entry == 0) return add(text, wanted, at);
        if (keys_[entry] == wanted && (wanted.high != of_long_text || text_of(entry) == text))
            return static_cast<std::int32_t>(entry) - 1;
    }
}

std::int32_t category_coder::add(std::string_view text, key made, std::size_t slot) {
    if (text.size() > std::numeric_limits<std::int32_t>::max() - bytes_.size())
        throw std::length_error{"the categories of one batch would pass 2 GiB; make smaller batches"};
    const auto entry = static_cast<std::uint32_t>(keys_.size());
    bytes_ += text;
    offsets_.push_back(static_cast<std::int32_t>(bytes_.size()));
    keys_.push_back(made);
    slots_[slot] = entry;
    // guess_code() looks at one slot only, so a table that is small anyway stays very sparse.
    const std::size_t slots_a_key = entry <= 1024 ? 8 : 2;
    if (entry * slots_a_key > slots_.size()) grow();
    return static_cast<std::int32_t>(entry) - 1;
}

void category_coder::grow() {
    slots_.assign(4 * slots_.size(), 0);
    shift_ -= 2;
    for (std::uint32_t entry = 1; entry < keys_.size(); ++entry) {
        std::size_t at = hash_of(keys_[entry]) >> shift_;
        while (slots_[at] != 0) at = (at + 1) & (slots_.size() - 1);
        slots_[at] = entry;
    }
}

std::size_t category_coder::dictionary_bytes() const noexcept {
    return offsets_.size() * sizeof(std::int32_t) + bytes_.size();
}

void category_coder::place(char* memory, column_layout& column) const noexcept {
    const std::size_t offsets_bytes = offsets_.size() * sizeof(std::int32_t);
    std::memcpy(memory, offsets_.data(), offsets_bytes);
    column.bytes = memory + offsets_bytes;
    bytes_.copy(column.bytes, bytes_.size());
    if (offsets_.size() > 1) column.categories = {reinterpret_cast<const std::int32_t*>(memory), offsets_.size() - 1};
}

} // namespace millrace::detail
