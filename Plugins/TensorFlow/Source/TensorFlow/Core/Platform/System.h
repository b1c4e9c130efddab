#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace tfue {

// All text in the core is UTF-8, on Windows too.

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// The moment `duration` from now. A negative duration is now, and none is longer than a year.
Clock::time_point deadlineAfter(Seconds duration);

/// A duration for a message: "5 s", "0.25 s".
std::string describe(Seconds duration);

/// The processor time that this thread has used. Windows counts it in steps of about 16 ms.
Seconds threadCpuTime();

/// Nothing if the variable is unset or empty.
std::optional<std::string> environmentVariable(const std::string& name);

/// The system's words for an errno value or, on Windows, a GetLastError or WSAGetLastError value.
std::string systemMessage(int code);

/// The system's words for the call that just failed on this thread.
std::string lastSystemMessage();

/// Holds environments and the token. Python's `tfue.locations.user_folder` has the same rule.
std::string userFolder();

/// `count` bytes from the system's secure generator, in hexadecimal.
std::string randomHex(std::size_t count);

}  // namespace tfue
