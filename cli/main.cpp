#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdio>
#include <new>

#include "commands.hpp"
#include "graph_workload.hpp"

namespace {

std::string list_algorithms() {
  std::string text = "Algorithms on arrays:";
  for (const auto* workload : workloads::all()) {
    text += fmt::format("\n  {:<12}{}", workload->name, workload->summary);
  }
  text += "\nAlgorithms on graphs:";
  for (const auto& workload : workloads::all_on_graphs()) {
    text += fmt::format("\n  {:<12}{}", workload.name, workload.summary);
  }
  return text;
}

/// In decimal, as in a graph's file. CLI11 would read 010 as octal.
std::int64_t parse_id(const std::string& text) {
  std::int64_t id = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, id);
  if (error != std::errc() || stop != end) {
    throw CLI::ValidationError("--source", fmt::format("'{}' is not an id", text));
  }
  return id;
}

int run(int argc, char** argv) {
  CLI::App app("Does a GPU pay for this, on your data?", "streamfuse");
  app.set_version_flag("--version", STREAMFUSE_VERSION);
  app.require_subcommand(0, 1);

  cli::CompareOptions options;
  CLI::App* devices =
      app.add_subcommand("devices", "List the devices and their speeds, and why a back end has none");
  bool measures_again = false;
  devices->add_flag("--measure", measures_again, "Measure each device again, and replace its stored profile");
  devices->add_flag("--json", options.as_json, "Print JSON");

  CLI::App* compare = app.add_subcommand(
      "compare", "Check and time algorithms on each device, beside a serial loop (the default)");
  compare->add_option("algorithm", options.algorithms, "What to run; by default, all that suit the input");
  auto* input =
      compare
          ->add_option("--input", options.input,
                       "A .npy file of numbers, or a graph: Matrix Market, DIMACS .gr or an edge list")
          ->type_name("FILE");
  compare->add_option("--size", options.size, "How many elements or edges to generate")
      ->capture_default_str()
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{1} << 40).description(""))
      ->excludes(input);
  compare
      ->add_option_function<std::string>(
          "--source", [&](const std::string& text) { options.source = parse_id(text); },
          "Where bfs and sssp start; by default, the smallest id that has an edge out")
      ->type_name("ID");
  compare->add_flag("--undirected", options.is_undirected, "Let every edge of the graph go both ways");
  compare
      ->add_option("--device", options.devices,
                   "cpu, cuda:N, opencl:N, auto or a team such as cpu+cuda:0; may be repeated; by default, "
                   "each device")
      ->allow_extra_args(false);
  compare
      ->add_option("--output", options.output, "Write one algorithm's result as .npy, or a graph's as .csv")
      ->type_name("FILE");
  compare->add_option("--predict", options.predict, "Add predictions from another machine's `devices --json`")
      ->type_name("FILE");
  compare->add_option("--html", options.html, "Also time smaller sizes, and write a page of charts")
      ->type_name("FILE");
  compare->add_flag("--json", options.as_json, "Print JSON");
  compare->footer(list_algorithms());
  CLI11_PARSE(app, argc, argv);

  if (devices->parsed()) {
    cli::list_devices(options.as_json, measures_again);
    return 0;
  }
  return cli::compare(options) ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const int status = run(argc, argv);
    if (std::fflush(stdout) == 0) return status;
    std::perror("streamfuse: cannot write the report");
  } catch (const std::bad_alloc&) {
    std::fputs("streamfuse: out of memory; try a smaller input\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "streamfuse: %s\n", error.what());
  }
  return 1;
}
