#include "base/settings.hpp"
#include "support/profiles.hpp"
#include "support/support.hpp"
#include "support/system.hpp"

namespace {

/// For the devices in STREAMFUSE_TEST_GPUS, each as "NAME SPEED LINK_BANDWIDTH".
void make_up_profiles(const std::string& path) {
  std::istringstream gpus(sf::environment_variable("STREAMFUSE_TEST_GPUS"));
  std::vector profiles{support::made_up("cpu", 1)};
  std::string name;
  for (double speed = 0, link = 0; gpus >> name >> speed >> link;) {
    profiles.push_back(support::made_up(name, speed, link));
  }
  if (profiles.size() == 1) return;
  support::write_file(path, sf::format_profiles(profiles));
  setenv("STREAMFUSE_PROFILES", path.c_str(), 1);
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);

  // Oclgrind only prints what it finds.
  const support::TemporaryFolder folder;
  const std::string log = folder / "oclgrind.log";
  setenv("OCLGRIND_LOG", log.c_str(), 1);
  make_up_profiles(folder / "profiles.json");

  // Hardware that a machine may lack is marked so. Any other missing device fails the tests.
  try {
    if (!sf::environment_variable("STREAMFUSE_TEST_OPTIONAL").empty()) support::device();
  } catch (const sf::Error& error) {
    std::printf("Skipped: %s\n", error.what());
    return 77;
  }

  const int status = RUN_ALL_TESTS();
  const std::string findings = support::read_file(log);
  std::fputs(findings.c_str(), stderr);
  return findings.empty() ? status : 1;
}
