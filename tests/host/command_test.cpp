#include "command.hpp"

#include "support/example_profiles.hpp"
#include "support/records.hpp"
#include "verdict.hpp"

namespace support {
namespace {

TEST_F(Command, ListsDevices) {
  EXPECT_THAT(run("devices").output, HasSubstr("opencl:0"));
  const json cpu = rows("devices").front();
  EXPECT_EQ(cpu.at("name"), "cpu");
  EXPECT_GT(cpu.at("memory_bytes"), 0);
}

TEST_F(Command, ShowsProfilesAndMeasuresThemAgain) {
  const auto listing = [&](const std::string& options) {
    return shell("STREAMFUSE_CACHE_DIR=" + folder / "cache" + " streamfuse devices " + options).output;
  };
  EXPECT_THAT(listing(""), HasSubstr("compute-bound above "));
  const std::string stored = listing("--json");
  EXPECT_EQ(sf::parse_profiles(stored).size(), sf::devices().size());
  EXPECT_EQ(listing("--json"), stored);
  EXPECT_NE(listing("--json --measure"), stored);
}

TEST_F(Command, ListsADeviceThatCannotBeMeasured) {
  const std::string command =
      "STREAMFUSE_MEMORY_LIMIT=1 STREAMFUSE_CACHE_DIR=" + folder / "cache" + " streamfuse devices";
  EXPECT_THAT(shell(command).output, testing::ContainsRegex("opencl:0 .*it could not be measured: .*memory"));
  EXPECT_THAT(shell(command + " --json").output, HasSubstr("\"reason\": \"it could not be measured: "));
}

TEST_F(Command, SaysWhatWasTriedForAMissingBackEnd) {
  const Finished finished = shell("OCL_ICD_VENDORS=" + folder / "" + " streamfuse devices");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.output, HasSubstr("not available: libOpenCL.so.1 lists 0 platforms"));
}

TEST_F(Command, TourChecksEveryAlgorithmOnEveryDevice) {
  const json all = rows("compare --size 20001");
  EXPECT_EQ(all.size(), std::ranges::count(workloads::all(), true, &workloads::Workload::is_quick) *
                            (1 + sf::devices().size()));
  for (const json& row : all) {
    EXPECT_EQ(row.at("checked"), true) << row;
    EXPECT_GT(row.at("size"), 0);
    EXPECT_GT(row.at("first_ms"), 0);
    EXPECT_DOUBLE_EQ(row.at("total_ms"), row.value("upload_ms", -1.0) + row.value("run_ms", -1.0) +
                                             row.value("download_ms", -1.0));
  }
}

TEST_F(Command, TableLabelsAnOpenclCpuAndEndsWithAVerdict) {
  const Finished finished = run("compare sum --size 1000");
  EXPECT_THAT(finished.output, HasSubstr(" (CPU) "));
  EXPECT_THAT(finished.output, testing::ContainsRegex("\nVerdict: [^\n]*\n$"));
  EXPECT_EQ(finished.errors, "");
}

TEST_F(Command, PredictsBesideWhatItMeasures) {
  const json all =
      rows("compare cumsum --size 5000 --device cpu --device opencl:0 --device auto --device cpu+opencl:0");
  ASSERT_EQ(all.size(), 5);
  EXPECT_TRUE(all[0].at("predicted_total_ms").is_null());
  EXPECT_EQ(all[1].at("predicted_upload_ms"), 0);
  EXPECT_GT(all[1].at("predicted_run_ms"), 0);
  EXPECT_GT(all[2].at("predicted_upload_ms"), 0);
  EXPECT_GT(all[2].at("predicted_download_ms"), 0);
  EXPECT_EQ(all[3].at("predicted_total_ms"), all[1].at("predicted_total_ms"));
  EXPECT_EQ(all[3].at("is_cpu"), true);
  EXPECT_EQ(all[4].at("is_cpu"), all[2].at("is_cpu"));
  EXPECT_TRUE(all[4].at("predicted_total_ms").is_null());
}

TEST_F(Command, PredictionsForAnotherMachineAreNeitherMeasuredNorChecked) {
  const auto profiles = rented_machine();
  write_file(folder / "there.json", sf::format_profiles(profiles));
  const std::string arguments = "compare cumsum --size 100000 --device cpu --predict there.json";
  const json gpu = rows(arguments).back();
  EXPECT_EQ(gpu.at("device"), "cuda:0");
  EXPECT_EQ(gpu.at("is_prediction"), true);
  EXPECT_EQ(gpu.at("checked"), false);
  EXPECT_TRUE(gpu.at("total_ms").is_null());
  EXPECT_DOUBLE_EQ(gpu.at("predicted_upload_ms"), 1e3 * sf::predict_upload(400000, profiles[1]));
  const std::string table = run(arguments).output;
  EXPECT_THAT(table, HasSubstr("cuda:0 (predicted) "));
  EXPECT_THAT(table, HasSubstr("Verdict: no GPU was measured"));
  EXPECT_THAT(
      table,
      HasSubstr("Prediction for there.json, not measured: beside the best CPU there or here, a GPU would "));
}

TEST_F(Command, SaysWhereTheDataWouldNotFit) {
  auto profiles = rented_machine();
  profiles[1].device.memory_bytes = 6 << 20;
  write_file(folder / "there.json", sf::format_profiles(profiles));
  EXPECT_THAT(run("compare sum cumsum --size 1048576 --device cpu --predict there.json").output,
              testing::EndsWith("; on cuda:0 the data would not fit for cumsum.\n"));
}

TEST_F(Command, WritesResults) {
  EXPECT_THAT(output_for<std::int64_t>("sum", {2, 0, 1, 3}), ElementsAre(6));
  EXPECT_THAT(output_for<std::int64_t>("cumsum", {2, 0, 1, 3}), ElementsAre(2, 2, 3, 6));
  EXPECT_THAT(output_for<std::int64_t>("repeat", {2, 0, 1, 3}), ElementsAre(0, 0, 2, 3, 3, 3));
  EXPECT_THAT(output_for<double>("zscore", {2, 4, 4, 4, 5, 5, 7, 9}),
              ElementsAre(-1.5, -0.5, -0.5, -0.5, 0, 0, 1, 2));
  EXPECT_THAT(output_for<std::int32_t>("outliers", {0, 90, 0, 0, 0, 0, 0, 0, -90, 0}), ElementsAre(90, -90));
}

TEST_F(Command, MatricesKeepTheirShape) {
  EXPECT_THAT(output_for<std::int32_t>("transpose", {1, 2, 3, 4, 5, 6}), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(sf::load(folder / "out.npy").shape(), ElementsAre(3, 2));
  EXPECT_THAT(output_for<double>("matmul", {1, 2, 3, 4}), ElementsAre(10, 14, 14, 20));
  EXPECT_THAT(output_for<double>("softmax", {7, 7, 0, 9000}), ElementsAre(0.5, 0.5, 0, 1));
  EXPECT_EQ(rows("compare matmul --size 10000 --device cpu").back().at("checked"), true);
}

TEST_F(Command, SortsSearchesAndCounts) {
  EXPECT_THAT(output_for<std::int32_t>("sort", {3, 1, 2, 1}), ElementsAre(1, 1, 2, 3));
  EXPECT_THAT(output_for<std::int64_t>("argsort", {3, 1, 2, 1}), ElementsAre(1, 3, 2, 0));
  EXPECT_THAT(output_for<std::int64_t>("search", {3, 1, 2, 1}), ElementsAre(3, 0, 2, 0));
  EXPECT_THAT(output_for<std::int32_t>("unique", {3, 1, 2, 1}), ElementsAre(1, 2, 3));
  EXPECT_THAT(output_for<std::int32_t>("topk", {3, 1, 2, 1}), ElementsAre(3, 2, 1, 1));
  EXPECT_EQ(output_for<std::int64_t>("histogram", {0, 256, 255, 9}).back(), 2);
}

TEST_F(Command, DiamondPrices) {
  const std::string path = public_data("arrays/diamond_prices.npy");
  SKIP_WITHOUT_FILE(path);
  EXPECT_EQ(results("sum --input " + path), std::vector<std::string>(3, "212135217"));
  EXPECT_EQ(results("outliers --input " + path), std::vector<std::string>(3, "3527 elements"));
}

TEST_F(Command, VixCloses) {
  const std::string path = public_data("arrays/vix_close.npy");
  SKIP_WITHOUT_FILE(path);
  for (const std::string& sum : results("sum --input " + path)) EXPECT_NEAR(std::stod(sum), 179550.59, 1e-6);
  EXPECT_EQ(results("outliers --input " + path), std::vector<std::string>(3, "354 elements"));
}

TEST_F(Command, BadInputGetsAnErrorAndNoOutput) {
  sf::save(folder / "counts.npy", sf::asarray(std::vector{1, -2}));
  sf::save(folder / "records.npy", sf::asarray(std::vector<Trade>(1)));
  write_file(folder / "cut.npy", read_file(folder / "counts.npy").substr(0, 130));
  write_file(folder / "text.npy", "1, 2, 3\n");
  expect_refusal("sum --input absent.npy", "cannot read 'absent.npy'");
  expect_refusal("sum --input cut.npy", "truncated");
  expect_refusal("sum --input text.npy", "not a .npy file");
  expect_refusal("sum --input records.npy", "holds records");
  expect_refusal("repeat --input counts.npy", "element 1 is -2");
  expect_refusal("stencil --input counts.npy", "stencil takes a matrix, but the input has the shape (2)");
  expect_refusal("sum --device tpu", "there is no device 'tpu'");
  expect_refusal("sum --predict text.npy", "cannot read the profiles in 'text.npy'");
  expect_refusal("sum --html absent/page.html", "there is no folder 'absent'");
  expect_refusal("median", "there is no algorithm 'median'");
  expect_refusal("sum cumsum", "exactly one algorithm");
  expect_refusal("sum --size 1000000000000", "out of memory");
  expect_refusal("sum --size -1", "--size");
}

TEST_F(Command, AFullDiskLeavesTheOldFile) {
  write_file(folder / "out.npy", "old");
  const Finished finished =
      shell("trap '' XFSZ; ulimit -f 20; streamfuse compare cumsum --device cpu --size 100000 --output " +
            folder / "out.npy");
  EXPECT_THAT(finished.errors, HasSubstr("cannot write"));
  EXPECT_EQ(read_file(folder / "out.npy"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_F(Command, ADeviceThatFailsGivesANonZeroExit) {
  const Finished finished =
      shell("STREAMFUSE_MEMORY_LIMIT=1000 streamfuse compare sum --device opencl:0 --json");
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(json::parse(finished.output).back().at("checked"), false);
}

TEST_F(Command, MalformedSetting) {
  EXPECT_THAT(shell("STREAMFUSE_THREADS=many streamfuse devices").errors,
              HasSubstr("STREAMFUSE_THREADS is 'many'"));
}

TEST(Check, FindsWrongResults) {
  EXPECT_EQ(cli::find_difference(std::vector{1.0, 2.0}, std::vector{1.0, 2.5}, 0.5), "");
  EXPECT_THAT(cli::find_difference(std::vector{1.0, 2.0}, std::vector{1.0, 2.5}, 0.4),
              HasSubstr("element 1 is 2"));
  EXPECT_THAT(cli::find_difference(std::vector{NAN}, std::vector{1.0F}, 9), HasSubstr("element 0"));
  EXPECT_THAT(cli::find_difference(std::vector{1}, std::vector{1, 2}, 0), HasSubstr("it gave 1 elements"));
}

TEST(Check, APredictedGpuMustBeatTheBestCpuThereOrHere) {
  const auto verdict = [](double here_ms, double there_ms) {
    return cli::predicted_verdict(
        std::vector<cli::Row>{
            {.algorithm = "sum", .device = "cpu", .times = {.run = here_ms}, .checked = true},
            {.algorithm = "sum", .device = "cpu", .times = {.run = there_ms}, .is_prediction = true},
            {.algorithm = "sum",
             .device = "cuda:0",
             .is_cpu = false,
             .times = {2, 1},
             .is_prediction = true}},
        "there.json");
  };
  EXPECT_THAT(verdict(9, 6), HasSubstr("would pay, copies counted, for sum (cuda:0, 2.0x)."));
  EXPECT_THAT(verdict(2, 6), HasSubstr("would pay only if the data stays on it for sum (cuda:0, 2.0x)."));
  EXPECT_THAT(verdict(9, 0.5), HasSubstr("would not pay for sum."));
}

TEST(Check, VerdictCountsTheCopies) {
  const auto verdict = [](double upload_ms, double run_ms) {
    return cli::verdict(
        std::vector<cli::Row>{{.algorithm = "sum", .device = "cpu", .times = {.run = 4}, .checked = true},
                              {.algorithm = "sum",
                               .device = "cuda:0",
                               .is_cpu = false,
                               .times = {upload_ms, run_ms},
                               .checked = true}});
  };
  EXPECT_EQ(verdict(1, 1), "Verdict: a GPU pays, copies counted, for sum (cuda:0, 2.0x).");
  EXPECT_EQ(verdict(9, 1), "Verdict: a GPU pays only if the data stays on it for sum (cuda:0, 4.0x).");
  EXPECT_EQ(verdict(1, 5), "Verdict: a GPU does not pay for sum.");
}

}  // namespace
}  // namespace support
