// Checks a value that no column takes apart. The reference is json_parser. Included by walker.cpp for each target.

template <std::size_t Size>
HWY_INLINE bool is_word(const char* at, const char (&word)[Size]) { // NOLINT(modernize-avoid-c-arrays)
    return std::memcmp(at, word, Size - 1) == 0;
}

struct blank_skipper {
    bool spans_lines = false;
    bool has_skipped = false;

    HWY_INLINE const char* skip(const char* at) {
        for (; *at <= ' ' && (*at == ' ' || *at == '\t' || (spans_lines && is_json_blank(*at))); ++at)
            has_skipped = true;
        return at;
    }
};

/// Skips a key with its colon.
HWY_INLINE const char* skip_key(const char* at, blank_skipper& blanks) {
    if (*at != '"' || (at = skip_string(at + 1)) == nullptr) return nullptr;
    at = blanks.skip(at);
    return *at == ':' ? blanks.skip(at + 1) : nullptr;
}

HWY_INLINE const char* skip_scalar(const char* at) {
    if (*at == '"') return skip_string(at + 1);
    if (is_word(at, "true") || is_word(at, "null")) return at + 4;
    json_kind ignored{};
    return is_word(at, "false") ? at + 5 : skip_number(at, ignored);
}

/// Returns the value's end, or null. A word holds a bit for each open bracket, so more than 64 levels give null.
HWY_NOINLINE const char* skip_value(const char* at, std::size_t levels_left, blank_skipper& blanks) {
    levels_left = std::min<std::size_t>(levels_left, 64);
    std::uint64_t are_objects = 0;
    std::size_t depth = 0;
    for (;;) {
        if ((are_objects & 1U) != 0 && (at = skip_key(at, blanks)) == nullptr) return nullptr;
        if (const char first = *at; first == '{' || first == '[') {
            if (depth++ == levels_left) return nullptr;
            are_objects = are_objects << 1U | (first == '{' ? 1 : 0);
            at = blanks.skip(at + 1);
            if (*at != (first == '{' ? '}' : ']')) continue;
        } else if ((at = skip_scalar(at)) == nullptr) {
            return nullptr;
        }
        for (;; ++at, --depth, are_objects >>= 1U) {
            if (depth == 0) return at;
            at = blanks.skip(at);
            if (*at != ((are_objects & 1U) != 0 ? '}' : ']')) break;
        }
        if (*at != ',') return nullptr;
        at = blanks.skip(at + 1);
    }
}
