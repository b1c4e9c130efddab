#pragma once

#include "Core/Json/Json.h"
#include "CoreMinimal.h"

class FProperty;
class UStruct;

// Reflected values as JSON. `Value` is the address of the value itself, not of its owner.
// TensorFlowPropertyToJson.cpp reads them, and TensorFlowPropertyFromJson.cpp writes them.
namespace TensorFlow {

/// Delegates have no JSON: alone they are null, and in a struct they are left out. Nor have objects, unless
/// `bWithObjects` makes them the references that a script's scene uses.
tfue::Json PropertyToJson(const FProperty* Property, const void* Value, bool bWithObjects = false);
tfue::Json StructToJson(const UStruct* Struct, const void* Value, bool bWithObjects = false);

/// A missing field leaves its member as it is. Null is refused, because it may be a script's NaN. A failure names the
/// field and changes nothing.
tfue::Status JsonToProperty(const tfue::Json& Json, const FProperty* Property, void* Value, bool bWithObjects = false);
tfue::Status JsonToStruct(const tfue::Json& Json, const UStruct* Struct, void* Value);

}  // namespace TensorFlow
