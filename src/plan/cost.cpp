// How long work takes on a device: a roofline, with fixed costs for launches and copies.
#include <algorithm>
#include <cmath>
#include <streamfuse/model.hpp>

namespace streamfuse {

namespace {

/// Work that one core would finish within this is not shared among the others.
constexpr double unshared_seconds = 15e-6;
/// Fewer threads than this leave some of a GPU's compute unit idle.
constexpr double threads_per_unit = 256;

/// Straight lines between the points on logarithmic axes, and level beyond them.
double rate_at(const Curve& curve, double size) {
  const auto above = std::ranges::upper_bound(curve, size, {}, &Rate::size);
  if (above == curve.begin()) return above->per_second;
  const Rate& below = above[-1];
  if (above == curve.end()) return below.per_second;
  const double along = std::log(size / below.size) / std::log(above->size / below.size);
  return below.per_second * std::pow(above->per_second / below.per_second, along);
}

double seconds_for(double amount, double rate) { return amount > 0 ? amount / rate : 0; }

double arithmetic_seconds(const Arithmetic& counts, const Arithmetic& rates) {
  return seconds_for(counts.float32, rates.float32) + seconds_for(counts.float64, rates.float64) +
         seconds_for(counts.int32, rates.int32) + seconds_for(counts.int64, rates.int64);
}

/// `seconds` is for the whole device, which small work does not fill.
double on_part_of(const DeviceInfo& device, double elements, double seconds) {
  const double units = std::max(device.compute_units, 1);
  if (device.is_cpu) return std::max(seconds, std::min(seconds * units, unshared_seconds));
  return seconds * std::max(1.0, units * threads_per_unit / std::max(elements, 1.0));
}

double compute_seconds(const Work& work, const Profile& profile) {
  if (work.is_tiny && profile.interpreted_rate > 0) {
    return work.instructions * work.elements / profile.interpreted_rate;
  }
  double seconds = arithmetic_seconds(work.operations, profile.arithmetic);
  switch (work.kind) {
    case Work::Kind::map:
    case Work::Kind::reduce: break;
    case Work::Kind::scan: seconds += work.elements / profile.scan_rate; break;
    case Work::Kind::scatter: seconds += work.elements / profile.scatter_rate; break;
    case Work::Kind::sort:
      return work.operations.total() / std::log2(std::max(work.elements, 2.0)) /
             rate_at(profile.sort_rate, work.elements);
    case Work::Kind::search: return work.elements / rate_at(profile.search_rate, work.length);
    case Work::Kind::product: {
      const double rate =
          work.operations.float64 > 0 ? profile.float64_product_rate : profile.float32_product_rate;
      // Otherwise a library is taken to reach half the peak of the fused multiply-adds.
      if (rate > 0) seconds = work.operations.total() / rate;
    }
  }
  return on_part_of(profile.device, work.elements, seconds);
}

double copy_seconds(double bytes, double bandwidth, const Profile& profile) {
  return bytes > 0 && bandwidth > 0 ? profile.link_seconds + (bytes / bandwidth) : 0;
}

}  // namespace

double predict_run(const Work& work, const Profile& profile) {
  const double memory = work.bytes / rate_at(profile.bandwidth, work.bytes);
  const double recording = work.instructions * profile.instruction_seconds;
  return profile.launch_seconds + recording + (work.waits ? profile.wait_seconds : 0) +
         std::max(memory, compute_seconds(work, profile));
}

double predict_upload(double bytes, const Profile& profile) {
  return copy_seconds(bytes, profile.upload_bandwidth, profile);
}

double predict_download(double bytes, const Profile& profile) {
  return copy_seconds(bytes, profile.download_bandwidth, profile);
}

}  // namespace streamfuse
