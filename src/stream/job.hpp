#pragma once

#include <streamfuse/detail/pipeline.hpp>
#include <string_view>

#include "plan/fuser.hpp"
#include "runtime/device.hpp"
#include "stream/dense.hpp"

namespace streamfuse::detail {

/// A stream at the moment of its terminal call: its inputs as they are now, its plan and its device.
struct Job {
  struct Input {
    const DType* dtype = nullptr;
    const Dense* array = nullptr;
    const void* host = nullptr;  ///< If it is not an array.
  };

  /// `finish(fuser)` ends the plan.
  template <class Finish>
  Job(const Pipeline& pipeline, const Finish& finish) {
    plan::Fuser fuser = fuse_stages(*pipeline);
    finish(fuser);
    place(*pipeline);
  }

  List<Input, 4> inputs;
  std::int64_t size = 0;
  plan::Plan plan;

  Device device;  ///< "auto" if nothing named a device.
  std::string_view reason;
  runtime::Device* required = nullptr;  ///< As in place::Task.

 private:
  plan::Fuser fuse_stages(const Node& last);
  void gather_inputs(const Node& first);
  void place(const Node& last);
};

}  // namespace streamfuse::detail
