#pragma once

// How the stand-in for librccl behaves, by its environment variables.
namespace scratchmark::stand_in {

/// The folder through which its ranks send each other messages, as files.
inline constexpr const char* rccl_folder_variable = "SCRATCHMARK_STAND_IN_RCCL_FOLDER";

/// "FAULT RANK NUMBER": the fault befalls this rank in its operation of this number, counting those with more than one
/// float from 1. Number 0 is ncclCommInitRank, and rank -1 is every rank. The faults are
///
///   kill   the process gets SIGKILL
///   hang   the call never returns
///   error  the call fails
///   drop   the operation leaves the output as it was
///   flip   the last bit of the output is wrong
inline constexpr const char* rccl_fault_variable = "SCRATCHMARK_STAND_IN_RCCL_FAULT";

/// "SENDER RECEIVER": the receiver takes twice as long over the operations in which it gets data from this sender.
inline constexpr const char* rccl_slow_link_variable = "SCRATCHMARK_STAND_IN_RCCL_SLOW_LINK";

/// On the simulated clock, an operation takes the bytes that a rank receives in a ring over this rate, and no latency.
/// So slow that a sample needs few operations.
inline constexpr double rccl_bytes_per_second = 1e7;

}  // namespace scratchmark::stand_in
