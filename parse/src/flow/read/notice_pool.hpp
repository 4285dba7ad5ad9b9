#pragma once

#include "text/messages.hpp"

#include <unordered_map>
#include <vector>

namespace millrace::detail {

/// Gives one notice for each topic, however many inputs and passes raise it.
class notice_pool {
public:
    /// What a notice is about. Notices are given in this order.
    enum class subject : std::uint8_t { layout, column, rows };

    /// If `topic` is empty, the topic is the notice's text without its place, its numbers and its quoted values.
    void add(subject kind, const reporter& about, std::string topic, std::string notice);
    /// For a notice that covers all the inputs.
    void add(subject kind, std::string topic, std::string notice) {
        add(kind, {}, std::move(topic), std::move(notice));
    }

    /// Forgets the notices that have not been taken, for a pass that will raise them again.
    void start_over();

    /// Returns the first notice of each topic that has not been reported yet, with the count of the other inputs that
    /// raised it.
    std::vector<std::string> take();

private:
    struct waiting_notice {
        subject kind;
        std::string topic;
        std::string text;
        std::string last_input;
        std::size_t other_inputs = 0;
    };
    static constexpr std::size_t told = std::string::npos;

    std::vector<waiting_notice> waiting_;
    std::unordered_map<std::string, std::size_t> topics_; ///< The place in waiting_, or `told`.
};

/// A count that each input adds to, such as the number of empty rows.
struct input_tally {
    std::string first_input;
    std::size_t inputs = 0;
    std::uint64_t total = 0;

    void add(const std::string& input, std::uint64_t count) {
        if (count != 0 && inputs++ == 0) first_input = input;
        total += count;
    }

    /// "a.csv", or "a.csv and 2 other files".
    [[nodiscard]] std::string who() const {
        return inputs > 1 ? concat(first_input, " and ", count_of(inputs - 1, "other file")) : first_input;
    }
};

} // namespace millrace::detail
