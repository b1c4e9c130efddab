#pragma once

// The types and macros that the engine forces into every file of a module, the core's files included.
// Evidence: UnrealRoboticsLab guards foreign headers against check and verify. The other clashing names are reserved
// here as a precaution.

#include <cstdint>
#include <cstdlib>

// The build tool defines these. Without it they describe an editor's Development build.
#if !defined(WITH_EDITOR)
#define WITH_EDITOR 1
#define UE_BUILD_SHIPPING 0
#define PLATFORM_WINDOWS 0
#define PLATFORM_MAC 0
#define TENSORFLOW_API
#endif
#define TENSORFLOWEDITOR_API
#define TENSORFLOWEXAMPLES_API
#define PLATFORM_LINUX (!PLATFORM_WINDOWS && !PLATFORM_MAC)
#define WITH_EDITORONLY_DATA WITH_EDITOR
#define WITH_DEV_AUTOMATION_TESTS (!UE_BUILD_SHIPPING)

using int8 = signed char;
using int16 = short;
using int32 = int;
using int64 = long long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned int;
using uint64 = unsigned long long;
using ANSICHAR = char;

#if PLATFORM_WINDOWS
using TCHAR = wchar_t;
#define TEXT(Literal) L##Literal
#else
using TCHAR = char16_t;
#define TEXT(Literal) u##Literal
#endif

enum { INDEX_NONE = -1 };

#define MAX_int32 0x7fffffff
#define verify(Condition) ((Condition) ? void() : std::abort())
#if UE_BUILD_SHIPPING
#define check(Condition) static_cast<void>(sizeof(!(Condition)))
#else
#define check(Condition) verify(Condition)
#endif
#define checkf(Condition, ...) check(Condition)
#define ensure(Condition) (verify(Condition), true)
#define PI (3.14159265f)
#define HALF_PI (1.57079633f)
#define SMALL_NUMBER (1.e-8f)
#define BIG_NUMBER (3.4e+38f)
#define DELTA (0.00001f)
#define CONSTEXPR constexpr
#define IN
#define OUT
