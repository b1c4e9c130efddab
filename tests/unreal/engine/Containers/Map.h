#pragma once

// Evidence: SocketIOClient-Unreal, Tempo, Cog.

#include "Containers/Array.h"

template <typename K, typename V>
struct TPair {
  K Key;
  V Value;
};

template <typename K, typename V>
class TMap {
 public:
  int32 Num() const { return StandInPairs.Num(); }
  V* Find(const K& Key) { return const_cast<V*>(std::as_const(*this).Find(Key)); }
  const V* Find(const K& Key) const {
    const auto* Found = std::find_if(begin(), end(), [&](const TPair<K, V>& Pair) { return Pair.Key == Key; });
    return Found == end() ? nullptr : &Found->Value;
  }
  V& FindOrAdd(const K& Key) { return Find(Key) ? *Find(Key) : StandInPairs[StandInPairs.Add({Key, V()})].Value; }
  V& Add(const K& Key, V Value) { return FindOrAdd(Key) = std::move(Value); }
  void Empty() { StandInPairs.Empty(); }

  const TPair<K, V>* begin() const { return StandInPairs.begin(); }
  const TPair<K, V>* end() const { return StandInPairs.end(); }

  TArray<TPair<K, V>> StandInPairs;
};

template <typename T>
class TSet {
 public:
  int32 Num() const { return StandInItems.Num(); }
  bool Contains(const T& Item) const { return StandInItems.Contains(Item); }
  void Add(const T& Item) { StandInItems.AddUnique(Item); }

  TArray<T> StandInItems;
};
