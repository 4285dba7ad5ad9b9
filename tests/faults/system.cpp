#include "faults/line_counter.hpp"
#include "support/backends.hpp"
#include "support/support.hpp"

#include <csignal>
#include <fstream>

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

namespace {

/// Leaves the process `spare` more descriptors, or fewer, while it lives. With none, closing one frees none.
class descriptor_limit {
public:
    explicit descriptor_limit(int spare) {
        const int lowest_free = open("/dev/null", O_RDONLY);
        close(lowest_free);
        getrlimit(RLIMIT_NOFILE, &before_);
        const rlimit tight{static_cast<rlim_t>(spare == 0 ? STDERR_FILENO + 1 : lowest_free + spare), before_.rlim_max};
        setrlimit(RLIMIT_NOFILE, &tight);
    }
    ~descriptor_limit() { setrlimit(RLIMIT_NOFILE, &before_); }

private:
    rlimit before_{};
};

/// While it lives, a new thread asks for a stack that no machine has.
class no_new_threads {
public:
    no_new_threads() {
        pthread_attr_t impossible;
        pthread_getattr_default_np(&before_);
        pthread_attr_init(&impossible);
        pthread_attr_setstacksize(&impossible, std::size_t{1} << 60U);
        pthread_setattr_default_np(&impossible);
    }
    ~no_new_threads() { pthread_setattr_default_np(&before_); }

private:
    pthread_attr_t before_{};
};

const std::string many_rows = "a,b\n" + test::repeat("1234,abcde\n", 20'000);

/// Small chunks and little read-ahead, so that most of the file is unread at the first batch.
mr::table_options slowly(std::function<void()> at_first_progress) {
    mr::table_options options;
    options.schema = mr::schema::from_string("a:int64,b:string");
    options.chunk_bytes = 4096;
    options.memory_bytes = 16384;
    options.on_progress = [act = std::move(at_first_progress)](const mr::progress&) mutable {
        if (act) std::exchange(act, {})();
    };
    return options;
}

} // namespace

TEST_CASE("with few descriptors left, a context and a read work or say why not") {
#ifdef MILLRACE_ASAN
    test::skip("UBSan's check of virtual calls needs descriptors of its own");
    return;
#endif
    const auto backend = GENERATE(mr::backend::automatic, mr::backend::asio);
    const test::temporary_file input{"a\n1\n"};
    const auto attempt = [&] {
        mr::context context{{.threads = 2, .backend = backend}};
        const mr::table table = context.block_on(mr::read_table(input.path));
        CHECK(table.row_count() == 1);
    };
    attempt();
    const std::size_t before = test::open_descriptors();
    std::vector<std::string> messages;
    for (int spare = 0; spare < 16; ++spare) {
        const descriptor_limit limit{spare};
        messages.push_back(test::message_of<mr::io_error>(attempt));
        CAPTURE(spare, messages.back());
        CHECK((messages.back().empty() || test::mentions(messages.back(), "Too many open files")));
    }
    CHECK_FALSE(messages.front().empty());
    CHECK(messages.back().empty());
    CHECK(test::open_descriptors() == before);
}

TEST_CASE("a follower and a watched file outlast a lack of descriptors") {
#ifdef MILLRACE_ASAN
    test::skip("UBSan's check of virtual calls needs descriptors of its own");
    return;
#endif
    ON_EACH_BACKEND();
    const test::temporary_file log{"1\n"};
    const test::temporary_file next{"2\n3\n"};
    mr::loader<test::line_counter> files{*context};
    const mr::file_id id = files.add(log.path);
    const auto lease = files.acquire(id);
    context->block_on(files.wait_all());
    files.watch();
    auto blocks = mr::read_lines(mr::source::follow(log.path));
    const auto next_line = [&]() -> mr::task<std::string> {
        const auto lines = co_await blocks.next();
        co_return std::string{(*lines)[0].view()};
    };
    REQUIRE(context->block_on(next_line()) == "1");
    {
        const descriptor_limit limit{0};
        std::filesystem::rename(next.path, log.path);
        REQUIRE(test::eventually([&] { return files.status(id).error != nullptr; }));
    }
    CHECK(context->block_on(mr::with_timeout(60s, next_line())) == "2");
    CHECK(test::eventually([&] { return lease.get()->count == 2; }));
}

TEST_CASE("an absurd thread count is refused at once") {
    CHECK_THROWS_AS(mr::context{{.threads = std::size_t{1} << 40U}}, mr::usage_error);
}

TEST_CASE("a thread that cannot start is an error, and the context goes on afterwards") {
    ON_EACH_BACKEND();
    const auto blocking_call = [&] { return context->block_on(mr::run_blocking([] { return 7; })); };
    {
        const no_new_threads refused;
        CHECK(test::mentions(test::message_of<mr::error>([] { mr::executor{{.threads = 2}}; }), "thread"));
        CHECK(
            test::mentions(test::message_of<mr::error>([] { mr::context{{.backend = mr::backend::asio}}; }), "thread"));
        CHECK(test::mentions(test::message_of<mr::error>(blocking_call), "thread"));
    }
    CHECK(blocking_call() == 7);
}

TEST_CASE("a file that shrinks during the read is an error, never a short table") {
    ON_EACH_BACKEND();
    const std::string text = many_rows + test::repeat("1234,abcde\n", 200'000);
    const test::temporary_file input{text};
    const auto cut = [&] { std::filesystem::resize_file(input.path, text.size() - 11 * 1000); };
    CHECK(test::mentions(test::batches_of(input.path, slowly(cut), *context).error, "shr"));
}

TEST_CASE("a file that grows during the read is read as it was when it was opened") {
    ON_EACH_BACKEND();
    const test::temporary_file input{many_rows};
    const auto extend = [&] { std::ofstream{input.path, std::ios::app} << "5,half a li"; };
    const test::outcome seen = test::batches_of(input.path, slowly(extend), *context);
    CHECK(seen.error.empty());
    CHECK(seen.values.size() == 20'000);
}

TEST_CASE("opening a file waits for the holder of its lease") {
    ON_EACH_BACKEND();
    const test::temporary_file input{"abc"};
    std::signal(SIGIO, SIG_IGN);
    const int holder = open(input.path.c_str(), O_RDWR);
    if (fcntl(holder, F_SETLEASE, F_WRLCK) != 0) test::skip("this file system has no leases");
    const auto read = context->spawn(mr::read_file(input.path));
    while (fcntl(holder, F_GETLEASE) == F_WRLCK && !read.done()) std::this_thread::yield();
    close(holder);
    CHECK(context->block_on(read) == "abc");
}

TEST_CASE("what a callback throws reaches the awaiter, and the file is closed") {
    ON_EACH_BACKEND();
    const test::temporary_file input{"a,a\n" + many_rows.substr(4)};
    const auto refuse = [](const auto&...) { throw std::domain_error{"no"}; };
    const std::size_t before = test::open_descriptors();
    mr::table_options options;
    options.chunk_bytes = 4096;
    SECTION("on_progress") {
        options.on_progress = refuse;
        CHECK_THROWS_AS(context->block_on(mr::read_table(input.path, options)), std::domain_error);
    }
    SECTION("on_notice") {
        options.on_notice = refuse;
        CHECK_THROWS_AS(context->block_on(mr::read_table(input.path, options)), std::domain_error);
    }
    SECTION("the step and the merge of a fold") {
        const auto accept = [](const auto&...) {};
        CHECK_THROWS_AS(context->block_on(mr::fold<mr::batch>(input.path, 0, refuse, accept, options)),
                        std::domain_error);
        CHECK_THROWS_AS(context->block_on(mr::fold<mr::batch>(input.path, 0, accept, refuse, options)),
                        std::domain_error);
    }
    context->shutdown();
    CHECK(test::open_descriptors() <= before);
}

TEST_CASE("a storm of signals changes no answer") {
    ON_EACH_BACKEND();
    static std::atomic<int> signals;
    signals = 0;
    struct sigaction counting{}; // Without SA_RESTART, so that calls end with EINTR.
    counting.sa_handler = [](int) { ++signals; };
    sigaction(SIGALRM, &counting, nullptr);
    const test::temporary_file input{many_rows};
    test::pipe slow;

    // This thread and the writer take no signal, so each goes to one of the context's threads.
    sigset_t alarms;
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarms, nullptr);
    const itimerval storm{{0, 200}, {0, 200}};
    setitimer(ITIMER_REAL, &storm, nullptr);
    const std::jthread writer{[&] {
        for (std::size_t at = 0; at < many_rows.size(); at += 4000) {
            slow.write(std::string_view{many_rows}.substr(at, 4000));
            std::this_thread::sleep_for(500us);
        }
        slow.close_writer();
    }};
    const test::outcome piped = test::batches_of(mr::source::descriptor(slow.reader), {}, *context);
    const test::outcome stored = test::table_of(input.path, {}, *context);
    const auto start = std::chrono::steady_clock::now();
    context->block_on(mr::sleep_for(20ms));
    CHECK(std::chrono::steady_clock::now() - start >= 20ms);
    const itimerval calm{};
    setitimer(ITIMER_REAL, &calm, nullptr);
    pthread_sigmask(SIG_UNBLOCK, &alarms, nullptr);

    CHECK(signals > 0);
    CHECK((piped == stored && stored.values.size() == 20'000));
}
