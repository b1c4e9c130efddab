#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "Core/Values/Result.h"
#include "CoreMinimal.h"
#include "TensorFlowModule.h"

// Between the engine's types and the core's.
namespace TensorFlow {

inline std::string ToUtf8(const FString& Text) {
  const FTCHARToUTF8 Utf8(*Text);
  return std::string(Utf8.Get(), static_cast<std::size_t>(Utf8.Length()));
}

inline std::vector<std::string> ToUtf8(const TArray<FString>& Texts) {
  std::vector<std::string> Result;
  for (const FString& Text : Texts) Result.push_back(ToUtf8(Text));
  return Result;
}

inline FString FromUtf8(std::string_view Utf8) {
  if (Utf8.empty()) return FString();
  const FUTF8ToTCHAR Text(Utf8.data(), static_cast<int32>(Utf8.size()));
  FString Result;
  Result.AppendChars(Text.Get(), Text.Length());
  return Result;
}

template <typename T>
std::span<const T> ToSpan(const TArray<T>& Items) {
  return {Items.GetData(), static_cast<std::size_t>(Items.Num())};
}

template <typename T>
std::span<T> ToWritableSpan(TArray<T>& Items) {
  return {Items.GetData(), static_cast<std::size_t>(Items.Num())};
}

/// Copies a vector or a span.
template <typename Range>
TArray<typename Range::value_type> ToArray(const Range& Items) {
  return TArray<typename Range::value_type>(Items.data(), static_cast<int32>(Items.size()));
}

/// Logs a failure under the name of the node that met it. Returns whether there is a value.
template <typename T>
bool Succeeded(const tfue::Result<T>& Result, const TCHAR* Node) {
  if (!Result) {
    UE_LOG(LogTensorFlow, Error, TEXT("%s: %s"), Node, *FromUtf8(Result.failure().message));
  }
  return static_cast<bool>(Result);
}

}  // namespace TensorFlow
