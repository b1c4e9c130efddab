#pragma once

// Evidence: SocketIOClient-Unreal, Tempo, Cog.

#include <algorithm>
#include <cstring>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "HAL/Platform.h"

template <typename T>
std::remove_reference_t<T>&& MoveTemp(T&& Value) {
  static_assert(std::is_lvalue_reference_v<T> && !std::is_const_v<std::remove_reference_t<T>>);
  return std::move(Value);
}

struct FMemory {
  static void Memcpy(void* To, const void* From, std::size_t Size) { std::memcpy(To, From, Size); }
};

namespace StandIn {

/// Leaves new numbers unset, as SetNumUninitialized does.
template <typename T>
struct TLazyAllocator : std::allocator<T> {
  template <typename U>
  void construct(U* Place) {
    new (Place) U;
  }
};

}  // namespace StandIn

template <typename T, typename Size = int32>
class TArray {
 public:
  TArray() = default;
  TArray(std::initializer_list<T> List) : Items(List.begin(), List.end()) {}
  TArray(const T* First, Size Count) : Items(First, First + Count) {}

  Size Num() const { return static_cast<Size>(Items.size()); }
  bool IsEmpty() const { return Items.empty(); }
  bool IsValidIndex(Size Index) const { return Index >= 0 && Index < Num(); }
  T* GetData() { return reinterpret_cast<T*>(Items.data()); }
  const T* GetData() const { return reinterpret_cast<const T*>(Items.data()); }
  T& operator[](Size Index) { return check(IsValidIndex(Index)), GetData()[Index]; }
  const T& operator[](Size Index) const { return check(IsValidIndex(Index)), GetData()[Index]; }
  T& Last() { return (*this)[Num() - 1]; }
  bool Contains(const T& Item) const { return std::find(begin(), end(), Item) != end(); }
  bool operator==(const TArray& Other) const { return std::equal(begin(), end(), Other.begin(), Other.end()); }

  Size Add(T Item) { return Items.push_back(std::move(Item)), Num() - 1; }
  void AddUnique(const T& Item) { Contains(Item) ? void() : Items.push_back(Item); }
  void Append(const TArray& Other) { Items.insert(Items.end(), Other.begin(), Other.end()); }
  void Init(const T& Item, Size Count) { Items.assign(Count, Item); }
  void SetNum(Size Count) { Items.resize(Count, T()); }
  void SetNumUninitialized(Size Count) { Items.resize(Count); }
  void Remove(const T& Item) { std::erase(Items, Item); }
  void RemoveAt(Size Index) { check(IsValidIndex(Index)), Items.erase(Items.begin() + Index); }
  /// As the engine's, it hands the predicate the objects that an array of pointers points to.
  template <typename Less>
  void Sort(Less IsLess) {
    std::sort(begin(), end(), [&](const T& A, const T& B) {
      if constexpr (std::is_pointer_v<T>)
        return IsLess(*A, *B);
      else
        return IsLess(A, B);
    });
  }
  void Reset() { Items.clear(); }
  void Empty() { Items.clear(); }

  T* begin() { return GetData(); }
  T* end() { return GetData() + Num(); }
  const T* begin() const { return GetData(); }
  const T* end() const { return GetData() + Num(); }

 private:
  using FItem = std::conditional_t<std::is_same_v<T, bool>, uint8, T>;
  std::vector<FItem, StandIn::TLazyAllocator<FItem>> Items;
};

template <typename T>
using TArray64 = TArray<T, int64>;
