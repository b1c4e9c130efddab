#pragma once

// Makes the reflection of a function or an event, with the flags that the engine's header tool gives to parameters.

#include <tuple>

#include "UObject/StructOnScope.h"

namespace StandIn {

template <typename T>
FProperty* Describe();
void AddProperty(UStruct& Owner, FProperty* Property, const char* Name, std::size_t Offset, uint64 Flags);

template <typename T>
void AddParameter(UFunction& Function, const char* Name, uint64 Flags = 0) {
  static_assert(sizeof(T) <= FStructOnScope::StandInSlot);
  if (std::is_reference_v<T>) Flags |= CPF_OutParm;
  if (std::is_const_v<std::remove_reference_t<T>>) Flags |= CPF_ConstParm | CPF_ReferenceParm;
  const std::size_t Offset = Function.StandInProperties.size() * FStructOnScope::StandInSlot;
  AddProperty(Function, Describe<std::decay_t<T>>(), Name, Offset, Flags | CPF_Parm);
}

template <typename T>
std::decay_t<T>& ParameterAt(void* Parameters, std::size_t Index) {
  return *reinterpret_cast<std::decay_t<T>*>(static_cast<uint8*>(Parameters) + Index * FStructOnScope::StandInSlot);
}

/// Gives the class a function, whose body takes the object first. Its subclasses find it too.
template <typename Result, typename Self, typename... Arguments>
void AddFunction(UClass* Class, const TCHAR* Name, uint32 Flags, std::vector<const char*> Names,
                 Result (*Body)(Self*, Arguments...)) {
  auto* Function = new UFunction;
  Function->StandInSetName(Name);
  Function->StandInFlags = Flags;
  (AddParameter<Arguments>(*Function, Names[Function->StandInProperties.size()]), ...);
  if constexpr (!std::is_void_v<Result>) AddParameter<Result>(*Function, "ReturnValue", CPF_OutParm | CPF_ReturnParm);
  Function->StandInRun = [Body](UObject* Object, [[maybe_unused]] void* Parameters) {
    const auto Run = [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return Body(static_cast<Self*>(Object), ParameterAt<Arguments>(Parameters, Index)...);
    };
    if constexpr (std::is_void_v<Result>) {
      Run(std::index_sequence_for<Arguments...>());
    } else {
      ParameterAt<Result>(Parameters, sizeof...(Arguments)) = Run(std::index_sequence_for<Arguments...>());
    }
  };
  Class->StandInFunctions.push_back(Function);
}

template <typename... Arguments>
FProperty* NewEventProperty(TDynamicEvent<Arguments...>*) {
  auto* Property = new FMulticastDelegateProperty;
  UFunction* Signature = Property->SignatureFunction = new UFunction;
  (AddParameter<Arguments>(*Signature, "Argument"), ...);
  Property->StandInAdd = [Signature](void* Event, TWeakObjectPtr<UObject> Listener) {
    return static_cast<TDynamicEvent<Arguments...>*>(Event)->StandInListen([=](Arguments... Values) {
      FStructOnScope Scope(Signature);
      [[maybe_unused]] std::size_t Index = 0;
      ((ParameterAt<Arguments>(Scope.GetStructMemory(), Index++) = Values), ...);
      if (Listener.IsValid()) Listener->ProcessEvent(nullptr, Scope.GetStructMemory());
    });
  };
  Property->StandInRemove = [](void* Event, FDelegateHandle Handle) {
    static_cast<TDynamicEvent<Arguments...>*>(Event)->StandInRemove(Handle);
  };
  return Property;
}

}  // namespace StandIn
