// Reads a row along the tree of its sinks. Each step returns where it stopped, or null to give the row up.
// The reference is row_writer. Included by walker.cpp for each target.

// text       ,"tip":1.5,"lat":4...
// guess      ,"tip":                  what followed the last member the last time
// differs    .......11111111111       none within the guess's mask: comma, key and colon are all checked
HWY_INLINE bool is_guess_right(const key_guess& guess, const char* at) {
    std::uint64_t same = 0;
    for (std::size_t part = 0; part < key_guess::most_bytes; part += span_part_bytes)
        same |= bits(span_tag{}, hn::Eq(load(span_tag{}, at + part), load(span_tag{}, guess.text.data() + part)))
                << part;
    return (guess.mask & ~same) == 0;
}

// text    ,"response_time":1.5,"...
// head    ,"respon                     the first and the last eight bytes up to the colon, or to a closing brace
// tail             e_time":
/// Returns a hash below 256. The hash only says where to look, so a key that holds a colon does no harm.
HWY_INLINE std::size_t hash_of_key(const char* at, const void* place) {
    std::uint64_t ends = std::uint64_t{1} << (key_guess::most_bytes - 1);
    for (std::size_t part = 0; part < key_guess::most_bytes; part += span_part_bytes) {
        const span_part bytes = load(span_tag{}, at + part);
        ends |= bits(span_tag{}, hn::Or(hn::Eq(bytes, splat(span_tag{}, ':')), hn::Eq(bytes, splat(span_tag{}, '}'))))
                << part;
    }
    const int last = std::countr_zero(ends);
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    std::memcpy(&head, at, sizeof head);
    std::memcpy(&tail, at + std::max(last, 7) - 7, sizeof tail);
    const int unwanted_bits = 8 * (7 - std::min(last, 7));
    constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
    const std::uint64_t mixed = (head << unwanted_bits >> unwanted_bits) + std::rotl(tail << unwanted_bits, 19);
    return (mixed + reinterpret_cast<std::uintptr_t>(place)) * golden_ratio >> 56U;
}

HWY_INLINE bool has_all(const std::vector<const json_sink*>& required, std::size_t row) {
    for (const json_sink* each : required) {
        if (each->column->size() <= row) return false;
    }
    return true;
}

class row_walk {
public:
    explicit row_walk(sink_tree& sinks) noexcept
        : sinks_{sinks}, blanks_{sinks.decoding.syntax.layout != json_layout::lines} {}

    HWY_INLINE const char* whole_row(const char* at, std::size_t row) {
        json_sink& root = sinks_.root();
        return root.does == role::route ? members(root, at + 1, row) : any_value(root, at, row);
    }

private:
    using role = json_sink::role;

    HWY_NOINLINE const char* any_value(json_sink& sink, const char* at, std::size_t row) {
        return value(sink, at, row);
    }

    /// The usual format of each type is read here, and all others by unusual_value().
    HWY_INLINE const char* value(json_sink& sink, const char* at, std::size_t row) {
        column_builder* const column = sink.column;
        if (column == nullptr) return passing_value(sink, at, row);
        if (column->size() != row) {
            if (column->size() > row) return nullptr; // The key is repeated.
            column->pad_to(row);
        }
        if (sink.does == role::string) {
            if (*at == '"') return read_string(at + 1, *column);
        } else if (sink.does == role::int64) {
            std::int64_t number = 0;
            const char* const end = read_integer(at, number);
            if (end != nullptr) return column->add(number), end;
        } else if (sink.does == role::float64) {
            double number = 0;
            const char* const end = read_real(at, number);
            if (end != nullptr) return column->add(number), end;
        } else if (sink.does == role::structure) {
            if (*at == '{') return column->add_struct(), members(sink, at + 1, row);
        } else if (sink.does == role::list) {
            if (*at == '[') return items(sink, at + 1);
        } else if (sink.does == role::boolean) {
            bool is_true = false;
            const char* const end = read_bool(at, is_true);
            if (end != nullptr) return column->add_bool(is_true), end;
        }
        return unusual_value(sink, at, row);
    }

    HWY_NOINLINE const char* members(json_sink& object, const char* at, std::size_t row) {
        if (object.levels_left == 0) return nullptr;
        key_guesses* guesses = &object.first;
        for (std::uint32_t keys = 0;; ++keys) {
            json_sink* member = guesses->front().member;
            if (HWY_LIKELY(is_guess_right(guesses->front(), at))) {
                at += guesses->front().length;
            } else if ((at = other_key(object, *guesses, at)) != nullptr) {
                member = found_;
            } else {
                return nullptr;
            }
            if (member == nullptr) {
                object.most_keys = std::max(object.most_keys, keys);
                return has_all(object.required_members, row) ? at : nullptr;
            }
            if ((at = value(*member, at, row)) == nullptr) return nullptr;
            guesses = &member->after;
        }
    }

    HWY_NOINLINE const char* items(json_sink& list, const char* at) {
        if (list.levels_left == 0) return nullptr;
        json_sink& item = *list.members.front();
        at = blanks_.skip(at);
        for (bool more = *at != ']'; more;) {
            if ((at = value(item, at, item.column->size())) == nullptr) return nullptr;
            at = blanks_.skip(at);
            more = *at == ',';
            if (more) at = blanks_.skip(at + 1);
        }
        if (*at != ']') return nullptr;
        list.column->end_list();
        return at + 1;
    }

    /// Finds a key that the first guess missed, and sets found_. A guess moves up only after several hits, so that the
    /// order of the guesses follows the text and a stray row does not upset it.
    HWY_NOINLINE const char* other_key(json_sink& object, key_guesses& guesses, const char* at) {
        constexpr std::uint32_t hits_to_move_up = 64;
        for (std::size_t rank = 1; rank < guesses.size(); ++rank) {
            key_guess& guess = guesses[rank];
            if (!is_guess_right(guess, at)) continue;
            found_ = guess.member;
            at += guess.length;
            if (++guess.lead == hits_to_move_up) {
                guess.lead = 0;
                std::swap(guess, guesses[rank - 1]);
            }
            return at;
        }
        key_guess& slot =
            *std::find_if(guesses.begin(), guesses.end() - 1, [](const key_guess& each) { return each.length == 0; });
        const bool is_first = &guesses == &object.first;
        if (slot.length != 0) return recall_key(object, at, is_first, slot);
        const char* const end = look_up_key(object, at, is_first);
        remember_key(slot, at, end);
        return end;
    }

    /// Finds a key by its hash, for objects whose keys come in any order. Now and then the key replaces the least
    /// likely guess, in case the order has changed.
    HWY_INLINE const char* recall_key(json_sink& object, const char* at, bool is_first, key_guess& least_likely) {
        constexpr std::uint32_t misses_to_replace = 16;
        if (!sinks_.seen_keys) sinks_.seen_keys = std::make_unique<known_keys>();
        const void* const place = is_first ? static_cast<const void*>(&object.first) : &object;
        known_key* known = &(*sinks_.seen_keys)[hash_of_key(at, place)];
        const auto is_it = [&](const known_key& each)
                               HWY_ATTR { return each.place == place && is_guess_right(each.guess, at); };
        if (HWY_UNLIKELY(!is_it(*known)) && !is_it(*++known)) {
            if (known[-1].place == nullptr || known->place != nullptr) --known;
            const char* const end = look_up_key(object, at, is_first);
            if (remember_key(known->guess, at, end)) known->place = place;
            return end;
        }
        if (++known->guess.lead == misses_to_replace) {
            known->guess.lead = 0;
            least_likely = known->guess;
        }
        found_ = known->guess.member;
        return at + known->guess.length;
    }

    /// Stores in `guess` the text that look_up_key() has just passed, unless the lookup failed or the text is too long.
    bool remember_key(key_guess& guess, const char* at, const char* end) const {
        if (end == nullptr || static_cast<std::size_t>(end - at) > key_guess::most_bytes) return false;
        std::memcpy(guess.text.data(), at, guess.text.size());
        guess.length = static_cast<std::uint32_t>(end - at);
        guess.mask = (std::uint64_t{1} << guess.length) - 1;
        guess.lead = 0;
        guess.member = found_;
        return true;
    }

    const char* look_up_key(json_sink& object, const char* at, bool is_first) {
        found_ = nullptr;
        at = blanks_.skip(at);
        if (*at == '}') return at + 1;
        if (!is_first && *at != ',') return nullptr;
        if (!is_first) at = blanks_.skip(at + 1);
        std::string_view key;
        if (*at != '"' || (at = view_string(at + 1, key, sinks_.scratch)) == nullptr) return nullptr;
        at = blanks_.skip(at);
        if (*at != ':' || (found_ = sinks_.find(object, key)) == nullptr) return nullptr;
        return blanks_.skip(at + 1);
    }

    /// Reads the value of a sink that has no column.
    HWY_NOINLINE const char* passing_value(json_sink& sink, const char* at, std::size_t row) {
        at = blanks_.skip(at);
        if (sink.does == role::skipped) return skip_value(at, sink.levels_left, blanks_);
        if (std::exchange(sink.visited, sinks_.attempt) == sinks_.attempt) return nullptr; // The key is repeated.
        if (sink.does == role::route)
            return *at == '{' ? members(sink, at + 1, row) : skip_value(at, sink.levels_left, blanks_);
        const char* end = nullptr;
        for (json_sink* branch : sink.members) {
            if ((end = any_value(*branch, at, row)) == nullptr) break;
        }
        return end;
    }

    HWY_NOINLINE const char* unusual_value(json_sink& sink, const char* at, std::size_t row) {
        if (sink.iso_times && *at == '"') {
            const char* const end = sink.shape->rule.type.id == type_id::date ? iso_time<std::int32_t>(sink, at + 1)
                                                                              : iso_time<std::int64_t>(sink, at + 1);
            if (end != nullptr) return end;
        }
        if (is_word(at, "null")) return sink.is_required ? nullptr : (sink.column->add_stated_null(), at + 4);
        if (const char* const start = blanks_.skip(at); start != at) return any_value(sink, start, row);
        if (sink.does == role::json || (sink.does == role::string && !sink.is_open)) return raw_value(sink, at);
        if (sink.does == role::empty_object) return is_word(at, "{}") ? raw_value(sink, at) : nullptr;
        if ((sink.is_open && sink.does != role::converted) || sink.does == role::structure || sink.does == role::list)
            return nullptr;
        json_kind kind = json_kind::string;
        std::string_view text;
        const char* const end = *at == '"' ? view_string(at + 1, text, sinks_.scratch) : skip_number(at, kind);
        if (end != nullptr && kind != json_kind::string) text = {at, end};
        return end != nullptr && sinks_.convert(sink, kind, text) ? end : nullptr;
    }

    /// `Count` is the type of the column's values. A null result leaves the string to the general conversion.
    template <std::signed_integral Count>
    static HWY_INLINE const char* iso_time(json_sink& sink, const char* at) {
        const char* const end = next_special(at);
        const cells terms{.text = nullptr, .ends = nullptr, .rows = nullptr, .count = 0, .times = &*sink.iso_times};
        Count value = 0;
        if (*end != '"' || !time_parser::read(at, end, terms, value)) return nullptr;
        sink.note_usual_zone();
        sink.column->add(value);
        return end + 1;
    }

    const char* raw_value(const json_sink& sink, const char* at) {
        blanks_.has_skipped = false;
        const char* const end = skip_value(at, sink.levels_left, blanks_);
        if (end == nullptr) return nullptr;
        const std::string_view raw{at, end};
        char* const out = sink.column->text_room(raw.size());
        sink.column->end_text(blanks_.has_skipped ? copy_compact_json(raw, out) : std::copy(at, end, out));
        return end;
    }

    sink_tree& sinks_;
    blank_skipper blanks_;
    json_sink* found_ = nullptr;
};

inline const char* walk_row(sink_tree& sinks, const char* start, std::size_t row) {
    if (*start != '{') return nullptr;
    ++sinks.attempt;
    const char* const end = row_walk{sinks}.whole_row(start, row);
    return has_all(sinks.required_columns, row) ? end : nullptr;
}
