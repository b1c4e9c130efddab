#pragma once

#include <string>

#include "Core/Values/Result.h"

namespace tfue {

/// A shared library, loaded by path and never unloaded: Python and ONNX Runtime both leave threads behind.
class Library {
 public:
  enum class Symbols { Private, Global };

  /// On Windows the library's own folder is searched for the libraries that it needs.
  static Result<Library> load(const std::string& path, Symbols symbols = Symbols::Private);

  /// Null if the library has no such symbol. `T` is a function's or a variable's type.
  template <typename T>
  T* find(const char* name) const {
    return reinterpret_cast<T*>(findAddress(name));
  }

 private:
  explicit Library(void* handle) : handle_(handle) {}
  void* findAddress(const char* name) const;

  void* handle_;
};

}  // namespace tfue
