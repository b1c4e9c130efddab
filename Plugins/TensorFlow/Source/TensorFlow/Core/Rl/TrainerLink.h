#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "Core/Link/Handshake.h"
#include "Core/Platform/Socket.h"
#include "Core/Rl/TrainerSession.h"
#include "Core/Rl/TrainerSettings.h"

namespace tfue {

/// A game's end of lock-step training: one trainer at a time, who may leave and come back. Game thread only.
///
/// Each frame: `serve`, and then, if `isStepping`: beforeTick, tick the world by `delta`, afterTick.
/// While there is a trainer but no step, the world must stand still.
class TrainerLink {
 public:
  /// Listens, or calls the trainer that launched the game and waits for its greeting. Fails if the port is taken.
  static Result<std::unique_ptr<TrainerLink>> open(TrainerSettings settings, TrainerHost host);

  /// Admits trainers and answers requests until a step is under way or `patience` runs out.
  void serve(Seconds patience);

  bool hasTrainer() const { return session_.has_value(); }
  bool isStepping() const { return session_ && session_->isStepping(); }

  /// For a link that outlives a level.
  void setAgentSource(std::function<AgentList()> findAgents) { host_.findAgents = std::move(findAgents); }

  /// Tell it of every agent to train that begins or ends play. A hook may call these.
  void join(std::shared_ptr<Agent> agent) {
    if (session_) session_->join(std::move(agent));
  }
  void leave(const Agent& agent, const Departure& departure = {}) {
    if (session_) session_->leave(agent, departure);
  }

  /// The trainer that launched this game has gone, so the game should exit.
  bool isFinished() const { return !listener_.isOpen() && !hasTrainer(); }
  std::uint16_t port() const { return listener_.localPort(); }

  // Only while stepping.
  double delta() const { return session_->delta(); }
  void beforeTick() { session_->beforeTick(); }
  void afterTick();

  /// The whole loop, for a host that has no frames of its own. Returns once finished.
  void run(const std::function<void(double delta)>& tick);

 private:
  struct Peer {
    Socket socket;
    FrameReader reader;
    Clock::time_point helloDeadline;
    std::optional<Challenge> challenge;  ///< Once it has said Hello.
  };

  TrainerLink(TrainerSettings settings, TrainerHost host) : settings_(std::move(settings)), host_(std::move(host)) {}

  void pollPeers(Seconds timeout);
  void answerRequests();
  void flush();
  void receive(bool mayWait = false);
  bool greet(Peer& visitor);
  void admit(Peer peer);
  void dismiss(const Failure& why);

  TrainerSettings settings_;
  TrainerHost host_;
  Socket listener_;
  std::vector<Peer> visitors_;  ///< Connected, but yet to prove that they know the token.
  Peer trainer_;
  std::optional<TrainerSession> session_;
  std::vector<std::byte> outbox_;
  std::size_t sent_ = 0;
  std::vector<SocketWatch> watches_;
  Clock::time_point nextLook_;
};

}  // namespace tfue
