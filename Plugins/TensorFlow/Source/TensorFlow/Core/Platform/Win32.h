#pragma once

// The only place that includes Windows' headers, and only .cpp files include it. Inside Unreal they must be
// bracketed, or they clash with the engine's macros; the module's build rules define TFUE_IN_UNREAL.
#if defined(_WIN32)

#if defined(TFUE_IN_UNREAL)
#include "Windows/AllowWindowsPlatformTypes.h"
#elif !defined(NOMINMAX)
#define NOMINMAX
#endif

#include <winsock2.h>
#include <ws2tcpip.h>

#include <windows.h>

namespace tfue {

// Unreal's closing bracket undefines TRUE and FALSE, so a macro that expands to them is read here.
inline constexpr DWORD_PTR kHandleListAttribute = PROC_THREAD_ATTRIBUTE_HANDLE_LIST;

}  // namespace tfue

#if defined(TFUE_IN_UNREAL)
#include "Windows/HideWindowsPlatformTypes.h"
#endif

#include <string>
#include <string_view>

namespace tfue {

std::wstring toWide(std::string_view utf8);
std::string toUtf8(std::wstring_view wide);

}  // namespace tfue

#endif
