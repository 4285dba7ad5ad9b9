#pragma once

#include <millrace/parse/detail/shared_files.hpp>

namespace millrace {

/// One owner's claim on a file of a loader. Each copy is another owner. Any thread may use its own lease, and no call
/// on a lease waits for a load.
template <line_parser Parser>
class lease {
public:
    lease() noexcept = default;

    /// Whether get() has a version to give, or a failure to throw.
    [[nodiscard]] bool ready() const { return claim_.ready(); }

    /// Returns the newest version, or null while there is none. A version never changes while it is held. Throws what
    /// the load threw, if no version has ever loaded.
    [[nodiscard]] std::shared_ptr<const Parser> get() const {
        return std::static_pointer_cast<const Parser>(claim_.get());
    }

    /// Waits until ready(), and gives get().
    ///
    /// Resumes:  on any worker of the awaiting task's executor.
    /// Cancel:   ends the wait, and leaves the load running.
    /// Throws:   what the load threw; cancelled.
    typename task<std::shared_ptr<const Parser>>::awaiter operator co_await() const {
        return wait(*this).operator co_await();
    }

    /// Gives up the claim, as the destructor does.
    void release() noexcept { claim_ = {}; }

private:
    template <line_parser>
    friend class loader;

    explicit lease(detail::file_claim claim) noexcept : claim_{std::move(claim)} {}

    static task<std::shared_ptr<const Parser>> wait(lease self) {
        co_await self.claim_.until_ready();
        co_return self.get();
    }

    detail::file_claim claim_;
};

/// Files that many owners share, each parsed once into a `Parser` of its own, at background priority.
///
/// The first lease on a file queues its load. The last release cancels the load, or has a worker destroy the data. Any
/// thread may call the members, and none of them waits for a load. Destroy the loader before its context. Destroying
/// the loader cancels its loads, and leases keep the versions that they have.
template <line_parser Parser>
class loader {
public:
    explicit loader(executor& context, const loader_options& options = {})
        requires std::default_initializable<Parser>
        : loader{context, options, [] { return Parser{}; }} {}

    /// `make` gives a fresh parser for each load, and is called on several workers at once.
    template <std::copy_constructible Make>
        requires std::same_as<std::invoke_result_t<const Make&>, Parser>
    loader(executor& context, const loader_options& options, Make make)
        : files_{context, options,
                 [make](const std::filesystem::path& path, const read_options& how, const parse_monitor& watched,
                        file_info& seen) { return load(make, path, how, watched, seen); }} {}

    /// Registers a file, and reads nothing. The same path gives the same id.
    file_id add(const std::filesystem::path& path) { return files_.add(path); }

    [[nodiscard]] lease<Parser> acquire(file_id file) { return lease<Parser>{files_.acquire(file)}; }

    /// Parses the file again, if anyone owns it, and then publishes the new version. If that fails the
    /// old version stays, and status() has the error.
    void reload(file_id file) { files_.reload(file); }

    /// From now on, reloads each file that has an owner when it differs from what was loaded: once it has been written,
    /// replaced or created, and has then rested for a moment. The loader's executor must be a context.
    void watch() { files_.watch(); }

    /// Starts every load that is queued now, beyond max_concurrent_loads.
    void flush() { files_.flush(); }

    /// Returns the number of loads that have not started.
    [[nodiscard]] std::size_t queue_length() const { return files_.queue_length(); }
    [[nodiscard]] file_status status(file_id file) const { return files_.status(file); }

    /// Waits until no load is queued or running. A failed load is not thrown here.
    task<void> wait_all() const { return files_.wait_all(); }

private:
    template <class Make>
    static task<std::shared_ptr<const void>> load(Make make, std::filesystem::path path, read_options options,
                                                  parse_monitor watched, file_info& seen) {
        seen = co_await detail::status_or_missing(path);
        const std::shared_ptr<Parser> parser{new Parser(make())};
        co_await parse_file(std::move(path), *parser, std::move(options), watched);
        co_return parser;
    }

    detail::shared_files files_;
};

} // namespace millrace
