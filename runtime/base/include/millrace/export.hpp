#pragma once

/// Marks what a shared libmillrace exports. Everything else has hidden visibility.
#ifdef _WIN32
#define MILLRACE_API
#else
#define MILLRACE_API __attribute__((visibility("default")))
#endif
