#include "Core/Platform/ChildProcess.h"

#if defined(_WIN32)

#include <cstdio>

#include "Core/Platform/System.h"
#include "Core/Platform/Win32.h"

namespace tfue {
namespace {

HANDLE asHandle(std::intptr_t value) {
  return reinterpret_cast<HANDLE>(value);
}

/// Quotes so that the C runtime's parser gives back exactly this argument.
std::wstring quoteArgument(const std::wstring& argument) {
  std::wstring text = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t letter : argument) {
    if (letter == L'"') text.append(backslashes + 1, L'\\');
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, L'\\') + L"\"";
}

/// Starts the program suspended. It inherits these two handles, and none of the host's others.
bool createSuspended(const std::vector<std::string>& command, HANDLE input, HANDLE output,
                     PROCESS_INFORMATION& created) {
  HANDLE inherited[] = {input, output};
  for (const HANDLE handle : inherited) SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);

  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = input;
  startup.StartupInfo.hStdOutput = startup.StartupInfo.hStdError = output;
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  UpdateProcThreadAttribute(startup.lpAttributeList, 0, kHandleListAttribute, inherited, sizeof inherited, nullptr,
                            nullptr);

  std::wstring line;
  for (const std::string& argument : command) line += (line.empty() ? L"" : L" ") + quoteArgument(toWide(argument));
  const DWORD flags = CREATE_SUSPENDED | CREATE_NO_WINDOW | EXTENDED_STARTUPINFO_PRESENT;
  const bool isCreated = CreateProcessW(nullptr, line.data(), nullptr, nullptr, 1, flags, nullptr, nullptr,
                                        &startup.StartupInfo, &created) != 0;
  const DWORD code = GetLastError();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  SetLastError(code);
  return isCreated;
}

ChildProcess::Exit describeExit(DWORD status) {
  if (status < 0xC0000000) return {status == 0, "exited with status " + std::to_string(status)};
  char description[32];
  std::snprintf(description, sizeof description, "died of exception 0x%lX", status);
  const char* hint = status == 0xC000001D   ? ", as it does when TensorFlow is imported on a processor without AVX"
                     : status == 0xC0000135 ? ": a DLL is missing, often the Visual C++ runtime"
                                            : "";
  return {false, std::string(description) + hint};
}

}  // namespace

Result<std::unique_ptr<ChildProcess>> ChildProcess::start(const std::vector<std::string>& command,
                                                          const std::string& input, int) {
  HANDLE childInput = nullptr, ourInput = nullptr, childOutput = nullptr, ourOutput = nullptr;
  DWORD written = 0;
  PROCESS_INFORMATION created{};
  const bool isStarted =
      CreatePipe(&childInput, &ourInput, nullptr, 4096) && CreatePipe(&ourOutput, &childOutput, nullptr, 1 << 16) &&
      (input.empty() || WriteFile(ourInput, input.data(), static_cast<DWORD>(input.size()), &written, nullptr)) &&
      createSuspended(command, childInput, childOutput, created);
  const std::string cause = lastSystemMessage();
  CloseHandle(childInput);
  CloseHandle(childOutput);

  std::unique_ptr<ChildProcess> child(new ChildProcess());
  child->input_ = reinterpret_cast<std::intptr_t>(ourInput);
  child->output_ = reinterpret_cast<std::intptr_t>(ourOutput);
  if (!isStarted) return Failure{"Cannot start " + command[0] + ": " + cause + "."};

  // The job does not kill on close: if the host crashes, the child still gets its grace period.
  const HANDLE job = CreateJobObjectW(nullptr, nullptr);
  AssignProcessToJobObject(job, created.hProcess);
  ResumeThread(created.hThread);
  CloseHandle(created.hThread);
  child->process_ = reinterpret_cast<std::intptr_t>(created.hProcess);
  child->group_ = reinterpret_cast<std::intptr_t>(job);
  return child;
}

ChildProcess::~ChildProcess() {
  if (process_ != 0) kill();
  for (const std::intptr_t handle : {process_, group_, input_, output_}) {
    if (handle != 0) CloseHandle(asHandle(handle));
  }
}

// An anonymous pipe cannot be waited on with a timeout.
std::size_t ChildProcess::readSome(std::span<char> buffer) {
  DWORD count = 0;
  if (!PeekNamedPipe(asHandle(output_), nullptr, 0, nullptr, &count, nullptr) || count == 0) {
    WaitForSingleObject(asHandle(process_), 10);
    return 0;
  }
  return ReadFile(asHandle(output_), buffer.data(), static_cast<DWORD>(buffer.size()), &count, nullptr) ? count : 0;
}

bool ChildProcess::hasEnded() {
  return WaitForSingleObject(asHandle(process_), 0) != WAIT_TIMEOUT;
}

ChildProcess::Exit ChildProcess::wait() {
  if (!exit_) {
    DWORD status = 1;
    WaitForSingleObject(asHandle(process_), INFINITE);
    GetExitCodeProcess(asHandle(process_), &status);
    exit_ = describeExit(status);
  }
  return *exit_;
}

void ChildProcess::kill() {
  TerminateJobObject(asHandle(group_), 1);
}

}  // namespace tfue

#endif
