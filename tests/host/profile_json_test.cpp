#include <nlohmann/json.hpp>

#include "support/example_profiles.hpp"
#include "support/support.hpp"
#include "support/system.hpp"

namespace support {
namespace {

using nlohmann::json;

std::string example() { return sf::format_profiles(rented_machine()); }

std::string with(const std::string& pointer, const json& value) {
  json rows = json::parse(example());
  rows[json::json_pointer(pointer)] = value;
  return rows.dump();
}

std::string without(const std::string& pointer) {
  return json::parse(example()).patch({{{"op", "remove"}, {"path", pointer}}}).dump();
}

std::string rewritten(const std::string& text) { return sf::format_profiles(sf::parse_profiles(text)); }

TEST(ProfileJson, RoundTripsExactly) {
  const std::vector<sf::MissingBackend> missing{{"opencl", "no loader"}};
  const std::string text = sf::format_profiles(rented_machine(), missing);
  EXPECT_EQ(json::parse(text).at(2),
            json({{"name", "opencl"}, {"available", false}, {"reason", "no loader"}}));
  EXPECT_EQ(json::parse(text).at(1).at("profile").at("compute_bound_intensity"), 10);
  EXPECT_EQ(sf::parse_profiles(text).front().launch_seconds, 1e-6 / 3);
  EXPECT_EQ(rewritten(text), example());
}

TEST(ProfileJson, SkipsUnknownKeysAndAByteOrderMark) {
  EXPECT_EQ(rewritten(with("/1/profile/notes", {1, 2})), example());
  EXPECT_EQ(rewritten("\xEF\xBB\xBF\r\n" + example() + "\r\n"), example());
}

TEST(ProfileJson, ARateIsZeroOnlyForWhatADeviceLacks) {
  auto profiles = rented_machine();
  profiles[1].arithmetic.float64 = 0;
  EXPECT_ERROR(value, "cuda:0.profile.arithmetic.float64 must be more than 0",
               sf::parse_profiles(sf::format_profiles(profiles)));
  profiles[1].device.features.clear();
  EXPECT_EQ(sf::parse_profiles(sf::format_profiles(profiles)).size(), 2);
}

TEST(ProfileJson, NamesTheCauseOfARefusal) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {without("/1/profile/scan_rate"), "cuda:0.profile lacks the key 'scan_rate'"},
      {without("/0/profile"), "cpu has no profile, as in the output of an older streamfuse"},
      {with("/1/profile/version", 2), "format version 2"},
      {with("/1/profile/scan_rate", "5"), "scan_rate must be a finite number, but it is a JSON string"},
      {with("/1/profile/scan_rate", NAN), "scan_rate must be a finite number, but it is null"},
      {with("/1/profile/wait_seconds", -1), "wait_seconds must be 0 or more, but it is -1"},
      {with("/1/profile/upload_bandwidth", 0), "upload_bandwidth must be more than 0"},
      {with("/1/profile/bandwidth", json::array()), "bandwidth is empty"},
      {with("/1/profile/sort_rate/1/size", 4), "must rise, but 4 follows 1024"},
      {with("/1/memory_bytes", -1), "memory_bytes must be a whole number"},
      {with("/1/features/0", 1), "features[0] must be a string"},
      {with("/1/name", "cpu"), "it lists cpu twice"},
      {with("/1/name", "\033[2J"), "control characters"},
      {"{}", "devices must be a list"},
      {"[]", "no available device"},
      {"[1e999]", "number overflow"},
      {example().substr(0, 200), "not valid JSON"},
      {std::string("\xFF\xFE[\0]\0", 6), "UTF-16"},
      {std::string(400000, '[') + std::string(400000, ']'), "nested more than 16 deep"},
  };
  for (const auto& each : cases) EXPECT_ERROR(value, each.second, sf::parse_profiles(each.first));
}

TEST(ProfileJson, LoadsAFileOfBoundedSize) {
  const TemporaryFolder folder;
  write_file(folder / "good.json", example());
  write_file(folder / "large.json", example() + std::string(1 << 20, ' '));
  EXPECT_EQ(sf::format_profiles(sf::load_profiles(folder / "good.json")), example());
  EXPECT_ERROR(file, "large.json': it is over the limit of 1 MiB", sf::load_profiles(folder / "large.json"));
  EXPECT_ERROR(file, "No such file", sf::load_profiles(folder / "absent.json"));
  EXPECT_ERROR(file, "Is a directory", sf::load_profiles(folder.path()));
}

}  // namespace
}  // namespace support
