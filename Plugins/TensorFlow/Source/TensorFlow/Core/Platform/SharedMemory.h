#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "Core/Values/Result.h"

namespace tfue {

/// Zeroed memory that another process can map. A page costs nothing until it is written. The system frees it when
/// its last user ends, however that happens, so it cannot be orphaned.
class SharedMemory {
 public:
  static Result<std::unique_ptr<SharedMemory>> create(std::size_t size);
  ~SharedMemory();

  std::span<std::byte> bytes() const { return bytes_; }

  /// Windows shares it by name, and POSIX by descriptor. The other is empty or -1.
  const std::string& name() const { return name_; }
  int file() const { return name_.empty() ? static_cast<int>(handle_) : -1; }

 private:
  SharedMemory() = default;

  std::span<std::byte> bytes_;
  std::intptr_t handle_ = -1;
  std::string name_;
};

}  // namespace tfue
