#include "diagnostics/trace_json.hpp"

#include <millrace/detail/printable.hpp>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

namespace millrace::detail {
namespace {

/// A JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string trace_string(std::string_view text) {
    std::string quoted = "\"";
    while (!text.empty()) {
        const std::size_t length = utf8_character_bytes(text);
        const auto first = static_cast<unsigned char>(text.front());
        if (length == 0) {
            quoted += "\\ufffd";
        } else if (first < 0x20 || first == 0x7F) {
            quoted += {'\\', 'u', '0', '0', "01234567"[first >> 4U], "0123456789abcdef"[first & 15U]};
        } else {
            quoted.append(first == '"' || first == '\\' ? "\\" : "").append(text.substr(0, length));
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return quoted + '"';
}

/// "read_table" for "millrace::task<millrace::table> millrace::read_table(millrace::source)".
std::string bare_function_name(std::string_view signature) {
    std::string outside;
    int depth = 0;
    for (const char each : signature.substr(0, std::min(signature.find(" [with "), signature.rfind(" [")))) {
        if (each == '<' || each == '(' || each == '{') ++depth;
        if (depth == 0) outside += each;
        if ((each == '>' || each == ')' || each == '}') && depth != 0) --depth;
    }
    for (const std::string_view tail : {" noexcept", " const", "::operator", "::"}) { // A lambda goes by its function.
        while (outside.ends_with(tail)) outside.resize(outside.size() - tail.size());
    }
    const std::string name = outside.substr(outside.find_last_of(": ") + 1);
    return name.empty() ? "task" : name;
}

std::string trace_microseconds(std::int64_t nanoseconds) {
    const std::int64_t amount = std::max<std::int64_t>(nanoseconds, 0);
    return std::to_string(amount / 1000) + '.' + std::to_string(1000 + amount % 1000).substr(1);
}

struct logged_event {
    trace_event event;
    std::string_view text;
};

class trace_writer {
public:
    trace_writer(std::int64_t begin_ns, std::int64_t end_ns, const std::function<void(std::string_view)>& write)
        : begin_ns_{begin_ns}, end_ns_{end_ns}, write_{write} {}

    void write(std::span<const trace_log> logs) {
        json_ = R"({"displayTimeUnit":"ns","traceEvents":[)"
                "\n"
                R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"millrace"}})";
        for (const trace_log& log : logs) {
            log.for_each([&](const trace_event& event, std::string_view /*text*/) {
                if (event.kind == trace_kind::wait_ends) wait_ends_.emplace_back(event.number, event.at_ns);
            });
        }
        std::ranges::sort(wait_ends_);
        for (worker_ = 0; worker_ < logs.size(); ++worker_) write_track(logs[worker_]);
        write_(json_ + "\n]}\n");
    }

private:
    void write_track(const trace_log& log) {
        add("M", "\"thread_name\"", begin_ns_, R"("args":{"name":"worker )" + std::to_string(worker_) + "\"}");
        // An open run or sleep. If events were dropped, an end may come without its start.
        std::optional<logged_event> span;
        std::optional<std::int64_t> mark_ns;
        log.for_each([&](const trace_event& event, std::string_view text) {
            if (!mark_ns) {
                mark_ns = log.has_dropped() ? event.at_ns : begin_ns_;
                if (log.has_dropped())
                    add("i", "\"earlier events were dropped\"", event.at_ns, R"("cat":"trace","s":"t")");
                if (event.kind == trace_kind::sleep_ends)
                    span = {{.kind = trace_kind::sleep_begins, .at_ns = *mark_ns}, {}};
            }
            switch (event.kind) {
            case trace_kind::run_begins:
            case trace_kind::sleep_begins: span = {event, text}; break;
            case trace_kind::run_ends:
            case trace_kind::sleep_ends: add_span(std::exchange(span, std::nullopt), event.at_ns); break;
            case trace_kind::stage_ends:
                add_slice(trace_string(event.name), "stage", *mark_ns, event.at_ns,
                          "\"bytes\":" + std::to_string(event.number));
                break;
            case trace_kind::steal: add("i", "\"steal\"", event.at_ns, R"("cat":"scheduler","s":"t")"); return;
            case trace_kind::wait_begins: add_wait(event, text); return;
            case trace_kind::wait_ends: return;
            }
            mark_ns = event.at_ns;
        });
        add_span(span, end_ns_);
    }

    void add_span(const std::optional<logged_event>& span, std::int64_t end_ns) {
        if (!span) return;
        const trace_event& begun = span->event;
        if (begun.kind == trace_kind::sleep_begins) return add_slice("\"sleep\"", "scheduler", begun.at_ns, end_ns, "");
        const auto [function, is_new] = function_names_.try_emplace(begun.name);
        if (is_new) function->second = trace_string(bare_function_name(begun.name));
        const auto [file, is_new_file] = file_names_.try_emplace(begun.spawned.file_name());
        // A unity build names its own folder on the way to a file, which would make the traces of two builds differ.
        if (is_new_file) file->second = std::filesystem::path{file->first}.lexically_normal().generic_string();
        const std::string place = file->second + ':' + std::to_string(begun.spawned.line());
        add_slice(span->text.empty() ? function->second : trace_string(span->text), "job", begun.at_ns, end_ns,
                  "\"job\":" + std::to_string(begun.number) + ",\"resumed\":" + function->second +
                      ",\"spawned\":" + trace_string(place));
    }

    // A wait may end on any worker. No other wait has its address until then.
    void add_wait(const trace_event& begun, std::string_view subject) {
        const auto end = std::ranges::lower_bound(wait_ends_, std::pair{begun.number, begun.at_ns});
        const bool has_ended = end != wait_ends_.end() && end->first == begun.number;
        const std::string name =
            trace_string(std::string{begun.name} + (subject.empty() ? "" : " ") + std::string{subject});
        const std::string identity = R"("cat":"io","id":)" + std::to_string(++waits_);
        add("b", name, begun.at_ns, identity);
        add("e", name, has_ended ? end->second : end_ns_, identity);
    }

    void add_slice(std::string_view name, const std::string& category, std::int64_t begin_ns, std::int64_t end_ns,
                   const std::string& arguments) {
        add("X", name, begin_ns,
            R"("cat":")" + category + R"(","dur":)" + trace_microseconds(end_ns - begin_ns) + R"(,"args":{)" +
                arguments + '}');
    }

    void add(std::string_view phase, std::string_view name, std::int64_t at_ns, std::string_view rest) {
        json_.append(",\n{\"ph\":\"").append(phase).append(R"(","pid":1,"tid":)").append(std::to_string(worker_ + 2));
        json_.append(",\"name\":").append(name).append(",\"ts\":").append(trace_microseconds(at_ns - begin_ns_));
        json_.append(",").append(rest).append("}");
        if (json_.size() < std::size_t{64} << 10U) return;
        write_(json_);
        json_.clear();
    }

    std::int64_t begin_ns_;
    std::int64_t end_ns_;
    const std::function<void(std::string_view)>& write_;
    std::string json_;
    std::size_t worker_ = 0;
    std::uint64_t waits_ = 0;
    std::vector<std::pair<std::uint64_t, std::int64_t>> wait_ends_; ///< Addresses and times.
    std::unordered_map<const char*, std::string> function_names_;
    std::unordered_map<const char*, std::string> file_names_;
};

} // namespace

void write_trace_json(std::span<const trace_log> logs, std::int64_t begin_ns, std::int64_t end_ns,
                      const std::function<void(std::string_view)>& write) {
    trace_writer{begin_ns, end_ns, write}.write(logs);
}

} // namespace millrace::detail
