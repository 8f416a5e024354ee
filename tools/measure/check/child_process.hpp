#pragma once

#include <functional>
#include <string>

#include "common/error.hpp"

namespace scratchmark::check {

/// The child's line to its parent. Any of its threads may use it.
class ExitChild {
 public:
  explicit ExitChild(int to_parent) : to_parent_{to_parent} {}

  /// Exits the child process with this code.
  void operator()(ExitCode code) const;
  /// For ChildDied, in case it never gets to exit.
  void report_fault() const;

 private:
  int to_parent_;
};

/// The child crashed or was killed before it reported an exit code.
class ChildDied : public MeasurementError {
 public:
  ChildDied(const std::string& what, bool has_fault) : MeasurementError{what}, had_found_fault{has_fault} {}

  bool had_found_fault;
};

/// Runs `work` in a child process, and returns the code that it passes to its ExitChild argument, which it must call. A
/// process with a thread stuck in a GPU driver cannot exit, even on SIGKILL, and its caller would wait for ever. So the
/// parent never touches the driver, forwards signals, and waits for a child that has reported only until
/// `limit_seconds` after the start. Call this before any other thread exists. Throws MeasurementError.
ExitCode run_in_child(double limit_seconds, const std::function<void(const ExitChild&)>& work);

}  // namespace scratchmark::check
