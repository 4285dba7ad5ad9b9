#include <millrace/parse/detail/member_type.hpp>

namespace millrace::detail {

member_list::member_list() noexcept = default;
member_list::member_list(const member_list& other) = default;
member_list::member_list(member_list&& other) noexcept = default;
member_list& member_list::operator=(const member_list& other) = default;
member_list& member_list::operator=(member_list&& other) noexcept = default;
member_list::~member_list() = default;

member_list::member_list(std::string_view name, std::ptrdiff_t offset, const member_type& type, member_list nested) {
    bindings_.push_back({std::string{name}, offset, &type, std::move(nested.bindings_)});
}

void member_list::add(const member_list& more, std::ptrdiff_t base_offset) {
    for (const member_binding& each : more.bindings_) bindings_.emplace_back(each).offset += base_offset;
}

} // namespace millrace::detail
