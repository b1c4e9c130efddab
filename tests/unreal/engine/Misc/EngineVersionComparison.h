#pragma once

// Evidence: sentry-unreal.

#if !defined(STAND_IN_MINOR_VERSION)
#define STAND_IN_MINOR_VERSION 9
#endif
#define UE_VERSION_OLDER_THAN(Major, Minor, Patch) (500 + STAND_IN_MINOR_VERSION < (Major) * 100 + (Minor))
