#include "Core/Onnx/EmptySequence.h"

#include <string>

namespace tfue {
namespace {

// The model is encoded by hand, with the field numbers of onnx.proto.

std::string protoVarint(std::size_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(0x80 | (number & 0x7F));
  return bytes + static_cast<char>(number);
}

std::string protoNumber(std::size_t field, int number) {
  return protoVarint(field << 3) + protoVarint(static_cast<std::size_t>(number));
}

std::string protoBytes(std::size_t field, const std::string& bytes) {
  constexpr std::size_t kLengthDelimited = 2;
  return protoVarint((field << 3) | kLengthDelimited) + protoVarint(bytes.size()) + bytes;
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
