// Threads, forks, exits and settings.
#include <sys/wait.h>

#include <thread>

#include "support/support.hpp"
#include "support/system.hpp"

namespace support {
namespace {

TEST(Process, ThreadsTraceAndCompileAtOnce) {
  std::vector<std::int64_t> sums(16);
  {
    std::vector<std::jthread> threads;
    threads.reserve(sums.size());
    for (int number = 0; number < 16; ++number) {
      threads.emplace_back([&sums, number] {
        const auto own_kernel = [&](auto x) {
          for (int step = 0; step < number % 4; ++step) x = x + 1;
          return x * number;
        };
        sums[number] = sf::stream(std::vector(large_size(), 1)).map(own_kernel).sum();
      });
    }
  }
  for (int number = 0; number < 16; ++number) {
    EXPECT_EQ(sums[number], large_size() * (1 + (number % 4)) * number);
  }
}

TEST(Process, ForkGivesTheSumOrAClearError) {
  const std::vector ones(is_simulated() ? large_size() : 1 << 20, 1);
  const auto sum = [&] { return sf::stream(ones).sum(); };
  ASSERT_EQ(sum(), std::ssize(ones));
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool cpu_works =
        sf::stream(ones).on(sf::Device("cpu")).map([](auto x) { return x * 3; }).max() == 3;
    const bool as_promised = is_host() ? sum() == std::ssize(ones)
                                       : static_cast<bool>(fails(sum, sf::ErrorKind::device, "after fork()"));
    _exit(cpu_works && as_promised ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(sum(), std::ssize(ones));
}

TEST(Process, GlobalArrayAtExit) {
  const Finished run = shell("scenario keep-global-array");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.output + run.errors, "");
}

TEST(Process, SameBitsAtAnyThreadCount) {
  const Finished one = shell("STREAMFUSE_THREADS=1 scenario hash-float-totals");
  ASSERT_EQ(one.status, 0) << one.errors;
  EXPECT_EQ(shell("STREAMFUSE_THREADS=2 scenario hash-float-totals").output, one.output);
  EXPECT_EQ(shell("STREAMFUSE_THREADS=7 scenario hash-float-totals").output, one.output);
}

TEST(Process, DiskCacheSurvivesRacesAndDamage) {
  const TemporaryFolder folder;
  const std::string use_cache = "export STREAMFUSE_CACHE_DIR=" + folder / "cache" + "; ";
  const std::string sum = "332833500";
  std::string eight_sums;
  for (int process = 0; process < 8; ++process) eight_sums += sum;
  EXPECT_EQ(shell(use_cache + "for n in 1 2 3 4 5 6 7 8; do scenario sum-squares & done | cat").output,
            eight_sums);
  EXPECT_EQ(shell(use_cache + "truncate -c -s 100 $STREAMFUSE_CACHE_DIR/*; scenario sum-squares").output,
            sum);
  write_file(folder / "file", "");
  EXPECT_EQ(shell("STREAMFUSE_CACHE_DIR=" + folder / "file/cache" + " scenario sum-squares").output, sum);
}

TEST(Process, ConstantsUnderAGermanLocale) {
  const TemporaryFolder folder;
  if (shell("localedef -i de_DE -f UTF-8 " + folder / "de_DE.UTF-8").status != 0) {
    GTEST_SKIP() << "no locale sources";
  }
  setenv("LOCPATH", folder.path().c_str(), 1);
  const std::locale before = std::locale::global(std::locale("de_DE.UTF-8"));
  const auto products =
      sf::stream(std::vector(1000, 2.0F)).map([](auto x) { return (x * 1234.5F) - 1e6F; }).to_vector();
  std::locale::global(before);
  EXPECT_EQ(products, std::vector(1000, -997531.0F));
}

}  // namespace
}  // namespace support
