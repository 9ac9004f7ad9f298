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
