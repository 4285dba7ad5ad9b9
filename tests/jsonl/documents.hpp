#pragma once

#include "support/support.hpp"

namespace test {

/// Rows that mostly share a shape, as real ones do, with keys that are missing, repeated or out of order.
class json_maker {
public:
    explicit json_maker(std::uint64_t seed) : random_{seed}, blank_{random_.pick({"", "", " "})} {}

    std::vector<std::string> rows(std::size_t count) {
        const std::uint64_t shape = random_.bits();
        std::vector<std::string> made(count);
        for (std::string& row : made) row = object(shape, 3);
        return made;
    }

    /// Changes, adds or drops a byte.
    void damage(std::string& text) {
        constexpr std::string_view bytes = "\"\\{}[],:.-+0e9tu \t\r\n\x01\xC3";
        const std::size_t at = random_.below(text.size());
        text.replace(at, random_.below(2), random_.below(2), bytes[random_.below(bytes.size())]);
    }

private:
    std::string whole(std::size_t most_digits) {
        const std::string sign = random_.pick({"", "-"});
        return sign + (random_.one_in(4)
                           ? "0"
                           : std::to_string(1 + random_.below(9)) + random_.digits(random_.below(most_digits)));
    }

    std::string string() {
        std::string text = "\"";
        for (std::size_t left = random_.below(12); left != 0; --left)
            text += random_.pick({"a", "sixteen letters ", "é", "\\n", "\\\"", "\\\\", "\\u0041", "\\u00e9", "\\u6771",
                                  "\\ud83c\\udf0a", "]}", "{["});
        return text + '"';
    }

    std::string object(std::uint64_t shape, int levels) {
        random of_shape{shape};
        std::vector<std::string> members;
        for (const char* key : {"a", "A", "b\\\"", "a key that is longer than any guess", "\\u0063", "d"}) {
            const std::uint64_t member_shape = of_shape.bits();
            if (of_shape.one_in(4)) continue;
            for (std::size_t times = random_.one_in(8) ? 0 : random_.one_in(150) ? 2 : 1; times != 0; --times)
                members.push_back('"' + std::string{key} + "\":" + blank_ + value(member_shape, levels - 1));
        }
        if (!members.empty() && random_.one_in(5)) std::swap(members.front(), members[random_.below(members.size())]);
        return '{' + joined(members) + '}';
    }

    std::string value(std::uint64_t shape, int levels) {
        if (random_.one_in(12)) return "null";
        if (random_.one_in(200)) shape = random_.bits();
        switch (shape % (levels > 0 ? 9 : 6)) {
        case 0: return whole(random_.one_in(20) ? 19 : 18);
        case 1: return random_.pick({"true", "false"});
        case 2: return string();
        case 3: return random_.one_in(5) ? whole(15) : real(18);
        case 4: return real(4);
        case 5: return real(3) + random_.pick({"", "e5", "E-12", "e+300"});
        case 6: return object(shape / 9, levels);
        default:
            std::vector<std::string> items(random_.below(4));
            for (std::string& item : items) item = value(shape / 9, levels - 1);
            return '[' + joined(items) + ']';
        }
    }

    std::string real(std::size_t most_digits) {
        const std::string start = whole(most_digits);
        return start + '.' + random_.digits(1 + random_.below(20));
    }

    std::string joined(const std::vector<std::string>& parts) {
        std::string text;
        for (const std::string& part : parts)
            text += (text.empty() ? "" : random_.one_in(30) ? " ,\t" : ',' + blank_) + part;
        return text;
    }

    random random_;
    std::string blank_;
};

} // namespace test
