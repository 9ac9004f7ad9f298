#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "base/fail.hpp"

namespace streamfuse {

namespace {

/// Returns errno, or 0.
int write_and_close(int file, std::initializer_list<std::string_view> pieces) {
  int error = 0;
  for (std::string_view rest : pieces) {
    while (!rest.empty() && error == 0) {
      const ssize_t written = write(file, rest.data(), rest.size());
      if (written >= 0) {
        rest.remove_prefix(written);
      } else if (errno != EINTR) {
        error = errno;
      }
    }
  }
  return close(file) != 0 && error == 0 ? errno : error;
}

[[noreturn]] void fail_to_write(const std::filesystem::path& path, int error) {
  fail(ErrorKind::file, "cannot write '{}': {}", path.string(), std::generic_category().message(error));
}

}  // namespace

void write_atomically(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces,
                      mode_t mode) {
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    // A pipe or a device is written to, never replaced.
    const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (const int error = file < 0 ? errno : write_and_close(file, pieces)) fail_to_write(path, error);
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail_to_write(path, errno);

  std::error_code unresolved;
  auto target = std::filesystem::canonical(path, unresolved);
  if (unresolved) target = path;
  const auto temporary = target.parent_path() / fmt::format(".streamfuse-{:08x}", std::random_device()());
  const int file = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file < 0) fail_to_write(path, errno);
  if (exists) fchmod(file, existing.st_mode & ACCESSPERMS);
  int error = write_and_close(file, pieces);
  if (error == 0 && rename(temporary.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) {
    unlink(temporary.c_str());
    fail_to_write(path, error);
  }
}

}  // namespace streamfuse
