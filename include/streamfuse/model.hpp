// The cost model that "auto" follows: what a device can do, what work asks of it, and how long that takes.
#pragma once

#include <cstdint>
#include <span>
#include <streamfuse/device.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace streamfuse {

struct Rate {
  double size = 0;
  double per_second = 0;
};

/// A rate that depends on the size, as caches make it. It has at least one point, and the sizes rise.
using Curve = std::vector<Rate>;

/// Simple operations, such as additions, by the type that they work on. Narrower integers count as int32.
struct Arithmetic {
  double float32 = 0;
  double float64 = 0;
  double int32 = 0;
  double int64 = 0;

  double total() const { return float32 + float64 + int32 + int64; }
};

/// A device, as it was measured. Rates are for each second.
struct Profile {
  DeviceInfo device;

  double start_seconds = 0;    ///< Once for each process.
  double compile_seconds = 0;  ///< Once for each kernel.
  double launch_seconds = 0;
  double instruction_seconds = 0;  ///< To record each of a kernel's instructions.
  double wait_seconds = 0;         ///< What a launch takes in addition when the host needs its result.

  Curve bandwidth{};  ///< Bytes read and written, by how many a kernel touches.
  Arithmetic arithmetic{};
  Curve sort_rate{};            ///< 32-bit keys, by how many there are.
  Curve search_rate{};          ///< Queries, by how many keys there are.
  double interpreted_rate = 0;  ///< Instructions times elements, for tiny work. 0 if it has no interpreter.
  double scan_rate = 0;         ///< Elements scanned or filtered.
  double scatter_rate = 0;      ///< Elements counted into bins.
  /// Operations in matrix products, two for each term. They are 0 where they were not measured.
  double float32_product_rate = 0;
  double float64_product_rate = 0;

  /// The link to host memory, in seconds for each copy and in bytes. They are all 0 for "cpu".
  double link_seconds = 0;
  double upload_bandwidth = 0;
  double download_bandwidth = 0;

  double memory_bandwidth() const { return bandwidth.back().per_second; }
  /// The float32 operations for each byte above which arithmetic takes longer than memory.
  double compute_bound_intensity() const { return arithmetic.float32 / memory_bandwidth(); }
};

/// STREAMFUSE_PROFILES's, or the cached one, or else it is measured now, in about a second. Throws for
/// "auto", and for several devices together.
Profile profile(Device device);

/// Measures it again, and replaces the cached profile.
Profile measure_profile(Device device);

/// The form of `streamfuse devices --json`.
std::string format_profiles(std::span<const Profile> profiles, std::span<const MissingBackend> missing = {});

/// Those of the available devices, from text of that form. Throws, naming the cause, if it is anything else.
std::vector<Profile> parse_profiles(std::string_view json);

/// The same from a file.
std::vector<Profile> load_profiles(const std::string& path);

/// One launch, as the model sees it.
struct Work {
  enum class Kind : std::uint8_t { map, reduce, scan, scatter, sort, search, product };

  Kind kind = Kind::map;
  double elements = 0;  ///< For a search, the queries.
  double bytes = 0;     ///< Read and written.
  Arithmetic operations{};
  double length = 0;        ///< Of the rows that are sorted, or of the keys that are searched.
  double instructions = 0;  ///< In its code, apart from loads, stores and index arithmetic.
  bool is_tiny = false;     ///< Whether the CPU would interpret it.
  bool waits = false;       ///< Whether the host needs its result before it goes on.

  double intensity() const { return bytes > 0 ? operations.total() / bytes : 0; }
};

/// Seconds for work whose inputs are on the device, and whose kernel is compiled.
double predict_run(const Work& work, const Profile& profile);
double predict_upload(double bytes, const Profile& profile);
double predict_download(double bytes, const Profile& profile);

/// While it lives, it notes what this thread launches, so that a whole computation can be predicted for
/// any device.
class [[nodiscard]] WorkLog {
 public:
  struct Entry {
    Work work;
    Device device;  ///< Where it ran.
  };

  WorkLog();
  ~WorkLog();
  WorkLog(const WorkLog&) = delete;
  WorkLog& operator=(const WorkLog&) = delete;

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  std::vector<Entry>* outer_;
};

}  // namespace streamfuse
