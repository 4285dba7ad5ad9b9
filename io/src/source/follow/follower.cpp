#include "native.hpp"
#include "source/follow/roster.hpp"
#include "source/follow/stretch_source.hpp"
#include "source/states.hpp"

#include <millrace/io/detail/follower.hpp>
#include <millrace/io/detail/shortage.hpp>
#include <millrace/runtime/timer.hpp>

namespace millrace {
namespace detail {
namespace {

/// After this much of one file's backlog, the other files get a turn.
constexpr std::uint64_t longest_stretch_bytes = std::uint64_t{64} << 20U;
/// Each stretch is planned from the start of its file. Once the columns are known, this much shows the layout.
constexpr std::uint64_t short_sample_bytes = std::uint64_t{32} << 10U;
constexpr std::size_t guard_bytes = 256;
constexpr std::size_t searched_line_bytes = 4096;
constexpr std::size_t kept_record_bytes = std::size_t{1} << 20U;
/// A file that has been moved away may still be written to, but each such file takes a descriptor.
constexpr std::ptrdiff_t most_files_away = 16;

constexpr std::chrono::milliseconds pause_for_renames{2};
constexpr std::chrono::milliseconds pause_in_shortage{100};

class follow_state final : public source_state {
public:
    follow_state(std::vector<std::filesystem::path> targets, follow_options how)
        : paths{std::move(targets)}, options{std::move(how)} {
        name = paths.size() == 1 ? utf8_of(paths.front()) : "(followed files)";
    }

    task<std::unique_ptr<input>> open(inflate_limits /*limits*/) override {
        throw usage_error{"a followed source has no end, so it cannot be split, or be read among other sources"};
    }

    std::vector<std::filesystem::path> paths;
    follow_options options;
};

/// Gives the families their turns, and within a family the files from the oldest to the newest.
class file_follower final : public follower {
public:
    file_follower(const follow_state& what, std::vector<file_mark> resumed, std::size_t unit_bytes)
        : paths_{what.paths}, options_{what.options}, resumed_{std::move(resumed)}, unit_bytes_{unit_bytes} {}

    [[nodiscard]] const follow_options& options() const noexcept override { return options_; }

    std::optional<source> next_stretch() override {
        current_ = nullptr;
        if (is_pipe_) return std::nullopt;
        if (!files_) return start();
        try {
            is_short_of_descriptors_ = false;
            return look();
        } catch (const io_error& failure) {
            is_short_of_descriptors_ = is_shortage(failure.code());
            if (!is_short_of_descriptors_) throw;
        }
        return std::nullopt;
    }

    [[nodiscard]] bool has_ended() const noexcept override {
        return is_pipe_ || (options_.once && !files_->is_unsettled() && !is_short_of_descriptors_);
    }

    [[nodiscard]] task<void> wait() const override {
        if (is_short_of_descriptors_ || files_->is_unsettled()) {
            co_await sleep_for(is_short_of_descriptors_ ? pause_in_shortage : pause_for_renames);
        } else {
            co_await files_->watch().wait();
        }
    }

    [[nodiscard]] std::vector<file_mark> marks() const override {
        if (!files_) return resumed_;
        std::vector<file_mark> all;
        for (const auto& [name, members] : files_->families) {
            for (const followed_file& each : members) all.push_back(each.mark);
        }
        // Without any mark the next start would pass for the first, and leave out the files rotated until then.
        if (all.empty() && !files_->is_fresh()) all.emplace_back().is_ignored = true;
        return all;
    }

    std::vector<std::string> take_losses() noexcept override {
        return files_ ? std::exchange(files_->losses, {}) : std::vector<std::string>{};
    }

    [[nodiscard]] std::uint64_t stretch_start() const noexcept override { return offered_before_; }

    void advance(const text_place& reached) noexcept override {
        if (current_ != nullptr) current_->mark.at = reached;
    }

    void found_no_record() noexcept override {
        if (current_ == nullptr || !terms_.sample_bytes) return;
        current_->needs_long_sample = true;
        offer_again();
    }

    bool outlasts(const io_error& failure) override {
        if (current_ == nullptr) return false;
        if (failure.code() == std::errc::invalid_seek) {
            // The roster finds out what has happened, unless the roster has already found nothing wrong with this very
            // version.
            if (std::exchange(last_misfit_, current_->checked) == current_->checked) return false;
            current_->checked.modified = {};
            offer_again();
            return true;
        }
        // A compressed file may still be being written, and a folder may hold files that are not text.
        const bool was_named = std::ranges::count(files_->targets().files(), current_->mark.name) != 0;
        if (failure.code() != std::errc::bad_message ||
            (current_->holds_name && was_named && (options_.once || !current_->is_compressed)))
            return false;
        current_->offered = current_->mark.size;
        files_->losses.push_back(std::string{failure.what()} + "; from line " + std::to_string(current_->mark.at.line) +
                                 " on it is not read, unless it changes");
        return true;
    }

    std::optional<std::string> skip_unfinished_record() override {
        if (current_ == nullptr || terms_.is_open) return std::nullopt;
        text_place& at = current_->mark.at;
        const text_probe probe{*current_->handle, current_->hole_bytes};
        std::string record = probe.text(at.is_decoded ? at.anchor_stored : at.offset, kept_record_bytes);
        if (record.size() == kept_record_bytes) return std::nullopt; // This much text cannot be one unfinished record.
        at.is_end = true;
        return record;
    }

private:
    std::optional<source> start() {
        follow_targets targets{paths_};
        for (const std::string& path : targets.files()) {
            const std::filesystem::path given = path_from_utf8(targets.shown(path));
            const file_info found = native::status(given);
            // With a position, the file may be in the middle of a rotation.
            if (!found.exists() && resumed_.empty())
                throw_io_error(std::make_error_code(std::errc::no_such_file_or_directory), given, "open");
            if (!found.exists() || found.type == std::filesystem::file_type::regular) continue;
            if (paths_.size() != 1) throw usage_error{"a pipe can be followed only by itself"};
            is_pipe_ = true;
            return source{paths_.front()};
        }
        files_.emplace(std::move(targets), std::move(resumed_), options_);
        return look();
    }

    std::optional<source> look() {
        files_->update();
        std::set<std::string>& stirred = files_->stirred;
        while (!stirred.empty()) {
            auto next = stirred.upper_bound(last_family_);
            if (next == stirred.end()) next = stirred.begin();
            last_family_ = *next;
            if (const auto found = files_->families.find(last_family_); found != files_->families.end()) {
                if (std::optional<source> stretch = stretch_of(found->second)) return stretch;
            }
            stirred.erase(last_family_);
        }
        return std::nullopt;
    }

    // The newest file is measured first. If that file has bytes, then its writer had left the older files before they
    // were measured.
    std::optional<source> stretch_of(roster::family& members) {
        std::vector<followed_file*> files;
        for (followed_file& each : members) {
            if (each.state == file_standing::orphan) return std::nullopt; // Its copy may be among the others.
            if (each.can_be_read()) files.push_back(&each);
        }
        followed_file* oldest = nullptr;
        bool ends_oldest = false;
        bool has_successor = false;
        for (auto at = files.rbegin(); at != files.rend(); ++at) {
            followed_file& file = **at;
            if ((file.may_have_grown || !file.mark.at.is_end) && !files_->refresh(file)) return std::nullopt;
            const bool is_last = expects_no_more(file, has_successor);
            if (file.offered < readable_bytes(file) || (is_last && !file.has_offered_end && !note_end(file))) {
                oldest = &file;
                ends_oldest = is_last;
            }
            has_successor = has_successor || file.mark.size != 0;
        }
        return oldest != nullptr ? make_stretch(*oldest, ends_oldest) : std::nullopt;
    }

    static std::uint64_t readable_bytes(const followed_file& file) noexcept {
        return std::min(file.mark.size, file.most_bytes);
    }

    /// Whether the file will get no more text, so that a last line without a line end counts as whole.
    [[nodiscard]] bool expects_no_more(const followed_file& file, bool has_successor) const {
        if (file.is_compressed || (has_successor && !file.holds_name)) return file.mark.size <= file.most_bytes;
        if (file.state != file_standing::away) return false;
        if (file.is_deleted && std::ranges::count(files_->targets().files(), file.mark.name) == 0) return true;
        return files_->count_away() > most_files_away;
    }

    /// Marks the end of a file that expects no more text. Returns false if something is still left to read.
    bool note_end(followed_file& file) {
        if (!file.mark.at.is_end && (file.is_compressed || file.bytes_read() < file.mark.size)) return false;
        file.mark.at.is_end = file.has_offered_end = true;
        if (file.state == file_standing::away) files_->unsettle(); // The roster lets it go.
        return true;
    }

    // Whole records come first, in open stretches, so that a fault in what is left concerns nothing else.
    std::optional<source> make_stretch(followed_file& file, bool is_last) {
        if (!file.handle && !files_->refresh(file)) return std::nullopt;
        terms_.is_open = !file.is_compressed && !(is_last && file.offered == file.mark.size);
        const std::uint64_t end =
            terms_.is_open ? std::min(readable_bytes(file), file.offered + longest_stretch_bytes) : file.mark.size;
        stretch_bytes bytes;
        bytes.name = files_->targets().shown(file.holds_name ? file.mark.name : file.mark.path);
        bytes.file = share_handle(*file.handle);
        bytes.hole_bytes = file.hole_bytes;
        const std::optional<std::uint64_t> line_end =
            terms_.is_open && unit_bytes_ != 0 ? last_line_end(file, end) : std::nullopt;
        terms_.ends_line = line_end.has_value();
        bytes.size = line_end.value_or(end);
        bytes.guard.resize(std::min<std::uint64_t>(bytes.size, guard_bytes));
        const std::size_t count = native::read_blocking(*file.handle, file.hole_bytes + bytes.size - bytes.guard.size(),
                                                        std::as_writable_bytes(std::span{bytes.guard}));
        // The guard proves nothing unless the file still fits its mark after it was taken.
        if (!files_->refresh(file) || count != bytes.guard.size()) {
            files_->unsettle();
            return std::nullopt;
        }
        const bool is_sample_short =
            has_given_any_ && !file.needs_long_sample && file.bytes_read() > 2 * short_sample_bytes;
        terms_.sample_bytes = is_sample_short ? std::optional{short_sample_bytes} : std::nullopt;
        terms_.mark = number_of(file);
        bytes.terms = terms_;
        source stretch = make_stretch_source(std::move(bytes));

        current_ = &file;
        has_given_any_ = true;
        offered_before_ = std::exchange(file.offered, end);
        file.has_offered_end = !terms_.is_open;
        if (file.has_offered_end && file.state == file_standing::away) files_->unsettle();
        return stretch;
    }

    /// Decoded text can be resumed without decoding all the earlier text only at a place where a stretch has ended with
    /// a whole record.
    [[nodiscard]] std::optional<std::uint64_t> last_line_end(const followed_file& file, std::uint64_t end) const {
        const std::uint64_t begin = std::max(file.offered, end - std::min<std::uint64_t>(end, searched_line_bytes));
        const std::string text = text_probe{*file.handle, file.hole_bytes}.text(begin, end - begin);
        const std::size_t line_end = text.rfind('\n');
        const std::uint64_t unit_end = ((begin + line_end) / unit_bytes_ + 1) * unit_bytes_;
        return line_end != std::string::npos && unit_end <= end ? std::optional{unit_end} : std::nullopt;
    }

    [[nodiscard]] std::size_t number_of(const followed_file& file) const noexcept {
        std::size_t number = 0;
        for (const auto& [name, members] : files_->families) {
            for (const followed_file& each : members) {
                if (&each == &file) return number;
                ++number;
            }
        }
        return number;
    }

    void offer_again() noexcept {
        current_->offered = offered_before_;
        current_->has_offered_end = false;
        current_->may_have_grown = true;
    }

    std::vector<std::filesystem::path> paths_;
    follow_options options_;
    std::vector<file_mark> resumed_;
    std::size_t unit_bytes_;
    std::optional<roster> files_;
    bool is_pipe_ = false;
    bool is_short_of_descriptors_ = false;
    bool has_given_any_ = false;
    std::string last_family_;

    // The following members describe the most recent stretch.
    followed_file* current_ = nullptr;
    followed_stretch terms_;
    std::uint64_t offered_before_ = 0;
    file_info last_misfit_;
};

} // namespace

std::unique_ptr<follower> follower::make(const source& from, std::vector<file_mark> resumed, std::size_t unit_bytes) {
    return std::make_unique<file_follower>(*source_access::as<follow_state>(from), std::move(resumed), unit_bytes);
}

source with_idle_reports(const source& followed) {
    const follow_state& what = *source_access::as<follow_state>(followed);
    follow_options options = what.options;
    options.reports_idle = true;
    return source::follow_all(what.paths, std::move(options));
}

bool is_followed(const source& from) { return source_access::as<follow_state>(from) != nullptr; }

} // namespace detail

source source::follow(const std::filesystem::path& path, follow_options options) {
    return follow_all({path}, std::move(options));
}

source source::follow_all(std::vector<std::filesystem::path> paths, follow_options options) {
    return source_access::make<detail::follow_state>(std::move(paths), std::move(options));
}

} // namespace millrace
