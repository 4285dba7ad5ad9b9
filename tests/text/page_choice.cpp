#include "memory/page_choice.hpp"
#include "memory/mapped_memory.hpp"
#include "support/support.hpp"

using mr::detail::page_kind;

namespace {

/// What the bytes of one huge page cost on some machine, in each kind of page.
struct page_costs {
    std::chrono::microseconds small;
    std::chrono::microseconds huge;
};

/// The time that it takes to make the bytes of `count` huge pages resident, as `choice` chooses.
std::chrono::microseconds time_of_pages(mr::detail::page_choice& choice, page_costs machine, int count) {
    std::chrono::microseconds total{0};
    for (int page = 0; page < count; ++page) {
        const page_kind kind = choice.next();
        const std::chrono::microseconds cost = kind == page_kind::huge ? machine.huge : machine.small;
        const int steps = kind == page_kind::huge ? 1 : 16;
        for (int step = 0; step < steps; ++step) choice.record(kind, mr::detail::huge_page_bytes / steps, cost / steps);
        total += cost;
    }
    return total;
}

constexpr page_costs bare_metal{512us, 70us};
constexpr page_costs host_took_huge_pages{512us, 4200us};
constexpr page_costs host_took_all_pages{5200us, 4200us};

} // namespace

TEST_CASE("pages cost little more than the cheaper kind would, as the machine changes") {
    mr::detail::page_choice choice;
    for (const page_costs machine :
         {host_took_huge_pages, bare_metal, host_took_huge_pages, host_took_all_pages, host_took_huge_pages}) {
        CAPTURE(machine.small.count(), machine.huge.count());
        time_of_pages(choice, machine, 150);
        const auto least = 500 * std::min(machine.small, machine.huge);
        CHECK(time_of_pages(choice, machine, 500) < least * 11 / 10);
    }
}

TEST_CASE("a first table of a few megabytes risks no huge page, and a larger one soon finds cheap ones") {
    mr::detail::page_choice cautious;
    CHECK(time_of_pages(cautious, host_took_huge_pages, 7) == 7 * host_took_huge_pages.small);
    mr::detail::page_choice lucky;
    CHECK(time_of_pages(lucky, bare_metal, 100) < 12 * bare_metal.small + 100 * bare_metal.huge);
}
