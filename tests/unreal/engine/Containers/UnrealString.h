#pragma once

// Evidence: SocketIOClient-Unreal, ue-mcp (the conversions), UnrealRoboticsLab (AppendChars),
// UEGitPlugin (FText).

#include <string>

#include "Containers/Array.h"

namespace StandIn {
std::string Narrow(std::basic_string_view<TCHAR> Text);
std::basic_string<TCHAR> Widen(std::string_view Text);
std::basic_string<TCHAR> Format(const TCHAR* Pattern, ...);
}  // namespace StandIn

class FString {
 public:
  FString() = default;
  FString(const TCHAR* In) : Text(In) {}

  template <std::size_t N, typename... Arguments>
  static FString Printf(const TCHAR (&Pattern)[N], Arguments... Values) {
    static_assert((std::is_scalar_v<Arguments> && ...), "Pass a string as *String.");
    return StandIn::Format(Pattern, Values...).c_str();
  }
  static FString FromInt(int32 Value) { return Printf(TEXT("%d"), Value); }

  const TCHAR* operator*() const { return Text.c_str(); }
  int32 Len() const { return static_cast<int32>(Text.size()); }
  bool IsEmpty() const { return Text.empty(); }
  void Empty() { Text.clear(); }
  FString ToLower() const;
  int32 ParseIntoArray(TArray<FString>& Out, const TCHAR* Separator) const {
    const std::basic_string_view<TCHAR> Cut(Separator);
    Out.Reset();
    for (std::size_t Start = 0, End = 0; Start < Text.size(); Start = End + Cut.size()) {
      End = std::min(Text.find(Cut, Start), Text.size());
      if (End > Start) Out.Add(Text.substr(Start, End - Start).c_str());
    }
    return Out.Num();
  }
  int32 ParseIntoArrayWS(TArray<FString>& Out) const { return ParseIntoArray(Out, TEXT(" ")); }
  void AppendChars(const TCHAR* In, int32 Count) { Text.append(In, Count); }
  FString& operator+=(const FString& Other) { return Text += Other.Text, *this; }
  friend FString operator+(FString Left, const FString& Right) { return Left += Right; }
  friend FString operator/(const FString& Left, const FString& Right) {
    return Left.IsEmpty() || Left.Text.ends_with(TEXT('/')) ? Left + Right : Left + TEXT("/") + Right;
  }

  // These ignore case, as the engine's do.
  bool operator==(const FString& Other) const { return ToLower().Text == Other.ToLower().Text; }
  bool operator<(const FString& Other) const { return ToLower().Text < Other.ToLower().Text; }
  bool StartsWith(const FString& Part) const { return ToLower().Text.starts_with(Part.ToLower().Text); }
  bool Contains(const FString& Part) const { return ToLower().Text.find(Part.ToLower().Text) != Text.npos; }

 private:
  std::basic_string<TCHAR> Text;
};

enum EName { NAME_None };

class FName {
 public:
  FName(EName = NAME_None) {}
  FName(const TCHAR* In) : Text(*In ? In : TEXT("None")) { check(Text.Len() < 1024); }
  FName(const ANSICHAR* In) : FName(StandIn::Widen(In).c_str()) {}
  FString ToString() const { return Text; }
  bool IsNone() const { return *this == FName(); }
  bool operator==(const FName& Other) const = default;

 private:
  FString Text = TEXT("None");
};
enum { NAME_SIZE = 1024 };

class FText {
 public:
  static FText FromString(const FString& In) {
    FText Result;
    Result.Text = In;
    return Result;
  }
  const FString& ToString() const { return Text; }

 private:
  FString Text;
};
#define LOCTEXT(Key, Literal) (static_cast<void>(LOCTEXT_NAMESPACE), FText::FromString(TEXT(Literal)))

class FTCHARToUTF8 {
 public:
  explicit FTCHARToUTF8(const TCHAR* In) : Text(StandIn::Narrow(In)) {}
  const ANSICHAR* Get() const { return Text.c_str(); }
  int32 Length() const { return static_cast<int32>(Text.size()); }

 private:
  std::string Text;
};

class FUTF8ToTCHAR {
 public:
  FUTF8ToTCHAR(const ANSICHAR* In, int32 Count) : Text(StandIn::Widen({In, static_cast<std::size_t>(Count)})) {}
  const TCHAR* Get() const { return Text.c_str(); }
  int32 Length() const { return static_cast<int32>(Text.size()); }

 private:
  std::basic_string<TCHAR> Text;
};
