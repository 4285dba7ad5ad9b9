#pragma once

#include "memory/column_arena.hpp"

#include <millrace/arrow_abi.h>
#include <millrace/parse/table/batch.hpp>

#include <vector>

// These functions export a schema and a batch as Arrow's C structs, which share the batch's memory.
namespace millrace::detail {

enum class arrow_strings : std::uint8_t { offsets, views };

/// Serves as the release callback of anything whose private_data is an `Owner`.
template <class Owner, class Exported>
void release_as(Exported* exported) noexcept {
    delete static_cast<Owner*>(exported->private_data);
    exported->release = nullptr;
}

/// A receiver may move a child out and keep it longer, so each child has an owner of its own.
template <class Exported>
struct exported_children {
    explicit exported_children(std::size_t count) : children(count) {
        for (Exported& each : children) pointers.push_back(&each);
    }
    exported_children(const exported_children&) = delete;
    ~exported_children() {
        for (Exported& each : children) {
            if (each.release != nullptr) each.release(&each);
        }
        if (dictionary.release != nullptr) dictionary.release(&dictionary);
    }

    Exported* dictionary_if_any() noexcept { return dictionary.release != nullptr ? &dictionary : nullptr; }

    std::vector<Exported> children;
    std::vector<Exported*> pointers;
    Exported dictionary{};
};

ArrowSchema export_schema(const schema& columns, arrow_strings strings);
/// If an arena is given, strings are exported as views, which are stored in that arena.
ArrowArray export_batch(const batch& rows, column_arena* for_views = nullptr);

} // namespace millrace::detail
