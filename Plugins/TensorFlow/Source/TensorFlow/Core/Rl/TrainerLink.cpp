#include "Core/Rl/TrainerLink.h"

#include <utility>

#include "Core/Link/Token.h"

namespace tfue {
namespace {

constexpr std::size_t kMaxTrainerHelloSize = 4096;
constexpr std::size_t kMaxVisitors = 16;
constexpr Seconds kTrainerGreetingTime{10};
constexpr Seconds kLauncherGreetingTime{3600};  // It may first be waiting for other games to load.

// How often a busy game looks for visitors, and whether the trainer of a long step is still there.
constexpr std::chrono::milliseconds kLookInterval{20};

}  // namespace

Result<std::unique_ptr<TrainerLink>> TrainerLink::open(TrainerSettings settings, TrainerHost host) {
  const Result<std::string> token = findToken(settings.token);
  if (!token) return token.failure();
  settings.token = *token;
  std::unique_ptr<TrainerLink> link(new TrainerLink(settings, std::move(host)));
  if (!settings.launcher.empty()) {
    Result<Socket> socket = Socket::connect(settings.launcher, kTrainerGreetingTime);
    if (!socket) return Failure{"Cannot reach the trainer at " + settings.launcher + ": " + socket.failure().message};
    link->visitors_.push_back(
        {std::move(*socket), FrameReader(kMaxTrainerHelloSize), deadlineAfter(kLauncherGreetingTime)});
    while (!link->visitors_.empty()) link->pollPeers(Seconds(1));
    return link;
  }
  Result<Socket> listener = Socket::listen(settings.host, settings.port);
  if (!listener) {
    return Failure{"Cannot listen for a trainer on " + settings.host + ":" + std::to_string(settings.port) + ": " +
                   listener.failure().message + ". Close the program that holds the port, or choose another port."};
  }
  link->listener_ = std::move(*listener);
  return link;
}

void TrainerLink::serve(Seconds patience) {
  Clock::time_point now = Clock::now();
  if (hasTrainer() && now < nextLook_) {
    if (isStepping()) return;
    // A quick trainer's next request needs no poll.
    receive(patience > Socket::kSoon && outbox_.empty());
    answerRequests();
    if (isStepping()) return;
  }
  const Clock::time_point deadline = isStepping() ? now : now + std::chrono::duration_cast<Clock::duration>(patience);
  nextLook_ = now + kLookInterval;
  do {
    pollPeers(deadline - now);
    answerRequests();
    now = Clock::now();
  } while (!isStepping() && !isFinished() && now < deadline);
}

void TrainerLink::afterTick() {
  session_->afterTick(outbox_);
  flush();
}

void TrainerLink::run(const std::function<void(double)>& tick) {
  while (!isFinished()) {
    serve(Seconds(1));
    if (!isStepping()) continue;
    beforeTick();
    tick(delta());
    afterTick();
  }
}

void TrainerLink::pollPeers(Seconds timeout) {
  watches_.clear();
  if (hasTrainer()) watches_.push_back({.socket = &trainer_.socket, .wantsWrite = !outbox_.empty()});
  for (const Peer& visitor : visitors_) watches_.push_back({.socket = &visitor.socket});
  if (listener_.isOpen()) watches_.push_back({.socket = &listener_});
  if (watches_.empty()) return;
  waitForSockets(watches_, timeout);

  if (hasTrainer() && watches_.front().isReadable) receive();
  if (listener_.isOpen() && watches_.back().isReadable) {
    if (std::optional<Socket> socket = listener_.accept()) {
      if (visitors_.size() == kMaxVisitors) visitors_.erase(visitors_.begin());
      visitors_.push_back({std::move(*socket), FrameReader(kMaxTrainerHelloSize), deadlineAfter(kTrainerGreetingTime)});
    }
  }
  for (auto visitor = visitors_.begin(); visitor != visitors_.end();) {
    visitor = greet(*visitor) ? visitors_.erase(visitor) : visitor + 1;
  }
}

void TrainerLink::answerRequests() {
  flush();
  while (hasTrainer() && !isStepping() && outbox_.empty()) {
    const Result<std::optional<Frame>> request = trainer_.reader.next();
    if (!request) return dismiss(request.failure());
    if (!*request) return;
    session_->handle(**request, outbox_);
    flush();
  }
}

// Never waits: a trainer may leave a large reply unread for as long as it likes.
void TrainerLink::flush() {
  if (outbox_.empty()) return;
  const Result<std::size_t> count = trainer_.socket.send(std::span(outbox_).subspan(sent_));
  if (!count) return dismiss(count.failure());
  sent_ += *count;
  if (sent_ < outbox_.size()) return;
  outbox_.clear();
  sent_ = 0;
}

void TrainerLink::receive(bool mayWait) {
  const std::span<std::byte> space = trainer_.reader.space();
  const Result<std::size_t> count = mayWait ? trainer_.socket.receiveSoon(space) : trainer_.socket.receive(space);
  if (!count) return dismiss(count.failure());
  trainer_.reader.commit(*count);
}

// True once the visitor is dealt with.
bool TrainerLink::greet(Peer& visitor) {
  if (!visitor.reader.fill(visitor.socket)) return true;
  const Result<std::optional<Frame>> frame = visitor.reader.next();
  if (frame && !*frame) return Clock::now() > visitor.helloDeadline;
  if (frame && !visitor.challenge && (*frame)->kind == FrameKind::Hello) {
    return !visitor.socket.send(encodeFrame(visitor.challenge.emplace(settings_.token, **frame).frame()));
  }
  if (hasTrainer()) receive();  // It may have just left.

  std::string refusal;
  if (!frame) {
    refusal = frame.failure().message;
  } else if (!visitor.challenge || !visitor.challenge->isMetBy(**frame)) {
    refusal = "The token is wrong. Give the game and the trainer the same TFUE_TOKEN.";
  } else if (hasTrainer()) {
    refusal = "Another trainer is connected, and a game serves one at a time.";
  } else {
    admit(std::move(visitor));
    return true;
  }
  static_cast<void>(visitor.socket.send(encodeFrame({.kind = FrameKind::Refusal, .text = refusal})));
  return true;
}

void TrainerLink::admit(Peer peer) {
  trainer_ = std::move(peer);
  trainer_.reader.setLimit(kMaxFrameSize);
  session_.emplace(settings_, host_);
  if (host_.log) host_.log("A trainer has connected.");
  appendFrame(outbox_, trainer_.challenge->welcome());
  flush();
}

void TrainerLink::dismiss(const Failure& why) {
  session_.reset();
  trainer_ = Peer();
  outbox_ = std::vector<std::byte>();
  sent_ = 0;
  if (host_.log) host_.log("The trainer has left: " + why.message);
}

}  // namespace tfue
