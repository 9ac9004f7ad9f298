// A Data's lock is taken before the residents'. Eviction goes the other way, so it only tries.
#include "runtime/data.hpp"

#include <algorithm>

#include "base/fork.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::runtime {

void History::note_read() {
  paid = 0;
  if (return_paid && *return_paid > -1) *return_paid = std::max(*return_paid - 1, -1.0);
}

/// A move that had not yet earned this is not to be tried again soon.
void History::note_forced_return() const {
  constexpr double setback = -8;
  if (return_paid) *return_paid = *return_paid > 1 ? *return_paid - 1 : setback;
}

Data::Residents& Data::residents() {
  static auto* const all = new Residents;
  return *all;
}

Data::Data(Device& device, Buffer buffer, std::size_t bytes) : bytes_(bytes) {
  if (device.is_host()) {
    host_ = std::move(buffer);
    is_on_host_.store(true, std::memory_order_relaxed);
  } else {
    const Lock lock(mutex_);
    add(device, std::move(buffer));
  }
}

Data::~Data() {
  if (!has_left_host_) return;
  const Lock lock(residents().mutex);
  for (const Resident copy : copies_) residents().copies.erase(copy);
}

const Data::Resident* Data::find(const Device& device) const {
  const auto found = std::ranges::find(copies_, &device, [](Resident copy) { return copy->device; });
  return found == copies_.end() ? nullptr : &*found;
}

Data::Resident Data::add(Device& device, Buffer buffer) {
  has_left_host_ = true;
  copies_.reserve(copies_.size() + 1);
  const Lock lock(residents().mutex);
  std::list<Copy>& all = residents().copies;
  return copies_.emplace_back(
      all.insert(all.end(), {this, &device, std::make_shared<Buffer>(std::move(buffer))}));
}

bool Data::is_on(const Device& device) {
  if (device.is_host()) return is_on_host();
  if (!has_left_host_) return false;
  const Lock lock(mutex_);
  return find(device) != nullptr;
}

Device& Data::nearest() {
  if (is_on_host()) return host();
  const Lock lock(mutex_);
  return is_on_host() ? host() : *copies_.front()->device;
}

Buffer Data::duplicate(Device& device) {
  Buffer copy = device.allocate(bytes_);
  if (bytes_ == 0 || is_blank()) return copy;
  if (const Resident* own = find(device)) {
    device.copy(copy.get(), (*own)->buffer->get(), bytes_);
  } else if (is_on_host()) {
    device.upload(copy.get(), host_.get(), bytes_);
  } else if (device.is_host()) {
    copies_.front()->device->download(copy.get(), copies_.front()->buffer->get(), bytes_);
  } else {
    device.upload(copy.get(), duplicate(host()).get(), bytes_);
  }
  return copy;
}

Buffer Data::copy_to(Device& device) {
  // Making room for the copy must not evict the original.
  Leases original(device);
  if (is_on(device)) original.read(*this);
  const Lock lock(mutex_);
  return duplicate(device);
}

void Data::download(void* host, std::size_t bytes) {
  Leases source(nearest());
  source.device().download(host, source.read(*this), bytes);
}

void Data::fill_host() {
  if (is_on_host()) return;
  host_ = duplicate(host());
  is_on_host_.store(true, std::memory_order_release);
}

void* Data::bring_to_host() {
  if (!is_on_host()) {
    const Lock lock(mutex_);
    fill_host();
  }
  is_blank_.store(false, std::memory_order_relaxed);
  return host_.get();
}

std::shared_ptr<Buffer> Data::lease(Device& device) {
  const Lock lock(mutex_);
  const Resident* const own = find(device);
  const auto copy = own != nullptr ? *own : add(device, duplicate(device));
  is_blank_ = false;
  const Lock all(residents().mutex);
  residents().copies.splice(residents().copies.end(), residents().copies, copy);
  return copy->buffer;
}

void Data::keep_only(const Device& device) {
  if (!has_left_host_) return;
  const Lock lock(mutex_);
  if (!device.is_host()) {
    is_on_host_ = false;
    host_ = nullptr;
  }
  const Lock all(residents().mutex);
  std::erase_if(copies_, [&](Resident copy) {
    const bool is_stale = copy->device != &device;
    if (is_stale) residents().copies.erase(copy);
    return is_stale;
  });
}

bool Data::evict_from(Device& device) {
  const Lock all(residents().mutex);
  std::list<Copy>& copies = residents().copies;
  for (auto copy = copies.begin(); copy != copies.end(); ++copy) {
    Data& data = *copy->data;
    if (copy->device != &device || data.is_pinned || copy->buffer.use_count() > 1) continue;
    const std::unique_lock lock(data.mutex_, std::try_to_lock);
    if (!lock.owns_lock() || copy->buffer.use_count() > 1) continue;
    data.fill_host();
    std::erase(data.copies_, copy);
    copies.erase(copy);
    return true;
  }
  return false;
}

void Data::bring_automatic_home() {
  const Lock all(residents().mutex);
  for (const Copy& copy : residents().copies) {
    const std::unique_lock lock(copy.data->mutex_, std::try_to_lock);
    if (lock.owns_lock() && copy.data->history.return_paid && !copy.data->is_pinned) copy.data->fill_host();
  }
}

void* Leases::hold(Buffer temporary) {
  return held_.emplace_back(std::make_shared<Buffer>(std::move(temporary)))->get();
}

void* Leases::fetch(Data& data) {
  if (data.is_pinned && !data.is_on(device_)) return hold(data.copy_to(device_));
  return is_host_ ? data.on_host() : held_.emplace_back(data.lease(device_))->get();
}

void* Leases::read(const void* host, std::size_t bytes) {
  return is_host_ ? const_cast<void*>(host) : hold(upload(device_, host, bytes));
}

void* Leases::write(Data& data) {
  void* const handle = read(data);
  data.keep_only(device_);
  return handle;
}

Buffer upload(Device& device, const void* host, std::size_t bytes) {
  Buffer buffer = device.allocate(bytes);
  if (bytes > 0) device.upload(buffer.get(), host, bytes);
  return buffer;
}

}  // namespace streamfuse::runtime
