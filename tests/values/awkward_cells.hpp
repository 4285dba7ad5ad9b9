#pragma once

#include "support/support.hpp"

namespace test {

/// A few cells of one family of spellings, and sometimes a stray one. Few, so that some candidate often reads them all.
inline std::vector<std::string> awkward_cells(random& random) {
    using cells = std::vector<std::string>;
    static const std::vector<cells> families{
        {"7", "-12", "2.5", "1.250", "0.125", "9007199254740993", "+4400000001", "4410E2", "1e-5", "inf", "007"},
        {"7", "2,5", "-7,05", "1.250", "1.250,50", "1,250", "1,234.5", "1.100.200", "101,102,103", "1 234", "2.5"},
        {"7", "1.5", "0.125", "20451.123456789012345678", "0.10000000000000000555", "1.5e999", "1e30", "1.5e-30",
         "0.12345678901234567", "123456789012345678901234567890"},
        {"01/02/2024", "13/02/2024", "02/13/2024", "13/02/2024 10:00", "01/02/2024 10:00:05", "2024-02-03", "1.2.2024"},
        {"2024-02-03", "2024-02-03 04:05:06", "2024-02-03T04:05:06Z", "2024-02-03 04:05:06.1234567", "0001-01-01",
         "2024-01-05 14:00-18:00", "0000-00-00", "2024-02-03T04:05:06+01:00"},
        {"true", "FALSE", "1"}};
    const cells& family = families[random.below(families.size())];
    cells chosen;
    for (std::size_t left = 1 + random.below(3); left != 0; --left)
        chosen.push_back(family[random.below(family.size())]);
    if (random.one_in(2)) chosen.push_back(random.pick({"", "NA", "null", "", "\\N", "word"}));
    return chosen;
}

} // namespace test
