#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/device.hpp"

namespace streamfuse::runtime {

/// What "auto" remembers of some bytes. plan/choice.hpp explains the shares.
struct History {
  /// The share of moving them that savings forgone have paid for.
  std::atomic<double> paid = 0;
  /// The same for bringing home the results of the kernel that made them. Null unless "auto" chose for it.
  std::shared_ptr<std::atomic<double>> return_paid;

  /// The host wanted them whole.
  void note_read();
  /// A launch on the host wanted them, while they were elsewhere.
  void note_forced_return() const;
};

/// Some bytes, in host memory, on other devices, or both. A device that runs out of room sends those that
/// it has used least lately to the host.
class Data {
 public:
  Data(Device& device, Buffer buffer, std::size_t bytes);
  ~Data();
  Data(const Data&) = delete;
  Data& operator=(const Data&) = delete;

  std::size_t bytes() const { return bytes_; }
  bool is_on_host() const { return is_on_host_.load(std::memory_order_acquire); }
  bool is_on(const Device& device);
  /// The host, if they are there.
  Device& nearest();

  /// A copy is made the first time, and kept until they change.
  void* on_host() { return is_on_host() && !is_blank() ? host_.get() : bring_to_host(); }
  /// These make copies that are not kept here. The first takes only the leading bytes.
  void download(void* host, std::size_t bytes);
  Buffer copy_to(Device& device);

  /// For when the bytes change, which only their sole owner may make them do. They are on that device.
  void keep_only(const Device& device);

  /// Nothing has been written yet, so moving them copies nothing. Any access ends that.
  void declare_blank() { is_blank_.store(true, std::memory_order_relaxed); }
  bool is_blank() const { return is_blank_.load(std::memory_order_relaxed); }

  /// Someone else has their address, so they stay where they are, and no copy is kept.
  bool is_pinned = false;
  /// For memory that is someone else's: what keeps it alive.
  std::shared_ptr<void> loan;
  bool is_read_only = false;
  History history;

  /// Frees one buffer of the device. False if all are in use or pinned.
  static bool evict_from(Device& device);
  /// Copies to the host whatever "auto" has left only on a GPU.
  static void bring_automatic_home();

 private:
  friend class Leases;

  struct Copy {
    Data* data;
    Device* device;
    std::shared_ptr<Buffer> buffer;  ///< Leases share it.
  };
  /// All that are off the host, the least lately used first.
  struct Residents {
    std::mutex mutex;
    std::list<Copy> copies;
  };
  using Resident = std::list<Copy>::iterator;

  static Residents& residents();
  void* bring_to_host();
  std::shared_ptr<Buffer> lease(Device& device);

  // These need `mutex_`.
  const Resident* find(const Device& device) const;
  Resident add(Device& device, Buffer buffer);
  void fill_host();
  Buffer duplicate(Device& device);

  std::size_t bytes_;
  Buffer host_;
  std::atomic<bool> is_on_host_ = false;
  std::atomic<bool> is_blank_ = false;
  /// False means that `copies_` is empty, and spares data that never leaves the host any locking.
  std::atomic<bool> has_left_host_ = false;

  std::mutex mutex_;
  std::vector<Resident> copies_;
};

/// Handles on one device, which stay valid while this lives.
class Leases {
 public:
  explicit Leases(Device& device) : device_(device), is_host_(device.is_host()) {}

  Leases(const Leases&) = delete;
  Leases& operator=(const Leases&) = delete;

  Device& device() const { return device_; }

  void* read(Data& data) { return is_host_ && data.is_on_host() ? data.on_host() : fetch(data); }
  void* read(const void* host, std::size_t bytes);
  /// Pinned data must be on this device already.
  void* write(Data& data);

 private:
  void* fetch(Data& data);
  void* hold(Buffer temporary);

  Device& device_;
  bool is_host_;
  std::vector<std::shared_ptr<Buffer>> held_;
};

Buffer upload(Device& device, const void* host, std::size_t bytes);

}  // namespace streamfuse::runtime
