#pragma once

#include <cstddef>
#include <cstdint>

// The few entry points of ONNX Runtime that we call. Nothing links against it: they are read from its table of
// functions, which only ever grows at its end. A test compares these declarations with its own header.

namespace tfue::ort {

struct Allocator;
struct Env;
struct EpDevice;
struct Error;
struct MapInfo;
struct MemoryInfo;
struct ModelMetadata;
struct OptionalInfo;
struct RunOptions;
struct SequenceInfo;
struct Session;
struct SessionOptions;
struct TensorInfo;
struct TypeInfo;
struct Value;

#if defined(_WIN32)
using PathChar = wchar_t;
#else
using PathChar = char;
#endif

inline constexpr std::uint32_t kApiVersion = 20;  ///< That of release 1.20.
inline constexpr std::uint32_t kLaterApiVersion = 24;

enum class LogLevel { Fatal = 4 };
enum class AllocatorType { Device = 0 };
enum class MemoryType { Default = 0 };
enum class ValueKind { Unknown, Tensor, Sequence, Map, Optional = 6 };
enum class DataType {
  Undefined,
  Float32,
  UInt8,
  Int8,
  UInt16,
  Int16,
  Int32,
  Int64,
  String,
  Bool,
  Float16,
  Float64,
  UInt32,
  UInt64,
  BFloat16 = 16,
  Float8E4M3,
  Float8E4M3Fnuz,
  Float8E5M2,
  Float8E5M2Fnuz,
  UInt4,
  Int4,
  Float4E2M1,
  UInt2,
  Int2
};

/// What the library's one export, OrtGetApiBase, returns.
struct ApiBase {
  const void* const* (*getTable)(std::uint32_t version);
  const char* (*getRelease)();
};

// Each function's place in the table, its name and its type.
#define TFUE_ORT_FUNCTIONS(X)                                                                                     \
  X(2, GetErrorMessage, const char*(const Error*))                                                                \
  X(3, CreateEnv, Error*(LogLevel, const char*, Env**))                                                           \
  X(6, DisableTelemetryEvents, Error*(const Env*))                                                                \
  X(7, CreateSession, Error*(const Env*, const PathChar*, const SessionOptions*, Session**))                      \
  X(8, CreateSessionFromArray, Error*(const Env*, const void*, std::size_t, const SessionOptions*, Session**))    \
  X(9, Run,                                                                                                       \
    Error*(Session*, const RunOptions*, const char* const*, const Value* const*, std::size_t, const char* const*, \
           std::size_t, Value**))                                                                                 \
  X(10, CreateSessionOptions, Error*(SessionOptions**))                                                           \
  X(24, SetIntraOpNumThreads, Error*(SessionOptions*, int))                                                       \
  X(30, SessionGetInputCount, Error*(const Session*, std::size_t*))                                               \
  X(31, SessionGetOutputCount, Error*(const Session*, std::size_t*))                                              \
  X(32, SessionGetOverridableInitializerCount, Error*(const Session*, std::size_t*))                              \
  X(33, SessionGetInputTypeInfo, Error*(const Session*, std::size_t, TypeInfo**))                                 \
  X(34, SessionGetOutputTypeInfo, Error*(const Session*, std::size_t, TypeInfo**))                                \
  X(35, SessionGetOverridableInitializerTypeInfo, Error*(const Session*, std::size_t, TypeInfo**))                \
  X(36, SessionGetInputName, Error*(const Session*, std::size_t, Allocator*, char**))                             \
  X(37, SessionGetOutputName, Error*(const Session*, std::size_t, Allocator*, char**))                            \
  X(38, SessionGetOverridableInitializerName, Error*(const Session*, std::size_t, Allocator*, char**))            \
  X(48, CreateTensorAsOrtValue, Error*(Allocator*, const std::int64_t*, std::size_t, DataType, Value**))          \
  X(49, CreateTensorWithDataAsOrtValue,                                                                           \
    Error*(const MemoryInfo*, void*, std::size_t, const std::int64_t*, std::size_t, DataType, Value**))           \
  X(51, GetTensorMutableData, Error*(Value*, void**))                                                             \
  X(55, CastTypeInfoToTensorInfo, Error*(const TypeInfo*, const TensorInfo**))                                    \
  X(56, GetOnnxTypeFromTypeInfo, Error*(const TypeInfo*, ValueKind*))                                             \
  X(60, GetTensorElementType, Error*(const TensorInfo*, DataType*))                                               \
  X(61, GetDimensionsCount, Error*(const TensorInfo*, std::size_t*))                                              \
  X(62, GetDimensions, Error*(const TensorInfo*, std::int64_t*, std::size_t))                                     \
  X(65, GetTensorTypeAndShape, Error*(const Value*, TensorInfo**))                                                \
  X(67, GetValueType, Error*(const Value*, ValueKind*))                                                           \
  X(69, CreateCpuMemoryInfo, Error*(AllocatorType, MemoryType, MemoryInfo**))                                     \
  X(76, AllocatorFree, Error*(Allocator*, void*))                                                                 \
  X(78, GetAllocatorWithDefaultOptions, Error*(Allocator**))                                                      \
  X(80, GetValue, Error*(const Value*, int, Allocator*, Value**))                                                 \
  X(81, GetValueCount, Error*(const Value*, std::size_t*))                                                        \
  X(82, CreateValue, Error*(const Value* const*, std::size_t, ValueKind, Value**))                                \
  X(93, ReleaseStatus, void(Error*))                                                                              \
  X(95, ReleaseSession, void(Session*))                                                                           \
  X(96, ReleaseValue, void(Value*))                                                                               \
  X(98, ReleaseTypeInfo, void(TypeInfo*))                                                                         \
  X(99, ReleaseTensorTypeAndShapeInfo, void(TensorInfo*))                                                         \
  X(100, ReleaseSessionOptions, void(SessionOptions*))                                                            \
  X(103, CastTypeInfoToMapTypeInfo, Error*(const TypeInfo*, const MapInfo**))                                     \
  X(104, CastTypeInfoToSequenceTypeInfo, Error*(const TypeInfo*, const SequenceInfo**))                           \
  X(105, GetMapKeyType, Error*(const MapInfo*, DataType*))                                                        \
  X(106, GetMapValueType, Error*(const MapInfo*, TypeInfo**))                                                     \
  X(107, GetSequenceElementType, Error*(const SequenceInfo*, TypeInfo**))                                         \
  X(111, SessionGetModelMetadata, Error*(const Session*, ModelMetadata**))                                        \
  X(116, ModelMetadataLookupCustomMetadataMap, Error*(const ModelMetadata*, Allocator*, const char*, char**))     \
  X(118, ReleaseModelMetadata, void(ModelMetadata*))                                                              \
  X(127, GetStringTensorElementLength, Error*(const Value*, std::size_t, std::size_t*))                           \
  X(128, GetStringTensorElement, Error*(const Value*, std::size_t, std::size_t, void*))                           \
  X(130, AddSessionConfigEntry, Error*(SessionOptions*, const char*, const char*))                                \
  X(192, HasValue, Error*(const Value*, int*))                                                                    \
  X(250, CastTypeInfoToOptionalTypeInfo, Error*(const TypeInfo*, const OptionalInfo**))                           \
  X(251, GetOptionalContainedTypeInfo, Error*(const OptionalInfo*, TypeInfo**))                                   \
  X(252, GetResizedStringTensorElementBuffer, Error*(Value*, std::size_t, std::size_t, char**))

// These are null in a release before 1.24.
#define TFUE_ORT_LATER_FUNCTIONS(X)                                                                            \
  X(301, RegisterExecutionProviderLibrary, Error*(Env*, const char*, const PathChar*))                         \
  X(303, GetEpDevices, Error*(const Env*, const EpDevice* const**, std::size_t*))                              \
  X(304, SessionOptionsAppendExecutionProvider_V2,                                                             \
    Error*(SessionOptions*, Env*, const EpDevice* const*, std::size_t, const char* const*, const char* const*, \
           std::size_t))                                                                                       \
  X(312, EpDevice_EpName, const char*(const EpDevice*))                                                        \
  X(390, TensorTypeAndShape_HasShape, bool(const TensorInfo*))

template <typename T>
using Pointer = T*;

struct Api {
#define TFUE_DECLARE_FUNCTION(place, name, ...) Pointer<__VA_ARGS__> name = nullptr;
  TFUE_ORT_FUNCTIONS(TFUE_DECLARE_FUNCTION)
  TFUE_ORT_LATER_FUNCTIONS(TFUE_DECLARE_FUNCTION)
#undef TFUE_DECLARE_FUNCTION
};

}  // namespace tfue::ort
