#include "base/fail.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/kernel_cache.hpp"
#include "support/support.hpp"
#include "support/system.hpp"

namespace support {
namespace {

namespace fs = std::filesystem;
using sf::runtime::DiskCache;

std::string find(const DiskCache& cache, std::string_view key, std::string fresh) {
  return cache.find_or_build(key, [&] { return fresh; });
}

TEST(DiskCache, KeepsCodeByKeyInAPrivateFolder) {
  const TemporaryFolder folder;
  const DiskCache cache(folder / "kernels");
  EXPECT_EQ(find(cache, "a", "first"), "first");
  EXPECT_EQ(find(cache, "a", "second"), "first");
  EXPECT_EQ(find(cache, "b", "third"), "third");
  EXPECT_EQ(fs::status(folder / "kernels").permissions(), fs::perms::owner_all);
}

TEST(DiskCache, RebuildsAChangedEntry) {
  const TemporaryFolder folder;
  const DiskCache cache(folder.path());
  find(cache, "a", "first");
  const std::string entry = fs::directory_iterator(folder.path())->path();
  write_file(entry, read_file(entry) + "!");
  EXPECT_EQ(find(cache, "a", "second"), "second");
}

TEST(DiskCache, IgnoresAFolderThatOthersCanWrite) {
  const TemporaryFolder folder;
  const DiskCache cache(folder.path());
  find(cache, "a", "first");
  fs::permissions(folder.path(), fs::perms::all);
  EXPECT_EQ(find(cache, "a", "second"), "second");
}

TEST(DiskCache, StaysUnderItsCapAndRemovesOnlyItsOwnFiles) {
  const TemporaryFolder folder;
  write_file(folder / "notes.txt", "mine");
  const DiskCache cache(folder.path(), 16'000);
  for (int key = 0; key < 100; ++key) find(cache, std::to_string(key), std::string(1000, 'x'));
  EXPECT_LE(std::distance(fs::directory_iterator(folder.path()), {}), 16);
  EXPECT_EQ(read_file(folder / "notes.txt"), "mine");
}

TEST(KernelCache, AFailedCompileIsNotRemembered) {
  int compiles = 0;
  sf::runtime::KernelCache cache([&](const sf::ir::Kernel&) {
    if (++compiles == 1) sf::fail(sf::ErrorKind::device, "injected");
    return nullptr;
  });
  EXPECT_ERROR(device, "injected", cache.find({}));
  cache.find({});
  cache.find({});
  EXPECT_EQ(compiles, 2);
}

}  // namespace
}  // namespace support
