#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/measure/run/run_file.hpp"

namespace scratchmark::accept {

/// The result files and the certificate of one acceptance.
class AcceptFiles {
 public:
  /// Touches no file. Throws UsageError.
  AcceptFiles(const Options& options, const RunRecord& run);

  /// Throws UsageError if a file of another kind would be lost, and MeasurementError if one cannot be written.
  void lock();
  /// Returns what went wrong. Streams are written only the last time.
  std::vector<std::string> save(const ResultFile& file, bool last_time);
  /// Unlocks the files, and says where they are.
  std::vector<std::string> close();

 private:
  std::vector<Output> outputs_;
  std::optional<Output> certificate_;
  std::vector<RunFile> files_;
};

}  // namespace scratchmark::accept
