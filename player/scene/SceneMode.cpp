#include "scene/SceneMode.h"

#include <cstdio>

#include "Core/Link/TensorCodec.h"
#include "Core/Scene/SceneSession.h"
#include "scene/PlayerScene.h"
#include "scene/Triples.h"

#if defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#else
#include <unistd.h>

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
    if (frame.kind == FrameKind::Tick) return step(std::atof(std::string(frame.text).c_str()));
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
  for (Result<std::optional<Frame>> frame = reader.next(); frame; frame = reader.next()) {
    if (*frame) {
      writeToDriver(FrameKind::SceneReply, server.answer(**frame));
      std::fflush(stdout);
      continue;
    }
    const std::span<std::byte> space = reader.space();
    const auto count = read(0, space.data(), static_cast<unsigned>(std::min<std::size_t>(space.size(), 1 << 20)));
    if (count <= 0) return 0;
    reader.commit(static_cast<std::size_t>(count));
  }
  return 1;
}

}  // namespace tfue::player
