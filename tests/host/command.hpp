// The command, run as a user would. Its tests need an OpenCL device.
#pragma once

#include <nlohmann/json.hpp>

#include "support/support.hpp"
#include "support/system.hpp"

namespace support {

using nlohmann::json;

class Command : public testing::Test {
 protected:
  Finished run(const std::string& arguments) const {
    return shell("cd " + folder / "" + " && streamfuse " + arguments);
  }

  json rows(const std::string& arguments) const {
    const Finished finished = run(arguments + " --json");
    EXPECT_EQ(finished.status, 0) << finished.errors;
    return json::parse(finished.output);
  }

  /// Of the serial loop, the CPU and OpenCL, for each algorithm in turn.
  std::vector<std::string> results(const std::string& arguments) const {
    std::vector<std::string> column;
    for (const json& row : rows("compare --device cpu --device opencl:0 " + arguments)) {
      column.push_back(row.at("result"));
    }
    return column;
  }

  void expect_refusal(const std::string& arguments, const std::string& words) const {
    const Finished finished = run("compare --output out.npy " + arguments);
    EXPECT_NE(finished.status, 0) << arguments;
    EXPECT_THAT(finished.errors, HasSubstr(words));
    EXPECT_FALSE(std::filesystem::exists(folder / "out.npy")) << arguments;
  }

  template <class T>
  std::vector<T> output_for(const std::string& algorithm, const std::vector<std::int32_t>& input) const {
    sf::save(folder / "in.npy", sf::asarray(input).reshape({2, std::ssize(input) / 2}));
    EXPECT_EQ(run("compare --device cpu --input in.npy --output out.npy " + algorithm).status, 0);
    return sf::load(folder / "out.npy").to_vector<T>();
  }

  TemporaryFolder folder;
};

}  // namespace support
