#pragma once

#include "CoreMinimal.h"
#include "Kismet/BlueprintFunctionLibrary.h"
#include "TensorFlowJsonLibrary.generated.h"

/**
 * JSON for Blueprints, kept in plain strings. A path is keys and indices joined by dots, such as "scores.3"; the empty
 * path is the whole value. A getter returns false, with a zero or empty value, if nothing of its type is there.
 * A setter returns the JSON with the field added; start from an empty string.
 */
UCLASS()
class TENSORFLOW_API UTensorFlowJsonLibrary : public UBlueprintFunctionLibrary {
  GENERATED_BODY()

 public:
  /** Any struct as a JSON object. Keys start with a small letter. */
  UFUNCTION(BlueprintPure, CustomThunk, Category = "TensorFlow|JSON", meta = (CustomStructureParam = "AnyStruct"))
  static FString StructToJson(const int32& AnyStruct);
  DECLARE_FUNCTION(execStructToJson);

  /** Fills the members that the JSON names, ignoring case. A wrong type or a null is logged, and nothing changes. */
  UFUNCTION(BlueprintCallable, CustomThunk, Category = "TensorFlow|JSON", meta = (CustomStructureParam = "AnyStruct"))
  static bool JsonToStruct(const FString& Json, UPARAM(ref) int32& AnyStruct);
  DECLARE_FUNCTION(execJsonToStruct);

  /** The two above, for C++: pass FMyStruct::StaticStruct() and the struct's address. */
  static FString WriteStruct(const UScriptStruct* Struct, const void* Value);
  static bool ReadStruct(const FString& Json, const UScriptStruct* Struct, void* Value);

  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static bool GetJsonNumber(const FString& Json, const FString& Path, double& Value);

  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static bool GetJsonInteger(const FString& Json, const FString& Path, int32& Value);

  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static bool GetJsonBool(const FString& Json, const FString& Path, bool& Value);

  /** A string without its quotes; any other value as JSON. */
  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static bool GetJsonString(const FString& Json, const FString& Path, FString& Value);

  /** The numbers of an array. Nested arrays are flattened. */
  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static bool GetJsonFloatArray(const FString& Json, const FString& Path, TArray<float>& Values);

  /** Each element of an array, as Get Json String would give it. False if one is null. */
  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static bool GetJsonStringArray(const FString& Json, const FString& Path, TArray<FString>& Values);

  /** The keys of an object, in order. */
  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static bool GetJsonKeys(const FString& Json, const FString& Path, TArray<FString>& Keys);

  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static FString SetJsonNumber(const FString& Json, const FString& Path, double Value);

  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static FString SetJsonInteger(const FString& Json, const FString& Path, int64 Value);

  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static FString SetJsonBool(const FString& Json, const FString& Path, bool Value);

  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static FString SetJsonString(const FString& Json, const FString& Path, const FString& Value);

  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static FString SetJsonFloatArray(const FString& Json, const FString& Path, const TArray<float>& Values);

  /** Sets a field to other JSON, such as "[]" or what Struct To Json gave. */
  UFUNCTION(BlueprintPure, Category = "TensorFlow|JSON")
  static FString SetJsonValue(const FString& Json, const FString& Path, const FString& ValueJson);
};
