// The OpenCL loader, opened at run time.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string_view>
#include <type_traits>

#include "base/shared_library.hpp"

namespace streamfuse::opencl {

#define STREAMFUSE_OPENCL_FUNCTION(name) decltype(&::name) name = library.find<decltype(::name)>(#name)

struct Api {
  SharedLibrary library{"libOpenCL.so.1"};
  STREAMFUSE_OPENCL_FUNCTION(clBuildProgram);
  STREAMFUSE_OPENCL_FUNCTION(clCreateBuffer);
  STREAMFUSE_OPENCL_FUNCTION(clCreateCommandQueue);
  STREAMFUSE_OPENCL_FUNCTION(clCreateContext);
  STREAMFUSE_OPENCL_FUNCTION(clCreateKernel);
  STREAMFUSE_OPENCL_FUNCTION(clCreateProgramWithSource);
  STREAMFUSE_OPENCL_FUNCTION(clEnqueueCopyBuffer);
  STREAMFUSE_OPENCL_FUNCTION(clEnqueueFillBuffer);
  STREAMFUSE_OPENCL_FUNCTION(clEnqueueMigrateMemObjects);
  STREAMFUSE_OPENCL_FUNCTION(clEnqueueNDRangeKernel);
  STREAMFUSE_OPENCL_FUNCTION(clEnqueueReadBuffer);
  STREAMFUSE_OPENCL_FUNCTION(clEnqueueWriteBuffer);
  STREAMFUSE_OPENCL_FUNCTION(clFinish);
  STREAMFUSE_OPENCL_FUNCTION(clFlush);
  STREAMFUSE_OPENCL_FUNCTION(clGetDeviceIDs);
  STREAMFUSE_OPENCL_FUNCTION(clGetDeviceInfo);
  STREAMFUSE_OPENCL_FUNCTION(clGetKernelWorkGroupInfo);
  STREAMFUSE_OPENCL_FUNCTION(clGetPlatformIDs);
  STREAMFUSE_OPENCL_FUNCTION(clGetPlatformInfo);
  STREAMFUSE_OPENCL_FUNCTION(clGetProgramBuildInfo);
  STREAMFUSE_OPENCL_FUNCTION(clReleaseContext);
  STREAMFUSE_OPENCL_FUNCTION(clReleaseEvent);
  STREAMFUSE_OPENCL_FUNCTION(clReleaseKernel);
  STREAMFUSE_OPENCL_FUNCTION(clReleaseMemObject);
  STREAMFUSE_OPENCL_FUNCTION(clReleaseProgram);
  STREAMFUSE_OPENCL_FUNCTION(clSetKernelArg);
  STREAMFUSE_OPENCL_FUNCTION(clWaitForEvents);
};

#undef STREAMFUSE_OPENCL_FUNCTION

/// Throws if there is no loader.
inline const Api& api() {
  static const auto* const loaded = new Api;
  return *loaded;
}

/// A driver may put off an allocation until any later call.
inline bool is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY;
}

inline void check(cl_int status, std::string_view doing) {
  if (is_out_of_memory(status)) {
    fail(ErrorKind::memory, "opencl: out of memory or resources while {} (error {})", doing, status);
  }
  if (status != CL_SUCCESS) fail(ErrorKind::device, "opencl: error {} while {}", status, doing);
}

/// The text that `query(size, buffer, size_needed)` gives.
std::string query_text(const auto& query) {
  std::size_t size = 0;
  check(query(0, nullptr, &size), "asking the driver for a text");
  std::string text(size, '\0');
  check(query(size, text.data(), nullptr), "asking the driver for a text");
  return text.substr(0, text.find('\0'));
}

}  // namespace streamfuse::opencl
