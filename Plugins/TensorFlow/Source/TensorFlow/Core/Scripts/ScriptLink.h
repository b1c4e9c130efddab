#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "Core/Scripts/HostContext.h"
#include "Core/Scripts/ScriptEvent.h"
#include "Core/Scripts/ScriptOptions.h"

namespace tfue {

/// The way from one script's calls to its worker thread in Python: finds an interpreter, connects, and holds the
/// calls made before that. A link is used once; a script that reconnects makes a new one.
class ScriptLink final : public ConnectionListener, public std::enable_shared_from_this<ScriptLink> {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;

    /// The first frame on the connection, which has the script loaded.
    virtual std::vector<std::byte> openingFrame(const PythonEnvironment& environment) = 0;
    virtual void onOpen() = 0;
    virtual void onMessage(Message& message) = 0;
  };

  ScriptLink(HostContext& context, Owner& owner) : context_(context), owner_(owner), key_(randomHex(4)) {}
  ~ScriptLink() override;

  /// Takes the next step towards being open, or notices that the link is gone.
  void advance(const ScriptOptions& options, Clock::time_point now);

  bool isUnused() const { return !interpreter_ && !hasOpened_; }
  bool hasOpened() const { return hasOpened_; }
  bool isOutdated() const { return interpreter_ && context_.interpreters.isOutdated(*interpreter_); }

  /// Python has closed its end, as it does when it has finished an ended script.
  bool isClosed() const { return closeReason_.has_value(); }

  /// Why the link is gone for good.
  const std::optional<std::string>& loss() const { return loss_; }

  /// The runtime was ended on purpose, to be started again.
  bool wasRestarted() const { return wasRestarted_; }

  void send(CallId call, std::vector<std::byte> frame);
  std::size_t queuedBytes() const { return connection_ ? connection_->queuedBytes() : backlogBytes_; }
  TensorPool* pool() const { return connection_ && interpreter_ ? interpreter_->pool() : nullptr; }

  /// True if the call had not left yet, and now never will.
  bool takeBack(CallId call);

  /// Overtakes the calls. Does nothing unless the link is open.
  void signal(FrameKind kind, std::uint64_t id, std::string_view text = {}, std::uint8_t flags = 0);

  /// The interpreter need not be kept for this script any longer.
  void releaseInterpreter();

 private:
  void onMessage(Message& message) override { owner_.onMessage(message); }
  void onClosed(const std::string& reason) override { closeReason_ = reason; }
  void connect();
  void open(Greeted greeted);

  HostContext& context_;
  Owner& owner_;
  const std::string key_;
  std::shared_ptr<Interpreter> interpreter_;
  std::shared_ptr<Connection> connection_;
  bool isCounted_ = false;
  bool isConnecting_ = false;
  bool hasOpened_ = false;
  bool wasRestarted_ = false;
  std::deque<std::pair<CallId, std::vector<std::byte>>> backlog_;
  std::size_t backlogBytes_ = 0;
  std::optional<std::string> closeReason_;
  std::optional<Clock::time_point> verdictDeadline_;
  std::optional<std::string> loss_;
};

}  // namespace tfue
