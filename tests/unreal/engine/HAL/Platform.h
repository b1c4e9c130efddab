#pragma once

// The types and macros that the engine forces into every file of a module, the core's files included.
// Evidence: UnrealRoboticsLab guards foreign headers against check and verify. The other clashing names are reserved
// here as a precaution.

#include <cstdint>
#include <cstdlib>

using int8 = signed char;
using int16 = short;
using int32 = int;
using int64 = long long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned int;
using uint64 = unsigned long long;
using ANSICHAR = char;
using TCHAR = char16_t;

enum { INDEX_NONE = -1 };

#define TEXT(Literal) u##Literal
#define MAX_int32 0x7fffffff
#define check(Condition) ((Condition) ? void() : std::abort())
#define checkf(Condition, ...) check(Condition)
#define verify(Condition) check(Condition)
#define ensure(Condition) (check(Condition), true)
#define PI (3.14159265f)
#define HALF_PI (1.57079633f)
#define SMALL_NUMBER (1.e-8f)
#define BIG_NUMBER (3.4e+38f)
#define DELTA (0.00001f)
#define CONSTEXPR constexpr
#define IN
#define OUT

#if defined(_MSC_VER)
#define PRAGMA_DISABLE_DEPRECATION_WARNINGS __pragma(warning(push)) __pragma(warning(disable : 4996))
#define PRAGMA_ENABLE_DEPRECATION_WARNINGS __pragma(warning(pop))
#else
#define PRAGMA_DISABLE_DEPRECATION_WARNINGS \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"")
#define PRAGMA_ENABLE_DEPRECATION_WARNINGS _Pragma("GCC diagnostic pop")
#endif

// The build tool defines these.
#define TENSORFLOW_API
#define TENSORFLOWEDITOR_API
#define TENSORFLOWEXAMPLES_API
#define WITH_DEV_AUTOMATION_TESTS 1
#define WITH_EDITORONLY_DATA WITH_EDITOR
#if !defined(WITH_EDITOR)
#define WITH_EDITOR 1
#endif
#if !defined(PLATFORM_WINDOWS)
#define PLATFORM_WINDOWS 0
#endif
#if !defined(PLATFORM_MAC)
#define PLATFORM_MAC 0
#endif
#define PLATFORM_LINUX (!PLATFORM_WINDOWS && !PLATFORM_MAC)
