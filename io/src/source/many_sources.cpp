#include "codec/peeked_input.hpp"
#include "source/archive_paths.hpp"
#include "source/listing.hpp"
#include "source/states.hpp"
#include "source/zip_source.hpp"

#include <millrace/runtime/run_blocking.hpp>
#include <millrace/runtime/this_task.hpp>

namespace millrace {
namespace detail {
namespace {

/// Returns the length of the part of a pattern that names a folder outright. The files that are found lie under that
/// folder.
std::size_t named_bytes(std::string_view pattern) noexcept {
    const std::size_t wildcard = pattern.find_first_of("*?[");
    return wildcard == std::string_view::npos ? pattern.size() : pattern.find_last_of("/\\", wildcard) + 1;
}

/// Does the same for a path, which may itself have been found by an earlier listing.
std::size_t named_bytes(const source_state& file) noexcept { return std::min(file.found_from, file.name.size()); }

void add_file_sources(std::vector<std::string> paths, std::size_t found_from, std::vector<source>& into) {
    for (std::string& path : paths) {
        into.push_back(source_access::make<file_state>(std::move(path)));
        source_access::state(into.back()).found_from = found_from;
    }
}

/// Returns the members that `path` names inside `archives`. The archives are the files that `path` names up to the
/// .zip.
task<std::vector<source>> members_in_archives(std::vector<source> archives, const std::string& path,
                                              std::size_t found_from, inflate_limits limits) {
    const std::string wanted = split_at_archive(path)->inside;
    std::vector<source> members;
    for (const source& each : archives) {
        const source archive = pinned_source(each, pin::version);
        const std::unique_ptr<input> bytes = co_await source_access::state(archive).open(limits);
        const std::vector<source> found =
            co_await close_on_failure(*bytes, zip_members(archive, *bytes, wanted, limits));
        co_await bytes->close();
        for (const source& member : found) source_access::state(member).found_from = found_from;
        members.insert(members.end(), found.begin(), found.end());
    }
    if (members.empty()) {
        throw io_error{std::make_error_code(std::errc::no_such_file_or_directory), path_from_utf8(path),
                       "no file in the zip archive has this name"};
    }
    co_return members;
}

/// Replaces each zip archive by the files in it. Archives are recognised by name, so no other file has to be opened.
task<std::vector<source>> with_archives_listed(std::vector<source> files, inflate_limits limits) {
    std::vector<source> flat;
    flat.reserve(files.size());
    for (source& each : files) {
        opened_source opened;
        if (has_suffix(source_name(each), ".zip") && source_access::as<stream_state>(each) == nullptr)
            opened = co_await open_source(each, limits);
        if (opened.bytes) co_await opened.bytes->close();
        if (opened.members.empty()) flat.push_back(std::move(each));
        flat.insert(flat.end(), opened.members.begin(), opened.members.end());
    }
    co_return flat;
}

class glob_state final : public list_state {
public:
    explicit glob_state(std::string pattern) noexcept { name = std::move(pattern); }

    task<std::vector<source>> members(inflate_limits limits) override {
        const std::stop_token stop = co_await get_stop_token();
        std::vector<source> files;
        std::vector<source> archives;
        const auto list = [&] {
            add_file_sources(archives_matching(name, stop), 0, archives);
            if (archives.empty()) add_file_sources(files_matching(name, stop), named_bytes(name), files);
        };
        co_await run_blocking(list);
        if (!archives.empty())
            co_return co_await members_in_archives(std::move(archives), name, named_bytes(name), limits);
        co_return co_await with_archives_listed(std::move(files), limits);
    }
};

class joined_state final : public list_state {
public:
    explicit joined_state(std::vector<source> parts) : parts_{std::move(parts)} {
        name = parts_.size() == 1 ? source_access::state(parts_.front()).name : "(list of files)";
        calls_user_code = std::ranges::any_of(parts_, detail::calls_user_code);
    }

    task<std::vector<source>> members(inflate_limits limits) override {
        if (parts_.empty()) throw usage_error{"the list of files to read is empty"};
        const std::stop_token stop = co_await get_stop_token();
        std::vector<source> flat;
        auto next = parts_.cbegin();
        // One trip to the blocking pool serves a whole run of paths.
        const auto add_paths = [&] {
            for (; next != parts_.cend() && source_access::as<file_state>(*next) != nullptr; ++next) {
                const source_state& part = source_access::state(*next);
                if (leads_into_archive(part.name)) return;
                add_file_sources(files_at(part.name, stop), named_bytes(part), flat);
            }
        };
        while (next != parts_.cend()) {
            if (source_access::as<file_state>(*next) != nullptr) {
                co_await run_blocking(add_paths);
                if (next == parts_.cend() || source_access::as<file_state>(*next) == nullptr) continue;
                const source_state& part = source_access::state(*next++);
                std::vector<source> archive;
                add_file_sources({split_at_archive(part.name)->archive}, 0, archive);
                const std::vector<source> found =
                    co_await members_in_archives(std::move(archive), part.name, named_bytes(part), limits);
                flat.insert(flat.end(), found.begin(), found.end());
            } else if (auto* const list = source_access::as<list_state>(*next)) {
                const std::vector<source> listed = co_await list->members(limits);
                flat.insert(flat.end(), listed.begin(), listed.end());
                ++next;
            } else {
                flat.push_back(*next++);
            }
        }
        co_return co_await with_archives_listed(std::move(flat), limits);
    }

private:
    std::vector<source> parts_;
};

} // namespace

task<std::unique_ptr<input>> list_state::open(inflate_limits /*limits*/) {
    throw usage_error{"a list of files has no bytes of its own"};
}

} // namespace detail

source source::joined(std::vector<source> parts) { return source_access::make<detail::joined_state>(std::move(parts)); }

source source::files(std::vector<std::filesystem::path> paths) {
    return joined(std::vector<source>(paths.begin(), paths.end()));
}

source source::glob(const std::filesystem::path& pattern) {
    return source_access::make<detail::glob_state>(detail::utf8_of(pattern));
}

task<std::vector<source>> list_files(source from) {
    constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max(); // Nothing is inflated.
    detail::joined_state all{{std::move(from)}};
    co_return co_await all.members({no_limit, no_limit});
}

} // namespace millrace
