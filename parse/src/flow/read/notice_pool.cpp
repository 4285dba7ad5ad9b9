#include "flow/read/notice_pool.hpp"

#include "text/ascii.hpp"

namespace millrace::detail {
namespace {

/// A column's name, which stands in brackets, stays part of the topic.
std::string topic_of(std::string_view notice) {
    std::string topic;
    bool is_quoted = false;
    bool is_name = false;
    for (const char byte : notice) {
        if (byte == '"' && !std::exchange(is_quoted, !is_quoted)) is_name = topic.ends_with('(');
        if (is_quoted ? is_name : !is_digit(byte)) topic += byte;
    }
    return topic;
}

} // namespace

void notice_pool::add(subject kind, const reporter& about, std::string topic, std::string notice) {
    if (topic.empty())
        topic = topic_of(
            std::string_view{notice}.substr(notice.starts_with(about.input_name) ? about.input_name.size() : 0));
    const auto [found, is_new] = topics_.try_emplace(topic, waiting_.size());
    if (is_new) waiting_.push_back({kind, std::move(topic), std::move(notice), about.input_name});
    if (found->second == told) return;
    waiting_notice& first = waiting_[found->second];
    if (std::exchange(first.last_input, about.input_name) != about.input_name) ++first.other_inputs;
}

void notice_pool::start_over() {
    for (const waiting_notice& each : std::exchange(waiting_, {})) topics_.erase(each.topic);
}

std::vector<std::string> notice_pool::take() {
    std::vector<std::string> notices;
    for (const subject kind : {subject::layout, subject::column, subject::rows}) {
        for (waiting_notice& each : waiting_) {
            if (each.kind != kind) continue;
            topics_[each.topic] = told;
            if (each.other_inputs != 0)
                each.text += concat(" (likewise in ", count_of(each.other_inputs, "other file"), ')');
            notices.push_back(std::move(each.text));
        }
    }
    waiting_.clear();
    return notices;
}

} // namespace millrace::detail
