// The whole public interface.
#pragma once

#include <streamfuse/array.hpp>
#include <streamfuse/control.hpp>
#include <streamfuse/counters.hpp>
#include <streamfuse/device.hpp>
#include <streamfuse/dtype.hpp>
#include <streamfuse/error.hpp>
#include <streamfuse/io.hpp>
#include <streamfuse/math.hpp>
#include <streamfuse/record.hpp>
#include <streamfuse/scope.hpp>
#include <streamfuse/stream.hpp>
#include <streamfuse/table.hpp>
#include <streamfuse/var.hpp>
#include <streamfuse/creation.hpp>
#include <streamfuse/elementwise.hpp>
#include <streamfuse/interop.hpp>
#include <streamfuse/linalg.hpp>
#include <streamfuse/manipulation.hpp>
#include <streamfuse/promotion.hpp>
#include <streamfuse/random.hpp>
#include <streamfuse/reductions.hpp>
