#pragma once

// Evidence: every open plugin.

#include "Containers/UnrealString.h"

namespace StandIn {
enum class EVerbosity { Error, Warning, Display, Log, Verbose };
struct FLogCategory {};
void Log(const FLogCategory& Category, EVerbosity Verbosity, const FString& Text);
}  // namespace StandIn

#define DECLARE_LOG_CATEGORY_EXTERN(Name, Default, Most) extern StandIn::FLogCategory Name
#define DEFINE_LOG_CATEGORY(Name) StandIn::FLogCategory Name
// A block, not an expression: `if (A) UE_LOG(...); else` does not compile. A Shipping build evaluates nothing in it.
#if UE_BUILD_SHIPPING
#define UE_LOG(Category, Verbosity, ...)                     \
  {                                                          \
    static_cast<void>(sizeof(FString::Printf(__VA_ARGS__))); \
  }
#else
#define UE_LOG(Category, Verbosity, ...)                                                  \
  {                                                                                       \
    StandIn::Log(Category, StandIn::EVerbosity::Verbosity, FString::Printf(__VA_ARGS__)); \
  }
#endif
