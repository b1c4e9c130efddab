#pragma once

// Evidence: SocketIOClient-Unreal, Llama-Unreal.

#include <functional>
#include <memory>

template <typename T>
class TSharedPtr {
 public:
  TSharedPtr(std::nullptr_t = nullptr) {}
  template <typename U>
  TSharedPtr(const TSharedPtr<U>& Other) : StandInPointer(Other.StandInPointer) {}
  bool IsValid() const { return Get() != nullptr; }
  explicit operator bool() const { return IsValid(); }
  T* Get() const { return StandInPointer.get(); }
  T* operator->() const { return Get(); }
  T& operator*() const { return *Get(); }
  void Reset() { StandInPointer.reset(); }

  std::shared_ptr<T> StandInPointer;
};

template <typename T>
class TWeakPtr {
 public:
  void operator=(const TSharedPtr<T>& Other) { Pointer = Other.StandInPointer; }
  TSharedPtr<T> Pin() const {
    TSharedPtr<T> Pinned;
    Pinned.StandInPointer = Pointer.lock();
    return Pinned;
  }
  void Reset() { Pointer.reset(); }

 private:
  std::weak_ptr<T> Pointer;
};

/// Has no IsValid, Reset or test for null.
template <typename T>
class TSharedRef {
 public:
  explicit TSharedRef(std::shared_ptr<T> In) { Pointer.StandInPointer = std::move(In); }
  template <typename U>
  operator TSharedPtr<U>() const {
    return Pointer;
  }
  T* operator->() const { return Pointer.Get(); }
  T& operator*() const { return *Pointer; }

 private:
  TSharedPtr<T> Pointer;
};

template <typename T, typename... Arguments>
TSharedRef<T> MakeShared(Arguments&&... Values) {
  return TSharedRef<T>(std::make_shared<T>(std::forward<Arguments>(Values)...));
}

template <typename Signature>
using TFunction = std::function<Signature>;
template <typename Signature>
using TFunctionRef = std::function<Signature>;
