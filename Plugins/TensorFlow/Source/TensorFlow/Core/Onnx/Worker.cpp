#include "Core/Onnx/Worker.h"

namespace tfue {

Worker::~Worker() {
  {
    const std::lock_guard lock(mutex_);
    isStopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Worker::enqueue(std::function<void()> job) {
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  wake_.notify_one();
  if (thread_.joinable()) return;
  thread_ = std::thread([this] {
    while (const std::function<void()> next = nextJob()) next();
  });
}

std::function<void()> Worker::nextJob() {
  std::unique_lock lock(mutex_);
  wake_.wait(lock, [this] { return isStopping_ || !jobs_.empty(); });
  if (isStopping_) return nullptr;
  std::function<void()> job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

}  // namespace tfue
