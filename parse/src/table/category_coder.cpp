#include "table/category_coder.hpp"

#include <bit>
#include <limits>
#include <random>
#include <stdexcept>

namespace millrace::detail {
namespace {

constexpr unsigned first_slot_bits = 6;

std::array<std::uint64_t, 2> draw_hash_seeds() {
    std::random_device device;
    std::uniform_int_distribution<std::uint64_t> any;
    return {any(device), any(device)};
}

std::array<std::uint64_t, 2> hash_seeds() {
    static const std::array<std::uint64_t, 2> seeds = draw_hash_seeds();
    return seeds;
}

} // namespace

category_coder::category_coder()
    : seeds_{hash_seeds()}, slots_(std::size_t{1} << first_slot_bits, vacant), shift_{64 - first_slot_bits} {}

std::int32_t category_coder::add(std::string_view text, const key& made, std::size_t slot) {
    if (text.size() > std::numeric_limits<std::int32_t>::max() - bytes_.size())
        throw std::length_error{"the categories of one batch would pass 2 GiB; make smaller batches"};
    const auto code = static_cast<std::int32_t>(keys_.size());
    bytes_ += text;
    offsets_.push_back(static_cast<std::int32_t>(bytes_.size()));
    keys_.push_back(made);
    slots_[slot] = code;
    // A second probe is a mispredicted branch, so a table that is small anyway stays very sparse.
    const std::size_t slots_a_key = keys_.size() <= 1024 ? 16 : 2;
    if (keys_.size() * slots_a_key > slots_.size()) grow();
    return code;
}

void category_coder::grow() {
    slots_.assign(4 * slots_.size(), vacant);
    shift_ -= 2;
    for (std::size_t code = 0; code < keys_.size(); ++code) {
        std::size_t at = keys_[code].hash >> shift_;
        while (slots_[at] != vacant) at = (at + 1) & (slots_.size() - 1);
        slots_[at] = static_cast<std::int32_t>(code);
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
    if (!keys_.empty()) column.categories = {reinterpret_cast<const std::int32_t*>(memory), keys_.size()};
}

} // namespace millrace::detail
