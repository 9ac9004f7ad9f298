// Running one step of the planner's. The caller holds a GraphLock.
#pragma once

#include <map>

#include "array/state.hpp"
#include "place/explain.hpp"
#include "plan/request.hpp"

namespace streamfuse::detail {

void store_flat(const plan::Flat& flat, Value& value);
void reduce_flat(const plan::Flat& flat, Value& value);
/// `target` is the stored value that it writes, if there is one.
void run_rows(const plan::Rows& rows, Device device, const Value* target = nullptr);

/// A copy of the step's function, with its tables' data.
Shared<ir::Closure> closure_of(const plan::Flat& flat);
Pipeline to_pipeline(const plan::Flat& flat, std::int64_t size, Device device);

/// A value is never seen with two results, but devices round math functions differently. This is one that
/// the step could compute on another device than some other kernel, so it has to be stored first; or null.
Value* find_unrepeatable(const plan::Fused& step, const plan::Request& request);

/// Says where steps would run, each after the ones before.
class StepExplainer {
 public:
  std::string explain(const plan::Flat& flat, const Value& value);
  std::string explain(const plan::Rows& rows, Device device);
  /// For a flat step that a stream then filters or expands.
  std::string explain(const plan::Flat& flat, const Selection& selection, const DType& dtype);

  std::string device_names(Device named) const { return explainer_.device_names(named); }

 private:
  std::string explain(const plan::Fused& step, std::span<Value* const> inputs, const runtime::Launch& launch,
                      Device device, std::span<const Value* const> results);

  place::Explainer explainer_;
  std::map<const Value*, runtime::Device*> made_on_;
};

}  // namespace streamfuse::detail
