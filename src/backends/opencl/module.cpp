#include "backends/opencl/module.hpp"

#include <algorithm>
#include <functional>

namespace streamfuse::opencl {

namespace {

std::string build_options(const gpu::Target& target, bool fast_math) {
  // Not -cl-fast-relaxed-math, which would also assume that there are no NaNs.
  if (fast_math) return "-cl-std=CL1.2 -w -cl-mad-enable -cl-no-signed-zeros -cl-denorms-are-zero";
  return target.has_exact_division ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                                   : "-cl-std=CL1.2 -w";
}

class Module final : public gpu::Module {
 public:
  Module(const gpu::Device& device, const Queue& queue) : device_(device), queue_(queue) {}

  ~Module() override {
    if (device_.was_forked()) return;
    for (cl_kernel kernel : kernels_) api().clReleaseKernel(kernel);
    if (program_ != nullptr) api().clReleaseProgram(program_);
  }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  void build(const gpu::Source& source, bool fast_math) {
    cl_int status = CL_SUCCESS;
    const char* text = source.text.c_str();
    program_ = api().clCreateProgramWithSource(queue_.context, 1, &text, nullptr, &status);
    check(status, "creating a program");
    const std::string options = build_options(device_.target(), fast_math);
    status = api().clBuildProgram(program_, 1, &queue_.device, options.c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      fail(ErrorKind::device, "{} could not build a kernel:\n{}", device_.info().name,
           query_text(
               std::bind_front(api().clGetProgramBuildInfo, program_, queue_.device, CL_PROGRAM_BUILD_LOG)));
    }
    check(status, "building a program");
    for (const std::string& entry : source.entries) {
      cl_kernel kernel = api().clCreateKernel(program_, entry.c_str(), &status);
      check(status, "creating a kernel");
      kernels_.push_back(kernel);
    }
  }

  int largest_group() const override {
    std::size_t smallest = device_.target().largest_group;
    for (cl_kernel kernel : kernels_) {
      std::size_t limit = 0;
      check(api().clGetKernelWorkGroupInfo(kernel, queue_.device, CL_KERNEL_WORK_GROUP_SIZE, sizeof(limit),
                                           &limit, nullptr),
            "asking for a kernel's work-group size");
      smallest = std::min(smallest, limit);
    }
    return static_cast<int>(smallest);
  }

  void launch(std::size_t entry, std::int64_t groups, int group_size,
              std::span<const Bits> arguments) const override {
    const std::size_t local = group_size;
    const std::size_t global = groups * local;
    {
      // A kernel object holds its arguments until it is enqueued.
      const Lock lock(mutex_);
      for (cl_uint index = 0; index < arguments.size(); ++index) {
        check(api().clSetKernelArg(kernels_[entry], index, sizeof(Bits), &arguments[index]),
              "setting an argument");
      }
      check(api().clEnqueueNDRangeKernel(queue_.commands, kernels_[entry], 1, nullptr, &global, &local, 0,
                                         nullptr, nullptr),
            "launching a kernel");
    }
    // PoCL compiles on a thread of its own at launch, and crashes if the process exits meanwhile.
    // A CPU has nothing to overlap with the host anyway.
    check(device_.info().is_cpu ? api().clFinish(queue_.commands) : api().clFlush(queue_.commands),
          "running a kernel");
  }

 private:
  const gpu::Device& device_;
  Queue queue_;
  cl_program program_ = nullptr;
  std::vector<cl_kernel> kernels_;
  mutable std::mutex mutex_;
};

}  // namespace

std::unique_ptr<gpu::Module> build_module(const gpu::Device& device, const Queue& queue,
                                          const gpu::Source& source, bool fast_math) {
  auto module = std::make_unique<Module>(device, queue);
  module->build(source, fast_math);
  return module;
}

}  // namespace streamfuse::opencl
