#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>

#include "backends/backends.hpp"
#include "backends/opencl/clblast.hpp"
#include "backends/opencl/module.hpp"
#include "base/settings.hpp"
#include "embedded.hpp"

namespace streamfuse::opencl {

namespace {

/// Zero if the driver does not know the property.
template <class T>
T property(cl_device_id device, cl_device_info which) {
  T value{};
  api().clGetDeviceInfo(device, which, sizeof(T), &value, nullptr);
  return value;
}

std::string text_property(cl_device_id device, cl_device_info which) {
  return query_text(std::bind_front(api().clGetDeviceInfo, device, which));
}

bool is_cpu(cl_device_id device) {
  return (property<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

cl_platform_id platform_of(cl_device_id device) {
  cl_platform_id platform = nullptr;
  api().clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform),
                        nullptr);
  return platform;
}

/// PoCL claims subnormals only on x86-64, but flushes them on no CPU unless a build option asks.
bool is_pocl_cpu(cl_device_id device) {
  return is_cpu(device) && query_text(std::bind_front(api().clGetPlatformInfo, platform_of(device),
                                                      CL_PLATFORM_NAME)) == "Portable Computing Language";
}

gpu::Target target_of(cl_device_id device) {
  const auto shown = [](std::string_view feature) {
    return settings().opencl_hide.find(feature) == std::string::npos;
  };
  const auto single = property<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  std::vector<std::size_t> extents(
      std::max(3U, property<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS)), 1);
  api().clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, extents.size() * sizeof(std::size_t),
                        extents.data(), nullptr);
  const std::size_t group =
      std::min({property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), extents.front(),
                static_cast<std::size_t>(settings().opencl_group_size.value_or(256))});
  return {
      .prelude = embedded::opencl_prelude,
      .compute_units = static_cast<int>(property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)),
      .largest_group = static_cast<int>(std::bit_floor(group)),
      .local_bytes = std::min<std::size_t>(property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE), 48 << 10),
      .most_arguments = property<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE) / sizeof(Bits),
      .is_serial = is_cpu(device) && !settings().opencl_group_size,
      .has_float64 = property<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0 && shown("fp64"),
      .has_wide_atomics = text_property(device, CL_DEVICE_EXTENSIONS).find("cl_khr_int64_extended_atomics") !=
                              std::string::npos &&
                          shown("int64-atomics"),
      .has_subnormals = (is_pocl_cpu(device) || (single & CL_FP_DENORM) != 0) && shown("subnormals"),
      .has_exact_division = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0 && shown("exact-division")};
}

class Device final : public gpu::Device {
 public:
  Device(cl_device_id device, std::size_t number)
      : gpu::Device({.name = fmt::format("opencl:{}", number),
                     .description = text_property(device, CL_DEVICE_NAME),
                     .is_cpu = is_cpu(device),
                     .memory_bytes = property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
                     .largest_buffer_bytes = property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)},
                    target_of(device)),
        queue_{device} {}

  std::unique_ptr<gpu::Module> build(const gpu::Source& source, bool fast_math) override {
    return build_module(*this, queue(), source, fast_math);
  }

  void* native_context() override { return queue().context; }

  void zero(void* buffer, std::size_t bytes) override {
    const cl_uint pattern = 0;
    check(api().clEnqueueFillBuffer(queue().commands, memory(buffer), &pattern, sizeof(pattern), 0, bytes, 0,
                                    nullptr, nullptr),
          "clearing a buffer");
  }

 protected:
  void* acquire(std::size_t bytes) override {
    cl_int status = CL_SUCCESS;
    cl_mem buffer = api().clCreateBuffer(queue().context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    if (status == CL_SUCCESS) {
      // This makes a lazy driver allocate now, while the pool can still make room and try again.
      status = api().clEnqueueMigrateMemObjects(queue().commands, 1, &buffer,
                                                CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr);
      if (status != CL_SUCCESS) release(buffer);
    }
    if (is_out_of_memory(status)) return nullptr;
    check(status, "allocating a buffer");
    return buffer;
  }

  void release(void* buffer) noexcept override { api().clReleaseMemObject(memory(buffer)); }

  void write(void* to, const void* host, std::size_t bytes) override {
    check(api().clEnqueueWriteBuffer(queue().commands, memory(to), CL_TRUE, 0, bytes, host, 0, nullptr,
                                     nullptr),
          "uploading");
  }

  void read(void* host, void* from, std::size_t bytes) override {
    read_on(queue().commands, host, from, bytes);
  }

  void write_aside(void* to, const void* host, std::size_t bytes) override {
    cl_event done = nullptr;
    check(api().clEnqueueWriteBuffer(side_queue(uploads_), memory(to), CL_TRUE, 0, bytes, host, 0, nullptr,
                                     &done),
          "uploading");
    // A blocking write may only have taken a copy, and another queue may use the buffer only once it is
    // complete. clFinish would wait for other threads' writes too.
    const cl_int status = api().clWaitForEvents(1, &done);
    api().clReleaseEvent(done);
    check(status, "uploading");
  }

  void read_aside(void* host, void* from, std::size_t bytes) override {
    read_on(side_queue(downloads_), host, from, bytes);
  }

  void copy_within(void* to, void* from, std::size_t bytes) override {
    check(api().clEnqueueCopyBuffer(queue().commands, memory(from), memory(to), 0, 0, bytes, 0, nullptr,
                                    nullptr),
          "copying");
  }

  bool multiply_by_library(const runtime::MatrixProduct& product) override {
    if (!multiply_by_clblast(queue().commands, product)) return false;
    if (info().is_cpu) finish();
    return true;
  }

  void finish() override { check(api().clFinish(queue().commands), "waiting"); }

 private:
  static cl_mem memory(void* handle) { return static_cast<cl_mem>(handle); }

  static void read_on(cl_command_queue commands, void* host, void* from, std::size_t bytes) {
    check(api().clEnqueueReadBuffer(commands, memory(from), CL_TRUE, 0, bytes, host, 0, nullptr, nullptr),
          "downloading");
  }

  /// Made on first use, so that listing devices starts none.
  const Queue& queue() {
    const Lock lock(mutex_);
    if (queue_.commands != nullptr) return queue_;

    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, std::bit_cast<cl_context_properties>(platform_of(queue_.device)), 0};
    cl_int status = CL_SUCCESS;
    queue_.context = api().clCreateContext(properties.data(), 1, &queue_.device, nullptr, nullptr, &status);
    check(status, "creating a context");
    queue_.commands = api().clCreateCommandQueue(queue_.context, queue_.device, 0, &status);
    if (status != CL_SUCCESS) api().clReleaseContext(queue_.context);
    check(status, "creating a queue");
    return queue_;
  }

  cl_command_queue side_queue(cl_command_queue& commands) {
    const Queue& main = queue();
    const Lock lock(mutex_);
    cl_int status = CL_SUCCESS;
    if (commands == nullptr) commands = api().clCreateCommandQueue(main.context, main.device, 0, &status);
    check(status, "creating a queue");
    return commands;
  }

  std::mutex mutex_;
  Queue queue_;
  cl_command_queue uploads_ = nullptr;
  cl_command_queue downloads_ = nullptr;
};

/// The handles that `query(count, handles, count_needed)` gives; none if it fails.
template <class Handle>
std::vector<Handle> list(const auto& query) {
  cl_uint count = 0;
  if (query(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Handle> handles(count);
  if (count == 0 || query(count, handles.data(), nullptr) != CL_SUCCESS) return {};
  return handles;
}

/// Kernels are built from source, and take 64-bit integers and pointers.
bool is_usable(cl_device_id device) {
  return property<cl_bool>(device, CL_DEVICE_AVAILABLE) != 0 &&
         property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != 0 &&
         property<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) != 0 &&
         text_property(device, CL_DEVICE_PROFILE) == "FULL_PROFILE" &&
         text_property(device, CL_DEVICE_VERSION) >= "OpenCL 1.2";
}

}  // namespace

std::vector<runtime::Device*> open_devices() {
  // PoCL would otherwise hide integer division by zero everywhere in the user's program.
  setenv("POCL_SIGFPE_HANDLER", "0", 0);
  const auto platforms = list<cl_platform_id>(api().clGetPlatformIDs);
  std::vector<cl_device_id> found;
  for (cl_platform_id platform : platforms) {
    std::ranges::copy_if(
        list<cl_device_id>(std::bind_front(api().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)),
        std::back_inserter(found), is_usable);
  }
  if (found.empty()) {
    fail(ErrorKind::device,
         "libOpenCL.so.1 lists {} platforms, and no full-profile OpenCL 1.2 device with a compiler; "
         "install your GPU's driver, or PoCL for the CPU",
         platforms.size());
  }
  std::vector<cl_device_id> cpus;
  std::ranges::copy_if(found, std::back_inserter(cpus), is_cpu);
  std::erase_if(found, is_cpu);
  found.insert(found.end(), cpus.begin(), cpus.end());
  std::vector<runtime::Device*> devices;
  devices.reserve(found.size());
  for (cl_device_id device : found) devices.push_back(new Device(device, devices.size()));
  return devices;
}

}  // namespace streamfuse::opencl
