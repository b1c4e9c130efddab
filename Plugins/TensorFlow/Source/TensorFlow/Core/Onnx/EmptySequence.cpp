#include "Core/Onnx/EmptySequence.h"

#include <string>

namespace tfue {
namespace {

// Fields of onnx.proto. All numbers and lengths here are below 128, and so take one byte.

std::string protoNumber(int field, int number) {
  const std::string tag =
      field < 16 ? std::string{static_cast<char>(field << 3)} : std::string{static_cast<char>(field << 3), '\1'};
  return tag + static_cast<char>(number);
}

std::string protoBytes(int field, const std::string& bytes) {
  return std::string{static_cast<char>(field << 3 | 2), static_cast<char>(bytes.size())} + bytes;
}

std::string emptySequenceModel(ort::DataType type) {
  constexpr int kIntegerAttribute = 2, kIrVersion = 7, kOpset = 13;
  const std::string attribute =
      protoBytes(1, "dtype") + protoNumber(3, static_cast<int>(type)) + protoNumber(20, kIntegerAttribute);
  const std::string node = protoBytes(2, "empty") + protoBytes(4, "SequenceEmpty") + protoBytes(5, attribute);
  const std::string graph = protoBytes(1, node) + protoBytes(2, "graph") + protoBytes(12, protoBytes(1, "empty"));
  return protoNumber(1, kIrVersion) + protoBytes(7, graph) + protoBytes(8, protoNumber(2, kOpset));
}

}  // namespace

Result<OnnxValue> makeEmptySequence(const OnnxRuntime& runtime, const OnnxType& type) {
  const ort::Api& api = runtime.api;
  const std::string model = emptySequenceModel(type.code);
  const char* const output = "empty";
  OnnxCalls call(api);
  ort::SessionOptions* options = nullptr;
  ort::Session* session = nullptr;
  ort::Value* sequence = nullptr;
  call(api.CreateSessionOptions, &options);
  call(api.SetIntraOpNumThreads, options, 1);
  const std::lock_guard lock(OnnxRuntime::registrationMutex());
  call(api.CreateSessionFromArray, runtime.environment, model.data(), model.size(), options, &session);
  call(api.Run, session, nullptr, nullptr, nullptr, std::size_t{0}, &output, std::size_t{1}, &sequence);
  api.ReleaseSession(session);
  api.ReleaseSessionOptions(options);
  if (call.error) return Failure{"cannot be made: " + *call.error};
  return ownOnnxValue(api, sequence);
}

}  // namespace tfue
