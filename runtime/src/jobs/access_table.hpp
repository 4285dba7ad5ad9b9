#pragma once

#include "jobs/access_node.hpp"

#include <array>
#include <unordered_map>

namespace millrace::detail {

/// Which jobs read and write which objects. Objects are spread over shards, each with its own lock.
class access_table {
public:
    explicit access_table(bool strict) noexcept : strict_{strict} {}
    access_table(const access_table&) = delete;
    access_table& operator=(const access_table&) = delete;
    ~access_table();

    [[nodiscard]] bool is_strict() const noexcept { return strict_; }

    /// Records the job's claims, or throws job_conflict and records none.
    void claim(const std::shared_ptr<access_node>& job, const std::string& name);

    /// Whether no live job stands in the way of a thread that reads, or writes, `object`. The caller then counts as
    /// having seen the jobs that did end.
    [[nodiscard]] bool is_free(const void* object, bool writes);

private:
    friend access_node;
    class shard_locks;

    /// Each list has its oldest first. Every holder comes after the writers before it.
    struct holders {
        linked_list<held_claim> readers;
        linked_list<held_claim> writers;

        linked_list<held_claim>& like(const held_claim& claim) noexcept { return claim.writes ? writers : readers; }
    };
    struct alignas(cache_line_bytes) shard {
        mutex lock;
        std::unordered_map<const void*, holders> objects;
        std::uint64_t last_order = 0;
    };
    static constexpr std::size_t shard_count = 32;

    static std::size_t shard_index(const void* object) noexcept;
    shard& shard_of(const void* object) noexcept { return shards_[shard_index(object)]; }
    void check(const held_claim& claim, ancestry& ancestors);
    static void require_after(const held_claim& claim, const held_claim& holder, ancestry& ancestors);
    void erase(held_claim& claim) noexcept;
    void remove(access_node& job) noexcept;

    std::array<shard, shard_count> shards_;
    linked_list<access_node> lingering_; ///< Guarded by lingering_mutex().
    bool strict_;
};

} // namespace millrace::detail
