// sf::load and sf::save: which format a file has.
#include "base/files.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "io/npy.hpp"
#include "io/npz.hpp"
#include "io/opening.hpp"
#include "runtime/registry.hpp"

namespace streamfuse {
namespace {

using io::about_file;

bool is_archive(const std::string& path) {
  std::string start(2, '\0');
  io::open_file(path).read(start.data(), std::ssize(start));
  return start == "PK";
}

io::Archive open_archive(const std::string& path) {
  if (!is_archive(path)) fail(ErrorKind::file, "it is not a .npz archive; write one with numpy.savez");
  return io::Archive(path);
}

Array load_npy(const std::string& path, Mapping mapping) {
  const std::uintmax_t size = std::filesystem::file_size(path);
  const bool is_large = size > runtime::host().info().memory_bytes / 4;
  if (mapping == Mapping::if_possible || (mapping == Mapping::if_large && is_large)) {
    if (const std::optional<Array> mapped = io::map_npy(path)) return *mapped;
  }
  std::ifstream file = io::open_file(path);
  return io::read_npy(file, size);
}

}  // namespace

Array load(const std::string& path, Mapping mapping) {
  return about_file("read", path, [&] {
    if (!is_archive(path)) return load_npy(path, mapping);
    const io::Archive archive(path);
    if (archive.names().size() != 1) {
      fail(ErrorKind::file, "it holds {} arrays, so name one: {}", archive.names().size(),
           fmt::join(archive.names(), ", "));
    }
    return archive.read(0);
  });
}

Array load(const std::string& path, const std::string& name) {
  return about_file("read", path, [&] {
    const io::Archive archive = open_archive(path);
    const auto found = std::ranges::find(archive.names(), name);
    if (found == archive.names().end()) {
      fail(ErrorKind::file, "it has no array '{}', only: {}", name, fmt::join(archive.names(), ", "));
    }
    return archive.read(found - archive.names().begin());
  });
}

std::vector<NamedArray> load_all(const std::string& path) {
  return about_file("read", path, [&] {
    const io::Archive archive = open_archive(path);
    std::vector<NamedArray> arrays;
    for (const std::string& name : archive.names()) arrays.push_back({name, archive.read(arrays.size())});
    return arrays;
  });
}

void save(const std::string& path, const Array& array) {
  if (path.ends_with(".npz")) {
    save(path, std::vector{NamedArray{"arr_0", array}});
    return;
  }
  const io::NpyBytes bytes(array);
  write_atomically(path, {bytes.header, bytes.elements()}, 0666);
}

void save(const std::string& path, const std::vector<NamedArray>& arrays, bool compress) {
  for (const NamedArray& each : arrays) eval(each.array);
  about_file("write", path, [&] { io::write_archive(path, arrays, compress); });
}

}  // namespace streamfuse
