#pragma once

#include "Core/Json/Json.h"
#include "CoreMinimal.h"

class FProperty;
class UStruct;

// Reflected values as JSON. `Value` is the address of the value itself, not of its owner.
namespace TensorFlow {

/// Objects and delegates have no JSON: alone they are null, and in a struct they are left out.
tfue::Json PropertyToJson(const FProperty* Property, const void* Value);
tfue::Json StructToJson(const UStruct* Struct, const void* Value);

/// A missing field leaves its member as it is. Null is refused, because it may be a script's NaN. A failure names the
/// field and changes nothing.
tfue::Status JsonToProperty(const tfue::Json& Json, const FProperty* Property, void* Value);
tfue::Status JsonToStruct(const tfue::Json& Json, const UStruct* Struct, void* Value);

}  // namespace TensorFlow
