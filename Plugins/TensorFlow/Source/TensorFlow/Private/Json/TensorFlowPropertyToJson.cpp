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

/// Sets and maps have holes between their elements.
template <typename Helper, typename Visitor>
void VisitSparse(Helper& Items, Visitor Visit) {
  for (int32 Index = 0, Left = Items.Num(); Left > 0; ++Index) {
    if (!Items.IsValidIndex(Index)) continue;
    Visit(Index);
    --Left;
  }
}

tfue::Json NumberToJson(const FNumberField& Field, const void* Value) {
  if (Field.Number->IsFloatingPoint()) {
    const double Number = Field.Number->GetFloatingPointPropertyValue(Value);
    return CastField<FFloatProperty>(Field.Number) ? tfue::Json::number(static_cast<float>(Number))
                                                   : tfue::Json::number(Number);
  }
  const int64 Number = Field.Number->GetSignedIntPropertyValue(Value);
  for (int32 Index = 0; Index < Field.NumEntries(); ++Index) {
    if (Field.Enum->GetValueByIndex(Index) != Number) continue;
    return tfue::Json::string(ToUtf8(Field.Enum->GetAuthoredNameStringByIndex(Index)));
  }
  return tfue::Json::integer(Number);
}

/// Nothing for a type that has no JSON.
std::optional<tfue::Json> ValueToJson(const FProperty* Property, const void* Value, bool bWithObjects) {
  if (const FNumberField Field(Property); Field.Number) return NumberToJson(Field, Value);
  if (const auto* Bool = CastField<FBoolProperty>(Property)) return tfue::Json::boolean(Bool->GetPropertyValue(Value));
  if (const auto* String = CastField<FStrProperty>(Property)) {
    return tfue::Json::string(ToUtf8(String->GetPropertyValue(Value)));
  }
  if (const auto* Name = CastField<FNameProperty>(Property)) {
    return tfue::Json::string(ToUtf8(Name->GetPropertyValue(Value).ToString()));
  }
  if (const auto* Text = CastField<FTextProperty>(Property)) {
    return tfue::Json::string(ToUtf8(Text->GetPropertyValue(Value).ToString()));
  }
  if (const auto* Struct = CastField<FStructProperty>(Property)) {
    return StructToJson(Struct->Struct, Value, bWithObjects);
  }
  if (const auto* Object = CastField<FObjectPropertyBase>(Property); Object && bWithObjects) {
    return tfue::referenceTo(IdOfObject(Object->GetObjectPropertyValue(Value)));
  }

  tfue::Json Json{tfue::Json::Kind::Array};
  if (const auto* Array = CastField<FArrayProperty>(Property)) {
    FScriptArrayHelper Items(Array, Value);
    for (int32 Index = 0; Index < Items.Num(); ++Index) {
      Json.items.push_back(PropertyToJson(Array->Inner, Items.GetRawPtr(Index), bWithObjects));
    }
  } else if (const auto* Set = CastField<FSetProperty>(Property)) {
    FScriptSetHelper Items(Set, Value);
    VisitSparse(Items, [&](int32 Index) {
      Json.items.push_back(PropertyToJson(Set->ElementProp, Items.GetElementPtr(Index), bWithObjects));
    });
  } else if (const auto* Map = CastField<FMapProperty>(Property)) {
    Json.kind = tfue::Json::Kind::Object;
    FScriptMapHelper Pairs(Map, Value);
    VisitSparse(Pairs, [&](int32 Index) {
      Json.add(PropertyToJson(Map->KeyProp, Pairs.GetKeyPtr(Index), bWithObjects).toText(),
               PropertyToJson(Map->ValueProp, Pairs.GetValuePtr(Index), bWithObjects));
    });
  } else {
    return std::nullopt;
  }
  return Json;
}

}  // namespace

tfue::Json PropertyToJson(const FProperty* Property, const void* Value, bool bWithObjects) {
  return ValueToJson(Property, Value, bWithObjects).value_or(tfue::Json());
}

tfue::Json StructToJson(const UStruct* Struct, const void* Value, bool bWithObjects) {
  tfue::Json Json{tfue::Json::Kind::Object};
  for (TFieldIterator<FProperty> Member(Struct); Member; ++Member) {
    tfue::Json Values{tfue::Json::Kind::Array};
    for (int32 Index = 0; Index < Member->ArrayDim; ++Index) {
      std::optional<tfue::Json> Each =
          ValueToJson(*Member, Member->ContainerPtrToValuePtr<void>(Value, Index), bWithObjects);
      if (Each) Values.items.push_back(std::move(*Each));
    }
    if (Values.items.empty()) continue;
    Json.add(tfue::keyOfMember(ToUtf8(Member->GetAuthoredName())),
             std::move(Member->ArrayDim == 1 ? Values.items[0] : Values));
  }
  return Json;
}

}  // namespace TensorFlow
