#include "formats/logs/logfmt.hpp"

#include "formats/logs/escapes.hpp"

#include <bit>
#include <cstring>

namespace millrace::detail {
namespace {

constexpr bool is_pair_gap(char byte) noexcept { return byte == ' ' || byte == '\t'; }

std::uint64_t word_at(const char* bytes) noexcept {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

// bytes      1  .  5  _  m  s  g  =       the first byte is the lowest
// borrows    .  .  .  80 ?  ?  ?  ?       the lowest bit marks the first byte below '!'
const char* end_of_bare_value(const char* at, const char* end) noexcept {
    constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
    while (at < end) {
        const std::uint64_t word = word_at(at);
        const std::uint64_t borrows = (word - each_byte * '!') & ~word & each_byte * 0x80;
        at += std::countr_zero(borrows) / 8;
        if (borrows == 0) continue;
        if (is_pair_gap(*at)) break;
        ++at;
    }
    return std::min(at, end);
}

/// Both texts are padded.
bool starts_with_key(const char* at, const char* end, std::string_view key) noexcept {
    if (static_cast<std::size_t>(end - at) <= key.size() || at[key.size()] != '=' || key.empty()) return false;
    if (key.size() > sizeof(std::uint64_t)) return std::memcmp(at, key.data(), key.size()) == 0;
    return (word_at(at) ^ word_at(key.data())) << (64 - 8 * key.size()) == 0;
}

line_fault not_logfmt(const char* at, fault_kind kind, std::string_view why, std::string_view line) {
    return {at, kind, concat(why, ", in the line ", in_quotes(line))};
}

} // namespace

std::string_view logfmt_pair::text(std::string& scratch) const {
    if (is_flag) return "true";
    if (!written.starts_with('"')) return written;
    decode_log_escapes(written.substr(1, written.size() - 2), scratch);
    return scratch;
}

logfmt_cutter::logfmt_cutter(const logfmt_keys& keys) : keys_{keys}, states_(1) {}

std::uint32_t logfmt_cutter::state_of(std::string_view key) {
    const auto [found, is_new] = state_by_key_.try_emplace(key, static_cast<std::uint32_t>(states_.size()));
    if (is_new) {
        const auto known = keys_.find(key);
        states_.push_back({key, known != keys_.end() ? known->second : no_cell});
    }
    return found->second;
}

inline void logfmt_cutter::store(const logfmt_pair& pair, std::uint32_t cell, bool has_backslash, line_cells& cells) {
    if (cell == no_cell) return unknown_.push_back(pair);
    if (cells.is_set(cell)) repeated_ = pair.key;
    if (pair.is_flag ||
        (has_backslash && pair.written.starts_with('"') && pair.written.find('\\') != std::string_view::npos))
        return cells.set_text(cell, pair.text(scratch_), pair.written.data());
    cells.set(cell, pair.written);
}

std::optional<line_fault> logfmt_cutter::cut(std::string_view line, line_cells& cells) {
    unknown_.clear();
    repeated_ = {};
    const bool has_backslash = line.find('\\') != std::string_view::npos;
    const char* const end = line.data() + line.size();
    bool has_pair = false;
    std::uint32_t state = 0;
    for (const char* at = line.data();;) {
        while (at != end && is_pair_gap(*at)) ++at;
        if (at == end) break;

        if (!starts_with_key(at, end, states_[states_[state].next].key)) [[unlikely]] {
            const char* const key_end =
                std::find_if(at, end, [](char byte) { return byte == '=' || byte == '"' || is_pair_gap(byte); });
            if (key_end != end && *key_end == '"')
                return not_logfmt(key_end, fault_kind::quote, "a quote stands outside a value", line);
            if (key_end == at) return not_logfmt(at, fault_kind::syntax, "an equals sign has no key before it", line);
            const std::uint32_t found = state_of({at, key_end});
            states_[state].next = found;
        }
        state = states_[state].next;
        logfmt_pair pair{{at, states_[state].key.size()}, {}};
        at += pair.key.size();
        pair.is_flag = at == end || *at != '=';
        const char* const value = pair.is_flag ? at : ++at;
        if (!pair.is_flag && at != end && *at == '"') {
            const std::size_t quote = find_closing_quote(line, static_cast<std::size_t>(at + 1 - line.data()));
            if (quote == std::string_view::npos)
                return not_logfmt(at, fault_kind::quote, "a quote is never closed", line);
            at = line.data() + quote + 1;
            if (at != end && !is_pair_gap(*at))
                return not_logfmt(at, fault_kind::quote, "text follows a closing quote", line);
        } else if (!pair.is_flag) {
            at = end_of_bare_value(at, end);
        }
        pair.written = {value, at};
        has_pair = has_pair || !pair.is_flag;
        store(pair, states_[state].cell, has_backslash, cells);
    }
    // Otherwise each word of a stack trace would become a column.
    if (!has_pair) return not_logfmt(line.data(), fault_kind::syntax, "there is no key=value", line);
    return std::nullopt;
}

} // namespace millrace::detail
