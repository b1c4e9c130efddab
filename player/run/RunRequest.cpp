#include "run/RunRequest.h"

#include "Core/Audio/Resampler.h"
#include "Core/Audio/Wav.h"
#include "Core/Files/FileReader.h"
#include "Core/Json/JsonFields.h"

namespace tfue::player {
namespace {

/// Reads JSON that our own command has written, where what is missing is 0 or empty.
struct RequestJson {
  RequestJson operator[](const char* name) const {
    static const Json missing;
    const Json* found = findField(json, name);
    return {found != nullptr ? *found : missing};
  }

  template <typename Value = double>
  Value as() const {
    if constexpr (std::is_enum_v<Value>) {
      return static_cast<Value>(as<int>());
    } else {
      return static_cast<Value>(json.toNumber().value_or(json.toBool().value_or(false)));
    }
  }

  template <typename Value>
  std::vector<Value> list() const {
    std::vector<Value> values;
    for (const Json& item : json.items) {
      if constexpr (std::is_same_v<Value, std::string>) {
        values.push_back(item.text);
      } else {
        values.push_back(RequestJson{item}.as<Value>());
      }
    }
    return values;
  }

  bool isGiven() const { return json.kind != Json::Kind::Null; }

  const Json& json;
};

ImageTensorOptions readImageOptions(RequestJson image) {
  const std::vector<double> region = image["region"].list<double>(), mean = image["mean"].list<double>();
  const std::vector<double> deviation = image["deviation"].list<double>();
  return {.width = image["width"].as<int>(),
          .height = image["height"].as<int>(),
          .channels = image["channels"].as<ImageChannels>(),
          .range = image["range"].as<ImageRange>(),
          .invert = image["invert"].as<bool>(),
          .channelsFirst = image["channels_first"].as<bool>(),
          .fit = image["fit"].as<ImageFit>(),
          .region = {region[0], region[1], region[2], region[3]},
          .cropShare = image["crop_share"].as(),
          .barLevel = image["bar_level"].as<std::uint8_t>(),
          .mean = {mean[0], mean[1], mean[2]},
          .deviation = {deviation[0], deviation[1], deviation[2]}};
}

Result<std::string> readInputFile(RequestJson input) {
  const std::string& path = input["file"].json.text;
  Result<std::string> bytes = readFileStart(path);
  if (!bytes) return Failure{"Cannot read " + path + ": " + bytes.failure().message + "."};
  return bytes;
}

std::span<const std::uint8_t> bytesOf(const std::string& file) {
  return {reinterpret_cast<const std::uint8_t*>(file.data()), file.size()};
}

/// Mono floats, at the file's own rate if `rate` is 0.
Result<ModelValue> readSound(RequestJson input, int rate) {
  const Result<std::string> file = readInputFile(input);
  if (!file) return file.failure();
  const Result<Pcm> pcm = readWav(bytesOf(*file));
  if (!pcm) return Failure{"Cannot read " + input["file"].json.text + ": " + pcm.failure().message};
  const std::vector<float> samples = decodePcm(pcm->bytes, pcm->format.bitsPerSample);
  const auto channels = static_cast<std::size_t>(pcm->format.channels);
  std::vector<float> resampled;
  Resampler resampler(pcm->format.sampleRate, rate != 0 ? rate : pcm->format.sampleRate, 1);
  resampler.push(remix(samples, channels, 1), resampled);
  resampler.finish(resampled);
  return ModelValue{
      .tensor =
          TensorRecipe({ElementType::Float32, {std::ssize(resampled)}, std::as_bytes(std::span(resampled))}).make()};
}

Result<ModelValue> readArray(RequestJson input) {
  if (input["items"].isGiven()) {
    std::vector<ModelValue> items;
    for (const Json& item : input["items"].json.items) {
      Result<ModelValue> value = readArray({item});
      if (!value) return value;
      items.push_back(std::move(*value));
    }
    return joinSequence(items);
  }
  const Result<std::string> file = input["file"].isGiven() ? readInputFile(input) : std::string();
  if (!file) return file.failure();
  const std::span<const std::byte> bytes = std::as_bytes(std::span(*file));
  return ModelValue{
      .tensor = {input["type"].as<ElementType>(), input["shape"].list<std::int64_t>(), {bytes.begin(), bytes.end()}},
      .isText = input["texts"].isGiven(),
      .texts = input["texts"].list<std::string>(),
      .keys = input["keys"].list<std::string>()};
}

Status addInput(RunRequest& request, RequestJson input, RequestJson root) {
  const std::string& kind = input["kind"].json.text;
  const std::size_t place = request.inputs.values.size();
  Result<ModelValue> value = ModelValue();
  if (kind == "picture") {
    Result<std::string> file = readInputFile(input);
    if (!file) return file.failure();
    const auto pixels = std::make_shared<const std::string>(std::move(*file));
    const ImageView image{PixelFormat::Rgba8, input["width"].as<std::size_t>(), input["height"].as<std::size_t>(),
                          bytesOf(*pixels)};
    request.inputs.pictures.push_back({place, image, pixels, readImageOptions(root["image"])});
  } else {
    if (kind == "sound") request.sounds.push_back(place);
    value = kind == "sound" ? readSound(input, root["rate"].as<int>()) : readArray(input);
    if (!value) return value.failure();
  }
  value->name = input["name"].json.text;
  request.inputs.values.push_back(std::move(*value));
  return Done{};
}

}  // namespace

Result<RunRequest> RunRequest::read(const std::string& folder) {
  const Result<std::string> text = readFileStart(folder + "/request.json");
  const Result<Json> json = text ? parseJson(*text) : text.failure();
  if (!json) return Failure{"Cannot read the request: " + json.failure().message};
  const RequestJson root{*json};
  RunRequest request{.library = root["library"].json.text,
                     .model = root["model"].json.text,
                     .options = {root["device"].as<Device>(), root["threads"].as<int>()},
                     .onlyDescribes = root["info"].as<bool>(),
                     .timedRuns = root["repeat"].as<int>(),
                     .decodedOutputs = root["outputs"].list<std::string>(),
                     .topCount = root["top"].as<int>(),
                     .appliesSoftmax = root["softmax"].as<bool>()};
  for (const Json& input : root["inputs"].json.items) {
    if (const Status added = addInput(request, {input}, root); !added) return added.failure();
  }
  if (root["labels"].isGiven()) {
    Result<std::vector<std::string>> labels = loadLabels(root["labels"].json.text);
    if (!labels) return labels.failure();
    request.labels = std::move(*labels);
  }
  if (const RequestJson boxes = root["boxes"]; boxes.isGiven()) {
    request.boxes = {boxes["layout"].as<BoxLayout>(),  boxes["min_score"].as<float>(),
                     boxes["max_overlap"].as<float>(), boxes["across_classes"].as<bool>(),
                     boxes["normalised"].as<bool>(),   boxes["max_boxes"].as<int>()};
  }
  if (const RequestJson mask = root["mask"]; mask.isGiven()) {
    request.mask = {mask["layout"].as<MaskLayout>(), mask["only_class"].as<int>()};
  }
  return request;
}

Status RunRequest::fitSounds(const OnnxModel& loaded) {
  const Result<std::vector<const OnnxPort*>> ports = loaded.matchInputs(inputs.values);
  if (!ports) return ports.failure();
  for (const std::size_t place : sounds) {
    if ((*ports)[place]->type != ElementType::Int16) continue;
    ModelValue& sound = inputs.values[place];
    const std::vector<std::uint8_t> levels = encodePcm(floatsOf(sound), 16);
    sound.tensor = TensorRecipe({ElementType::Int16, sound.tensor.shape, std::as_bytes(std::span(levels))}).make();
  }
  return Done{};
}

}  // namespace tfue::player
