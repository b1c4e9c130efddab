#include "scene/SceneMode.h"

#include <cstdio>

#include "Core/Link/TensorCodec.h"
#include "Core/Scene/SceneSession.h"
#include "Core/Values/Decimal.h"
#include "FrameInput.h"
#include "scene/PlayerScene.h"
#include "scene/Triples.h"

#if defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#else
#include <csignal>
#endif

namespace tfue::player {
namespace {

void writeToDriver(FrameKind kind, const SceneMessage& message) {
  std::vector<std::byte> frame;
  const Frame header{.kind = kind, .flags = static_cast<std::uint8_t>(message.outcome), .text = message.text};
  appendFrame(frame, header, message.recipes(), nullptr);
  std::fwrite(frame.data(), 1, frame.size(), stdout);
}

/// Each frame gets one SceneReply, after any Log, SceneEvent, Tick or End that it has caused.
class SceneServer {
 public:
  SceneMessage answer(const Frame& frame) {
    if (frame.kind == FrameKind::Open) return open(frame.text);
    if (!session_) return {SceneMessage::Outcome::Failed, "No scene is open."};
    if (frame.kind == FrameKind::Tick) return step(readDecimal(frame.text));
    const auto tensors = decodeTensors({frame.data.begin(), frame.data.end()});
    if (!tensors) return {SceneMessage::Outcome::Failed, tensors.failure().message};
    return session_->serve(frame.text, *tensors);
  }

 private:
  SceneMessage open(std::string_view text) {
    const Result<Json> opening = parseJson(text);
    if (!opening) return {SceneMessage::Outcome::Failed, opening.failure().message};
    level_ = std::make_shared<Level>(fieldOf(*opening, "scene"),
                                     [](const std::string& line) { writeToDriver(FrameKind::Log, {.text = line}); });
    scene_ = std::make_shared<PlayerScene>(level_, [] { writeToDriver(FrameKind::End, {}); });
    const Json& variables = fieldOf(*opening, "variables");
    for (std::size_t index = 0; index < variables.keys.size(); ++index) {
      scene_->addVariable(variables.keys[index], variables.items[index]);
    }
    session_.emplace(scene_, false,
                     [](const std::string& event) { writeToDriver(FrameKind::SceneEvent, {.text = event}); });
    return {.text = session_->greeting()};
  }

  SceneMessage step(double seconds) {
    level_->step(seconds);
    if (const std::optional<SceneMessage> tick = session_->takeTick()) writeToDriver(FrameKind::Tick, *tick);
    return {};
  }

  std::shared_ptr<Level> level_;
  std::shared_ptr<PlayerScene> scene_;
  std::optional<SceneSession> session_;
};

}  // namespace

int runScene() {
#if defined(_WIN32)
  _setmode(0, _O_BINARY);
  _setmode(1, _O_BINARY);
#else
  std::signal(SIGINT, SIG_IGN);  // Ctrl-C is for the driver, which may be a debugger.
#endif
  SceneServer server;
  FrameReader reader;
  while (true) {
    const Result<std::optional<Frame>> frame = readFrame(0, reader);
    if (!frame) return 1;
    if (!*frame) return 0;
    writeToDriver(FrameKind::SceneReply, server.answer(**frame));
    std::fflush(stdout);
  }
}

}  // namespace tfue::player
