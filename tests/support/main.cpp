#include "base/settings.hpp"
#include "support/support.hpp"
#include "support/system.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);

  // Oclgrind only prints what it finds.
  const support::TemporaryFolder folder;
  const std::string log = folder / "oclgrind.log";
  setenv("OCLGRIND_LOG", log.c_str(), 1);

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
