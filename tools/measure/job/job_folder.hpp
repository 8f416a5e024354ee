#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace scratchmark {

/// The files through which the processes of one job find each other. They are in a folder of the job's own, which no
/// other user can enter. Each file has one writer.
class JobFolder {
 public:
  /// Throws MeasurementError if the job's folder cannot be made, or is not private.
  JobFolder(const std::filesystem::path& shared_folder, const std::string& job_key);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// A line must not hold a line break. Throws MeasurementError.
  void write(const std::string& name, const std::vector<std::string>& lines) const;
  /// Nothing if the file is absent, or is being written.
  [[nodiscard]] std::optional<std::vector<std::string>> read(const std::string& name) const;
  /// Removes the job's folder with its last file.
  void remove(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace scratchmark
