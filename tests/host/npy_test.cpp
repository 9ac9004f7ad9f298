#include "support/records.hpp"
#include "support/support.hpp"
#include "support/system.hpp"

namespace support {
namespace {

using namespace std::string_literals;

class Npy : public testing::Test {
 protected:
  sf::Array load_bytes(const std::string& bytes) const {
    write_file(path, bytes);
    return sf::load(path);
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

}  // namespace
}  // namespace support
