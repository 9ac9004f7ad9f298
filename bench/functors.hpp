// The cases' arithmetic, for Thrust and CUB.
#pragma once

#include <thrust/tuple.h>

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define BENCH_CALLABLE __host__ __device__
#else
#define BENCH_CALLABLE
#endif

namespace bench {

struct ScaleAndAdd {
  BENCH_CALLABLE float operator()(float x, float y) const { return (2.5F * x) + y; }
  BENCH_CALLABLE float operator()(const thrust::tuple<float, float>& pair) const {
    return (*this)(thrust::get<0>(pair), thrust::get<1>(pair));
  }
};

struct Over {
  float limit;
  BENCH_CALLABLE bool operator()(float x) const { return x > limit; }
};

struct RootIfOverHalf {
  BENCH_CALLABLE float operator()(float x) const { return x > 0.5F ? sqrtf(x) : 0; }
};

/// A loop for each item, which is the fastest way when no count is large.
struct SumOverRanks {
  BENCH_CALLABLE float operator()(const thrust::tuple<float, std::int32_t>& item) const {
    float sum = 0;
    for (std::int32_t rank = 0; rank < thrust::get<1>(item); ++rank) {
      sum += thrust::get<0>(item) * static_cast<float>(rank);
    }
    return sum;
  }
};

struct CallPrice {
  BENCH_CALLABLE static float normal(float d) { return 0.5F + (0.5F * erff(d * 0.70710678F)); }

  BENCH_CALLABLE float operator()(float x, float y, float z) const {
    constexpr float rate = 0.02F;
    constexpr float volatility = 0.3F;
    const float spot = 5 + (25 * x);
    const float strike = 1 + (99 * y);
    const float years = 0.25F + (9.75F * z);
    const float spread = volatility * sqrtf(years);
    const float d = (logf(spot / strike) + ((rate + (volatility * volatility / 2)) * years)) / spread;
    return (spot * normal(d)) - (strike * expf(-rate * years) * normal(d - spread));
  }

  BENCH_CALLABLE float operator()(const thrust::tuple<float, float, float>& option) const {
    return (*this)(thrust::get<0>(option), thrust::get<1>(option), thrust::get<2>(option));
  }
};

}  // namespace bench
