// uv.exe takes its random numbers from bcryptprimitives.dll, which Wine 8 lacks. This stands in for it.
#include <windows.h>

// After windows.h, which it needs.
#include <ntsecapi.h>

extern "C" __declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
  return RtlGenRandom(data, static_cast<ULONG>(size));
}
