// Files and other processes.
#pragma once

#include <filesystem>
#include <string>

namespace support {

/// A new folder, which is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view bytes);

struct Finished {
  int status;  ///< As the shell reports it.
  std::string output;
  std::string errors;
};

/// Runs a shell command, with the programs that were built beside this one first on its PATH.
Finished shell(const std::string& command);

/// A file in STREAMFUSE_TEST_DATA, the folder of public data sets.
std::string public_data(std::string_view name);

}  // namespace support

#define SKIP_WITHOUT_FILE(path) \
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "the public data set " << (path) << " is missing"
