#pragma once

// A case runs in a process of its own, with the modules started, in a folder that holds an empty Project.

#include <cstdio>
#include <map>
#include <string>

#include "StandIn/Engine.h"

namespace Case {

inline std::map<std::string, void (*)()>& All() {
  static std::map<std::string, void (*)()> Cases;
  return Cases;
}

inline std::string Show(const FString& Text) {
  return StandIn::Narrow(*Text);
}
inline std::string Show(const TCHAR* Text) {
  return StandIn::Narrow(Text);
}
inline std::string Show(std::string Text) {
  return Text;
}
template <typename T>
auto Show(T Number) -> decltype(std::to_string(Number)) {
  return std::to_string(Number);
}
template <typename T>
std::string Show(const TArray<T>& Items) {
  std::string Text;
  for (const T& Item : Items) Text += Show(Item) + ", ";
  return Text;
}

inline void Expect(bool bHolds, const char* File, int Line, const std::string& What) {
  if (bHolds) return;
  std::fprintf(stderr, "%s:%d: expected %s\n", File, Line, What.c_str());
  std::_Exit(1);
}

/// A world that has not begun play: call its StandInBeginPlay.
inline UWorld* NewWorld() {
  return UWorld::CreateWorld(EWorldType::Game, false);
}

/// A component on an actor of its own. Call its owner's DispatchBeginPlay, unless the world begins play.
template <typename T>
T* NewComponent(UWorld* World = NewWorld()) {
  const bool bWasPlaying = std::exchange(World->bStandInPlaying, false);
  T* Component = NewObject<T>(World->SpawnActor<AActor>());
  World->bStandInPlaying = bWasPlaying;
  return Component;
}

}  // namespace Case

#define CASE(Name)                                                \
  void Case##Name();                                              \
  const auto Registered##Name = Case::All()[#Name] = &Case##Name; \
  void Case##Name()

/// A case that test_cases.py leaves alone, because another test prepares for it and starts it.
#define DRIVEN_CASE(Name) CASE(Name)

#define EXPECT(...) Case::Expect(static_cast<bool>(__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)

/// Compares as text, so case counts, and floats agree to six decimals.
#define EXPECT_EQUAL(Actual, ...)                                                              \
  do {                                                                                         \
    const std::string Got = Case::Show(Actual), Wanted = Case::Show(__VA_ARGS__);              \
    Case::Expect(Got == Wanted, __FILE__, __LINE__, Wanted + " from " #Actual ", not " + Got); \
  } while (false)

#define EXPECT_CONTAINS(Actual, Part)                                                               \
  do {                                                                                              \
    const std::string Got = Case::Show(Actual);                                                     \
    Case::Expect(Got.find(Part) != Got.npos, __FILE__, __LINE__, std::string(Part) + " in " + Got); \
  } while (false)
