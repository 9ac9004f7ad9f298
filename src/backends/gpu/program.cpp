// Launching the skeletons of one kernel, and reading back what they report.
#include "backends/gpu/program.hpp"

#include <algorithm>
#include <bit>

#include "base/fail.hpp"
#include "runtime/data.hpp"

namespace streamfuse::gpu {

using ir::Sink;
using runtime::Buffer;
using runtime::Launch;
using runtime::Outcome;

namespace {

constexpr std::int64_t largest_grid = (std::int64_t{1} << 31) - 1;
/// On a CPU. It is fixed, so that floats round alike at any thread count.
constexpr std::int64_t serial_groups = 256;

Bits argument(void* handle) { return std::bit_cast<Bits>(handle); }

class Program final : public runtime::Program {
 public:
  Program(Device& device, const ir::Kernel& kernel) : device_(device) {
    for (Target target = device.target();; target.largest_group = tiling_.group / 2) {
      tiling_ = choose_tiling(kernel, target);
      source_ = emit_kernel(kernel, target, tiling_);
      module_ = device.build(source_, kernel.fast_math);
      if (tiling_.group == 1 || module_->largest_group() >= tiling_.group) break;
    }
    source_.text = std::string();
  }

  Outcome run(const Launch& launch) const override {
    const ir::Kernel& kernel = launch.kernel;
    const std::int64_t tiles = divide_up(launch.size, tiling_.tile());
    const std::int64_t tiles_per_group = divide_up(tiles, most_groups(kernel));
    const std::int64_t groups = divide_up(tiles, tiles_per_group);
    const bool expands = kernel.source == ir::Source::expansion;
    if ((looks_back(kernel) || expands) && tiles >= largest_grid) {
      fail(ErrorKind::device, "{} can scan, filter or expand to {} elements at once, but this stream has {}",
           device_.info().name, (largest_grid - 1) * tiling_.tile(), launch.size);
    }

    const Buffer control = make_control(kernel, groups);
    const Buffer first_parents = expands ? device_.allocate(byte_count(tiles + 1, 8)) : Buffer();
    const auto& constants = kernel.captures.constants;
    const Buffer constant_buffer =
        source_.has_constant_buffer
            ? runtime::upload(device_, constants.data(), constants.size() * sizeof(Bits))
            : Buffer();

    List<Bits, 32> arguments{argument(control.get()), argument(first_parents.get())};
    for (const auto& buffers : {launch.inputs, launch.tables, launch.outputs}) {
      for (void* buffer : buffers) arguments.push_back(argument(buffer));
    }
    if (constant_buffer) arguments.push_back(argument(constant_buffer.get()));
    for (const std::uint32_t slot : source_.constant_slots) arguments.push_back(constants[slot]);
    if (kernel.scatter != ir::Scatter::none) {
      device_.zero(launch.outputs.front(),
                   byte_count(launch.bins, kernel.scatter == ir::Scatter::max ? 4 : 8));
      arguments.push_back(launch.bins);
    }
    for (const std::int64_t number : {launch.parents, tiles_per_group, launch.size}) {
      arguments.push_back(number);
    }

    for (std::size_t entry = 0; entry < source_.entries.size(); ++entry) {
      const bool partitions = expands && entry == 0;
      module_->launch(entry, partitions ? divide_up(tiles + 1, tiling_.group) : groups, tiling_.group,
                      arguments);
    }
    return read_outcome(launch, control.get(), groups);
  }

 private:
  bool looks_back(const ir::Kernel& kernel) const {
    return kernel.sink == Sink::scan && device_.target().has_warps;
  }

  std::int64_t most_groups(const ir::Kernel& kernel) const {
    const Target& target = device_.target();
    if (target.is_serial) return serial_groups;
    if (looks_back(kernel)) return largest_grid;
    // Some OpenCL drivers count threads in 32 bits.
    return kernel.sink == Sink::store && kernel.scatter == ir::Scatter::none
               ? largest_grid / tiling_.group
               : std::int64_t{resident_groups} * target.compute_units;
  }

  Buffer make_control(const ir::Kernel& kernel, std::int64_t groups) const {
    if (kernel.sink == Sink::store && !kernel.may_fail()) return {};
    // Look-back gives each 32 bits of a total a word of their own.
    const std::size_t words_per_group =
        kernel.sink == Sink::reduce ? kernel.fold.size() : total_bytes(kernel) / (looks_back(kernel) ? 4 : 8);
    const std::size_t bytes = (Control::workspace(kernel) + (groups * words_per_group)) * sizeof(Bits);
    Buffer control = device_.allocate(bytes);
    if (looks_back(kernel)) {
      device_.zero(control.get(), bytes);
    } else if (kernel.may_fail()) {
      device_.zero(control.get(), Control::results * sizeof(Bits));
    }
    return control;
  }

  Outcome read_outcome(const Launch& launch, void* control, std::int64_t groups) const {
    const ir::Kernel& kernel = launch.kernel;
    const bool reduces = kernel.sink == Sink::reduce;
    if (!reduces && !kernel.filters && !kernel.may_fail()) return {launch.size};

    Outcome outcome{launch.size,
                    ir::Columns(kernel.fold.size(), reduces ? groups : static_cast<int>(kernel.filters))};
    const std::size_t results = outcome.totals.width() * outcome.totals.size();
    List<Bits, 32> words(Control::results + results, boost::container::default_init);
    device_.download(words.data(), control, words.size() * sizeof(Bits));
    if (kernel.may_fail() && words[Control::fault] != 0) {
      ir::raise_fault(static_cast<ir::FaultKind>(words[Control::fault]),
                      from_bits<std::int64_t>(words[Control::fault + 1]),
                      from_bits<std::int64_t>(words[Control::fault + 2]));
    }
    if (kernel.filters) outcome.count = from_bits<std::int64_t>(words[Control::kept]);
    std::copy_n(words.begin() + Control::results, results, outcome.totals[0]);
    return outcome;
  }

  Device& device_;
  Tiling tiling_;
  Source source_;
  std::unique_ptr<Module> module_;
};

}  // namespace

std::shared_ptr<const runtime::Program> compile(Device& device, const ir::Kernel& kernel) {
  return std::make_shared<Program>(device, kernel);
}

}  // namespace streamfuse::gpu
