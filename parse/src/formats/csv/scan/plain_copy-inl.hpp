// This kernel makes a plain_copy, one vector for each field. Its reference is copy_one_field(). scan_kernel.cpp
// includes this file for each target. Whole vectors are stored, and the next field overwrites the excess.

using field_tag = hn::CappedTag<std::uint8_t, 32>;
using field_vector = hn::Vec<field_tag>;
constexpr std::ptrdiff_t field_vector_bytes = hn::MaxLanes(field_tag{});

class field_copier {
public:
    HWY_INLINE explicit field_copier(const copy_job& job)
        : grammar_{job.grammar}, null_word_sizes_{job.null_word_sizes},
          // If the grammar has no quote or no escape, the other mark stands in, or else a byte that no field holds.
          quote_{grammar_.has_quotes() ? grammar_.quote : grammar_.escape.value_or('\n')},
          escape_{grammar_.escape.value_or(quote_)}, quotes_{splat(field_tag{}, quote_)},
          escapes_{splat(field_tag{}, escape_)} {}

    /// Copies one vector, and returns the number of bytes before the first byte that may force the field to be quoted:
    /// a quote, an escape, a double quote or, with `Blanks`, a blank or a control byte.
    template <bool Blanks>
    HWY_INLINE std::uint32_t copy_bare_vector(const char* from, char* out) const {
        const field_tag tag;
        const field_vector bytes = load(tag, from);
        hn::StoreU(bytes, tag, reinterpret_cast<std::uint8_t*>(out));
        // Only '!' stands between the space and the double quote.
        const field_vector low = Blanks ? hn::Max(bytes, splat(tag, '"')) : bytes;
        const std::uint64_t stops = bits(tag, hn::Or(marks_in(bytes), hn::Eq(low, splat(tag, '"'))));
        return lowest_bit(stops | std::uint64_t{1} << field_vector_bytes);
    }

    /// Copies a field that copy_bare_vector() could not. Returns the end of the output, or null to leave the field to
    /// the scalar reference.
    HWY_INLINE char* copy_field(const char* begin, const char* end, char* out, bool& wrote_quotes) const {
        const bool may_stay_bare = begin == end ? grammar_.dump == dump_kind::none : *begin != '"';
        if (may_stay_bare && copy_text(begin, end - begin, out) == end - begin) return out + (end - begin);
        if (is_null_of_dump(grammar_, {begin, end})) return out;
        out = copy_in_quotes(begin, end, out);
        wrote_quotes = wrote_quotes || out != nullptr;
        return out;
    }

private:
    [[nodiscard]] HWY_INLINE hn::Mask<field_tag> marks_in(field_vector bytes) const {
        return hn::Or(hn::Eq(bytes, quotes_), hn::Eq(bytes, escapes_));
    }

    /// Copies up to the first quote or escape, and returns the number of bytes before it, or `size` if there is none.
    HWY_INLINE std::ptrdiff_t copy_text(const char* from, std::ptrdiff_t size, char* out) const {
        const field_tag tag;
        for (std::ptrdiff_t done = 0; done < size; done += field_vector_bytes) {
            const field_vector bytes = load(tag, from + done);
            hn::StoreU(bytes, tag, reinterpret_cast<std::uint8_t*>(out + done));
            if (const std::uint64_t marks = bits(tag, marks_in(bytes)); marks != 0)
                return std::min(done + lowest_bit(marks), size);
        }
        return size;
    }

    HWY_INLINE char* copy_in_quotes(const char* begin, const char* end, char* out) const {
        const bool quoted = end - begin >= 2 && grammar_.is_quote(*begin) && end[-1] == *begin;
        if (quoted) {
            ++begin;
            --end;
        } else if (may_be_trimmed_or_null(begin, end)) {
            return nullptr;
        }
        *out++ = '"';
        for (;;) {
            const std::ptrdiff_t plain = copy_text(begin, end - begin, out);
            begin += plain;
            out += plain;
            if (begin == end) break;
            if (end - begin < 2) return nullptr;
            const bool is_sequence = grammar_.is_escape(*begin, quoted) && escapes(grammar_, begin[1]);
            const std::optional<char> meant = is_sequence ? escaped_byte(grammar_.dump, begin[1])
                                              : quoted && *begin == quote_ && begin[1] == quote_ ? std::optional{quote_}
                                                                                                 : std::nullopt;
            if (!meant) return nullptr;
            *out++ = *meant;
            begin += 2;
        }
        *out = '"';
        return out + 1;
    }

    [[nodiscard]] HWY_INLINE bool may_be_trimmed_or_null(const char* begin, const char* end) const {
        return (null_word_sizes_ >> std::min<std::ptrdiff_t>(end - begin, 63) & 1U) != 0 ||
               (grammar_.trims && (grammar_.is_blank(*begin) || grammar_.is_blank(end[-1])));
    }

    const csv_grammar& grammar_;
    std::uint64_t null_word_sizes_;
    char quote_, escape_;
    field_vector quotes_, escapes_;
};

HWY_INLINE std::uint64_t blanks_in_vector(const char* from) {
    const field_tag tag;
    const field_vector bytes = load(tag, from);
    return bits(tag, hn::Or(hn::Eq(bytes, splat(tag, ' ')), hn::Eq(bytes, splat(tag, '\t'))));
}

HWY_INLINE const char* after_blanks(const char* begin) {
    for (int run = field_vector_bytes; run == field_vector_bytes; begin += run)
        run = std::countr_one(blanks_in_vector(begin));
    return begin;
}

/// An escaped blank is trimmed too. The escape that is then left over sends the field to the scalar reference.
HWY_INLINE const char* before_blanks(const char* end) {
    for (int run = field_vector_bytes; run == field_vector_bytes; end -= run)
        run = std::countl_one(blanks_in_vector(end - field_vector_bytes) << (64 - field_vector_bytes));
    return end;
}

template <splitting Kind, bool IsDump>
HWY_NOINLINE std::size_t copy_fields_of(copy_job& job, std::size_t entry) {
    const copy_job local = job; // A copy, which the stores below cannot alias.
    const field_copier copier{local};
    const std::string_view mark = local.grammar.delimiter_text();
    const char mark_end = mark.back();
    const auto mark_rest = static_cast<std::uint32_t>(mark.size() - 1);
    const auto null_mark = std::bit_cast<std::uint16_t>(std::array{local.grammar.escape.value_or(0), 'N'});
    std::size_t out = (local.out_ends + entry)[-1] + 1;
    std::size_t slot = (local.ends + entry)[-1] + 1;
    for (; entry < local.count; ++entry) {
        const char* begin = local.text + slot;
        const std::size_t slot_end = local.ends[entry];
        std::size_t size = slot_end - std::exchange(slot, slot_end + 1);
        if constexpr (Kind == splitting::long_delimiter) size -= local.text[slot_end] == mark_end ? mark_rest : 0;
        std::size_t bare = copier.copy_bare_vector < Kind == splitting::blanks > (begin, local.out + out);
        if constexpr (Kind == splitting::blanks) {
            if (*begin == ' ') {
                begin = after_blanks(begin);
                size = static_cast<std::size_t>(local.text + slot_end - begin);
                bare = copier.copy_bare_vector<true>(begin, local.out + out);
            }
            size = begin[bare] == ' ' ? bare : size;
        }
        const bool is_empty_text = IsDump && size == 0;
        if constexpr (IsDump) { // This avoids a branch, since nulls are unpredictable.
            std::uint16_t first_two = 0;
            std::memcpy(&first_two, begin, sizeof first_two);
            size = ((first_two ^ null_mark) | (size ^ 2U)) == 0 ? 0 : size;
        }
        if (HWY_LIKELY(size <= bare && !is_empty_text)) {
            out += size;
        } else {
            if constexpr (Kind == splitting::blanks) begin = after_blanks(begin);
            const char* const end =
                Kind == splitting::blanks ? std::max(begin, before_blanks(local.text + slot_end)) : begin + size;
            const char* const written = copier.copy_field(begin, end, local.out + out, job.wrote_quotes);
            if (written == nullptr) break;
            out = static_cast<std::size_t>(written - local.out);
        }
        local.out_ends[entry] = static_cast<std::uint32_t>(out);
        local.out[out++] = '\n';
    }
    return entry;
}

template <splitting Kind>
HWY_INLINE std::size_t copy_fields_split(copy_job& job, std::size_t from) {
    return job.grammar.dump != dump_kind::none ? copy_fields_of<Kind, true>(job, from)
                                               : copy_fields_of<Kind, false>(job, from);
}

inline std::size_t copy_fields(copy_job& job, std::size_t from) {
    if (job.grammar.splits_at_blanks) return copy_fields_split<splitting::blanks>(job, from);
    if (!job.grammar.long_delimiter.empty()) return copy_fields_split<splitting::long_delimiter>(job, from);
    return copy_fields_split<splitting::one_byte>(job, from);
}
