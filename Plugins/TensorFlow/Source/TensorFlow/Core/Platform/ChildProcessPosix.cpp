#include "Core/Platform/ChildProcess.h"

#if !defined(_WIN32)

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "Core/Platform/System.h"

#if defined(__APPLE__)
#include <crt_externs.h>
#endif

namespace tfue {
namespace {

char** currentEnvironment() {
#if defined(__APPLE__)
  return *_NSGetEnviron();
#else
  return environ;
#endif
}

bool openPipe(int (&ends)[2]) {
#if defined(__APPLE__)
  return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
#else
  return pipe2(ends, O_CLOEXEC) == 0;
#endif
}

/// Returns an errno value.
int spawn(pid_t& process, const std::vector<std::string>& command, int input, int output, int sharedFile) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  if (sharedFile >= 0) posix_spawn_file_actions_adddup2(&actions, sharedFile, ChildProcess::kSharedFile);

  // Its own group keeps a terminal's Ctrl-C from cutting a save short, and lets `kill` reach its children.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGCHLD);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> arguments;
  for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  const int code = posix_spawnp(&process, arguments[0], &actions, &attributes, arguments.data(), currentEnvironment());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return code;
}

ChildProcess::Exit describeExit(int status) {
  if (WIFEXITED(status)) return {WEXITSTATUS(status) == 0, "exited with status " + std::to_string(WEXITSTATUS(status))};
  const int number = WTERMSIG(status);
  std::string description = "died of signal " + std::to_string(number) + " (" + strsignal(number) + ")";
  if (number == SIGILL) description += ", as it does when TensorFlow is imported on a processor without AVX";
  return {false, description};
}

}  // namespace

Result<std::unique_ptr<ChildProcess>> ChildProcess::start(const std::vector<std::string>& command,
                                                          const std::string& input, int sharedFile) {
  int inputEnds[2] = {-1, -1};
  int outputEnds[2] = {-1, -1};
  // The input is written first, while the pipe surely has a reader: otherwise SIGPIPE could end the host.
  const bool hasPipes =
      openPipe(inputEnds) && openPipe(outputEnds) && write(inputEnds[1], input.data(), input.size()) >= 0;
  pid_t process = 0;
  const int code = hasPipes ? spawn(process, command, inputEnds[0], outputEnds[1], sharedFile) : errno;
  close(inputEnds[0]);
  close(outputEnds[1]);

  std::unique_ptr<ChildProcess> child(new ChildProcess());
  child->input_ = inputEnds[1];
  child->output_ = outputEnds[0];
  if (code != 0) return Failure{"Cannot start " + command[0] + ": " + systemMessage(code) + "."};
  child->process_ = child->group_ = process;
  return child;
}

ChildProcess::~ChildProcess() {
  if (process_ != 0) {
    kill();
    wait();
  }
  close(static_cast<int>(input_));
  close(static_cast<int>(output_));
}

std::size_t ChildProcess::readSome(std::span<char> buffer) {
  pollfd entry{static_cast<int>(output_), POLLIN, 0};
  if (poll(&entry, 1, 50) <= 0) return 0;
  const ssize_t count = read(entry.fd, buffer.data(), buffer.size());
  if (count > 0) return static_cast<std::size_t>(count);
  if (!hasEnded()) poll(nullptr, 0, 1);
  return 0;
}

// Leaves the child unreaped, so that its number cannot go to another process before `kill` has used it.
bool ChildProcess::hasEnded() {
  siginfo_t details{};
  return exit_ || waitid(P_PID, static_cast<id_t>(process_), &details, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         details.si_pid != 0;
}

ChildProcess::Exit ChildProcess::wait() {
  while (!exit_) {
    int status = 0;
    if (waitpid(static_cast<pid_t>(process_), &status, 0) > 0) {
      exit_ = describeExit(status);
    } else if (errno != EINTR) {
      exit_ = Exit{true, "ended"};  // The host reaps its children itself, and took the status.
    }
  }
  return *exit_;
}

void ChildProcess::kill() {
  if (!exit_) killpg(static_cast<pid_t>(group_), SIGKILL);
}

}  // namespace tfue

#endif
