#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "Core/Scripts/ScriptChannel.h"

namespace tfue {

/// One component's place on its script's channel. It holds the calls made before that is open.
/// A link is used once; a component that reconnects makes a new one.
class ScriptLink final {
 public:
  class Owner : public ScriptChannel::Member {
   public:
    /// The component's first frame, which has the script loaded.
    virtual std::vector<std::byte> openingFrame(const PythonEnvironment& environment) = 0;
    virtual void onOpen() = 0;
  };

  ScriptLink(std::shared_ptr<ScriptChannel> channel, Owner& owner) : channel_(std::move(channel)), owner_(owner) {}
  ScriptLink(const ScriptLink&) = delete;
  ~ScriptLink();

  /// Takes the next step towards being open.
  void advance();

  bool isUnused() const { return !hasBegun_; }
  bool hasOpened() const { return firstId_ != 0; }

  /// Null until one is chosen.
  Interpreter* interpreter() const { return channel_->interpreter(); }

  /// Why the link is gone for good.
  const std::optional<std::string>& loss() const { return channel_->loss(); }

  void send(Frame call, std::span<const TensorRecipe> tensors = {});

  /// True if the call had not left yet, and now never will.
  bool takeBack(CallId call);

  /// Overtakes the calls. Does nothing unless the link is open.
  void signal(FrameKind kind, CallId id, std::string_view text = {}, std::uint8_t flags = 0,
              std::span<const std::byte> data = {});

  /// The interpreter need not be kept for this component any longer.
  void releaseInterpreter();

 private:
  void open();

  const std::shared_ptr<ScriptChannel> channel_;
  Owner& owner_;
  std::uint64_t firstId_ = 0;
  CallOutbox::Position position_;
  bool hasBegun_ = false;
  bool isCounted_ = false;
  std::map<CallId, std::vector<std::byte>> backlog_;
};

}  // namespace tfue
