#include "io/npz.hpp"

#include <boost/iostreams/stream.hpp>
#include <filesystem>
#include <list>

#include "io/npy.hpp"

namespace streamfuse::io {
namespace {

constexpr std::string_view extension = ".npy";
/// Deflate cannot shrink anything by more.
constexpr std::uint64_t greatest_ratio = 1032;

std::unique_ptr<zip_t, void (*)(zip_t*)> open(const std::string& path, int flags) {
  int code = 0;
  zip_t* zip = zip_open(path.c_str(), flags, &code);
  if (zip != nullptr) return {zip, zip_discard};
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  fail(ErrorKind::file, "{}", reason);
}

struct Member : boost::iostreams::source {
  std::streamsize read(char* to, std::streamsize most) const {
    const zip_int64_t count = zip_fread(file, to, most);
    if (count < 0) fail(ErrorKind::file, "{}", zip_file_strerror(file));
    return count == 0 ? -1 : count;
  }

  zip_file_t* file;
};

}  // namespace

Archive::Archive(const std::string& path)
    : zip_(open(path, ZIP_RDONLY)), file_size_(std::filesystem::file_size(path)) {
  for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
    const char* name = zip_get_name(zip_.get(), index, 0);
    if (name == nullptr) fail(ErrorKind::file, "{}", zip_strerror(zip_.get()));
    std::string& kept = names_.emplace_back(name);
    if (kept.ends_with(extension)) kept.resize(kept.size() - extension.size());
  }
}

Array Archive::read(std::size_t index) const {
  zip_stat_t status;
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(zip_.get(), index, 0),
                                                               zip_fclose);
  if (!file || zip_stat_index(zip_.get(), index, 0, &status) != 0) {
    fail(ErrorKind::file, "{}", zip_strerror(zip_.get()));
  }
  // The size that the archive claims is believed only as far as its bytes could bear it out.
  const std::uint64_t most = std::min<std::uint64_t>(status.comp_size, file_size_) *
                             (status.comp_method == ZIP_CM_STORE ? 1 : greatest_ratio);
  try {
    boost::iostreams::stream<Member> input(Member{{}, file.get()}, 1 << 18);
    input.exceptions(std::ios::badbit);
    Array array = read_npy(input, std::min<std::uint64_t>(status.size, most));
    // The checksum is compared on reaching the end.
    input.ignore(std::numeric_limits<std::streamsize>::max());
    return array;
  } catch (const Error& error) {
    fail(error.kind(), "in '{}', {}", names_[index], error.what());
  }
}

/// libzip writes beside the path, and renames the result over it.
void write_archive(const std::string& path, const std::vector<NamedArray>& arrays, bool compress) {
  if (arrays.empty()) fail(ErrorKind::value, "an archive needs at least one array");
  std::error_code unresolved;
  const std::string target = std::filesystem::canonical(path, unresolved);
  auto zip = open(unresolved ? path : target, ZIP_CREATE | ZIP_TRUNCATE);
  const auto check = [&](bool succeeded) {
    if (!succeeded) fail(ErrorKind::file, "{}", zip_strerror(zip.get()));
  };
  std::list<NpyBytes> contents;
  for (const auto& [name, array] : arrays) {
    const NpyBytes& bytes = contents.emplace_back(array);
    const auto fragment = [](std::string_view piece) {
      return zip_buffer_fragment_t{reinterpret_cast<zip_uint8_t*>(const_cast<char*>(piece.data())),
                                   piece.size()};
    };
    const std::array fragments{fragment(bytes.header), fragment(bytes.elements())};
    std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> source(
        zip_source_buffer_fragment(zip.get(), fragments.data(), fragments.size(), 0), zip_source_free);
    check(source != nullptr);
    const zip_int64_t index =
        zip_file_add(zip.get(), (name + std::string(extension)).c_str(), source.get(), ZIP_FL_ENC_UTF_8);
    check(index >= 0);
    std::ignore = source.release();
    check(zip_set_file_compression(zip.get(), index, compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                   compress ? 6 : 0) == 0);
  }
  check(zip_close(zip.get()) == 0);
  std::ignore = zip.release();
}

}  // namespace streamfuse::io
