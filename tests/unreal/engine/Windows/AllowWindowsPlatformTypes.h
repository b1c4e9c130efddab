// Opens the bracket around Windows' headers; HideWindowsPlatformTypes.h closes it. Neither has an include guard.
// Evidence: UnrealRoboticsLab, Tempo, ue-mcp. Which parts of windows.h the engine leaves out is not known, so all that
// a game could do without are left out here.

#include "HAL/Platform.h"

#if defined(STAND_IN_ALLOWS_WINDOWS_TYPES)
#error "The brackets around Windows' headers do not nest."
#endif
#define STAND_IN_ALLOWS_WINDOWS_TYPES

#if !defined(_WINDOWS_)
#define WIN32_LEAN_AND_MEAN
#define NOMINMAX
#define NOGDI
#define NOMB
#define NOSERVICE
#define NOUSER
#pragma push_macro("TEXT")
#undef TEXT
#include <windows.h>
#pragma pop_macro("TEXT")

// Macros that would rename the engine's own functions.
#undef CopyFile
#undef CreateDirectory
#undef CreateFile
#undef CreateProcess
#undef DeleteFile
#undef GetCommandLine
#undef GetCurrentTime
#undef GetEnvironmentVariable
#undef GetFileAttributes
#undef GetTempFileName
#undef InterlockedCompareExchange
#undef InterlockedDecrement
#undef InterlockedExchange
#undef InterlockedIncrement
#undef MemoryBarrier
#undef MoveFile
#undef Yield
#endif

#define TRUE 1
#define FALSE 0
