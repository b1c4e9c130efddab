#include "run/RunMode.h"

#include <filesystem>
#include <fstream>

#include "Core/Json/Json.h"
#include "Core/Onnx/ModelStore.h"
#include "Core/Values/Ranges.h"
#include "ExitStatus.h"
#include "run/RunRequest.h"

namespace tfue::player {
namespace {

constexpr Seconds kLongestWait{24 * 3600};

struct Predictions {
  ModelOutputs outputs;
  std::vector<ClassScore> classes;
  std::vector<DetectedBox> boxes;
  Image mask;
};

/// Those that were named, or else all that can hold scores. A classifier's label comes before its scores.
Result<std::vector<const ModelValue*>> outputsToDecode(const RunRequest& request,
                                                       const std::vector<ModelValue>& outputs) {
  std::vector<const ModelValue*> chosen;
  for (const std::string& name : request.decodedOutputs) {
    const auto output = ranges::find(outputs, name, &ModelValue::name);
    if (output == outputs.end()) return Failure{request.model + " has no output named '" + name + "'."};
    chosen.push_back(&*output);
  }
  if (!chosen.empty()) return chosen;
  for (const ModelValue& output : outputs) {
    const bool isLoneLabel = request.topCount > 0 && output.count() == 1 && outputs.size() > 1;
    if (!output.isText && !isLoneLabel) chosen.push_back(&output);
  }
  if (chosen.empty()) return Failure{request.model + " has no output of scores."};
  return chosen;
}

template <typename Value>
Status keep(Result<Value> result, Value& place) {
  if (!result) return result.failure();
  place = std::move(*result);
  return Done{};
}

Result<Predictions> predict(const OnnxModel& model, const RunRequest& request, ModelInputs inputs) {
  Predictions found;
  if (const Status ran = keep(runModel(model, std::move(inputs)), found.outputs); !ran) return ran.failure();
  if (request.topCount == 0 && !request.boxes && !request.mask) return found;
  const auto chosen = outputsToDecode(request, found.outputs.values);
  if (!chosen) return chosen.failure();
  Status decoded = Done{};
  if (request.boxes) {
    std::vector<ModelValue> values;
    for (const ModelValue* value : *chosen) values.push_back(*value);
    decoded = keep(decodeBoxes(values, found.outputs.placement, *request.boxes, request.labels), found.boxes);
  } else if (request.mask) {
    decoded = keep(decodeMask(*chosen->front(), found.outputs.placement, *request.mask), found.mask);
  } else {
    decoded =
        keep(topClasses(*chosen->front(), request.topCount, request.labels, request.appliesSoftmax), found.classes);
  }
  if (!decoded) return decoded.failure();
  return found;
}

template <typename Items, typename Convert>
Json jsonList(const Items& items, Convert convert) {
  Json list{Json::Kind::Array};
  for (const auto& item : items) list.items.push_back(convert(item));
  return list;
}

Json shapeJson(const Shape& shape) {
  return jsonList(shape, Json::integer);
}

Json portJson(const OnnxPort& port) {
  Json json{Json::Kind::Object};
  json.add("name", Json::string(port.name));
  json.add("type", Json::string(describeType(port)));
  json.add("shape", port.isScalar || !port.shape.empty() ? shapeJson(port.shape) : Json());
  json.add("is_sequence", Json::boolean(port.isSequence && port.key == nullptr));
  return json;
}

Json valueJson(const ModelValue& value) {
  Json json{Json::Kind::Object};
  json.add("type", Json::integer(static_cast<int>(value.tensor.type)));
  json.add("shape", value.isAbsent() ? Json() : shapeJson(value.tensor.shape));
  json.add("texts", value.isText ? jsonList(value.texts, Json::string) : Json());
  json.add("keys", jsonList(value.keys, Json::string));
  json.add("item_shapes", jsonList(value.itemShapes, shapeJson));
  return json;
}

Json classJson(const ClassScore& found) {
  Json json{Json::Kind::Object};
  json.add("index", Json::integer(static_cast<std::int64_t>(found.index)));
  json.add("label", Json::string(found.label));
  json.add("score", Json::number(found.score));
  return json;
}

Json boxJson(const DetectedBox& box) {
  Json json = classJson(box.best);
  json.add("x", Json::number(box.rect.x));
  json.add("y", Json::number(box.rect.y));
  json.add("width", Json::number(box.rect.width));
  json.add("height", Json::number(box.rect.height));
  return json;
}

// Not saveFile, which waits for the disk: these are read once and thrown away.
Status writeScratchFile(const std::string& path, std::span<const std::byte> bytes) {
  std::ofstream file(std::filesystem::path(std::u8string(path.begin(), path.end())), std::ios::binary);
  file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)).flush();
  return file ? Status(Done{}) : Failure{"Cannot write " + path + ": " + lastSystemMessage() + "."};
}

Status addPredictions(Json& answer, const OnnxModel& model, const RunRequest& request, const std::string& folder) {
  Result<Predictions> found = predict(model, request, request.inputs);
  if (!found) return found.failure();
  const std::string device = model.deviceReport(kLongestWait);
  // Auto's first answer was the CPU's.
  if (request.options.device == Device::Auto && device.starts_with("the GPU")) {
    found = predict(model, request, request.inputs);
  }
  Json seconds{Json::Kind::Array};
  while (found && std::ssize(seconds.items) < request.timedRuns) {
    ModelInputs inputs = request.inputs;
    const Clock::time_point start = Clock::now();
    found = predict(model, request, std::move(inputs));
    seconds.items.push_back(Json::number(Seconds(Clock::now() - start).count()));
  }
  if (!found) return found.failure();
  answer.add("device", Json::string(model.deviceReport()));
  answer.add("seconds", seconds);
  answer.add("values", jsonList(found->outputs.values, valueJson));
  answer.add("classes", jsonList(found->classes, classJson));
  answer.add("boxes", jsonList(found->boxes, boxJson));
  answer.add("mask",
             shapeJson({static_cast<std::int64_t>(found->mask.height), static_cast<std::int64_t>(found->mask.width)}));
  const std::vector<ModelValue>& values = found->outputs.values;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Status written = writeScratchFile(folder + "/output" + std::to_string(index), values[index].tensor.bytes);
    if (!written) return written;
  }
  return writeScratchFile(folder + "/mask", std::as_bytes(std::span(found->mask.bytes)));
}

Status answerRequest(const std::string& folder) {
  Result<RunRequest> request = RunRequest::read(folder);
  if (!request) return request.failure();
  ModelStore models;
  models.setLibrary(request->library);
  const Future<LoadedModel> loading = models.load(request->model, request->options);
  const LoadedModel* loaded = loading->get(kLongestWait);
  if (loaded == nullptr) return Failure{"The model does not load."};
  if (!*loaded) return loaded->failure();
  const OnnxModel& model = ***loaded;

  Json answer{Json::Kind::Object};
  answer.add("inputs", jsonList(model.inputs(), portJson));
  answer.add("outputs", jsonList(model.outputs(), portJson));
  if (!request->onlyDescribes) {
    if (const Status fitted = request->fitSounds(model); !fitted) return fitted;
    if (const Status added = addPredictions(answer, model, *request, folder); !added) return added;
  }
  const std::string text = writeJson(answer);
  return writeScratchFile(folder + "/answer.json", std::as_bytes(std::span(text)));
}

}  // namespace

int runOnnxModel(std::span<const std::string> arguments) {
  const Status answered = arguments.size() != 1 ? Failure{"See `tfue run --help`."} : answerRequest(arguments[0]);
  return exitStatusOf(answered, "tfue-error: ");  // Graphics drivers write to standard error too.
}

}  // namespace tfue::player
