#include "tools/measure/job/job_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "common/error.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

namespace scratchmark {
namespace {

/// Far above the list of the most ranks that a job may have.
constexpr std::size_t max_file_bytes = 64 * MiB;
constexpr std::size_t checksum_digits = 16;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_{number} {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

std::string checksum(std::string_view text) { return fmt::format("{:016x}", std::hash<std::string_view>{}(text)); }

[[noreturn]] void refuse(const std::filesystem::path& path, const std::string& why) {
  throw MeasurementError(fmt::format("cannot use {} for the rendezvous: {}", printable(path.native()), why));
}

[[noreturn]] void refuse_for_errno(const std::filesystem::path& path) {
  refuse(path, std::generic_category().message(errno));
}

/// The folder is opened for every access, which also makes an NFS client notice the files that others have added.
int open_folder(const std::filesystem::path& path) {
  return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

bool is_private(const Descriptor& folder) {
  struct stat facts{};
  return fstat(folder.number(), &facts) == 0 && facts.st_uid == geteuid() && (facts.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

int make_folder(const std::filesystem::path& path) {
  if (const int existing = open_folder(path); existing >= 0) return existing;
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) refuse_for_errno(path);
  const int made = open_folder(path);
  if (made < 0) refuse_for_errno(path);
  return made;
}

void require_private(const Descriptor& folder, const std::filesystem::path& path) {
  if (!is_private(folder)) refuse(path, "it is not private to this user, so others could read the library's id");
}

}  // namespace

JobFolder::JobFolder(const std::filesystem::path& shared_folder, const std::string& job_key)
    : path_{shared_folder / fmt::format("scratchmark-{}-{}", geteuid(), checksum(job_key))} {
  std::error_code error;
  std::filesystem::create_directories(shared_folder, error);
  if (error) refuse(shared_folder, error.message());
  require_private(Descriptor{make_folder(path_)}, path_);
}

/// In place, since renames would load the file server with changes of the folder. The checksum exposes a torn read.
void JobFolder::write(const std::string& name, const std::vector<std::string>& lines) const {
  const std::string body = join(lines, "\n");
  const std::string text = fmt::format("{}\n{}", checksum(body), body);
  const Descriptor folder{make_folder(path_)};
  require_private(folder, path_);
  const Descriptor file{
      openat(folder.number(), name.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  if (file.number() < 0) refuse_for_errno(path_ / name);
  for (std::string_view left = text; !left.empty();) {
    const ssize_t written = ::write(file.number(), left.data(), left.size());
    if (written < 0) refuse_for_errno(path_ / name);
    left.remove_prefix(static_cast<std::size_t>(written));
  }
  if (ftruncate(file.number(), static_cast<off_t>(text.size())) != 0) refuse_for_errno(path_ / name);
}

std::optional<std::vector<std::string>> JobFolder::read(const std::string& name) const {
  const Descriptor folder{open_folder(path_)};
  if (folder.number() < 0 || !is_private(folder)) return std::nullopt;
  const Descriptor file{openat(folder.number(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
  std::string text;
  std::array<char, 4096> block{};
  while (text.size() < max_file_bytes) {
    const ssize_t count = ::read(file.number(), block.data(), block.size());
    if (count <= 0) break;
    text.append(block.data(), static_cast<std::size_t>(count));
  }
  if (text.size() <= checksum_digits) return std::nullopt;
  const std::string_view body = std::string_view{text}.substr(checksum_digits + 1);
  if (!text.starts_with(checksum(body))) return std::nullopt;
  const std::vector<std::string_view> lines = split(body, '\n');
  return std::vector<std::string>{lines.begin(), lines.end()};
}

void JobFolder::remove(const std::string& name) const {
  const Descriptor folder{open_folder(path_)};
  if (folder.number() < 0 || !is_private(folder)) return;
  unlinkat(folder.number(), name.c_str(), 0);
  rmdir(path_.c_str());
}

}  // namespace scratchmark
