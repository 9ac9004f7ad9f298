#include "plan/describe.hpp"

#include <fmt/format.h>

#include <array>
#include <string_view>

namespace streamfuse::plan {

namespace {

constexpr std::array<std::string_view, 5> stage_names = {"map", "filter", "expand", "scan", "exclusive_scan"};

std::string steps(const Pass& pass, bool finds_offsets) {
  std::vector<std::string_view> names;
  for (const Stage* stage : pass.stages) names.push_back(stage_names[static_cast<std::size_t>(stage->kind)]);
  if (finds_offsets) {
    names.back() = "offsets for expand";
  } else {
    names.emplace_back(pass.kernel.filters ? "compact" : "store");
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

std::string describe(const Plan& plan, std::int64_t source_size, std::span<const std::string> placements) {
  std::string text;
  std::string extent = std::to_string(source_size);
  for (std::size_t index = 0; index < plan.size(); ++index) {
    const ir::Kernel& kernel = plan[index].kernel;
    const bool is_last = index + 1 == plan.size();
    const bool finds_offsets = !is_last && plan[index + 1].kernel.source == ir::Source::expansion;
    text += fmt::format("kernel {}: {}{}\n", index + 1, steps(plan[index], finds_offsets),
                        kernel.fast_math ? " (fast_math)" : "");
    text += fmt::format("  over {} elements; reads {} bytes for each {}, and writes {} for each {}\n", extent,
                        itemsize(kernel.inputs), kernel.source == ir::Source::expansion ? "item" : "element",
                        itemsize(kernel.outputs), kernel.filters ? "that it keeps" : "element");
    if (finds_offsets) {
      text += "  ends here because an expansion is shared out evenly by its offsets\n";
      extent = "the expanded";
    } else if (!is_last) {
      text += "  ends here because only maps fuse after a scan\n";
      if (kernel.filters) extent = "the kept";
    }
    text += placements[index];
  }
  return text;
}

}  // namespace streamfuse::plan
