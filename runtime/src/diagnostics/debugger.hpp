#pragma once

namespace millrace::detail {

class scheduler;

/// While it lives, packaging/millrace-gdb.py finds the scheduler.
class debugger_entry {
public:
    explicit debugger_entry(scheduler& owner) noexcept;
    debugger_entry(const debugger_entry&) = delete;
    debugger_entry& operator=(const debugger_entry&) = delete;
    ~debugger_entry();

private:
    scheduler* owner_;
};

} // namespace millrace::detail
