#include "Json/TensorFlowPropertyJson.h"

#include "Core/Json/JsonFields.h"
#include "Json/TensorFlowNumberField.h"
#include "Scene/TensorFlowObjectIds.h"
#include "TensorFlowCoreTypes.h"
#include "UObject/Class.h"
#include "UObject/TextProperty.h"
#include "UObject/UnrealType.h"

namespace TensorFlow {
namespace {

using EJsonKind = tfue::Json::Kind;

/// A value of a property's type that belongs to no object.
struct FScratchValue {
  explicit FScratchValue(const FProperty* InProperty)
      : Property(InProperty), Value(InProperty->AllocateAndInitializeValue()) {}
  FScratchValue(const FScratchValue&) = delete;
  ~FScratchValue() { Property->DestroyAndFreeValue(Value); }

  const FProperty* Property;
  void* Value;
};

/// Where a value goes. With no address it is only checked, so that a failure can leave everything unchanged.
struct FJsonTarget {
  FJsonTarget Step(const std::string& Name, void* Inner) const { return {Inner, bWithObjects, Name, this}; }

  tfue::Failure Refuse(const tfue::Json& Json, const std::string& Wanted) const {
    std::string Path = Key;
    for (const FJsonTarget* Up = Parent; Up && !Up->Key.empty(); Up = Up->Parent) Path = Up->Key + "." + Path;
    const UObject* Object = bWithObjects ? ObjectOfId(tfue::referencedObject(Json)) : nullptr;
    const char* Hint = Json.kind == EJsonKind::Null ? " A script's NaN, infinity and None arrive as null." : "";
    return {(Path.empty() ? "The value" : "\"" + Path + "\"") + " must be " + Wanted + ", not " +
            (Object ? ToUtf8(Object->GetName()) : tfue::describe(Json)) + "." + Hint};
  }

  void* Address = nullptr;
  bool bWithObjects = false;
  std::string Key;
  const FJsonTarget* Parent = nullptr;
};

tfue::Status FillValue(const tfue::Json& Json, const FProperty* Property, const FJsonTarget& Target);

tfue::Status FillEnum(const tfue::Json& Json, const FNumberField& Field, const FJsonTarget& Target) {
  const FString Given = FromUtf8(Json.text);
  std::string Names;
  for (int32 Index = 0; Index < Field.NumEntries(); ++Index) {
    const FString Name = Field.Enum->GetAuthoredNameStringByIndex(Index);
    const int64 Number = Field.Enum->GetValueByIndex(Index);
    const bool bIsNamed = Given == Name || Given == Field.Enum->GetNameStringByIndex(Index);  // Ignores case.
    if (Json.kind == EJsonKind::String ? bIsNamed : Json.toInteger() == Number) {
      if (Target.Address) Field.Number->SetIntPropertyValue(Target.Address, Number);
      return tfue::Done{};
    }
    Names += (Index > 0 ? ", " : "") + ToUtf8(Name);
  }
  return Target.Refuse(Json, "one of " + Names);
}

tfue::Status FillNumber(const tfue::Json& Json, const FNumericProperty* Property, const FJsonTarget& Target) {
  if (Property->IsFloatingPoint()) {
    const std::optional<double> Number = Json.toNumber();
    if (!Number) return Target.Refuse(Json, "a number");
    if (CastField<FFloatProperty>(Property) && !Json.toFloat()) {
      return Target.Refuse(Json, "a number that fits in 32 bits");
    }
    if (Target.Address) Property->SetFloatingPointPropertyValue(Target.Address, *Number);
    return tfue::Done{};
  }
  const std::optional<std::int64_t> Whole = Json.toInteger();
  if (!Whole) return Target.Refuse(Json, "a whole number");
  // Writing and reading back finds the range of any integer type.
  const int64 Number = *Whole;
  int64 Trial = 0;
  Property->SetIntPropertyValue(&Trial, Number);
  if (Property->GetSignedIntPropertyValue(&Trial) != Number) return Target.Refuse(Json, "a number that fits its type");
  if (Target.Address) Property->SetIntPropertyValue(Target.Address, Number);
  return tfue::Done{};
}

/// Fills the elements at the addresses that `At` gives.
template <typename Locator>
tfue::Status FillElements(const tfue::Json& Json, const FProperty* Element, const FJsonTarget& Target, Locator At) {
  if (Json.kind != EJsonKind::Array) return Target.Refuse(Json, "an array");
  for (std::size_t Index = 0; Index < Json.items.size(); ++Index) {
    void* Address = Target.Address ? At(static_cast<int32>(Index)) : nullptr;
    const tfue::Status Filled = FillValue(Json.items[Index], Element, Target.Step(std::to_string(Index), Address));
    if (!Filled) return Filled;
  }
  return tfue::Done{};
}

tfue::Status FillArray(const tfue::Json& Json, const FArrayProperty* Array, const FJsonTarget& Target) {
  if (Json.kind == EJsonKind::String && CastField<FByteProperty>(Array->Inner)) {
    const auto Bytes = tfue::decodeBase64(Json.text);
    if (!Bytes) return Target.Refuse(Json, "an array or base64");
    if (Target.Address) *static_cast<TArray<uint8>*>(Target.Address) = ToArray(*Bytes);
    return tfue::Done{};
  }
  if (Target.Address) FScriptArrayHelper(Array, Target.Address).Resize(static_cast<int32>(Json.items.size()));
  return FillElements(Json, Array->Inner, Target,
                      [&](int32 Index) { return FScriptArrayHelper(Array, Target.Address).GetRawPtr(Index); });
}

tfue::Status FillSet(const tfue::Json& Json, const FSetProperty* Set, const FJsonTarget& Target) {
  if (!Target.Address) return FillElements(Json, Set->ElementProp, Target, [](int32) { return nullptr; });
  FScriptSetHelper Items(Set, Target.Address);
  Items.EmptyElements();
  for (const tfue::Json& Item : Json.items) {
    const FScratchValue Element(Set->ElementProp);
    if (FillValue(Item, Set->ElementProp, {Element.Value, Target.bWithObjects})) Items.AddElement(Element.Value);
  }
  return tfue::Done{};
}

tfue::Status FillMap(const tfue::Json& Json, const FMapProperty* Map, const FJsonTarget& Target) {
  if (Json.kind != EJsonKind::Object) return Target.Refuse(Json, "an object");
  if (Target.Address) FScriptMapHelper(Map, Target.Address).EmptyValues();
  for (std::size_t Index = 0; Index < Json.items.size(); ++Index) {
    const std::string& Name = Json.keys[Index];
    const FScratchValue Key(Map->KeyProp), Value(Map->ValueProp);
    // A key that is no string, such as a number, is written as JSON inside one.
    tfue::Status Filled = FillValue(tfue::Json::string(Name), Map->KeyProp, Target.Step(Name, Key.Value));
    if (!Filled) {
      const tfue::Result<tfue::Json> Parsed = tfue::parseJson(Name);
      if (!Parsed || !JsonToProperty(*Parsed, Map->KeyProp, Key.Value, false)) return Filled;
    }
    Filled = FillValue(Json.items[Index], Map->ValueProp, Target.Step(Name, Target.Address ? Value.Value : nullptr));
    if (!Filled) return Filled;
    if (Target.Address) FScriptMapHelper(Map, Target.Address).AddPair(Key.Value, Value.Value);
  }
  return tfue::Done{};
}

tfue::Status FillMember(const tfue::Json& Json, const FProperty* Member, const FJsonTarget& Owner) {
  const auto At = [&](int32 Index) { return Member->ContainerPtrToValuePtr<void>(Owner.Address, Index); };
  const FJsonTarget Target =
      Owner.Step(tfue::keyOfMember(ToUtf8(Member->GetAuthoredName())), Owner.Address ? At(0) : nullptr);
  if (Member->ArrayDim == 1) return FillValue(Json, Member, Target);
  if (Json.items.size() > static_cast<std::size_t>(Member->ArrayDim)) {
    return Target.Refuse(Json, "at most " + std::to_string(Member->ArrayDim) + " values");
  }
  return FillElements(Json, Member, Target, At);
}

tfue::Status FillStruct(const tfue::Json& Json, const UStruct* Struct, const FJsonTarget& Target) {
  if (Json.kind == EJsonKind::Array && Json.items.size() == 3 && Target.bWithObjects &&
      Struct->GetName() == TEXT("Vector")) {
    return FillStruct({EJsonKind::Object, {}, Json.items, {"x", "y", "z"}}, Struct, Target);
  }
  if (Json.kind != EJsonKind::Object || tfue::referencedObject(Json) != 0) return Target.Refuse(Json, "an object");
  std::vector<bool> IsUsed(Json.items.size());
  for (TFieldIterator<FProperty> Member(Struct); Member; ++Member) {
    const tfue::Json* Field = tfue::findField(Json, ToUtf8(Member->GetAuthoredName()));
    if (!Field) Field = tfue::findField(Json, ToUtf8(Member->GetName()));
    if (!Field) continue;
    IsUsed[static_cast<std::size_t>(Field - Json.items.data())] = true;
    if (const tfue::Status Filled = FillMember(*Field, *Member, Target); !Filled) return Filled;
  }
  // A script means each field that it gives, where a node may pick from a larger object.
  for (std::size_t Index = 0; Target.bWithObjects && Index < IsUsed.size(); ++Index) {
    if (!IsUsed[Index]) {
      return tfue::Failure{ToUtf8(Struct->GetName()) + " has no field named " + Json.keys[Index] + "."};
    }
  }
  return tfue::Done{};
}

tfue::Status FillObject(const tfue::Json& Json, const FObjectPropertyBase* Property, const FJsonTarget& Target) {
  UObject* Object = ObjectOfId(tfue::referencedObject(Json));
  if (Json.kind != EJsonKind::Null && !(Object && Object->GetClass()->IsChildOf(Property->PropertyClass))) {
    return Target.Refuse(Json, "of the class " + ToUtf8(Property->PropertyClass->GetName()));
  }
  const FClassProperty* OfClass = CastField<FClassProperty>(Property);
  if (OfClass && Object && !Cast<UClass>(Object)->IsChildOf(OfClass->MetaClass)) {
    return Target.Refuse(Json, "a subclass of " + ToUtf8(OfClass->MetaClass->GetName()));
  }
  if (Target.Address) Property->SetObjectPropertyValue(Target.Address, Object);
  return tfue::Done{};
}

tfue::Status FillText(const tfue::Json& Json, const FProperty* Property, const FJsonTarget& Target) {
  const auto* String = CastField<FStrProperty>(Property);
  const auto* Name = CastField<FNameProperty>(Property);
  const auto* Text = CastField<FTextProperty>(Property);
  if (!String && !Name && !Text) {
    if (Json.kind == EJsonKind::Null) return tfue::Done{};  // What PropertyToJson writes for such a type.
    return Target.Refuse(Json, "left out, since JSON cannot set its type");
  }
  // A number or a boolean loses nothing as text.
  const bool bIsText = Json.kind == EJsonKind::String || Json.kind == EJsonKind::Number || Json.kind == EJsonKind::Bool;
  if (!bIsText) return Target.Refuse(Json, "a string");
  const FString Given = FromUtf8(Json.text);
  if (Name && Given.Len() >= NAME_SIZE) return Target.Refuse(Json, "short enough for a name");
  if (!Target.Address) return tfue::Done{};
  if (String) String->SetPropertyValue(Target.Address, Given);
  if (Name) Name->SetPropertyValue(Target.Address, FName(*Given));
  if (Text) Text->SetPropertyValue(Target.Address, FText::FromString(Given));
  return tfue::Done{};
}

tfue::Status FillValue(const tfue::Json& Json, const FProperty* Property, const FJsonTarget& Target) {
  if (const FNumberField Field(Property); Field.Number) {
    return Field.Enum ? FillEnum(Json, Field, Target) : FillNumber(Json, Field.Number, Target);
  }
  if (const auto* Bool = CastField<FBoolProperty>(Property)) {
    const std::optional<bool> Truth = Json.toBool();
    if (!Truth) return Target.Refuse(Json, "true or false");
    if (Target.Address) Bool->SetPropertyValue(Target.Address, *Truth);
    return tfue::Done{};
  }
  if (const auto* Struct = CastField<FStructProperty>(Property)) return FillStruct(Json, Struct->Struct, Target);
  if (const auto* Array = CastField<FArrayProperty>(Property)) return FillArray(Json, Array, Target);
  if (const auto* Set = CastField<FSetProperty>(Property)) return FillSet(Json, Set, Target);
  if (const auto* Map = CastField<FMapProperty>(Property)) return FillMap(Json, Map, Target);
  const auto* Object = CastField<FObjectPropertyBase>(Property);
  return Object && Target.bWithObjects ? FillObject(Json, Object, Target) : FillText(Json, Property, Target);
}

}  // namespace

tfue::Status JsonToProperty(const tfue::Json& Json, const FProperty* Property, void* Value, bool bWithObjects) {
  const tfue::Status Fits = FillValue(Json, Property, {nullptr, bWithObjects});
  return Fits ? FillValue(Json, Property, {Value, bWithObjects}) : Fits;
}

tfue::Status JsonToStruct(const tfue::Json& Json, const UStruct* Struct, void* Value) {
  const tfue::Status Fits = FillStruct(Json, Struct, {});
  return Fits ? FillStruct(Json, Struct, {Value}) : Fits;
}

}  // namespace TensorFlow
