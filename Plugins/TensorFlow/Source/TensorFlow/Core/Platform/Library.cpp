#include "Core/Platform/Library.h"

#include <algorithm>

#include "Core/Platform/System.h"
#include "Core/Platform/Win32.h"

#if !defined(_WIN32)
#include <dlfcn.h>
#endif

namespace tfue {

#if defined(_WIN32)

Result<Library> Library::load(const std::string& path, Symbols) {
  std::wstring widePath = toWide(path);
  std::replace(widePath.begin(), widePath.end(), L'/', L'\\');  // LoadLibrary wants backslashes.
  const HMODULE handle = LoadLibraryExW(widePath.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (handle == nullptr) return Failure{path + ": " + lastSystemMessage()};
  return Library(handle);
}

void* Library::findAddress(const char* name) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

#else

Result<Library> Library::load(const std::string& path, Symbols symbols) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | (symbols == Symbols::Global ? RTLD_GLOBAL : RTLD_LOCAL));
  if (handle == nullptr) return Failure{dlerror()};
  return Library(handle);
}

void* Library::findAddress(const char* name) const {
  return dlsym(handle_, name);
}

#endif

}  // namespace tfue
