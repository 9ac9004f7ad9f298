// Measuring a device, through the calls that users make, so that their overheads are counted.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <streamfuse/streamfuse.hpp>

#include "array/evaluate.hpp"
#include "place/machine.hpp"
#include "runtime/counters.hpp"
#include "runtime/registry.hpp"

namespace streamfuse {

namespace {

/// Each figure is repeated for this long.
constexpr double seconds_per_figure = 0.008;
/// Sizes stop growing before a call would take this long, so a slow device is measured as soon as a quick
/// one.
constexpr double longest_call = 0.02;
constexpr double least_seconds = 1e-9;
/// Just long enough to be compiled rather than interpreted.
constexpr std::int64_t few = 256;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// A program's counters, log and pending arrays are the same whether or not it had to measure.
class Unseen {
 public:
  Unseen() : before_(counters()) { plan::buffers().are_left_alone = true; }
  ~Unseen() {
    plan::buffers().are_left_alone = false;
    plan::buffers().bytes_added = bytes_added_;
    runtime::Tally& tally = runtime::tally;
    tally.launches = before_.launches;
    tally.compiles = before_.compiles;
    tally.host_waits = before_.host_waits;
    tally.bytes_uploaded = before_.bytes_uploaded;
    tally.bytes_downloaded = before_.bytes_downloaded;
    tally.peak_bytes = before_.peak_bytes;
  }
  Unseen(const Unseen&) = delete;
  Unseen& operator=(const Unseen&) = delete;

 private:
  Counters before_;
  std::int64_t bytes_added_ = plan::buffers().bytes_added;
  WorkLog log_;
};

/// Chains of steps that no compiler can shorten, and that keep floats finite. Narrow types fill fewer
/// registers, so they need two chains to keep a CPU's vector units busy.
template <class T>
Var<T> churn(const Var<std::int64_t>& index) {
  constexpr int chains = sizeof(T) == 4 ? 2 : 1;
  const Var<std::int32_t> seed = cast<std::int32_t>(index);
  std::vector<Var<T>> xs;
  std::vector<Var<T>> ys;
  for (int chain = 0; chain < chains; ++chain) {
    xs.push_back(cast<T>(seed >> (30 - chain)));
    ys.push_back(cast<T>(seed + chain));
  }
  for (int step = 0; step < 96; ++step) {
    Var<T>& x = xs[step % chains];
    Var<T>& y = ys[step % chains];
    if constexpr (std::is_floating_point_v<T>) {
      x = x * y;
    } else {
      x = x ^ y;
    }
    y = y + x;
  }
  return ys.front() + ys.back();
}

class Meter {
 public:
  explicit Meter(Device device) : device_(device), scope_(device), profile_{.device = device.info()} {}

  Profile measure() {
    measure_fixed_costs();
    measure_instructions();
    measure_bandwidth();
    profile_.arithmetic = {arithmetic_rate<float>(), has_doubles() ? arithmetic_rate<double>() : 0,
                           arithmetic_rate<std::int32_t>(), arithmetic_rate<std::int64_t>()};
    measure_skeletons();
    measure_keys();
    // A GPU's library takes longer to load or compile than all the rest takes to measure.
    if (device_.get()->is_host()) {
      profile_.float32_product_rate = product_rate(float32);
      profile_.float64_product_rate = product_rate(float64);
    } else {
      measure_link();
    }
    return profile_;
  }

 private:
  bool has_doubles() const { return std::ranges::count(profile_.device.features, "fp64") > 0; }

  /// The median, after a call that compiles and touches fresh memory.
  double seconds_of(const auto& call) const {
    const auto once = [&] {
      const double start = now();
      call();
      device_.wait();
      return now() - start;
    };
    once();
    std::vector<double> times{once()};
    const double end = now() + seconds_per_figure;
    while (times.front() < longest_call && times.size() < 101 && (times.size() < 3 || now() < end)) {
      times.push_back(once());
    }
    std::ranges::sort(times);
    return std::max(times[(times.size() - 1) / 2], least_seconds);
  }

  /// Without the fixed costs, which the model adds.
  double net(double seconds) const {
    return std::max(seconds - profile_.launch_seconds - profile_.wait_seconds, seconds / 4);
  }

  /// Calls `seconds_for(size)` on growing sizes, for as long as they are quick and 32-bit elements fit
  /// easily.
  void grow(std::int64_t first, std::int64_t factor, std::int64_t last, const auto& seconds_for) const {
    const auto most = static_cast<std::int64_t>(
        std::min(profile_.device.memory_bytes / 64, profile_.device.largest_buffer_bytes / 16));
    for (std::int64_t size = std::min(first, std::max(most, few));
         seconds_for(size) * static_cast<double>(factor) < longest_call;) {
      size *= factor;
      if (size > std::min(last, most)) return;
    }
  }

  static Array random_keys(std::int64_t size) {
    return iota(size).map([](auto index) {
      const auto mixed = cast<std::uint32_t>(index) * 0x9E3779B1U;
      return ((mixed >> 15U) ^ mixed) * 0x85EBCA6BU;
    });
  }

  static Array changed(const Array& keys, std::uint32_t mask) {
    return stream<std::uint32_t>(keys).map([mask](auto key) { return key ^ mask; });
  }

  void measure_fixed_costs() {
    const Array keys = random_keys(few);
    profile_.start_seconds = device_.get()->start_seconds();

    // The clock makes a constant that no cache has seen.
    const double start = now();
    const auto unseen = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(start));
    static_cast<void>(iota(few).map([&](auto index) { return churn<std::uint32_t>(index) + unseen; }).max());
    profile_.compile_seconds = now() - start;

    constexpr int batch = 16;
    profile_.launch_seconds = seconds_of([&] {
                                for (int call = 0; call < batch; ++call) changed(keys, 1);
                              }) /
                              batch;
    const double waiting = seconds_of([&] { static_cast<void>(stream<std::uint32_t>(keys).sum()); });
    profile_.wait_seconds = std::max(waiting - profile_.launch_seconds, 0.0);
  }

  /// What an expression's length adds to its launch, and what interpreting it adds to that.
  void measure_instructions() {
    const auto time_expression = [&](std::int64_t size) {
      const Array keys = random_keys(size);
      const auto call = [&] { eval((((keys * 3) + keys) ^ (keys >> 2)) - ((keys | 9) & 77)); };
      const double seconds = seconds_of(call);
      const WorkLog log;
      call();
      return std::pair(seconds, log.entries().back().work);
    };
    const auto [compiled, work] = time_expression(few);
    profile_.instruction_seconds =
        std::max(compiled - profile_.launch_seconds - profile_.wait_seconds, 0.0) / work.instructions;
    if (!device_.get()->is_host()) return;
    const auto [interpreted, small] = time_expression(few / 2);
    if (small.is_tiny && interpreted > compiled) {
      profile_.interpreted_rate = small.instructions * small.elements / (interpreted - compiled);
    }
  }

  void measure_bandwidth() {
    grow(1 << 13, 4, 1 << 25, [&](std::int64_t size) {
      const Array keys = random_keys(size);
      const double seconds = seconds_of([&] { changed(keys, 1); });
      const double bytes = 8 * static_cast<double>(size);
      profile_.bandwidth.push_back({bytes, bytes / net(seconds)});
      return seconds;
    });
  }

  /// Of the longest call that was timed.
  double rate_of(std::int64_t last, const auto& prepare, const auto& amount_of) const {
    double rate = 0;
    grow(1 << 12, 8, last, [&](std::int64_t size) {
      const auto call = prepare(size);
      const double seconds = seconds_of(call);
      const WorkLog log;
      call();
      rate = amount_of(log.entries().back().work) / net(seconds);
      return seconds;
    });
    return rate;
  }

  template <class T>
  double arithmetic_rate() const {
    // A device that flushes subnormals can be measured too, and contracting these steps saves none.
    const FastMathScope any_device;
    const auto prepare = [](std::int64_t size) {
      return [values = iota(size).map([](auto index) { return churn<T>(index); })] { values.to_array(); };
    };
    return rate_of(profile_.device.is_cpu ? 1 << 21 : 1 << 24, prepare,
                   [](const Work& work) { return work.operations.total(); });
  }

  void measure_skeletons() {
    const auto elements = [](const Work& work) { return work.elements; };
    const std::int64_t last = profile_.device.is_cpu ? 1 << 20 : 1 << 24;
    profile_.scan_rate = rate_of(
        last,
        [](std::int64_t size) {
          return [keys = random_keys(size)] {
            stream<std::uint32_t>(keys).scan(0U, [](auto a, auto b) { return a + b; }).to_array();
          };
        },
        elements);
    profile_.scatter_rate = rate_of(
        last,
        [](std::int64_t size) {
          return [bins = stream<std::uint32_t>(random_keys(size)).map([](auto key) { return key >> 24U; })] {
            detail::to_bins(bins.pipeline(), ir::Scatter::count, 256, int64);
          };
        },
        elements);
  }

  void measure_keys() {
    grow(1 << 7, 8, 1 << 25, [&](std::int64_t size) {
      const Array keys = random_keys(size);
      const double sorting = seconds_of([&] { sort(keys); });
      const Array sorted = sort(keys);
      const double searching = seconds_of([&] { searchsorted(sorted, keys); });
      const auto count = static_cast<double>(size);
      profile_.sort_rate.push_back({count, count / net(sorting)});
      profile_.search_rate.push_back({count, count / net(searching)});
      return sorting;
    });
  }

  /// 0 if the device has no library for it.
  double product_rate(Type type) const {
    runtime::Device& device = *device_.get();
    double rate = 0;
    grow(1 << 12, 4, 1 << 24, [&](std::int64_t size) {
      const auto side = static_cast<std::int64_t>(std::sqrt(size));
      const std::size_t bytes = side * side * size_of(type);
      const runtime::Buffer zeros = runtime::upload(device, std::vector<char>(bytes).data(), bytes);
      const runtime::Buffer result = device.allocate(bytes);
      const runtime::Matrix factor{.buffer = zeros.get(), .leading = side};
      bool has_library = true;
      const double seconds = seconds_of([&] {
        has_library = device.multiply(
            {type, 1, side, side, side, factor, factor, {.buffer = result.get(), .leading = side}});
      });
      rate = has_library ? 2 * std::pow(side, 3) / net(seconds) : 0;
      return has_library ? 2 * seconds : longest_call;
    });
    return rate;
  }

  void measure_link() {
    runtime::Device& device = *device_.get();
    const auto time_both_ways = [&](std::size_t bytes) {
      const runtime::Buffer here = runtime::host().allocate(bytes);
      const runtime::Buffer there = device.allocate(bytes);
      std::memset(here.get(), 0, bytes);
      const double up = seconds_of([&] { device.upload(there.get(), here.get(), bytes); });
      return std::pair(up, seconds_of([&] { device.download(here.get(), there.get(), bytes); }));
    };
    const auto [up, down] = time_both_ways(few);
    profile_.link_seconds = (up + down) / 2;
    grow(1 << 16, 4, 1 << 24, [&](std::int64_t size) {
      const auto [upward, downward] = time_both_ways(4 * size);
      const auto bandwidth = [&](double seconds) {
        return 4 * static_cast<double>(size) / std::max(seconds - profile_.link_seconds, seconds / 4);
      };
      profile_.upload_bandwidth = bandwidth(upward);
      profile_.download_bandwidth = bandwidth(downward);
      return upward;
    });
  }

  Device device_;
  DeviceScope scope_;
  Profile profile_;
};

}  // namespace

Profile place::time_device(Device device) {
  const Unseen unseen;
  return Meter(device).measure();
}

}  // namespace streamfuse
