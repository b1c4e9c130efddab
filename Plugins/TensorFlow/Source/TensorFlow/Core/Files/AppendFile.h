#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "Core/Values/Result.h"

namespace tfue {

/// A file that only grows. What has been flushed outlives a crash of the process.
class AppendFile {
 public:
  /// Makes the folders and the file, which starts with `head` and is never seen without it.
  static Result<AppendFile> create(const std::string& path, std::span<const std::byte> head);

  Status append(std::span<const std::byte> bytes);
  Status flush();

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  AppendFile(std::string path, std::FILE* file) : path_(std::move(path)), file_(file) {}
  Failure lastFailure() const;

  std::string path_;
  std::unique_ptr<std::FILE, Closer> file_;
};

}  // namespace tfue
