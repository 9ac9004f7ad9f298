#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "runtime/device.hpp"

namespace streamfuse::runtime {

/// The buffer that some bytes were made in, and any copies on other devices.
class Data {
 public:
  Data(Device& home, Buffer buffer, std::size_t bytes)
      : home_(home), buffer_(std::move(buffer)), bytes_(bytes) {}

  Device& home() const { return home_; }
  std::size_t bytes() const { return bytes_; }

  /// Their handle on `device`. A copy is made the first time, and kept.
  void* on(Device& device);

  /// A copy on `device` that is not kept here.
  Buffer copy_to(Device& device);

  /// For when the bytes change, which only their sole owner may make them do.
  void forget_copies();

  /// For memory that is someone else's: what keeps it alive.
  std::shared_ptr<void> loan;
  bool is_read_only = false;

 private:
  Device& home_;
  Buffer buffer_;
  std::size_t bytes_;
  std::mutex mutex_;
  std::vector<std::pair<Device*, Buffer>> copies_;
};

Buffer upload(Device& device, const void* host, std::size_t bytes);

}  // namespace streamfuse::runtime
