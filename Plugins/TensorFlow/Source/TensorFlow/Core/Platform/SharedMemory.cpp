#include "Core/Platform/SharedMemory.h"

#include "Core/Platform/System.h"
#include "Core/Platform/Win32.h"

#if !defined(_WIN32)
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace tfue {

#if defined(_WIN32)

Result<std::unique_ptr<SharedMemory>> SharedMemory::create(std::size_t size) {
  std::unique_ptr<SharedMemory> memory(new SharedMemory());
  memory->name_ = "Local\\tfue-" + randomHex(16);
  const HANDLE mapping = CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, static_cast<DWORD>(size),
                                            toWide(memory->name_).c_str());
  if (mapping == nullptr) return Failure{lastSystemMessage()};
  memory->handle_ = reinterpret_cast<std::intptr_t>(mapping);
  void* address = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, size);
  if (address == nullptr) return Failure{lastSystemMessage()};
  memory->bytes_ = {static_cast<std::byte*>(address), size};
  return memory;
}

SharedMemory::~SharedMemory() {
  if (!bytes_.empty()) UnmapViewOfFile(bytes_.data());
  if (handle_ != -1) CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

#else

namespace {

int openNamelessFile() {
#if defined(__linux__)
  // Not /dev/shm, which containers keep so small that writing to it raises SIGBUS. The call is spelt out because
  // Unreal builds against a C library that has no wrapper for it.
  constexpr unsigned kCloseOnExec = 1;
  return static_cast<int>(syscall(SYS_memfd_create, "tfue-tensors", kCloseOnExec));
#else
  const std::string name = "/tfue-" + randomHex(8);
  const int file = shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600);
  if (file >= 0) shm_unlink(name.c_str());
  return file;
#endif
}

}  // namespace

Result<std::unique_ptr<SharedMemory>> SharedMemory::create(std::size_t size) {
  std::unique_ptr<SharedMemory> memory(new SharedMemory());
  const int file = openNamelessFile();
  memory->handle_ = file;
  if (file < 0 || ftruncate(file, static_cast<off_t>(size)) != 0) return Failure{lastSystemMessage()};
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (address == MAP_FAILED) return Failure{lastSystemMessage()};
  memory->bytes_ = {static_cast<std::byte*>(address), size};
  return memory;
}

SharedMemory::~SharedMemory() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
  if (handle_ >= 0) close(file());
}

#endif

}  // namespace tfue
