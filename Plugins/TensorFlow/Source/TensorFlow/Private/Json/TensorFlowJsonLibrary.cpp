#include "TensorFlowJsonLibrary.h"

#include "Core/Json/JsonFields.h"
#include "Json/TensorFlowPropertyJson.h"
#include "Json/TensorFlowWildcardStruct.h"
#include "TensorFlowCoreTypes.h"
#include "UObject/Class.h"
#include "UObject/Stack.h"
#include "UObject/UnrealType.h"

namespace TensorFlow {
namespace {

/// A missing field is a question with the answer no, so only text that is not JSON is logged.
template <typename T, typename Reader>
bool GetJsonField(const FString& Json, const FString& Path, T& Value, Reader Read) {
  Value = T();
  const tfue::Result<tfue::Json> Root = tfue::parseJson(ToUtf8(Json));
  if (Json.IsEmpty() || !Succeeded(Root, TEXT("Get Json"))) return false;
  const tfue::Result<const tfue::Json*> Field = tfue::findPath(*Root, ToUtf8(Path));
  if (Field && Read(**Field)) return true;
  Value = T();
  return false;
}

FString SetJsonField(const FString& Json, const FString& Path, tfue::Result<tfue::Json> Value) {
  const TCHAR* Node = TEXT("Set Json");
  tfue::Result<tfue::Json> Root = tfue::parseJson(Json.IsEmpty() ? "null" : ToUtf8(Json));
  const bool bIsSet = Succeeded(Root, Node) && Succeeded(Value, Node) &&
                      Succeeded(tfue::setPath(*Root, ToUtf8(Path), std::move(*Value)), Node);
  return bIsSet ? FromUtf8(tfue::writeJson(*Root)) : Json;
}

}  // namespace
}  // namespace TensorFlow

DEFINE_FUNCTION(UTensorFlowJsonLibrary::execStructToJson) {
  const TensorFlow::FWildcardStruct Pin = TensorFlow::StepOverStruct(Stack);
  P_FINISH;
  P_NATIVE_BEGIN;
  *static_cast<FString*>(RESULT_PARAM) = WriteStruct(Pin.Struct, Pin.Value);
  P_NATIVE_END;
}

DEFINE_FUNCTION(UTensorFlowJsonLibrary::execJsonToStruct) {
  FString Json;
  Stack.StepCompiledIn<FStrProperty>(&Json);
  const TensorFlow::FWildcardStruct Pin = TensorFlow::StepOverStruct(Stack);
  P_FINISH;
  P_NATIVE_BEGIN;
  *static_cast<bool*>(RESULT_PARAM) = ReadStruct(Json, Pin.Struct, Pin.Value);
  P_NATIVE_END;
}

FString UTensorFlowJsonLibrary::WriteStruct(const UScriptStruct* Struct, const void* Value) {
  if (!TensorFlow::Succeeded(TensorFlow::RequireStruct(Struct, Value), TEXT("Struct To Json"))) return FString();
  return TensorFlow::FromUtf8(tfue::writeJson(TensorFlow::StructToJson(Struct, Value)));
}

bool UTensorFlowJsonLibrary::ReadStruct(const FString& Json, const UScriptStruct* Struct, void* Value) {
  using namespace TensorFlow;
  const TCHAR* Node = TEXT("Json To Struct");
  const tfue::Result<tfue::Json> Root = tfue::parseJson(ToUtf8(Json));
  return Succeeded(RequireStruct(Struct, Value), Node) && Succeeded(Root, Node) &&
         Succeeded(TensorFlow::JsonToStruct(*Root, Struct, Value), Node);
}

bool UTensorFlowJsonLibrary::GetJsonNumber(const FString& Json, const FString& Path, double& Value) {
  return TensorFlow::GetJsonField(Json, Path, Value, [&](const tfue::Json& Field) {
    const std::optional<double> Number = Field.toNumber();
    Value = Number.value_or(0);
    return Number.has_value();
  });
}

bool UTensorFlowJsonLibrary::GetJsonInteger(const FString& Json, const FString& Path, int32& Value) {
  return TensorFlow::GetJsonField(Json, Path, Value, [&](const tfue::Json& Field) {
    Value = static_cast<int32>(Field.toInteger().value_or(0));
    return Field.toInteger() == Value;  // Not if it has too many bits.
  });
}

bool UTensorFlowJsonLibrary::GetJsonBool(const FString& Json, const FString& Path, bool& Value) {
  return TensorFlow::GetJsonField(Json, Path, Value, [&](const tfue::Json& Field) {
    Value = Field.toBool().value_or(false);
    return Field.toBool().has_value();
  });
}

bool UTensorFlowJsonLibrary::GetJsonString(const FString& Json, const FString& Path, FString& Value) {
  return TensorFlow::GetJsonField(Json, Path, Value, [&](const tfue::Json& Field) {
    Value = TensorFlow::FromUtf8(Field.toText());
    return Field.kind != tfue::Json::Kind::Null;
  });
}

bool UTensorFlowJsonLibrary::GetJsonFloatArray(const FString& Json, const FString& Path, TArray<float>& Values) {
  return TensorFlow::GetJsonField(Json, Path, Values, [&](const tfue::Json& Field) {
    const std::optional<std::vector<float>> Floats = Field.toFloats();
    if (Floats) Values = TensorFlow::ToArray(*Floats);
    return Floats.has_value();
  });
}

bool UTensorFlowJsonLibrary::GetJsonStringArray(const FString& Json, const FString& Path, TArray<FString>& Values) {
  return TensorFlow::GetJsonField(Json, Path, Values, [&](const tfue::Json& Field) {
    for (const tfue::Json& Item : Field.items) {
      if (Item.kind == tfue::Json::Kind::Null) return false;
      Values.Add(TensorFlow::FromUtf8(Item.toText()));
    }
    return Field.kind == tfue::Json::Kind::Array;
  });
}

bool UTensorFlowJsonLibrary::GetJsonKeys(const FString& Json, const FString& Path, TArray<FString>& Keys) {
  return TensorFlow::GetJsonField(Json, Path, Keys, [&](const tfue::Json& Field) {
    for (const std::string& Key : Field.keys) Keys.Add(TensorFlow::FromUtf8(Key));
    return Field.kind == tfue::Json::Kind::Object;
  });
}

FString UTensorFlowJsonLibrary::SetJsonNumber(const FString& Json, const FString& Path, double Value) {
  return TensorFlow::SetJsonField(Json, Path, tfue::Json::number(Value));
}

FString UTensorFlowJsonLibrary::SetJsonInteger(const FString& Json, const FString& Path, int64 Value) {
  return TensorFlow::SetJsonField(Json, Path, tfue::Json::integer(Value));
}

FString UTensorFlowJsonLibrary::SetJsonBool(const FString& Json, const FString& Path, bool Value) {
  return TensorFlow::SetJsonField(Json, Path, tfue::Json::boolean(Value));
}

FString UTensorFlowJsonLibrary::SetJsonString(const FString& Json, const FString& Path, const FString& Value) {
  return TensorFlow::SetJsonField(Json, Path, tfue::Json::string(TensorFlow::ToUtf8(Value)));
}

FString UTensorFlowJsonLibrary::SetJsonFloatArray(const FString& Json, const FString& Path,
                                                  const TArray<float>& Values) {
  tfue::Json Array{tfue::Json::Kind::Array};
  for (const float Value : Values) Array.items.push_back(tfue::Json::number(Value));
  return TensorFlow::SetJsonField(Json, Path, std::move(Array));
}

FString UTensorFlowJsonLibrary::SetJsonValue(const FString& Json, const FString& Path, const FString& ValueJson) {
  return TensorFlow::SetJsonField(Json, Path, tfue::parseJson(TensorFlow::ToUtf8(ValueJson)));
}
