#pragma once

// Evidence: Epic's API reference.

#include "Engine/World.h"

/// Passes over destroyed actors, and those of other classes.
template <typename T>
class TActorIterator {
 public:
  explicit TActorIterator(const UWorld* InWorld) : World(InWorld) { ++*this; }
  explicit operator bool() const { return Index < World->StandInActors.Num(); }
  T* operator*() const { return Cast<T>(World->StandInActors[Index]); }
  T* operator->() const { return **this; }

  void operator++() {
    do ++Index;
    while (*this && !IsValid(**this));
  }

 private:
  const UWorld* World;
  int32 Index = -1;
};
