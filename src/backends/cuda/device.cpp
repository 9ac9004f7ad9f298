#include "backends/gpu/device.hpp"

#include <array>
#include <bit>

#include "backends/backends.hpp"
#include "backends/cuda/context.hpp"
#include "backends/cuda/cub.hpp"
#include "backends/cuda/cublas.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "backends/cuda/staging.hpp"
#include "base/fail.hpp"
#include "embedded.hpp"
#include "runtime/disk_cache.hpp"

namespace streamfuse::cuda {

namespace {

constexpr int group_size = 256;

Address address(void* handle) { return std::bit_cast<Address>(handle); }

/// What the driver says of a GPU without starting it.
struct Properties {
  explicit Properties(int ordinal) {
    constexpr std::string_view doing = "asking about a device";
    check(driver().cuDeviceGet(&handle, ordinal), doing);
    const auto attribute = [&](int which) {
      int value = 0;
      check(driver().cuDeviceGetAttribute(&value, which, handle), doing);
      return value;
    };
    constexpr int multiprocessor_count = 16;
    constexpr int capability_major = 75;
    constexpr int capability_minor = 76;
    multiprocessors = attribute(multiprocessor_count);
    capability = (10 * attribute(capability_major)) + attribute(capability_minor);
    check(driver().cuDeviceGetName(name.data(), static_cast<int>(name.size() - 1), handle), doing);
    check(driver().cuDeviceTotalMem(&memory, handle), doing);
  }

  int handle = 0;
  int multiprocessors = 0;
  int capability = 0;
  std::array<char, 256> name{};
  std::size_t memory = 0;
};

class Module final : public gpu::Module {
 public:
  Module(const gpu::Device& device, Context& context) : device_(device), context_(context) {}

  ~Module() override {
    if (module_ != nullptr && !device_.was_forked()) {
      context_.release([&] { driver().cuModuleUnload(module_); });
    }
  }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  void load(const std::string& image, const std::vector<std::string>& entries) {
    const Context::Scope scope(context_);
    scope.check(driver().cuModuleLoadData(&module_, image.c_str()), "loading a kernel");
    for (const std::string& entry : entries) {
      scope.check(driver().cuModuleGetFunction(&functions_.emplace_back(), module_, entry.c_str()),
                  "loading a kernel");
    }
  }

  /// __launch_bounds__ makes the compiler fit its registers to the group.
  int largest_group() const override { return group_size; }

  void launch(std::size_t entry, std::int64_t groups, int threads,
              std::span<const Bits> arguments) const override {
    List<void*, 32> pointers;
    for (const Bits& argument : arguments) pointers.push_back(const_cast<Bits*>(&argument));
    const Context::Scope scope(context_);
    scope.check(driver().cuLaunchKernel(functions_[entry], groups, 1, 1, threads, 1, 1, 0, scope.stream(),
                                        pointers.data(), nullptr),
                "launching a kernel");
  }

 private:
  const gpu::Device& device_;
  Context& context_;
  CUmod_st* module_ = nullptr;
  std::vector<CUfunc_st*> functions_;
};

class Device final : public gpu::Device {
 public:
  Device(int ordinal, const Properties& properties, Nvrtc compiler)
      : gpu::Device({.name = fmt::format("cuda:{}", ordinal),
                     .description = properties.name.data(),
                     .memory_bytes = properties.memory,
                     .largest_buffer_bytes = properties.memory,
                     .features = {fmt::format("sm_{}", properties.capability)}},
                    {.prelude = embedded::cuda_prelude,
                     .compute_units = properties.multiprocessors,
                     .largest_group = group_size,
                     .local_bytes = 48 << 10,
                     .most_arguments = 4096 / sizeof(Bits),
                     .has_warps = true}),
        capability_(properties.capability),
        compiler_(std::move(compiler)),
        context_(properties.handle) {}

  std::unique_ptr<gpu::Module> build(const gpu::Source& source, bool fast_math) override {
    const auto compile = [&] { return compiler_.compile(source.text, capability_, fast_math); };
    auto module = std::make_unique<Module>(*this, context_);
    module->load(runtime::DiskCache::instance().find_or_build(
                     compiler_.signature(capability_, fast_math) + source.text, compile),
                 source.entries);
    return module;
  }

  bool has_sort_library() const override { return find_cub(capability_) != nullptr; }

  int sort_by_library(const gpu::LibrarySort& sort) override {
    int result = 0;
    const auto call = [&](void* scratch, std::size_t bytes) {
      const Context::Scope scope(context_);
      // The runtime's errors have the driver's numbers, wherever both have one.
      scope.check(find_cub(capability_)(&sort, scratch, &bytes, scope.stream(), &result), "sorting with CUB");
      return bytes;
    };
    const std::size_t bytes = call(nullptr, 0);
    call(allocate(bytes).get(), bytes);
    return result;
  }

  std::size_t handle_alignment() const override { return 16; }
  void* native_context() override { return Context::Scope(context_).handle(); }

  void* native_stream() override { return Context::Scope(context_).stream(); }

  void zero(void* buffer, std::size_t bytes) override {
    const Context::Scope scope(context_);
    scope.check(driver().cuMemsetD8Async(address(buffer), 0, bytes, scope.stream()), "clearing a buffer");
  }

 protected:
  void* acquire(std::size_t bytes) override {
    const Context::Scope scope(context_);
    Address buffer = 0;
    const Result result = driver().cuMemAlloc(&buffer, bytes);
    if (result == out_of_memory) return nullptr;
    scope.check(result, "allocating a buffer");
    return std::bit_cast<void*>(buffer);
  }

  void release(void* buffer) noexcept override {
    context_.release([&] { driver().cuMemFree(address(buffer)); });
  }

  void write(void* to, const void* host, std::size_t bytes) override {
    staging_.upload(Context::Scope(context_), address(to), static_cast<const char*>(host), bytes);
  }

  void read(void* host, void* from, std::size_t bytes) override {
    staging_.download(Context::Scope(context_), static_cast<char*>(host), address(from), bytes);
  }

  void write_aside(void* to, const void* host, std::size_t bytes) override {
    uploads_.upload(Context::Scope(context_), address(to), static_cast<const char*>(host), bytes);
  }

  void read_aside(void* host, void* from, std::size_t bytes) override {
    downloads_.download(Context::Scope(context_), static_cast<char*>(host), address(from), bytes);
  }

  void copy_within(void* to, void* from, std::size_t bytes) override {
    const Context::Scope scope(context_);
    scope.check(driver().cuMemcpyDtoDAsync(address(to), address(from), bytes, scope.stream()), "copying");
  }

  bool multiply_by_library(const runtime::MatrixProduct& product) override {
    return cublas_.multiply(Context::Scope(context_), product);
  }

  void finish() override { Context::Scope(context_).synchronize(); }

 private:
  int capability_;
  Nvrtc compiler_;
  Context context_;
  StagingRing staging_{StagingRing::Order::with_kernels};
  StagingRing uploads_{StagingRing::Order::aside};
  StagingRing downloads_{StagingRing::Order::aside};
  Cublas cublas_;
};

}  // namespace

std::vector<runtime::Device*> open_devices() {
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "counting devices");
  const Nvrtc compiler = Nvrtc::find(driver().version / 1000);
  std::vector<runtime::Device*> devices;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    const Properties properties(ordinal);
    if (compiler.supports(properties.capability)) {
      devices.push_back(new Device(ordinal, properties, compiler));
    }
  }
  if (devices.empty()) {
    fail(ErrorKind::device,
         "none of the driver's {} GPUs is new enough: compute capability 7.5 is needed, or 7.0 with "
         "STREAMFUSE_NVRTC set to NVRTC 12",
         count);
  }
  return devices;
}

}  // namespace streamfuse::cuda
