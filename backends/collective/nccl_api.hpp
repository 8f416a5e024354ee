#pragma once

#include <array>
#include <cstddef>

// The part of NCCL's interface that is used. RCCL has the same names and values. Declaring it here lets the program
// build without either, and the test NcclApi holds it against nccl.h.
namespace scratchmark::nccl {

// NOLINTBEGIN(performance-enum-size): the library's enumerations are ints
enum class Error : int { success = 0 };
enum class DataType : int { float32 = 7, float64 = 8 };
enum class Reduction : int { sum = 0, max = 2 };
// NOLINTEND(performance-enum-size)

/// Holds the address at which the ranks meet, and the secret that lets them in.
struct UniqueId {
  std::array<char, 128> bytes{};
};

using Comm = void*;
using NativeStream = void*;

// clang-format off
#define SCRATCHMARK_NCCL_CALLS(X)                                                                          \
  X(ncclGetVersion, Error(int*))                                                                           \
  X(ncclGetErrorString, const char*(Error))                                                                \
  X(ncclGetUniqueId, Error(UniqueId*))                                                                     \
  X(ncclCommInitRank, Error(Comm*, int, UniqueId, int))                                                    \
  X(ncclCommDestroy, Error(Comm))                                                                          \
  X(ncclCommAbort, Error(Comm))                                                                            \
  X(ncclGroupStart, Error())                                                                               \
  X(ncclGroupEnd, Error())                                                                                 \
  X(ncclAllReduce, Error(const void*, void*, std::size_t, DataType, Reduction, Comm, NativeStream))        \
  X(ncclReduceScatter, Error(const void*, void*, std::size_t, DataType, Reduction, Comm, NativeStream))    \
  X(ncclAllGather, Error(const void*, void*, std::size_t, DataType, Comm, NativeStream))                   \
  X(ncclSend, Error(const void*, std::size_t, DataType, int, Comm, NativeStream))                          \
  X(ncclRecv, Error(void*, std::size_t, DataType, int, Comm, NativeStream))
// clang-format on

/// ncclGetLastError, which older libraries lack.
using GetLastError = const char*(Comm);

}  // namespace scratchmark::nccl
