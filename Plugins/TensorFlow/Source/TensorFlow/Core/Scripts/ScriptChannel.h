#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "Core/Scripts/CallOutbox.h"
#include "Core/Scripts/HostContext.h"
#include "Core/Scripts/ScriptEvent.h"
#include "Core/Scripts/ScriptOptions.h"

namespace tfue {

/// What Python says to one component.
struct Reply {
  FrameKind kind = FrameKind::Error;
  std::uint8_t flags = 0;
  CallId id = 0;
  std::string name;
  std::string text;
  std::vector<SharedTensor> tensors;
};

/// The one connection that the components of a script share in a play. It finds an interpreter and connects, and is
/// used once. A frame's id holds the component's number above the call's.
class ScriptChannel final : public ConnectionListener, public std::enable_shared_from_this<ScriptChannel> {
 public:
  class Member {
   public:
    virtual ~Member() = default;
    virtual void onReply(Reply& reply) = 0;
  };

  ScriptChannel(HostContext& context, ScriptOptions options, PlayId play);
  ~ScriptChannel() override;

  /// Whether a component with these options can join.
  bool serves(const ScriptOptions& options, PlayId play) const;

  /// Takes the next step towards being open.
  void connect();

  /// Call once a frame: writes the calls that were held back, and notices that the connection is gone.
  void advance(Clock::time_point now);
  void flush();

  /// Null until one is chosen.
  Interpreter* interpreter() const { return interpreter_.get(); }
  bool isOpen() const { return connection_ != nullptr; }

  /// Why the channel is gone for good.
  const std::optional<std::string>& loss() const { return loss_; }

  // While open.

  /// Returns what the member must add to each of its ids.
  std::uint64_t join(Member& member);
  void leave(std::uint64_t firstId) { members_.erase(firstId >> kCallBits); }

  /// A frame's first few calls are written at once, and the rest together at its end. A batched script's all wait.
  void send(CallOutbox::Position& position, const Frame& call, std::span<const TensorRecipe> tensors);
  void sendEncoded(CallOutbox::Position& position, std::span<const std::byte> frame) { outbox_.add(position, frame); }

  /// Overtakes the calls.
  void signal(FrameKind kind, std::uint64_t id, std::string_view text = {}, std::uint8_t flags = 0,
              std::span<const std::byte> data = {});

 private:
  static constexpr int kCallBits = 40;

  void onMessage(Message& message) override;
  void onClosed(const std::string& reason) override { closeReason_ = reason; }
  void deliver(std::uint64_t id, Reply& reply);
  void deliverRows(const Message& batch, const std::vector<SharedTensor>& tensors);

  HostContext& context_;
  const ScriptOptions options_;
  const PlayId play_;
  const std::string key_;

  std::shared_ptr<Interpreter> interpreter_;
  std::shared_ptr<TensorPool> pool_;
  std::shared_ptr<Connection> connection_;
  bool isConnecting_ = false;
  std::optional<std::string> closeReason_;
  std::optional<Clock::time_point> lossDeadline_;
  std::optional<std::string> loss_;

  std::unordered_map<std::uint64_t, Member*> members_;
  std::uint64_t joined_ = 0;
  CallOutbox outbox_;
  int writesThisFrame_ = 0;
};

}  // namespace tfue
