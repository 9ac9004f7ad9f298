// Launching the sorting kernels: short segments in local memory, and long ones by radix.
#include "backends/gpu/sort.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "backends/gpu/emit_function.hpp"
#include "embedded.hpp"
#include "runtime/data.hpp"

namespace streamfuse::gpu {

using runtime::Buffer;
using runtime::KeySort;

namespace {

constexpr int digit_bits = 8;
constexpr std::int64_t digits = 1 << digit_bits;
/// In one launch, which bounds the memory for their counts.
constexpr std::int64_t most_chunks = 2048;

Bits word(void* handle) { return std::bit_cast<Bits>(handle); }
Bits word(std::int64_t number) { return number; }

/// Sources that are built for one kind of keys and payload.
class Kernels {
 public:
  Kernels(Device& device, const KeySort& sort, std::size_t carried_bytes, std::string_view text,
          const std::vector<std::string>& entries) {
    const runtime::Coding<Bits> coding(sort.type, sort.descending);
    const bool carries = sort.sorted_payload != nullptr;
    // The tile's scan takes whole rows of 16 threads.
    for (group_ = device.target().is_serial ? 1 : device.target().largest_group;; group_ /= 2) {
      if (group_ < 16) group_ = 1;
      const std::string defines = fmt::format(
          "typedef {} Key;\ntypedef {} Payload;\n#define SF_CARRIES {:d}\n#define SF_POSITIONS {:d}\n"
          "#define SF_IRREGULAR {:d}\n#define SF_IS_FLOAT {:d}\n#define SF_MAGNITUDE ((Key){:#x}ul)\n"
          "#define SF_FLIP ((Key){:#x}ul)\n#define SF_BIAS ((Key){:#x}ul)\n#define SF_SPAN {}\n#define "
          "SF_EACH {}\n",
          type_name(unsigned_like(sort.type)), type_name(integer_type(carried_bytes, false)), carries,
          carries && sort.payload == nullptr, sort.offsets != nullptr, coding.is_float, coding.magnitude,
          coding.flip, coding.bias, span(), group_ == 1 ? "" : "SF_UNROLL");
      module_ = &device.hand_written(fmt::format("{}{}{}", defines, embedded::keys, text), entries, group_);
      if (group_ == 1 || module_->largest_group() >= group_) return;
    }
  }

  int group() const { return group_; }
  /// The elements that a group sorts in local memory.
  std::int64_t span() const { return span_for(group_); }
  static std::int64_t span_for(int group) { return std::max(8 * group, 128); }

  void launch(std::size_t entry, std::int64_t groups, auto... arguments) const {
    module_->launch(entry, groups, group_, std::array{word(arguments)...});
  }

 private:
  int group_ = 1;
  const Module* module_ = nullptr;
};

struct Span {
  std::int64_t first;
  std::int64_t end;
  std::int64_t first_chunk = 0;
};

struct Survey {
  Bits varying;
  bool is_lossy;
};

/// Where keys and payloads are between passes.
struct Stage {
  void* keys;
  void* payload;
};

class Sorter {
 public:
  Sorter(Device& device, const KeySort& sort)
      : device_(device),
        sort_(sort),
        narrows_(sort.sorted_payload != nullptr && sort.payload == nullptr && sort.size <= UINT32_MAX),
        carried_bytes_(narrows_ ? 4 : sort.payload_bytes) {}

  void run() {
    if (sort_.offsets == nullptr && sort_.longest > Kernels::span_for(device_.target().largest_group)) {
      sort_long(all_rows());
      return;
    }
    const Kernels kernels(device_, sort_, carried_bytes_, embedded::short_sort,
                          {"sf_last_segments", "sf_sort_short"});
    const std::int64_t window =
        sort_.offsets != nullptr ? kernels.span() / 2 : kernels.span() / sort_.longest * sort_.longest;
    if (window == 0) {
      sort_long(all_rows());
      return;
    }
    const std::int64_t windows = divide_up(sort_.size, window);
    // These go first, since their passes may use the results as scratch.
    if (sort_.longest > window) sort_long(long_segments(kernels, window, windows));
    kernels.launch(1, windows, sort_.keys, sort_.sorted, sort_.payload, sort_.sorted_payload, sort_.offsets,
                   sort_.segments, std::min(sort_.longest, window), window, sort_.size);
  }

 private:
  std::vector<Span> all_rows() const {
    std::vector<Span> spans(sort_.segments);
    for (std::int64_t row = 0; row < sort_.segments; ++row) {
      spans[row] = {row * sort_.longest, (row + 1) * sort_.longest};
    }
    return spans;
  }

  std::vector<Span> long_segments(const Kernels& kernels, std::int64_t window, std::int64_t windows) const {
    std::vector<std::array<std::int64_t, 2>> edges(windows);
    const Buffer found = device_.allocate(std::span(edges).size_bytes());
    kernels.launch(0, divide_up(windows, kernels.group()), sort_.offsets, sort_.segments, window, windows,
                   found.get());
    device_.download(edges.data(), found.get(), std::span(edges).size_bytes());
    std::vector<Span> spans;
    for (const auto& [first, end] : edges) {
      if (end - first > window) spans.push_back({first, end});
    }
    return spans;
  }

  std::int64_t busy_groups() const {
    return std::min<std::int64_t>(resident_groups * device_.target().compute_units, most_chunks / 2);
  }

  /// Whole tiles, and few enough that a group's 32-bit counts hold them.
  std::int64_t chunk_size(const Kernels& kernels) const {
    const std::int64_t tile = kernels.group() == 1 ? 4096 : 9 * kernels.group();
    return round_up(std::min<std::int64_t>(divide_up(sort_.size, busy_groups()), INT32_MAX), tile);
  }

  Survey survey(const Kernels& kernels) const {
    std::array<std::uint32_t, 3> words{};
    const Buffer found = device_.allocate(sizeof(words));
    device_.zero(found.get(), sizeof(words));
    kernels.launch(0, divide_up(sort_.size, chunk_size(kernels)), sort_.keys, sort_.size, chunk_size(kernels),
                   found.get());
    device_.download(words.data(), found.get(), sizeof(words));
    // Equal keys still take one pass, which copies them.
    return {std::max<Bits>(words[0] | (Bits{words[1]} << 32), 1), words[2] != 0};
  }

  void* scratch(std::size_t bytes) {
    return scratch_.emplace_back(device_.allocate(byte_count(sort_.size, bytes))).get();
  }

  Stage spare_stage() {
    return {scratch(size_of(sort_.type)),
            sort_.sorted_payload != nullptr ? scratch(carried_bytes_) : nullptr};
  }

  /// In the results, as far as they allow. Narrow positions leave theirs to keys that are not wanted.
  Stage result_stage() {
    void* const keys = sort_.sorted != nullptr ? sort_.sorted
                       : narrows_              ? sort_.sorted_payload
                                               : scratch(size_of(sort_.type));
    return {keys, narrows_ ? scratch(carried_bytes_) : sort_.sorted_payload};
  }

  void sort_long(std::vector<Span> spans) {
    const Kernels kernels(device_, sort_, carried_bytes_, embedded::radix_sort,
                          {"sf_survey", "sf_count", "sf_offsets", "sf_scatter"});
    const Survey found = survey(kernels);
    if (suits_library(found)) {
      sort_by_library(found);
      return;
    }

    const std::int64_t chunk = chunk_size(kernels);
    std::int64_t chunks = 0;
    for (Span& span : spans) {
      span.first_chunk = std::exchange(chunks, chunks + divide_up(span.end - span.first, chunk));
    }
    spans.push_back({0, 0, chunks});
    const Buffer uploaded = runtime::upload(device_, spans.data(), std::span(spans).size_bytes());
    const std::int64_t most = std::min(chunks, std::max(most_chunks, divide_up(sort_.longest, chunk)));
    const Buffer counts = device_.allocate(byte_count(most * digits, 8));

    List<std::int64_t> shifts;
    for (Bits left = found.varying; left != 0; left &= ~(Bits{digits - 1} << shifts.back())) {
      shifts.push_back(std::countr_zero(left));
    }
    const std::array stages{shifts.size() > 2 ? result_stage() : Stage{},
                            shifts.size() > 1 ? spare_stage() : Stage{}};
    Stage from{sort_.keys, sort_.payload};
    for (std::size_t pass = 0; pass < shifts.size(); ++pass) {
      const std::size_t later = shifts.size() - 1 - pass;
      const Stage to = later == 0 ? Stage{sort_.sorted, nullptr} : stages[later % 2];
      for (std::int64_t first = 0, end = 0; first + 1 < std::ssize(spans); first = end) {
        while (end + 1 < std::ssize(spans) && spans[end + 1].first_chunk - spans[first].first_chunk <= most) {
          ++end;
        }
        const std::int64_t groups = spans[end].first_chunk - spans[first].first_chunk;
        kernels.launch(1, groups, from.keys, counts.get(), uploaded.get(), first, end - first, chunk,
                       shifts[pass]);
        kernels.launch(2, end - first, counts.get(), uploaded.get(), first);
        kernels.launch(3, groups, from.keys, to.keys, from.payload, to.payload, sort_.sorted_payload,
                       counts.get(), uploaded.get(), first, end - first, chunk, shifts[pass]);
      }
      from = to;
    }
  }

  /// The library sorts ranks, so each key that is wanted must follow from its rank.
  bool suits_library(const Survey& found) const {
    return sort_.segments == 1 && size_of(sort_.type) >= 4 && carried_bytes_ >= 4 &&
           (sort_.sorted == nullptr || !found.is_lossy) && device_.has_sort_library();
  }

  void sort_by_library(const Survey& found) {
    const Kernels kernels(device_, sort_, carried_bytes_, embedded::library_sort, {"sf_encode", "sf_finish"});
    const std::array stages{result_stage(), spare_stage()};
    const std::int64_t groups = std::min(2 * busy_groups(), divide_up(sort_.size, kernels.group()));
    kernels.launch(0, groups, sort_.keys, stages[0].keys, sort_.payload, stages[0].payload, sort_.size);
    const Stage& done = stages[device_.sort_by_library(
        {{stages[0].keys, stages[1].keys},
         {stages[0].payload, stages[1].payload},
         static_cast<int>(size_of(sort_.type)),
         sort_.sorted_payload != nullptr ? static_cast<int>(carried_bytes_) : 0,
         std::countr_zero(found.varying),
         static_cast<int>(std::bit_width(found.varying)),
         sort_.size})];
    kernels.launch(1, groups, done.keys, sort_.sorted, done.payload,
                   done.payload != sort_.sorted_payload ? sort_.sorted_payload : nullptr, sort_.size);
  }

  Device& device_;
  const KeySort& sort_;
  bool narrows_;  ///< Whether positions travel in 32 bits.
  std::size_t carried_bytes_;
  List<Buffer, 4> scratch_;
};

}  // namespace

void sort_keys(Device& device, const KeySort& sort) { Sorter(device, sort).run(); }

}  // namespace streamfuse::gpu
