#pragma once

#include "plan/request.hpp"

namespace streamfuse::plan {

/// What `plan_step` gives, without planning if a request with the same Signature came lately.
Shared<Step> find_step(const Request& request);

}  // namespace streamfuse::plan
