#include "support/system.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <fstream>
#include <sstream>

namespace support {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "streamfuse-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void write_file(const std::string& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

Finished shell(const std::string& command) {
  const TemporaryFolder folder;
  const std::string programs = fs::read_symlink("/proc/self/exe").parent_path();
  const std::string line = fmt::format("PATH='{}':$PATH; ({}) >'{}' 2>'{}'", programs, command,
                                       folder / "output", folder / "errors");
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), read_file(folder / "output"), read_file(folder / "errors")};
}

std::string public_data(std::string_view name) {
  const char* folder = std::getenv("STREAMFUSE_TEST_DATA");
  return fs::path(folder != nullptr ? folder : "") / name;
}

}  // namespace support
