#include "Core/Onnx/OnnxValues.h"

#include <charconv>
#include <cstring>
#include <set>
#include <utility>

#include "Core/Onnx/EmptySequence.h"
#include "Core/Values/Elements.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

bool shapeMatches(const Shape& shape, const Shape& declared) {
  return ranges::equal(shape, declared,
                       [](std::int64_t own, std::int64_t wanted) { return wanted < 0 || own == wanted; });
}

// Never guesses between two orders of the same values, such as channels first and channels last.
Result<Shape> fitShape(const ModelValue& value, const OnnxPort& port) {
  const std::size_t count = value.count();
  const Shape given = value.shapeOrLength();
  const Shape& declared = port.shape;
  if (declared.empty()) return count == 1 && (port.isScalar || !value.hasShape) ? Shape() : given;
  if (shapeMatches(given, declared)) return given;
  Shape batched = given;
  while (batched.size() > declared.size() && batched.front() == 1) batched.erase(batched.begin());
  while (batched.size() < declared.size()) batched.insert(batched.begin(), 1);
  if (shapeMatches(batched, declared)) return batched;

  Shape filled = declared;
  ranges::replace(filled, -1, 1);
  const Result<std::size_t> unit = elementCount(filled);
  const bool isOnlyBatchOpen = ranges::count(declared, -1) == 1 && declared[0] < 0;
  if (unit && *unit > 0 && (count == *unit || (isOnlyBatchOpen && count % *unit == 0))) {
    filled[0] *= static_cast<std::int64_t>(count / *unit);
    if (haveSameOrder(given, filled)) return filled;
  }
  return Failure{"has the shape " + describeShape(given) + ", but the model takes " + describeShape(declared) + "."};
}

/// Digits, as a map's whole keys have them, and as a Blueprint holds a uint64 that is too large for its Integers.
template <typename Integer>
Result<Tensor> parseIntegers(const std::vector<std::string>& texts, ElementType type) {
  Tensor tensor{type, {}, std::vector<std::byte>(texts.size() * sizeof(Integer))};
  std::byte* out = tensor.bytes.data();
  for (const std::string& text : texts) {
    Integer number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) {
      return Failure{"takes whole numbers, but has the text \"" + text + "\"."};
    }
    std::memcpy(out, &number, sizeof number);
    out += sizeof number;
  }
  return tensor;
}

Result<OnnxValue> makeTensor(const OnnxRuntime& runtime, const ModelValue& value, const OnnxType& type,
                             const Shape& shape) {
  const std::size_t count = value.count();
  if (value.isText && (type.code == ort::DataType::UInt64 || type.code == ort::DataType::Int64)) {
    Result<Tensor> numbers = type.code == ort::DataType::Int64 ? parseIntegers<std::int64_t>(value.texts, type.holder)
                                                               : parseIntegers<std::uint64_t>(value.texts, type.holder);
    if (!numbers) return numbers.failure();
    return makeTensor(runtime, {.tensor = std::move(*numbers)}, type, shape);
  }
  if (count > 0 && value.isText != type.isText()) {
    return Failure{value.isText ? "holds text, but the model takes " + std::string(type.name) + "."
                                : "holds numbers, but the model takes text."};
  }
  const ort::Api& api = runtime.api;
  OnnxCalls call(api);
  ort::Value* made = nullptr;
  call(api.CreateTensorAsOrtValue, runtime.allocator, shape.data(), shape.size(), type.code, &made);
  const OnnxValue tensor = ownOnnxValue(api, made);
  for (std::size_t index = 0; index < value.texts.size(); ++index) {
    char* letters = nullptr;
    call(api.GetResizedStringTensorElementBuffer, made, index, value.texts[index].size(), &letters);
    if (!call.error) ranges::copy(value.texts[index], letters);
  }
  void* data = nullptr;
  if (!type.isText()) call(api.GetTensorMutableData, made, &data);
  if (call.error) return Failure{"cannot be made: " + *call.error};
  if (type.isText() || count == 0) return tensor;
  const Status written =
      writeOnnxElements(value.tensor.view(), type, {static_cast<std::byte*>(data), type.byteSize(count)});
  if (!written) return written.failure();
  return tensor;
}

Result<OnnxValue> makeContainer(const ort::Api& api, const std::vector<OnnxValue>& parts, ort::ValueKind kind) {
  std::vector<const ort::Value*> pointers;
  for (const OnnxValue& part : parts) pointers.push_back(part.get());
  OnnxCalls call(api);
  ort::Value* made = nullptr;
  call(api.CreateValue, pointers.data(), pointers.size(), kind, &made);
  if (call.error) return Failure{"cannot be made: " + *call.error};
  return ownOnnxValue(api, made);
}

Result<OnnxValue> makeMap(const OnnxRuntime& runtime, const ModelValue& value, const OnnxPort& port) {
  if (value.keys.size() != value.count() || std::set(value.keys.begin(), value.keys.end()).size() != value.count()) {
    return Failure{"is a map, so each of its " + std::to_string(value.count()) + " values needs a key of its own."};
  }
  const Shape shape{std::ssize(value.keys)};
  const Result<OnnxValue> keys = makeTensor(runtime, {.isText = true, .texts = value.keys}, *port.key, shape);
  if (!keys) return keys;
  const Result<OnnxValue> values = makeTensor(runtime, value, *port.element, shape);
  if (!values) return values;
  return makeContainer(runtime.api, {*keys, *values}, ort::ValueKind::Map);
}

Result<OnnxValue> makeItem(const OnnxRuntime& runtime, const ModelValue& value, const OnnxPort& port) {
  if (port.key != nullptr) return makeMap(runtime, value, port);
  // ONNX Runtime does not hold a sequence's tensors to their declared shape.
  const Result<Shape> shape = port.isSequence ? value.tensor.shape : fitShape(value, port);
  if (!shape) return shape.failure();
  return makeTensor(runtime, value, *port.element, *shape);
}

Result<ModelValue> readTensor(const ort::Api& api, ort::Value* value) {
  OnnxCalls call(api);
  ort::TensorInfo* info = nullptr;
  call(api.GetTensorTypeAndShape, value, &info);
  const OnnxPort port = readTensorInfo(call, api, info);
  api.ReleaseTensorTypeAndShapeInfo(info);
  const Result<std::size_t> count = elementCount(port.shape);
  if (port.element == nullptr || !count) return Failure{call.error.value_or("Its type is not supported.")};

  ModelValue read{.tensor = {port.element->holder, port.shape}, .isText = port.element->isText()};
  for (std::size_t index = 0; read.isText && index < *count; ++index) {
    std::size_t length = 0;
    call(api.GetStringTensorElementLength, value, index, &length);
    call(api.GetStringTensorElement, value, length, index, read.texts.emplace_back(length, '\0').data());
  }
  void* data = nullptr;
  if (!read.isText) call(api.GetTensorMutableData, value, &data);
  if (call.error) return Failure{*call.error};
  if (!read.isText) read.tensor = readOnnxElements(*port.element, port.shape, *count, static_cast<std::byte*>(data));
  return read;
}

/// A sequence's items, or a map's keys and values.
Result<std::vector<ModelValue>> readParts(const OnnxRuntime& runtime, ort::Value* value) {
  OnnxCalls call(runtime.api);
  std::size_t count = 0;
  call(runtime.api.GetValueCount, value, &count);
  std::vector<ModelValue> parts;
  while (!call.error && parts.size() < count) {
    ort::Value* part = nullptr;
    call(runtime.api.GetValue, value, static_cast<int>(parts.size()), runtime.allocator, &part);
    Result<ModelValue> read = fromOnnxValue(runtime, ownOnnxValue(runtime.api, part).get());
    if (!read) return read.failure();
    parts.push_back(std::move(*read));
  }
  if (call.error) return Failure{*call.error};
  return parts;
}

ModelValue joinMap(ModelValue keys, ModelValue values) {
  values.keys = std::move(keys.texts);
  visitElements(keys.tensor.view(), [&](std::size_t, auto key) { values.keys.push_back(elementText(key)); });
  return values;
}

Result<ModelValue> joinItems(const std::vector<ModelValue>& items) {
  Result<ModelValue> joined = joinSequence(items);
  if (!joined || items.empty() || items[0].keys.empty()) return joined;
  if (ranges::count(items, items[0].keys, &ModelValue::keys) != std::ssize(items)) {
    return Failure{"Its maps have different keys."};
  }
  joined->keys = items[0].keys;
  joined->itemShapes.clear();
  return joined;
}

}  // namespace

OnnxValue ownOnnxValue(const ort::Api& api, ort::Value* value) {
  return OnnxValue(value, api.ReleaseValue);
}

Result<OnnxValue> toOnnxValue(const OnnxRuntime& runtime, const ModelValue& value, const OnnxPort& port) {
  if (port.element == nullptr) return Failure{"is of a type that is not supported, such as complex numbers."};
  if (value.isAbsent()) return Failure{"has no values. An empty tensor needs a shape with a 0 in it."};
  if (const Status valid = validate(value); !valid) return Failure{"is wrong. " + valid.failure().message};
  if (!port.isSequence) return makeItem(runtime, value, port);

  // One map alone stands for a sequence of one.
  const bool isOneMap = port.key != nullptr && value.keys.size() == value.count();
  const Result<std::vector<ModelValue>> items = isOneMap ? std::vector{value} : splitSequence(value);
  if (!items) return Failure{"is wrong. " + items.failure().message};
  if (items->empty() && port.key == nullptr) return makeEmptySequence(runtime, *port.element);
  std::vector<OnnxValue> parts;
  for (const ModelValue& item : *items) {
    const Result<OnnxValue> part = makeItem(runtime, item, port);
    if (!part) return part;
    parts.push_back(*part);
  }
  return makeContainer(runtime.api, parts, ort::ValueKind::Sequence);
}

Result<ModelValue> fromOnnxValue(const OnnxRuntime& runtime, ort::Value* value) {
  OnnxCalls call(runtime.api);
  int isPresent = 0;
  if (value != nullptr) call(runtime.api.HasValue, value, &isPresent);
  if (isPresent == 0) return ModelValue{.hasShape = false};
  ort::ValueKind kind = ort::ValueKind::Unknown;
  call(runtime.api.GetValueType, value, &kind);
  if (kind == ort::ValueKind::Tensor) return readTensor(runtime.api, value);
  if (kind != ort::ValueKind::Sequence && kind != ort::ValueKind::Map) {
    return Failure{"It is no tensor, sequence or map."};
  }
  Result<std::vector<ModelValue>> parts = readParts(runtime, value);
  if (!parts) return parts.failure();
  if (kind == ort::ValueKind::Sequence) return joinItems(*parts);
  return joinMap(std::move(parts->front()), std::move(parts->back()));
}

}  // namespace tfue
