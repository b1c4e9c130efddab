#pragma once

#include <cstddef>

// The few entry points of CPython that we call. Nothing links against libpython: they are looked up at run time.
// All are in the stable ABI but Py_IsolatedFlag, which 3.11 to 3.14 export. A test compares these declarations
// with Python's own headers.

namespace tfue::cpython {

struct Object;
struct ThreadState;

inline constexpr int kEvalInput = 258;

#define TFUE_CPYTHON_SYMBOLS(X)                                     \
  X(Py_IsolatedFlag, int)                                           \
  X(Py_UTF8Mode, int)                                               \
  X(Py_SetProgramName, void(const wchar_t*))                        \
  X(Py_InitializeEx, void(int))                                     \
  X(Py_CompileString, Object*(const char*, const char*, int))       \
  X(PyDict_New, Object*())                                          \
  X(PyEval_EvalCode, Object*(Object*, Object*, Object*))            \
  X(PyUnicode_AsUTF8AndSize, const char*(Object*, std::ptrdiff_t*)) \
  X(PyEval_SaveThread, ThreadState*())

template <typename T>
using Pointer = T*;

struct Api {
#define TFUE_DECLARE_SYMBOL(name, ...) Pointer<__VA_ARGS__> name = nullptr;
  TFUE_CPYTHON_SYMBOLS(TFUE_DECLARE_SYMBOL)
#undef TFUE_DECLARE_SYMBOL
};

}  // namespace tfue::cpython
