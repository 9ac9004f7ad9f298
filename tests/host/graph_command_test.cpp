#include <fmt/core.h>

#include "command.hpp"
#include "graph_runner.hpp"
#include "support/example_profiles.hpp"

namespace support {
namespace {

class GraphCommand : public Command {
 protected:
  GraphCommand() {
    // A triangle with a tail, a loop and a repeat; and a pair apart. 5 has no edge out.
    write_file(
        folder / "edges.csv",
        "from,to,weight\n10,20,1\n20,30,2\n10,30,7\n30,5,4\n30,30,1\n10,20,3\n1000000000000000,40,1\n");
  }

  void expect_result(const std::string& arguments, const std::string& result) const {
    EXPECT_EQ(results(arguments), std::vector(3, result)) << arguments;
  }

  std::string csv(const std::string& arguments) const {
    const Finished finished = run("compare --device cpu --output out.csv " + arguments);
    EXPECT_EQ(finished.status, 0) << finished.errors;
    return read_file(folder / "out.csv");
  }
};

TEST_F(GraphCommand, AFileAloneRunsAllFive) {
  const std::vector all = results("--input edges.csv");
  ASSERT_EQ(all.size(), 15);
  for (std::size_t row = 0; row < 3; ++row) {
    EXPECT_EQ(all[row], "from 10: 4 reached, depth 2");
    EXPECT_EQ(all[row + 3], "from 10: 4 reached, farthest 7");
    EXPECT_EQ(all[row + 6], "2");
    EXPECT_THAT(all[row + 9], testing::StartsWith("top 30 (0."));
    EXPECT_EQ(all[row + 12], "1");
  }
  EXPECT_THAT(run("compare bfs --device cpu --input edges.csv").output, HasSubstr("bfs of 7 edges"));
}

TEST_F(GraphCommand, SourceAndDirection) {
  expect_result("bfs --input edges.csv --source 040", "from 40: 1 reached, depth 0");
  expect_result("bfs --input edges.csv --source 40 --undirected", "from 40: 2 reached, depth 1");
  expect_result("bfs --input edges.csv --undirected", "from 5: 4 reached, depth 2");
}

TEST_F(GraphCommand, WritesValuesUnderTheUsersIds) {
  EXPECT_EQ(csv("sssp --input edges.csv"),
            "id,distance\n5,7\n10,0\n20,1\n30,3\n40,-1\n1000000000000000,-1\n");
  EXPECT_EQ(csv("components --input edges.csv"),
            "id,component\n5,5\n10,5\n20,5\n30,5\n40,40\n1000000000000000,40\n");
  EXPECT_EQ(csv("triangles --input edges.csv"), "triangles\n1\n");
  write_file(folder / "real.txt", "1 2 0.5\n3 1 2\n");
  EXPECT_EQ(csv("sssp --input real.txt"), "id,distance\n1,0\n2,0.5\n3,inf\n");
  EXPECT_EQ(run("compare bfs --device opencl:0 --input edges.csv --output out.npy").status, 0);
  EXPECT_THAT(sf::load(folder / "out.npy").to_vector<std::int32_t>(), ElementsAre(2, 0, 1, 1, -1, -1));
}

TEST_F(GraphCommand, GeneratesAGraphAndPredicts) {
  write_file(folder / "there.json", sf::format_profiles(rented_machine()));
  const json all = rows(
      "compare bfs sssp components pagerank triangles --size 5000 --device cpu --device auto --device "
      "cpu+opencl:0 --predict there.json");
  ASSERT_EQ(all.size(), 5 * 6);
  for (const json& row : all) {
    EXPECT_EQ(row.at("size"), 4096);
    EXPECT_NE(row.at("checked"), row.at("is_prediction")) << row;
    if (row.at("device") != "cuda:0") continue;
    EXPECT_GT(row.at("predicted_upload_ms"), 0);
    EXPECT_GT(row.at("predicted_run_ms"), 0);
  }
}

TEST_F(GraphCommand, ThePageSweepsEdgesThatLackTheSource) {
  std::string path;
  for (int id = 0; id < 2000; ++id) path += fmt::format("{} {}\n", id, id + 1);
  write_file(folder / "path.txt", path);
  const json all = rows("compare bfs triangles --device cpu --input path.txt --source 1990 --html page.html");
  EXPECT_EQ(all.front().at("result"), "from 1990: 11 reached, depth 10");
  EXPECT_THAT(read_file(folder / "page.html"), HasSubstr("bfs of 125 on cpu"));
  EXPECT_THAT(read_file(folder / "page.html"), HasSubstr(" edges, where serial takes"));
}

TEST_F(GraphCommand, AGraphWithNoEdges) {
  write_file(folder / "apart.gr", "p sp 3 0\n");
  expect_result("bfs --input apart.gr", "from 1: 1 reached, depth 0");
  expect_result("components --input apart.gr", "3");
  expect_result("triangles --size 0", "0");
  write_file(folder / "none.gr", "p sp 0 0\n");
  expect_result("components --input none.gr", "0");
  expect_result("pagerank --input none.gr", "no vertices");
  expect_refusal("bfs --input none.gr", "the graph has none");
}

TEST_F(GraphCommand, PublishedCounts) {
  const std::string path = public_data("graphs/wb-cs-stanford.mtx");
  SKIP_WITHOUT_FILE(path);
  expect_result("components --input " + path, "522");
  expect_result("triangles --input " + path, "31597");
}

TEST_F(GraphCommand, BadInputGetsAnErrorAndNoOutput) {
  write_file(folder / "negative.txt", "1 2 3\n2 1 -4\n");
  write_file(folder / "broken.txt", "1 2\n2 x\n");
  sf::save(folder / "numbers.npy", sf::arange(4));
  write_file(folder / "numbers", read_file(folder / "numbers.npy"));
  expect_refusal("bfs --input edges.csv --source 11", "there is no vertex 11");
  expect_refusal("bfs --input edges.csv --source ten", "'ten' is not an id");
  expect_refusal("sssp --input negative.txt", "negative or NaN, but one is -4");
  expect_refusal("bfs --input broken.txt", "line 2");
  expect_refusal("bfs --input absent.txt", "absent.txt");
  expect_refusal("bfs sum", "one takes a graph and the other an array");
  expect_refusal("bfs --input numbers.npy", "is an array file");
  expect_refusal("bfs --input numbers", "is an array file");
  expect_refusal("sum --input edges.csv", "for a graph, choose from bfs");
  expect_refusal("sum --source 1", "are only for bfs");
  expect_refusal("--input edges.csv", "exactly one algorithm");
  expect_refusal("bfs --size 1000000000000", "out of memory");
  EXPECT_THAT(run("compare sum --output out.csv").errors, HasSubstr("only a graph's results"));
}

TEST(Check, SmallErrorsInManyRanksAddUp) {
  constexpr std::int64_t size = 200000;
  const auto all = workloads::all_on_graphs();
  cli::GraphInput ring({sf::arange(size), (sf::arange(size) + 1) % size}, sf::graph::Direction::directed, {});
  const cli::GraphRunner runner(*std::ranges::find(all, "pagerank", &workloads::GraphWorkload::name), ring);
  workloads::Column expected;
  runner.run_serially(expected);
  EXPECT_EQ(runner.find_problem(std::vector(size, 1.0F / size), expected), "");
  EXPECT_THAT(runner.find_problem(std::vector(size, 0.0F), expected), HasSubstr("by 1 in all"));
}

}  // namespace
}  // namespace support
