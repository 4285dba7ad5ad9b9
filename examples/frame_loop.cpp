// This is a game's frame loop. Each frame spawns jobs with declared accesses, and a second, caller-driven executor
// spends two milliseconds a frame on a loop that is too long for one frame.

#include <millrace/millrace.hpp>

#include <cmath>
#include <iostream>

namespace mr = millrace;
using namespace std::chrono_literals;

namespace {

struct particle {
    float position = 0;
    float speed = 0;
};

void play() {
    std::vector<particle> particles(100'000);
    for (std::size_t index = 0; index < particles.size(); ++index)
        particles[index].speed = static_cast<float>(index % 100);
    std::vector<std::size_t> visible;
    std::vector<float> terrain(4'000'000);

    // The executors are declared after the data, because an executor's destructor waits for its jobs.
    mr::executor workers;
    mr::executor main_thread{{.threads = mr::caller_driven}};
    const auto baking = main_thread.spawn(
        mr::parallel_for(terrain, [&](std::size_t index) { terrain[index] = std::sin(static_cast<float>(index)); }));

    const auto move = [](particle& each) { each.position += each.speed / 60; };
    const auto is_visible = [&](std::size_t index, std::size_t& kept) {
        kept = index;
        return particles[index].position < 1;
    };
    int frames = 0;
    for (; !baking.done(); ++frames) {
        visible.clear();
        const auto moved =
            workers.spawn(mr::parallel_for(std::span{particles}, move), mr::writes(particles), mr::job_name("move"));
        // Without after(moved), this would throw job_conflict.
        const auto culled = workers.spawn(mr::parallel_append(visible, particles, is_visible), mr::after(moved),
                                          mr::reads(particles), mr::writes(visible));
        main_thread.run_for(2ms);
        workers.block_on(culled);
    }
    baking.get();
    std::cout << "baked the terrain in " << frames << " frames; " << visible.size() << " particles are visible\n";
}

} // namespace

int main() try {
    play();
    return 0;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
