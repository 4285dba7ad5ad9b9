#include "infer/observe.hpp"
#include "infer/policy.hpp"
#include "values/awkward_cells.hpp"

namespace {

using mr::detail::evidence;

evidence evidence_of_all(const std::vector<std::string>& cells, const mr::detail::column_terms& terms) {
    evidence facts;
    for (const std::string& cell : cells) {
        if (!cell.empty()) observe(facts, cell, terms);
    }
    return facts;
}

} // namespace

TEST_CASE("merging evidence is associative, commutative and idempotent, and no values are its identity") {
    const auto seed = GENERATE(range(0U, 300U));
    CAPTURE(seed);
    test::random random{seed};
    const mr::detail::column_terms terms{.syntax = mr::detail::plain_syntax, .between_semicolons = random.one_in(2)};
    const std::vector<std::string> pool = test::awkward_cells(random);
    std::array<evidence, 3> parts;
    std::vector<std::string> all;
    for (evidence& part : parts) {
        std::vector<std::string> cells = random.one_in(5) ? test::awkward_cells(random) : pool;
        cells.resize(random.below(cells.size() + 1));
        if (random.one_in(2)) cells = {pool[random.below(pool.size())]};
        part = evidence_of_all(cells, terms);
        all.insert(all.begin(), cells.begin(), cells.end());
    }
    CAPTURE(all);
    const auto [a, b, c] = parts;
    CHECK(merge(merge(a, b), c) == merge(a, merge(b, c)));
    CHECK(merge(a, b) == merge(b, a));
    CHECK(merge(a, a) == a);
    CHECK(merge(a, {}) == a);
    CHECK(merge(merge(a, b), c) == evidence_of_all(all, terms));

    const mr::detail::value_rule rule = resolve(evidence_of_all(all, terms), terms);
    for (const std::string& cell : all)
        CHECK((cell.empty() || terms.syntax.means_no_value(cell, false) || fits(cell, rule, terms.syntax)));
}
