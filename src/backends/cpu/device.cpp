#include <cstring>
#include <fstream>

#include "backends/backends.hpp"
#include "backends/cpu/host_memory.hpp"
#include "backends/cpu/interpret.hpp"
#include "backends/cpu/isa.hpp"
#include "backends/cpu/keys/keys.hpp"
#include "backends/cpu/openblas.hpp"
#include "backends/cpu/program.hpp"
#include "base/fail.hpp"
#include "base/settings.hpp"
#include "runtime/workers.hpp"

namespace streamfuse::cpu {

namespace {

std::string model_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return host_isa().llvm_cpu;
}

class Device final : public runtime::Device {
 public:
  const DeviceInfo& info() const override { return info_; }
  bool is_host() const override { return true; }

  runtime::Buffer allocate(std::size_t bytes) override { return pool_.allocate(bytes); }
  void upload(void* to, const void* host, std::size_t bytes) override {
    runtime::copy_in_parallel(to, host, bytes);
  }
  void download(void* host, void* from, std::size_t bytes) override {
    runtime::copy_in_parallel(host, from, bytes);
  }
  void copy(void* to, void* from, std::size_t bytes) override { runtime::copy_in_parallel(to, from, bytes); }
  void wait() override {}
  bool multiply(const runtime::MatrixProduct& product) override { return multiply_by_openblas(product); }
  void* lapack_routine(const std::string& symbol) override { return find_lapack_routine(symbol); }

  void sort(const runtime::KeySort& sort) override { sort_keys(sort); }
  bool merge(const runtime::KeyMerge& merge) override {
    merge_keys(merge);
    return true;
  }
  bool search(const runtime::KeySearch& search) override { return search_keys(search); }
  bool can_scatter(ir::Scatter /*scatter*/, Type /*operand*/) const override { return true; }

  void run_source(const std::string& /*source*/, const std::string& entry, std::int64_t /*groups*/,
                  int /*group_size*/, std::span<const Bits> /*arguments*/) override {
    fail(ErrorKind::device, "launch: '{}' needs a CUDA or OpenCL device, but its arrays are on the cpu",
         entry);
  }

  runtime::Outcome run(const runtime::Launch& launch) override {
    // A loop can make any amount of work out of a few elements.
    if (launch.size * launch.row_size < settings().interpret_below && !launch.kernel.has_loop() &&
        launch.kernel.rows == ir::RowCode::vector) {
      return interpret(launch);
    }
    return kernels_.find(launch.kernel)->run(launch);
  }

 private:
  DeviceInfo info_{
      .name = "cpu",
      .description = model_name(),
      .is_cpu = true,
      .compute_units = runtime::worker_count(),
      .memory_bytes = physical_memory(),
      .largest_buffer_bytes = physical_memory(),
      .features = {std::string(host_isa().name), "fp64", "subnormals", "exact-division", "int64-atomics"}};
  runtime::Pool pool_{{.name = info_.name,
                       .largest_buffer = info_.largest_buffer_bytes,
                       .capacity = info_.memory_bytes,
                       .idle_limit = info_.memory_bytes / 8,
                       .acquire = acquire_memory,
                       .release = release_memory}};
  runtime::KernelCache kernels_{compile};
};

}  // namespace

runtime::Device* open_device() { return new Device; }

}  // namespace streamfuse::cpu
