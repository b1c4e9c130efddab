#include "Core/Onnx/FloatRun.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "Core/Values/Floats.h"
#include "Core/Values/Ranges.h"

namespace tfue {
namespace {

bool shapeMatches(const Shape& shape, const Shape& declared) {
  return ranges::equal(shape, declared, [](std::int64_t own, std::int64_t due) { return due < 0 || own == due; });
}

Shape withoutOnes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// Never guesses between two orders of the same values, such as channels first and channels last.
Result<Shape> fitShape(const Shape& given, std::size_t count, const Shape& declared) {
  if (declared.empty()) return count == 1 ? Shape() : given;  // A scalar, or a shape that the model leaves open.
  if (shapeMatches(given, declared)) return given;
  Shape batched = given;
  batched.insert(batched.begin(), 1);
  if (shapeMatches(batched, declared)) return batched;

  Shape filled = declared;
  ranges::replace(filled, -1, 1);
  const Result<std::size_t> unit = byteSize(ElementType::UInt8, filled);
  const bool hasOpenRows = declared[0] < 0 && ranges::count(declared, -1) == 1;
  if (unit && *unit > 0 && (count == *unit || (hasOpenRows && count % *unit == 0))) {
    filled[0] *= static_cast<std::int64_t>(count / *unit);
    const Shape from = withoutOnes(given);
    const Shape to = withoutOnes(filled);
    if (from == to || from.size() <= 1 || to.size() <= 1) return filled;
  }
  return Failure{"has the shape " + describeShape(given) + ", but the model takes " + describeShape(declared) + "."};
}

template <typename Element>
Result<std::vector<std::byte>> castFloats(std::span<const float> values) {
  using Limits = std::numeric_limits<Element>;
  std::vector<std::byte> bytes(values.size() * sizeof(Element));
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double value = values[index];
    if constexpr (std::is_integral_v<Element>) {
      const double least = static_cast<double>(Limits::lowest());
      const double beyond = std::ldexp(1.0, Limits::digits);
      if (!isFinite(value) || value != std::floor(value) || value < least || value >= beyond) {
        return Failure{"must hold whole numbers from " + std::to_string(Limits::lowest()) + " to " +
                       std::to_string((Limits::max)()) + ", but value " + std::to_string(index) + " is not one."};
      }
    }
    const auto element = static_cast<Element>(value);
    std::memcpy(bytes.data() + index * sizeof element, &element, sizeof element);
  }
  return bytes;
}

Result<std::vector<std::byte>> castFloats(std::span<const float> values, ElementType type) {
  switch (type) {
    default:  // Float32, as no port has one of the other types.
      break;
    case ElementType::Float64:
      return castFloats<double>(values);
    case ElementType::Bool:
      return castFloats<bool>(values);
    case ElementType::UInt8:
      return castFloats<std::uint8_t>(values);
    case ElementType::Int16:
      return castFloats<std::int16_t>(values);
    case ElementType::UInt16:
      return castFloats<std::uint16_t>(values);
    case ElementType::Int32:
      return castFloats<std::int32_t>(values);
    case ElementType::Int64:
      return castFloats<std::int64_t>(values);
  }
  return std::vector(std::as_bytes(values).begin(), std::as_bytes(values).end());
}

Result<Tensor> convertInput(const FloatTensor& input, const OnnxPort& port) {
  if (!port.type) return Failure{"is of a type that is not supported, such as text, int8 or float16."};
  const std::span<const float> values = input.values;
  const Shape given = input.shape.empty() ? Shape{static_cast<std::int64_t>(values.size())} : input.shape;
  if (values.empty()) return Failure{"has no values."};
  if (const Status valid = validate({ElementType::Float32, given, std::as_bytes(values)}); !valid) {
    return Failure{"is wrong. " + valid.failure().message};
  }
  const Result<Shape> shape = fitShape(given, values.size(), port.shape);
  if (!shape) return shape.failure();
  Result<std::vector<std::byte>> bytes = castFloats(values, *port.type);
  if (!bytes) return bytes.failure();
  return Tensor{*port.type, *shape, std::move(*bytes)};
}

}  // namespace

FloatResults runOnFloats(const OnnxModel& model, const std::vector<FloatTensor>& inputs) {
  if (inputs.size() != model.inputs().size()) {
    return Failure{model.path() + " got " + std::to_string(inputs.size()) + " inputs, but takes " +
                   describePorts(model.inputs()) + "."};
  }
  std::vector<Tensor> converted(inputs.size());
  std::vector<OnnxFeed> feeds;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const OnnxPort& port = model.inputs()[index];
    Result<Tensor> tensor = convertInput(inputs[index], port);
    if (!tensor) return Failure{model.path() + ": the input '" + port.name + "' " + tensor.failure().message};
    converted[index] = std::move(*tensor);
    feeds.push_back({port.name.c_str(), converted[index].view()});
  }
  std::vector<const char*> wanted;
  for (const OnnxPort& port : model.outputs()) {
    if (port.type) wanted.push_back(port.name.c_str());
  }
  if (wanted.empty()) return Failure{model.path() + " has no output of a supported type."};

  const Result<std::vector<Tensor>> tensors = model.run(feeds, wanted);
  if (!tensors) return tensors.failure();
  std::vector<FloatTensor> outputs;
  for (const Tensor& tensor : *tensors) {
    FloatTensor output{wanted[outputs.size()], tensor.shape};
    output.values.resize(tensor.bytes.size() / elementSize(tensor.type));
    toFloats(tensor.view(), output.values);
    if (ranges::any_of(output.values, [](float value) { return isNan(value); })) {
      return Failure{model.path() + " gave NaN in its output '" + output.name + "'."};
    }
    outputs.push_back(std::move(output));
  }
  return outputs;
}

}  // namespace tfue
