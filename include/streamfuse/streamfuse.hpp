// The whole public interface.
#pragma once

#include <streamfuse/array.hpp>
#include <streamfuse/control.hpp>
#include <streamfuse/counters.hpp>
#include <streamfuse/creation.hpp>
#include <streamfuse/device.hpp>
#include <streamfuse/dtype.hpp>
#include <streamfuse/elementwise.hpp>
#include <streamfuse/error.hpp>
#include <streamfuse/grouping.hpp>
#include <streamfuse/interop.hpp>
#include <streamfuse/io.hpp>
#include <streamfuse/linalg.hpp>
#include <streamfuse/manipulation.hpp>
#include <streamfuse/math.hpp>
#include <streamfuse/promotion.hpp>
#include <streamfuse/random.hpp>
#include <streamfuse/record.hpp>
#include <streamfuse/reductions.hpp>
#include <streamfuse/scope.hpp>
#include <streamfuse/searching.hpp>
#include <streamfuse/sorting.hpp>
#include <streamfuse/stream.hpp>
#include <streamfuse/table.hpp>
#include <streamfuse/var.hpp>
