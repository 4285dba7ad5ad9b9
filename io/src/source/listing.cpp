#include "source/listing.hpp"

#include "handle.hpp"
#include "source/archive_paths.hpp"
#include "source/paths.hpp"
#include "source/wildcard.hpp"

#include <millrace/detail/natural_order.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace millrace::detail {
namespace {

using std::filesystem::file_type;

/// Returns the type of what a path leads to, through links. A path whose status cannot be read counts as a file, so
/// that opening it reports the cause.
file_type type_at(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::status(path_from_utf8(path), ignored).type();
}

bool is_bookkeeping(std::string_view name) noexcept {
    constexpr std::array<std::string_view, 5> notes{"_SUCCESS", "_temporary", "__MACOSX", "Thumbs.db", "desktop.ini"};
    return name.starts_with('.') || name.starts_with("_started_") || name.starts_with("_committed_") ||
           std::ranges::find(notes, name) != notes.end();
}

bool is_document(std::string_view name) noexcept {
    constexpr auto suffixes =
        std::to_array<std::string_view>({".md", ".markdown", ".rst", ".pdf", ".htm", ".html", ".doc", ".docx", ".rtf",
                                         ".cff", ".md5", ".sha1", ".sha256", ".sha512", ".crc", ".sfv", ".sig"});
    // With any other suffix these may be tables, as license.csv is.
    constexpr auto plain_texts =
        std::to_array<std::string_view>({"license", "licence", "copying", "notice", "changelog", "citation",
                                         "checksums", "md5sum", "md5sums", "sha1sums", "sha256sums", "sha512sums"});
    const std::string_view stem = name.substr(0, name.size() - (has_suffix(name, ".txt") ? 4 : 0));
    return has_suffix(name.substr(0, 6), "readme") ||
           std::ranges::any_of(suffixes, [&](std::string_view suffix) { return has_suffix(name, suffix); }) ||
           std::ranges::any_of(plain_texts, [&](std::string_view text) {
               return stem.size() == text.size() && has_suffix(stem, text);
           });
}

class folder_walk {
public:
    /// With `visited`, the walk adds the folders that it depends on to that list, and a folder that has gone is not an
    /// error.
    explicit folder_walk(std::stop_token stop, std::vector<std::string>* visited = nullptr) noexcept
        : stop_{std::move(stop)}, visited_{visited} {}

    void add_matches(const std::filesystem::path& pattern) {
        std::vector<std::string> parts;
        for (const std::filesystem::path& part : pattern.relative_path()) {
            if (part != "**" || parts.empty() || parts.back() != "**") parts.push_back(utf8_of(part));
        }
        if (!parts.empty()) add_matches(utf8_of(pattern.root_path()), parts);
    }

    void add_files_in(const std::string& folder) {
        for (const entry& each : entries_of(folder)) {
            if (is_left_out(each.name, each.type != file_type::directory)) continue;
            if (each.can_be_entered()) add_files_in(inside(folder, each.name));
            // A broken link is a file that has gone missing, which must not pass in silence.
            if (each.type == file_type::regular || each.type == file_type::not_found || each.type == file_type::none)
                found_.push_back(inside(folder, each.name));
        }
    }

    /// Adds what fits `parts`, the rest of a pattern, below `folder`.
    void add_matches(const std::string& folder, std::span<const std::string> parts) {
        const std::string& part = parts.front();
        const auto rest = parts.subspan(1);
        if (part == "**" && rest.empty()) return add_files_in(folder);
        if (!has_wildcard(part)) {
            const std::string path = inside(folder, part);
            const file_type type = type_at(path);
            if (visited_ != nullptr && type != file_type::directory) visited_->push_back(folder);
            if (type != file_type::not_found) add_match(path, type, rest);
            return;
        }
        if (part == "**") add_matches(folder, rest);
        for (const entry& each : entries_of(folder)) {
            if (is_left_out(each.name, each.type != file_type::directory, part)) continue;
            if (part == "**") {
                if (each.can_be_entered()) add_matches(inside(folder, each.name), parts);
            } else if (fits_wildcards(each.name, part)) {
                add_match(inside(folder, each.name), each.type, rest);
            }
        }
    }

    /// A pattern can reach a file twice: by its own name, and through its folder's.
    std::vector<std::string> take_sorted() {
        std::ranges::sort(found_, naturally_before);
        found_.erase(std::unique(found_.begin(), found_.end()), found_.end());
        return std::move(found_);
    }

private:
    struct entry {
        std::string name;
        file_type type;
        bool is_link;

        /// As in a shell, a walk to any depth follows no link to a folder, since that may lead in a circle.
        [[nodiscard]] bool can_be_entered() const noexcept { return type == file_type::directory && !is_link; }
    };

    static std::string inside(const std::string& folder, const std::string& name) {
        const bool is_parted =
            folder.empty() || folder.back() == '/' || folder.back() == std::filesystem::path::preferred_separator;
        return folder + (is_parted ? "" : "/") + name;
    }

    void add_match(std::string path, file_type type, std::span<const std::string> rest) {
        if (type != file_type::directory) {
            if (rest.empty()) found_.push_back(std::move(path));
        } else if (rest.empty()) {
            add_files_in(path);
        } else {
            add_matches(path, rest);
        }
    }

    // The folder is closed before any other is entered, so a deep tree takes one descriptor.
    [[nodiscard]] std::vector<entry> entries_of(const std::string& folder) const {
        const std::filesystem::path path = path_from_utf8(folder.empty() ? "." : folder);
        std::vector<entry> entries;
        std::error_code failure;
        for (std::filesystem::directory_iterator at{path, failure}; !failure && at != end(at); at.increment(failure)) {
            if (stop_.stop_requested()) throw cancelled{};
            // The listing itself says which entries are plain files, so those cost no system call.
            std::error_code ignored;
            const file_type type = at->is_regular_file(ignored) ? file_type::regular : at->status(ignored).type();
            entries.push_back({utf8_of(at->path().filename()), type, at->is_symlink(ignored)});
        }
        if (visited_ != nullptr) visited_->push_back(folder);
        if (failure && (visited_ == nullptr || !is_missing(failure))) throw_io_error(failure, path, "list");
        return entries;
    }

    std::stop_token stop_;
    std::vector<std::string>* visited_;
    std::vector<std::string> found_;
};

} // namespace

std::vector<std::string> archives_matching(const std::string& pattern, const std::stop_token& stop) {
    const std::optional<archive_path> parts = split_at_archive(pattern);
    if (!parts) return {};
    if (leads_into_archive(pattern)) return {parts->archive};
    folder_walk walk{stop};
    walk.add_matches(path_from_utf8(parts->archive));
    std::vector<std::string> found = walk.take_sorted();
    // If a folder has such a name, the walk has returned the files in it, and those are not archives.
    std::erase_if(found, [](const std::string& path) { return split_at_archive(path).has_value(); });
    return found;
}

bool leads_into_archive(const std::string& path) {
    const std::optional<archive_path> parts = split_at_archive(path);
    return parts && type_at(parts->archive) == file_type::regular;
}

bool is_left_out(std::string_view name, bool is_file, std::string_view part) noexcept {
    if (is_bookkeeping(name)) return name.front() != part.front();
    return is_file && is_document(name) && !is_document(part);
}

std::vector<std::string> files_at(const std::string& path, const std::stop_token& stop) {
    if (stop.stop_requested()) throw cancelled{};
    if (type_at(path) != file_type::directory) return {path};
    folder_walk walk{stop};
    walk.add_files_in(path);
    std::vector<std::string> found = walk.take_sorted();
    if (found.empty()) {
        throw io_error{std::make_error_code(std::errc::is_a_directory), path_from_utf8(path),
                       "is a directory with no files to read"};
    }
    return found;
}

std::vector<std::string> files_matching(const std::string& pattern, const std::stop_token& stop) {
    const std::filesystem::path whole = path_from_utf8(pattern);
    folder_walk walk{stop};
    walk.add_matches(whole);
    std::vector<std::string> found = walk.take_sorted();
    if (!found.empty()) return found;
    // As in a shell, a name such as "report[1].csv" then stands for itself.
    if (type_at(pattern) != file_type::not_found) return files_at(pattern, stop);
    throw io_error{std::make_error_code(std::errc::no_such_file_or_directory), whole, "no file matches this pattern"};
}

void add_present_files(const std::string& pattern, folder_listing& into) {
    folder_walk walk{{}, &into.folders};
    walk.add_matches(path_from_utf8(pattern));
    std::ranges::move(walk.take_sorted(), std::back_inserter(into.files));
}

} // namespace millrace::detail
