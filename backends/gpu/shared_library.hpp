#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scratchmark {

/// A vendor's library, opened while the program runs so that the program starts without it. It is never closed,
/// because these libraries leave threads and exit handlers behind.
class SharedLibrary {
 public:
  /// `name` is a path, or a file name for the system's loader to look for.
  explicit SharedLibrary(const std::string& name);

  /// What the loader said, if the library did not open.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }
  /// It did not open because there is no such file, and not because that is broken or needs one that is missing.
  [[nodiscard]] bool is_absent() const { return is_absent_; }
  /// Where the loader found it.
  [[nodiscard]] std::string path() const;

  /// Null if there is no such function.
  template <class Signature>
  [[nodiscard]] Signature* find(const char* symbol) const {
    return reinterpret_cast<Signature*>(address_of(symbol));
  }

 private:
  [[nodiscard]] void* address_of(const char* symbol) const;

  void* handle_;
  std::optional<std::string> failure_;
  bool is_absent_ = false;
};

/// The paths of the process's libraries whose file names start like this.
std::vector<std::string> loaded_libraries(std::string_view prefix);

}  // namespace scratchmark
