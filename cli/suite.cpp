#include "suite.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "graph_workload.hpp"

namespace cli {

namespace {

enum class Contents : std::uint8_t { unknown, array, graph };

/// What is missing, or is not a file, is for its reader to report.
Contents contents_of(const std::string& path) {
  if (has_extension(path, ".npy") || has_extension(path, ".npz")) return Contents::array;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return Contents::unknown;
  std::string start(6, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start == "\x93NUMPY" || start.starts_with("PK\3\4") ? Contents::array : Contents::graph;
}

template <class... Arguments>
void refuse_if(bool is_wrong, fmt::format_string<Arguments...> words, Arguments&&... arguments) {
  if (is_wrong) throw std::runtime_error(fmt::format(words, std::forward<Arguments>(arguments)...));
}

}  // namespace

std::unique_ptr<Suite> open_suite(CompareOptions options) {
  std::vector<std::string_view> on_arrays;
  std::vector<std::string_view> on_graphs;
  for (const auto* workload : workloads::all()) on_arrays.push_back(workload->name);
  for (const auto& workload : workloads::all_on_graphs()) on_graphs.push_back(workload.name);
  const auto takes_a_graph = [&](std::string_view name) { return std::ranges::count(on_graphs, name) > 0; };

  std::vector<std::string>& names = options.algorithms;
  for (const std::string& name : std::exchange(names, {})) {
    refuse_if(!takes_a_graph(name) && std::ranges::count(on_arrays, name) == 0,
              "there is no algorithm '{}'; choose from {}, {}", name, fmt::join(on_arrays, ", "),
              fmt::join(on_graphs, ", "));
    add_once(names, name);
    refuse_if(takes_a_graph(name) != takes_a_graph(names.front()),
              "of {} and {}, one takes a graph and the other an array; compare them in separate runs",
              names.front(), name);
  }

  const std::string path = options.input.value_or("");
  const Contents contents = contents_of(path);
  if (names.empty() ? contents == Contents::graph : takes_a_graph(names.front())) {
    refuse_if(contents == Contents::array,
              "'{}' is an array file, and {} take a graph: Matrix Market, DIMACS .gr or an edge list", path,
              fmt::join(on_graphs, ", "));
    return open_graph_suite(options);
  }
  refuse_if(contents == Contents::graph,
            "'{}' is not a .npy file, which the array algorithms take; for a graph, choose from {}", path,
            fmt::join(on_graphs, ", "));
  refuse_if(options.source || options.is_undirected, "--source and --undirected are only for {}",
            fmt::join(on_graphs, ", "));
  refuse_if(has_extension(options.output.value_or(""), ".csv"),
            "only a graph's results are written as .csv; name a .npy file");
  return open_array_suite(options);
}

void check_size(std::int64_t size, std::uint64_t bytes_for_each, std::string_view unit) {
  const std::uint64_t most = sf::Device("cpu").info().memory_bytes / bytes_for_each;
  refuse_if(std::cmp_greater(size, most), "out of memory: this machine can compare up to {} {}, not {}", most,
            unit, size);
}

bool has_extension(const std::string& path, std::string_view extension) {
  return strcasecmp(std::filesystem::path(path).extension().c_str(), std::string(extension).c_str()) == 0;
}

}  // namespace cli
