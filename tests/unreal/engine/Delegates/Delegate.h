#pragma once

// Evidence: cesium-unreal (dynamic delegates), Tempo and Unreal_mcp (native ones).

#include <functional>
#include <memory>
#include <vector>

struct FDelegateHandle {
  int StandInNumber = 0;
};

template <typename Signature>
struct TDelegate {
  static TDelegate CreateLambda(std::function<Signature> Function) { return {std::move(Function)}; }
  template <typename T, typename Result, typename... Arguments>
  static TDelegate CreateRaw(T* Object, Result (T::*Method)(Arguments...)) {
    return {[=](Arguments... Values) { return (Object->*Method)(Values...); }};
  }
  static TDelegate CreateUObject(auto* Object, auto Method) { return CreateRaw(Object, Method); }

  std::function<Signature> StandInFunction;
};

namespace StandIn {

template <typename... Arguments>
class TEvent {
 public:
  void Broadcast(Arguments... Values) const {
    if (!Handlers) return;
    const std::shared_ptr<const FHandlers> Current = Handlers;  // A handler may change the list.
    for (const auto& Handler : *Current) Handler.second(Values...);
  }
  /// How a test does what a Blueprint's event node does.
  FDelegateHandle StandInListen(std::function<void(Arguments...)> Handler) {
    Edit().emplace_back(++Count, std::move(Handler));
    return {Count};
  }
  void StandInRemove(FDelegateHandle Handle) {
    std::erase_if(Edit(), [&](const auto& Handler) { return Handler.first == Handle.StandInNumber; });
  }

 protected:
  using FHandlers = std::vector<std::pair<int, std::function<void(Arguments...)>>>;
  FHandlers& Edit() { return *(Handlers = std::make_shared<FHandlers>(Handlers ? *Handlers : FHandlers())); }

 private:
  std::shared_ptr<FHandlers> Handlers;
  int Count = 0;
};

template <typename... Arguments>
struct TNativeEvent : TEvent<Arguments...> {
  using FDelegate = TDelegate<void(Arguments...)>;
  FDelegateHandle AddLambda(std::function<void(Arguments...)> Handler) { return this->StandInListen(Handler); }
  template <typename T>
  FDelegateHandle AddRaw(T* Object, void (T::*Method)(Arguments...)) {
    return AddLambda(FDelegate::CreateRaw(Object, Method).StandInFunction);
  }
  FDelegateHandle AddUObject(auto* Object, auto Method) { return AddRaw(Object, Method); }
  void Remove(FDelegateHandle Handle) { this->StandInRemove(Handle); }
};

template <typename... Arguments>
struct TDynamicEvent : TEvent<Arguments...> {
  template <typename T>
  void AddUniqueDynamic(T* Object, void (T::*Method)(Arguments...)) {
    AddDynamic(Object, Method);
  }
  template <typename T>
  void AddDynamic(T* Object, void (T::*Method)(Arguments...)) {
    this->StandInListen([=, Life = Object->StandInLife](Arguments... Values) {
      if (*Life) (Object->*Method)(Values...);
    });
  }
};

}  // namespace StandIn

using FSimpleMulticastDelegate = StandIn::TNativeEvent<>;
#define DECLARE_MULTICAST_DELEGATE_OneParam(Name, A) using Name = StandIn::TNativeEvent<A>

#define STAND_IN_EVENT(Name, ...) \
  class Name : public StandIn::TDynamicEvent<__VA_ARGS__> {}
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE(Name) STAND_IN_EVENT(Name, )
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(Name, A, a) STAND_IN_EVENT(Name, A)
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(Name, A, a, B, b) STAND_IN_EVENT(Name, A, B)
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_ThreeParams(Name, A, a, B, b, C, c) STAND_IN_EVENT(Name, A, B, C)
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_FourParams(Name, A, a, B, b, C, c, D, d) STAND_IN_EVENT(Name, A, B, C, D)
