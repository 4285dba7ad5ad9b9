#pragma once

#include "text/json_text.hpp"
#include "text/messages.hpp"

#include <millrace/parse/text/parse_as.hpp>

namespace millrace::detail {

/// A value in a small JSON document that the library has stored. Asking for the wrong kind throws usage_error.
class json_value {
public:
    /// `document` is the document's name in messages. That name and the parser must outlive the value.
    json_value(const json_parser& parsed, const json_token& token, std::string_view document) noexcept
        : parsed_{&parsed}, token_{&token}, document_{document} {}

    [[nodiscard]] std::string text() const {
        std::string scratch;
        return std::string{parsed_->content(of_kind(json_kind::string, "a string"), scratch)};
    }

    template <std::unsigned_integral Count>
    [[nodiscard]] Count count() const {
        const std::optional<Count> number = parse_as<Count>(parsed_->raw(*token_));
        if (!number) refuse("a count");
        return *number;
    }

    [[nodiscard]] std::vector<json_value> items() const {
        std::vector<json_value> all;
        for (const json_token* item = &of_kind(json_kind::array, "an array") + 1; item != token_->next();
             item = item->next())
            all.emplace_back(*parsed_, *item, document_);
        return all;
    }

    [[nodiscard]] std::vector<std::pair<std::string, json_value>> members() const {
        std::vector<std::pair<std::string, json_value>> all;
        for (const json_token* key = &of_kind(json_kind::object, "an object") + 1; key != token_->next();
             key = key[1].next())
            all.emplace_back(json_value{*parsed_, *key, document_}.text(), json_value{*parsed_, key[1], document_});
        return all;
    }

    /// `wanted` says what should stand in its place, as in "a string".
    [[noreturn]] void refuse(std::string_view wanted) const {
        throw usage_error{
            concat(document_, " is not valid: ", printable(parsed_->raw(*token_), 60), " is not ", wanted)};
    }

private:
    [[nodiscard]] const json_token& of_kind(json_kind kind, std::string_view wanted) const {
        if (token_->kind != kind) refuse(wanted);
        return *token_;
    }

    const json_parser* parsed_;
    const json_token* token_;
    std::string_view document_;
};

} // namespace millrace::detail
