"""Our declarations of ONNX Runtime's C API, against its own header."""

import subprocess

import pytest

from tfue.locations import plugin_folder

CHECK = """
#include <onnxruntime_c_api.h>

#include <cstddef>
#include <type_traits>

#include "Core/Onnx/OnnxApi.h"

using namespace tfue::ort;

// Theirs<T> is one of our types in their words.
template <typename T> struct Named { using Type = T; };
template <typename T> using Theirs = typename Named<T>::Type;
template <typename T> struct Named<T*> { using Type = Theirs<T>*; };
template <typename T> struct Named<const T> { using Type = const Theirs<T>; };
template <typename R, typename... A> struct Named<R(A...)> { using Type = Theirs<R>(Theirs<A>...); };
#define SAME(ours, theirs) template <> struct Named<ours> { using Type = theirs; };
SAME(Allocator, OrtAllocator) SAME(Env, OrtEnv) SAME(Error, OrtStatus) SAME(MemoryInfo, OrtMemoryInfo)
SAME(ModelMetadata, OrtModelMetadata) SAME(RunOptions, OrtRunOptions) SAME(Session, OrtSession)
SAME(SessionOptions, OrtSessionOptions) SAME(TensorInfo, OrtTensorTypeAndShapeInfo) SAME(TypeInfo, OrtTypeInfo)
SAME(Value, OrtValue) SAME(LogLevel, OrtLoggingLevel) SAME(AllocatorType, OrtAllocatorType)
SAME(EpDevice, OrtEpDevice) SAME(MapInfo, OrtMapTypeInfo) SAME(OptionalInfo, OrtOptionalTypeInfo)
SAME(SequenceInfo, OrtSequenceTypeInfo) SAME(ValueKind, ONNXType)
SAME(MemoryType, OrtMemType) SAME(DataType, ONNXTensorElementDataType)

// Convertible, since only theirs say noexcept.
#define FUNCTION(place, name, ...)                                       \\
  static_assert(offsetof(OrtApi, name) == place * sizeof(void*), #name); \\
  static_assert(std::is_convertible_v<decltype(OrtApi::name), Theirs<__VA_ARGS__>*>, #name);
TFUE_ORT_FUNCTIONS(FUNCTION)
TFUE_ORT_LATER_FUNCTIONS(FUNCTION)

#define VALUE(ours, theirs) static_assert(int(ours) == theirs && sizeof(ours) == sizeof(theirs));
#define ELEMENT(ours, theirs) VALUE(DataType::ours, ONNX_TENSOR_ELEMENT_DATA_TYPE_##theirs)
VALUE(LogLevel::Fatal, ORT_LOGGING_LEVEL_FATAL) VALUE(AllocatorType::Device, OrtDeviceAllocator)
VALUE(MemoryType::Default, OrtMemTypeDefault)
ELEMENT(Undefined, UNDEFINED) ELEMENT(Float32, FLOAT) ELEMENT(UInt8, UINT8) ELEMENT(UInt16, UINT16)
ELEMENT(Int16, INT16) ELEMENT(Int32, INT32) ELEMENT(Int64, INT64) ELEMENT(Bool, BOOL) ELEMENT(Float64, DOUBLE)
ELEMENT(Int8, INT8) ELEMENT(UInt32, UINT32) ELEMENT(UInt64, UINT64) ELEMENT(String, STRING) ELEMENT(Float16, FLOAT16)
ELEMENT(BFloat16, BFLOAT16) ELEMENT(Float8E4M3, FLOAT8E4M3FN) ELEMENT(Float8E4M3Fnuz, FLOAT8E4M3FNUZ)
ELEMENT(Float8E5M2, FLOAT8E5M2) ELEMENT(Float8E5M2Fnuz, FLOAT8E5M2FNUZ) ELEMENT(Float4E2M1, FLOAT4E2M1)
ELEMENT(UInt4, UINT4) ELEMENT(Int4, INT4) ELEMENT(UInt2, UINT2) ELEMENT(Int2, INT2)
VALUE(ValueKind::Tensor, ONNX_TYPE_TENSOR) VALUE(ValueKind::Sequence, ONNX_TYPE_SEQUENCE)
VALUE(ValueKind::Map, ONNX_TYPE_MAP) VALUE(ValueKind::Optional, ONNX_TYPE_OPTIONAL)

static_assert(kLaterApiVersion <= ORT_API_VERSION && std::is_same_v<PathChar, ORTCHAR_T>);
static_assert(offsetof(ApiBase, getTable) == offsetof(OrtApiBase, GetApi));
static_assert(offsetof(ApiBase, getRelease) == offsetof(OrtApiBase, GetVersionString));
"""


@pytest.mark.slow
def test_every_function_has_the_place_and_the_type_that_the_real_header_gives_it(tmp_path):
    create = ["micromamba", "create", "-qy", "-p", tmp_path / "ort", "-c", "conda-forge", "--no-deps"]
    subprocess.run([*create, "onnxruntime-cpp>=1.24[build=*cpu*]"], check=True)
    folders = [next(tmp_path.rglob("onnxruntime_c_api.h")).parent, plugin_folder() / "Source" / "TensorFlow"]
    for compiler in ("c++", "x86_64-w64-mingw32-g++-posix"):
        command = [compiler, "-std=c++20", "-fsyntax-only", *(f"-I{each}" for each in folders), "-xc++", "-"]
        subprocess.run(command, input=CHECK, text=True, check=True)
