#include "Core/Python/Embedding.h"

#include <atomic>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "Core/Platform/Library.h"
#include "Core/Platform/Mutex.h"
#include "Core/Platform/Win32.h"
#include "Core/Python/CPythonApi.h"

#if defined(__linux__)
#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#endif

namespace tfue {
namespace {

struct Embedded {
  Mutex mutex;
  ConditionVariable started;
  std::optional<PythonEnvironment> environment;
  std::optional<Result<RuntimeAddress>> runtime;
  std::atomic<bool> isLoaded = false;
};

// Never destroyed, since Python's threads outlive static destructors.
Embedded& embedded() {
  static auto* state = new Embedded();
  return *state;
}

#if defined(_WIN32)

std::optional<std::string> obstacleInHost() {
  for (int minor = 6; minor < 30; ++minor) {
    const std::wstring name = L"python3" + std::to_wstring(minor) + L".dll";
    if (GetModuleHandleW(name.c_str()) != nullptr) return "this program already holds a Python";
  }
  return std::nullopt;
}

#else

std::optional<std::string> obstacleInHost() {
#if defined(__linux__)
  const auto isLibpython = [](dl_phdr_info* library, std::size_t, void*) {
    return std::string_view(library->dlpi_name).find("libpython") != std::string_view::npos ? 1 : 0;
  };
  if (dlsym(RTLD_DEFAULT, "Py_IsInitialized") != nullptr || dl_iterate_phdr(isLibpython, nullptr) != 0) {
    return "this program already holds a Python";
  }
  if (dlsym(RTLD_DEFAULT, "LLVMContextCreate") != nullptr) return "this program's LLVM would crash TensorFlow's";
  return std::nullopt;
#else
  return "this system gives no way to keep a game's exit safe from TensorFlow's threads";
#endif
}

// The C library would decode by the host's locale, which is often plain ASCII.
std::wstring toWide(std::string_view utf8) {
  std::wstring wide;
  for (const char letter : utf8) {
    const int byte = static_cast<unsigned char>(letter);
    const bool continuesLast = (byte & 0xC0) == 0x80 && !wide.empty();
    if (continuesLast) {
      wide.back() = static_cast<wchar_t>((wide.back() << 6) | (byte & 0x3F));
    } else {
      const int lengthBits = std::countl_one(static_cast<unsigned char>(letter));
      wide += static_cast<wchar_t>(byte & (0x7F >> lengthBits));
    }
  }
  return wide;
}

#endif

/// A Python expression for this text, whatever it holds.
std::string pythonLiteral(const std::string& text) {
  std::string literal = "b'";
  for (const char letter : text) {
    char escape[5];
    std::snprintf(escape, sizeof escape, "\\x%02x", static_cast<unsigned char>(letter));
    literal += escape;
  }
  return literal + "'.decode()";
}

Result<cpython::Api> loadApi(const std::string& libpython) {
  // Extension modules find Python's symbols in the global scope.
  const Result<Library> library = Library::load(libpython, Library::Symbols::Global);
  if (!library) return library.failure();
  cpython::Api api;
#define TFUE_LOAD_SYMBOL(name, ...)                                           \
  api.name = library->find<std::remove_pointer_t<decltype(api.name)>>(#name); \
  if (api.name == nullptr) return Failure{libpython + " has no " #name};
  TFUE_CPYTHON_SYMBOLS(TFUE_LOAD_SYMBOL)
#undef TFUE_LOAD_SYMBOL
  return api;
}

Result<RuntimeAddress> initialise(const PythonEnvironment& environment, const std::string& startScript) {
#if defined(__linux__)
  // Python's threads inherit this mask. Unmasked, a write to a closed pipe or socket would end the game.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
#endif
  const Result<cpython::Api> api = loadApi(environment.libpython);
  if (!api) return api.failure();
  embedded().isLoaded = true;

  *api->Py_IsolatedFlag = 1;
  *api->Py_UTF8Mode = 1;
  // The program's name is how Python finds the virtual environment, and what `sys.executable` becomes.
  static const auto* programName = new std::wstring(toWide(environment.python));
  api->Py_SetProgramName(programName->c_str());
  api->Py_InitializeEx(0);

  const std::string token = randomHex(32);
  const std::string source =
      "__import__('runpy').run_path(" + pythonLiteral(startScript) + ")['start_embedded']('" + token + "')";
  cpython::Object* globals = api->PyDict_New();
  cpython::Object* code = api->Py_CompileString(source.c_str(), "<tfue>", cpython::kEvalInput);
  cpython::Object* result = api->PyEval_EvalCode(code, globals, globals);
  const std::string reply =
      result != nullptr ? api->PyUnicode_AsUTF8AndSize(result, nullptr) : "!" + startScript + " failed";
  api->PyEval_SaveThread();
  if (reply.starts_with('!')) return Failure{reply.substr(1)};
  return RuntimeAddress{reply, token};
}

}  // namespace

Result<RuntimeAddress> startEmbeddedRuntime(const PythonEnvironment& environment, const std::string& startScript) {
  Embedded& state = embedded();
  std::unique_lock lock(state.mutex);
  if (!state.environment) {
    if (environment.libpython.empty()) return Failure{"this Python has no shared library"};
    if (const std::optional<std::string> obstacle = obstacleInHost()) return Failure{*obstacle};
    state.environment = environment;
    std::thread([&state, environment, startScript] {
      Result<RuntimeAddress> runtime = initialise(environment, startScript);
      {
        const std::lock_guard startLock(state.mutex);
        state.runtime = std::move(runtime);
      }
      state.started.notify_all();
      // Python expects its main thread to live. Without the condition, MSVC reports unreachable code in std::thread.
      while (state.isLoaded) std::this_thread::sleep_for(std::chrono::hours(1));
    }).detach();
  }
  state.started.wait(lock, [&state] { return state.runtime.has_value(); });
  if (*state.environment != environment) return Failure{"the packages changed, and loaded ones cannot be replaced"};
  return *state.runtime;
}

void protectExitFromEmbeddedPython() {
  // Windows needs nothing: it stops all other threads before it unloads a library.
#if defined(__linux__)
  if (!embedded().isLoaded) return;
  const auto exitNow = [](int status, void*) {
    std::fflush(nullptr);
    std::_Exit(status);
  };
  on_exit(exitNow, nullptr);
#endif
}

}  // namespace tfue
