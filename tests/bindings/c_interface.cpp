#include "support/support.hpp"

#include <millrace/millrace.h>

#include <cerrno>
#include <condition_variable>
#include <fstream>
#include <thread>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace {

using c_reader = std::unique_ptr<millrace_reader, void (*)(millrace_reader*)>;

c_reader owning(millrace_reader* reader) { return {reader, millrace_close}; }

millrace_input in_memory(const char* name, std::string_view text) {
    return {name, text.data(), text.size(), nullptr, nullptr, 0};
}

/// The values of the first column, which is int64.
std::vector<std::int64_t> first_column(millrace_reader* reader) {
    ArrowArrayStream stream{};
    REQUIRE(millrace_export(reader, &stream) == millrace_ok);
    std::vector<std::int64_t> values;
    for (ArrowArray part{}; stream.get_next(&stream, &part) == 0 && part.release != nullptr; part.release(&part)) {
        const auto* const first = static_cast<const std::int64_t*>(part.children[0]->buffers[1]);
        values.insert(values.end(), first, first + part.length);
    }
    stream.release(&stream);
    return values;
}

/// Keeps what the workers hand to a C caller, for the test's own thread.
template <class T>
class handed_over {
public:
    void put(T value) {
        const std::lock_guard lock{mutex_};
        values_.push_back(value);
        arrived_.notify_one();
    }
    T take() {
        std::unique_lock lock{mutex_};
        arrived_.wait(lock, [this] { return !values_.empty(); });
        const T value = values_.back();
        values_.pop_back();
        return value;
    }

private:
    std::mutex mutex_;
    std::condition_variable arrived_;
    std::vector<T> values_;
};

using open_requests = handed_over<millrace_request*>;

c_reader asking(open_requests& requests, std::uint64_t size) {
    const auto ask = [](void* user, millrace_request* request, std::uint64_t, std::size_t) {
        static_cast<open_requests*>(user)->put(request);
    };
    const millrace_input input{"asked.csv", nullptr, size, ask, &requests, 0};
    return owning(millrace_open_inputs(&input, 1));
}

void wake_into(millrace_reader* reader, handed_over<bool>& wakes) {
    millrace_set_hooks(reader, {[](void* user) { static_cast<handed_over<bool>*>(user)->put(true); }, nullptr, &wakes});
}

} // namespace

TEST_CASE("C reads paths and memory as one table, and its rejects name their input") {
    const test::temporary_file file{"n\n1\n"};
    const std::string path = file.path.string();
    const std::array inputs{millrace_input{path.c_str(), nullptr, 0, nullptr, nullptr, 0},
                            in_memory("second", "n\nx\n2\n")};
    const c_reader reader = owning(millrace_open_inputs(inputs.data(), inputs.size()));
    REQUIRE(millrace_set(reader.get(), "schema", "n:int64") == millrace_ok);
    REQUIRE(millrace_load(reader.get()) == millrace_parse_error);
    CHECK(std::string_view{millrace_last_error(reader.get()).path} == "second");

    REQUIRE(millrace_set(reader.get(), "on_error", "skip") == millrace_ok);
    REQUIRE(millrace_load(reader.get()) == millrace_ok);
    CHECK(first_column(reader.get()) == std::vector<std::int64_t>{1, 2});
    const millrace_error bad = millrace_reject(reader.get(), 0);
    CHECK(std::string{bad.path} + ' ' + bad.kind + ' ' + std::string{bad.raw, bad.raw_bytes} == "second value x");
    CHECK(std::string_view{millrace_loaded_column(reader.get(), 0).type} == "int64");
    CHECK(millrace_loaded_column(reader.get(), 1).name == nullptr);
}

TEST_CASE("C lists the files of a pattern beside its other inputs") {
    const test::temporary_file file{"n\n1\n"};
    const std::string pattern = file.path.string() + '*';
    const std::array inputs{in_memory("first", ""), millrace_input{pattern.c_str(), nullptr, 0, nullptr, nullptr, 0}};
    const c_reader reader = owning(millrace_open_inputs(inputs.data(), inputs.size()));
    REQUIRE(millrace_list(reader.get()) == millrace_ok);
    CHECK(std::string_view{millrace_listed_file(reader.get(), 0)} == "first");
    CHECK(std::filesystem::equivalent(millrace_listed_file(reader.get(), 1), file.path));
    CHECK(millrace_listed_file(reader.get(), 2) == nullptr);
}

TEST_CASE("C takes every option that it lists, and a list one item at a time") {
    const millrace_input input = in_memory("words", "n\n1\nnone\nnil\n");
    const c_reader reader = owning(millrace_open_inputs(&input, 1));
    std::vector<std::string> names;
    while (const char* name = millrace_read_option(names.size()).name) names.emplace_back(name);
    CHECK(std::ranges::count(names, "null_words") == 1);
    REQUIRE(millrace_set(reader.get(), "null_words", "none") == millrace_ok);
    REQUIRE(millrace_set(reader.get(), "null_words", "nil") == millrace_ok);
    REQUIRE(millrace_load(reader.get()) == millrace_ok);
    CHECK(std::string_view{millrace_loaded_column(reader.get(), 0).type} == "int64");
    for (const std::string& name : names) {
        if (millrace_set(reader.get(), name.c_str(), "1") != millrace_ok)
            CHECK_FALSE(test::mentions(millrace_last_error(reader.get()).message, "no option"));
    }
}

TEST_CASE("a fault of millrace_next is given again, and never taken for the end") {
    const millrace_input input = in_memory("late", "n\n1\nx\n");
    const c_reader reader = owning(millrace_open_inputs(&input, 1));
    REQUIRE(millrace_set(reader.get(), "schema", "n:int64") == millrace_ok);
    millrace_reader* batch = nullptr;
    REQUIRE(millrace_next(reader.get(), &batch) == millrace_ok);
    CHECK(first_column(owning(batch).get()) == std::vector<std::int64_t>{1});
    for (int turn = 0; turn < 2; ++turn) CHECK(millrace_next(reader.get(), &batch) == millrace_parse_error);
}

TEST_CASE("with a wake hook a C call is pending until its input has been answered") {
    open_requests requests;
    handed_over<bool> wakes;
    const c_reader reader = asking(requests, 4);
    wake_into(reader.get(), wakes);
    REQUIRE(millrace_load(reader.get()) == millrace_pending);
    millrace_request* const request = requests.take();
    CHECK(millrace_load(reader.get()) == millrace_pending);
    const auto outcome = [&](std::size_t size, int error_number) {
        millrace_reply(request, "n\n7\n!", size, error_number);
        wakes.take();
        return millrace_load(reader.get());
    };
    SECTION("whole") {
        REQUIRE(outcome(4, 0) == millrace_ok);
        CHECK(first_column(reader.get()) == std::vector<std::int64_t>{7});
    }
    SECTION("short") { CHECK(outcome(2, 0) == millrace_io_error); }
    SECTION("long") { CHECK(outcome(5, 0) == millrace_io_error); }
    SECTION("failed") {
        CHECK(outcome(0, EACCES) == millrace_io_error);
        CHECK(millrace_last_error(reader.get()).error_number == EACCES);
    }
}

#ifndef _WIN32
TEST_CASE("a caller hands the rest of a sequence over as a descriptor, and may close its own") {
    open_requests requests;
    handed_over<bool> wakes;
    const c_reader reader = asking(requests, MILLRACE_UNKNOWN_SIZE);
    wake_into(reader.get(), wakes);
    REQUIRE(millrace_load(reader.get()) == millrace_pending);
    millrace_reply(requests.take(), "n\n1\n2", 5, 0);
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    REQUIRE(write(ends[1], "3\n4\n", 4) == 4);
    const bool is_open = GENERATE(true, false);
    millrace_reply_with_descriptor(requests.take(), is_open ? ends[0] : -1);
    for (const int end : ends) close(end);
    wakes.take();
    CHECK(millrace_load(reader.get()) == (is_open ? millrace_ok : millrace_io_error));
    if (is_open) CHECK(first_column(reader.get()) == std::vector<std::int64_t>{1, 23, 4});
}
#endif

TEST_CASE("a call that is refused while another is pending harms neither") {
    open_requests requests;
    handed_over<bool> wakes;
    const c_reader reader = asking(requests, 4);
    wake_into(reader.get(), wakes);
    const test::temporary_file out{""};
    REQUIRE(millrace_write(reader.get(), out.path.string().c_str()) == millrace_pending);
    millrace_reader* batch = nullptr;
    CHECK(millrace_next(reader.get(), &batch) == millrace_usage_error);
    millrace_reply(requests.take(), "n\n7\n", 4, 0);
    wakes.take();
    CHECK(millrace_write(reader.get(), "other.csv") == millrace_usage_error);
    CHECK(millrace_write(reader.get(), out.path.string().c_str()) == millrace_ok);
    REQUIRE(millrace_next(reader.get(), &batch) == millrace_pending);
    millrace_reply(requests.take(), "n\n7\n", 4, 0);
}

TEST_CASE("a refused load keeps the table, and a refused split the pending one") {
    open_requests requests;
    const c_reader reader = asking(requests, 4);
    // A split asks more than once, so the wake comes as a null request that ends the answers.
    const auto wake = [](void* user) { static_cast<open_requests*>(user)->put(nullptr); };
    millrace_set_hooks(reader.get(), {wake, nullptr, &requests});
    const auto answer = [&] {
        while (millrace_request* const request = requests.take()) millrace_reply(request, "n\n7\n", 4, 0);
    };
    std::array<millrace_split_point, 3> points{};
    REQUIRE(millrace_split(reader.get(), 1, points.data()) == millrace_pending);
    answer();
    CHECK(millrace_split(reader.get(), 2, points.data()) == millrace_usage_error);
    REQUIRE(millrace_split(reader.get(), 1, points.data()) == millrace_ok);

    REQUIRE(millrace_load(reader.get()) == millrace_pending);
    answer();
    REQUIRE(millrace_load(reader.get()) == millrace_ok);
    REQUIRE(millrace_split(reader.get(), 1, points.data()) == millrace_pending);
    CHECK(millrace_load(reader.get()) == millrace_usage_error);
    answer();
    CHECK(first_column(reader.get()) == std::vector<std::int64_t>{7});
}

TEST_CASE("another thread cancels a C call that is stalled, and a late answer is harmless") {
    open_requests requests;
    const bool streams = GENERATE(false, true);
    c_reader reader = asking(requests, GENERATE(std::uint64_t{4}, MILLRACE_UNKNOWN_SIZE));
    millrace_request* stalled = nullptr;
    std::thread canceller{[&] {
        stalled = requests.take();
        millrace_cancel(reader.get());
    }};
    ArrowArrayStream stream{};
    const int status = streams ? millrace_export(reader.get(), &stream) : millrace_load(reader.get());
    canceller.join();
    CHECK(status == millrace_cancelled);
    reader.reset();
    millrace_reply(stalled, "n\n7\n", 4, 0);
}

TEST_CASE("C writes a read, a loaded table and an Arrow stream") {
    const millrace_input input = in_memory("rows", "a,b\n1,x\n");
    c_reader reader = owning(millrace_open_inputs(&input, 1));
    const int stage = GENERATE(0, 1, 2);
    if (stage >= 1) REQUIRE(millrace_load(reader.get()) == millrace_ok);
    if (stage == 2) {
        ArrowArrayStream stream{};
        REQUIRE(millrace_export(reader.get(), &stream) == millrace_ok);
        reader = owning(millrace_open_arrow(&stream));
    }
    const test::temporary_file out{""};
    REQUIRE(millrace_set_output(reader.get(), "delimiter", ";") == millrace_ok);
    REQUIRE(millrace_set_output(reader.get(), "sync", "false") == millrace_ok);
    REQUIRE(millrace_write(reader.get(), out.path.string().c_str()) == millrace_ok);
    std::ifstream written{out.path, std::ios::binary};
    CHECK(std::string{std::istreambuf_iterator<char>{written}, {}} == "a;b\n1;x\n");
}

#ifdef __linux__
TEST_CASE("C refuses to read a pipe a second time") {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    REQUIRE(write(ends[1], "n\n1\n", 4) == 4);
    close(ends[1]);
    const c_reader reader = owning(millrace_open(("/dev/fd/" + std::to_string(ends[0])).c_str()));
    CHECK(first_column(reader.get()) == std::vector<std::int64_t>{1});
    CHECK(millrace_load(reader.get()) == millrace_usage_error);
    close(ends[0]);
}

TEST_CASE("a forked child gets an error from its parent's stream, where it would wait for ever") {
    const std::string text = "n\n" + test::repeat("1\n", 100);
    const test::temporary_file file{text};
    const c_reader reader = owning(millrace_open(file.path.string().c_str()));
    ArrowArrayStream stream{};
    REQUIRE(millrace_export(reader.get(), &stream) == millrace_ok);
    const pid_t child = fork();
    if (child == 0) {
        ArrowArray part{};
        const bool refused = stream.get_next(&stream, &part) != 0;
        _exit(refused && test::mentions(stream.get_last_error(&stream), "fork") ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
    stream.release(&stream);
}
#endif

TEST_CASE("C follows a file, and resumes at the position of a batch") {
    const test::temporary_file log{"n\n1\n2"};
    const auto rows_after = [&](std::string& position) {
        const c_reader reader = owning(millrace_open(log.path.string().c_str()));
        REQUIRE(millrace_follow(reader.get(), 1) == millrace_ok);
        REQUIRE(millrace_set(reader.get(), "resume", position.c_str()) == millrace_ok);
        millrace_reader* next = nullptr;
        REQUIRE(millrace_next(reader.get(), &next) == millrace_ok);
        const c_reader batch = owning(next);
        position = millrace_position(batch.get());
        return first_column(batch.get());
    };
    std::string position;
    CHECK(rows_after(position) == std::vector<std::int64_t>{1});
    std::ofstream{log.path, std::ios::app | std::ios::binary} << "3\n";
    CHECK(rows_after(position) == std::vector<std::int64_t>{23});
}

TEST_CASE("C inspects, merges plans and reads by one") {
    const test::temporary_file numbers{"n\n1\n2\n"};
    const test::temporary_file nulls{"n\nNA\n"};
    const c_reader first = owning(millrace_open(numbers.path.string().c_str()));
    const c_reader second = owning(millrace_open(nulls.path.string().c_str()));
    REQUIRE(millrace_set(second.get(), "header", "true") == millrace_ok);
    REQUIRE(millrace_inspect(first.get()) == millrace_ok);
    REQUIRE(millrace_inspect(second.get()) == millrace_ok);
    CHECK(test::mentions(millrace_plan(second.get()), R"("type":"string")"));
    REQUIRE(millrace_merge_plan(second.get(), millrace_plan(first.get())) == millrace_ok);
    CHECK(test::mentions(millrace_plan(second.get()), R"("type":"int64")"));
    CHECK(millrace_merge_plan(second.get(), "[]") == millrace_usage_error);

    const c_reader planned = owning(millrace_open(numbers.path.string().c_str()));
    REQUIRE(millrace_set(planned.get(), "plan", millrace_plan(first.get())) == millrace_ok);
    CHECK(first_column(planned.get()) == std::vector<std::int64_t>{1, 2});
}
