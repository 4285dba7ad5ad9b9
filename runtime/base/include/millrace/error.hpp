#pragma once

#include <millrace/export.hpp>

#include <stdexcept>
#include <string>

namespace millrace {

/// The base of every exception that Millrace throws, apart from std::bad_alloc.
class MILLRACE_API error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The program broke a rule of the interface, or passed options that contradict each other.
class MILLRACE_API usage_error : public error {
public:
    using error::error;
};

/// A wait ended because its task was asked to stop.
class MILLRACE_API cancelled : public error {
public:
    cancelled() : error{"the task was cancelled"} {}
};

/// The task given to with_timeout did not end in time.
class MILLRACE_API timed_out : public error {
public:
    timed_out() : error{"the task did not end within its time limit"} {}
};

/// In a simulation, no task could run and no timer was left. The message is the dump of the jobs that were stuck.
class MILLRACE_API deadlock : public error {
public:
    using error::error;
};

/// A slice was used after its owner moved, changed or freed the bytes.
class MILLRACE_API stale_slice : public error {
public:
    stale_slice()
        : error{"stale slice: its owner has grown, been cleared or compacted, or is gone; "
                "copy the text, or keep the owner unchanged while the slice is in use"} {}
};

/// Two jobs declared conflicting access to one object, and neither depends on the other.
class MILLRACE_API job_conflict : public error {
public:
    using error::error;
};

} // namespace millrace
