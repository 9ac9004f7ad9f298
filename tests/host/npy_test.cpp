#include <sys/resource.h>

#include "backends/cpu/host_memory.hpp"
#include "support/records.hpp"
#include "support/support.hpp"
#include "support/system.hpp"

namespace support {
namespace {

using namespace std::string_literals;

class Npy : public testing::Test {
 protected:
  sf::Array load_bytes(const std::string& bytes, sf::Mapping mapping = sf::Mapping::if_large) const {
    write_file(path, bytes);
    return sf::load(path, mapping);
  }

  sf::Array map() const { return sf::load(path, sf::Mapping::if_possible); }
  bool is_mapped() const {
    return read_file("/proc/self/maps").find(std::filesystem::canonical(path)) != std::string::npos;
  }

  /// With the elements at `start`.
  static std::string padded_file_of(std::string header, std::size_t start, const std::string& elements) {
    header.resize(start - file_of("").size(), ' ');
    return file_of(header, elements);
  }

  static std::string file_of(const std::string& header, const std::string& elements = "") {
    return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + elements;
  }

  TemporaryFolder folder;
  std::string path = folder / "array.npy";
};

TEST_F(Npy, WritesNumpysBytes) {
  sf::save(path, sf::asarray(std::vector<std::int16_t>{1, -2}));
  const std::string header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  EXPECT_EQ(read_file(path), file_of(header + std::string(60, ' ') + '\n', "\1\0\xfe\xff"s));
}

TEST_F(Npy, RecordsComeBackWhole) {
  const auto nested = random_values<Nested>(12);
  sf::save(path, sf::asarray(nested).reshape({3, 4}));
  EXPECT_THAT(sf::load(path).shape(), ElementsAre(3, 4));
  EXPECT_TRUE(same_bits(sf::load(path).to_vector<Nested>(), nested));

  using Tuple = std::tuple<std::int8_t, double, bool>;
  const auto tuples = random_values<Tuple>(5);
  sf::save(path, sf::asarray(tuples));
  EXPECT_TRUE(same_bits(sf::load(path).to_vector<Tuple>(), tuples));
}

TEST_F(Npy, BigEndianInFortranOrder) {
  const sf::Array array = load_bytes(
      file_of("{'shape': (2L, 3L), 'fortran_order': True, 'descr': '>u2'}", "\0\1\0\4\0\2\0\5\0\3\1\6"s));
  EXPECT_THAT(array.to_vector<std::uint16_t>(), ElementsAre(1, 2, 3, 4, 5, 262));
}

TEST_F(Npy, FieldsAreMatchedByName) {
  const std::string descr = "[('note', '|u1'), ('shares', '<i4'), ('price', '<f4')]";
  const sf::Array array = load_bytes(
      file_of("{'descr': " + descr + ", 'fortran_order': False, 'shape': (1,)}", "\7\5\0\0\0\0\0\x80\x3f"s));
  EXPECT_TRUE(same_bits(array.to_vector<Trade>(), {{1, 5}}));
}

TEST_F(Npy, HalvesAndComplexNumbers) {
  const std::string rest = "', 'fortran_order': False, 'shape': ()}";
  EXPECT_EQ(load_bytes(file_of("{'descr': '>f2" + rest, "\xc1\0"s)).item<float>(), -2.5);
  EXPECT_EQ(sf::to_string(load_bytes(file_of("{'descr': '>c8" + rest, "\x3f\x80\0\0\x40\0\0\0"s))), "(1+2j)");
}

TEST_F(Npy, ViewsAreSavedAsTheyAreSeen) {
  sf::save(path, sf::arange(6).reshape({2, 3}).transpose()(sf::slice(1, sf::_)));
  EXPECT_THAT(sf::load(path).to_vector<std::int64_t>(), ElementsAre(1, 4, 2, 5));
}

TEST_F(Npy, Archives) {
  const std::string archive = folder / "arrays.npz";
  const auto records = random_values<Padded>(3);
  for (const bool compress : {false, true}) {
    sf::save(archive,
             {{"zeros", sf::zeros({100'000})}, {"données", sf::asarray(records)}, {"none", sf::Array()}},
             compress);
    EXPECT_EQ(read_file(archive).size() < 10'000, compress);
    EXPECT_TRUE(same_bits(sf::load(archive, "données").to_vector<Padded>(), records));
    EXPECT_EQ(sf::load_all(archive).front().array.size(), 100'000);
  }
  EXPECT_ERROR(file, "it holds 3 arrays, so name one: zeros, données, none", sf::load(archive));
  EXPECT_ERROR(file, "it has no array 'ones'", sf::load(archive, "ones"));

  const std::string before = read_file(archive);
  EXPECT_ERROR(file, "cannot write", sf::save(archive, {{"twice", 1}, {"twice", 2}}));
  EXPECT_EQ(read_file(archive), before);
}

TEST_F(Npy, DamagedArchivesAreRefusedOrUnharmed) {
  const std::string archive = folder / "array.npz";
  const auto values = random_values<std::int16_t>(40);
  sf::save(archive, sf::asarray(values));
  const std::string whole = read_file(archive);
  for (std::size_t place = 0; place < whole.size(); ++place) {
    EXPECT_ERROR(file, path, load_bytes(whole.substr(0, place)));
    std::string damaged = whole;
    damaged[place] ^= 0x10;
    try {
      EXPECT_EQ(load_bytes(damaged).to_vector<std::int16_t>(), values) << place;
    } catch (const sf::Error& error) {
      EXPECT_EQ(error.kind(), sf::ErrorKind::file);
    }
  }
}

TEST_F(Npy, BadFilesNameTheirFault) {
  EXPECT_ERROR(file, "No such file", sf::load(path));
  EXPECT_ERROR(file, "directory", sf::load(folder.path()));
  EXPECT_ERROR(file, "it is empty", load_bytes(""));
  EXPECT_ERROR(file, "not a .npy file", load_bytes("price,shares\n1,2\n"));
  EXPECT_ERROR(file, "its dtype '<U3' is not supported",
               load_bytes(file_of("{'descr': '<U3', 'fortran_order': False, 'shape': ()}")));
  EXPECT_ERROR(
      file, "promises 1000000000000 elements, but it holds 1",
      load_bytes(file_of("{'descr': '<i2', 'fortran_order': False, 'shape': (1000000000000,)}", "ab")));
}

TEST_F(Npy, EveryTruncationIsRefused) {
  sf::save(path, sf::asarray(random_values<Padded>(2)));
  const std::string whole = read_file(path);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_ERROR(file, path, load_bytes(whole.substr(0, size)));
    EXPECT_ERROR(file, path, map());
  }
}

TEST_F(Npy, DamagedHeadersLoadOrAreRefused) {
  sf::save(path, sf::asarray(random_values<Padded>(2)));
  const std::string whole = read_file(path);
  std::mt19937 draw(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string damaged = whole;
    damaged[draw() % whole.size()] = whole[draw() % whole.size()];
    try {
      const sf::Array array = load_bytes(damaged);
      EXPECT_LT(array.size() * array.dtype().itemsize(), whole.size());
    } catch (const sf::Error& error) {
      EXPECT_EQ(error.kind(), sf::ErrorKind::file);
    }
  }
}

TEST_F(Npy, OperationsOnAMappedFileFuse) {
  sf::save(path, sf::arange(100'000));
  {
    const sf::Array x = map();
    EXPECT_TRUE(is_mapped());
    EXPECT_TRUE(x.device().is_auto());
    sf::reset_counters();
    EXPECT_EQ(sf::sum(x[x < 1000] * 2).item<std::int64_t>(), 999'000);
    EXPECT_EQ(sf::counters().launches, 1);
  }
  EXPECT_FALSE(is_mapped());
}

TEST_F(Npy, WritesNeverReachAMappedFile) {
  sf::save(path, sf::arange(4));
  const std::string before = read_file(path);
  sf::Array x = map();
  const sf::Array earlier = x + 10;
  x[1] = 7;
  EXPECT_THAT(x.to_vector<std::int64_t>(), ElementsAre(0, 7, 2, 3));
  EXPECT_THAT(earlier.to_vector<std::int64_t>(), ElementsAre(10, 11, 12, 13));
  EXPECT_EQ(read_file(path), before);
}

TEST_F(Npy, SavingOverAMappedFile) {
  const auto records = random_values<Padded>(5000);
  sf::save(path, sf::asarray(records));
  const sf::Array first = map();
  sf::save(path, first);
  const sf::Array second = map();
  sf::save(path, sf::zeros({0}));
  EXPECT_TRUE(same_bits(first.to_vector<Padded>(), records));
  EXPECT_TRUE(same_bits(second.to_vector<Padded>(), records));
  EXPECT_EQ(map().size(), 0);
}

TEST_F(Npy, OnlyAlignedLittleEndianElementsAreMapped) {
  const auto maps = [&](const std::string& type, std::size_t start, const std::string& elements) {
    const std::string header = "{'shape': (2, 2), 'fortran_order': True, 'descr': '" + type + "'}";
    const sf::Array array = load_bytes(padded_file_of(header, start, elements), sf::Mapping::if_possible);
    EXPECT_THAT(array.to_vector<std::uint16_t>(), ElementsAre(1, 2, 3, 4));
    return is_mapped();
  };
  EXPECT_TRUE(maps("<u2", 80, "\1\0\3\0\2\0\4\0"s));
  EXPECT_FALSE(maps("<u2", 81, "\1\0\3\0\2\0\4\0"s));
  EXPECT_FALSE(maps(">u2", 80, "\0\1\0\3\0\2\0\4"s));
}

TEST_F(Npy, OnlyLargeFilesAreMappedUnasked) {
  const std::size_t size = sf::Device("cpu").info().memory_bytes / 4;
  const auto header = [](std::size_t count) {
    return "{'descr': '|u1', 'fortran_order': False, 'shape': (" + std::to_string(count) + ",)}";
  };
  const sf::Array small = load_bytes(padded_file_of(header(1), 128, "\7"));
  EXPECT_FALSE(is_mapped());

  write_file(path, padded_file_of(header(size), 128, "\7"));
  std::filesystem::resize_file(path, 128 + size);
  sf::Array large = sf::load(path);
  ASSERT_TRUE(is_mapped());
  EXPECT_EQ(large[0].item<int>(), 7);
  EXPECT_EQ(large[-1].item<int>(), 0);
}

TEST_F(Npy, AMappingWithNoRoomForCopiesIsReadOnly) {
  sf::save(path, sf::arange(1 << 20));
  rlimit usual{};
  getrlimit(RLIMIT_DATA, &usual);
  // Linux refuses only a change that would itself cross the limit.
  const std::string status = read_file("/proc/self/status");
  const rlimit tight{(std::stoull(status.substr(status.find("VmData:") + 7)) + 4096) * 1024, usual.rlim_max};
  setrlimit(RLIMIT_DATA, &tight);
  sf::Array x = map();
  setrlimit(RLIMIT_DATA, &usual);
  EXPECT_EQ(x[5].item<int>(), 5);
  EXPECT_ERROR(value, "read-only", x[5] = 0);
}

TEST_F(Npy, ControlGroupsLimitTheMemory) {
  const auto put = [&](const std::string& name, std::string_view text) {
    std::filesystem::create_directories((folder.path() / name).parent_path());
    write_file(folder / name, text);
  };
  const std::size_t machine = sf::cpu::physical_memory(folder.path());
  put("proc/self/cgroup", "4:memory:/docker/unseen\n1:cpu:/\n0::/jobs/one\n");
  put("sys/fs/cgroup/jobs/one/memory.max", "max\n");
  EXPECT_EQ(sf::cpu::physical_memory(folder.path()), machine);
  put("sys/fs/cgroup/jobs/memory.max", "2000000\n");
  EXPECT_EQ(sf::cpu::physical_memory(folder.path()), 2'000'000);
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000000\n");
  EXPECT_EQ(sf::cpu::physical_memory(folder.path()), 1'000'000);
}

}  // namespace
}  // namespace support
