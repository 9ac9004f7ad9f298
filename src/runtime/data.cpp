#include "runtime/data.hpp"

#include "base/fork.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::runtime {

void* Data::on(Device& device) {
  if (&device == &home_) return buffer_.get();
  const Lock lock(mutex_);
  for (const auto& [where, buffer] : copies_) {
    if (where == &device) return buffer.get();
  }
  return copies_.emplace_back(&device, copy_to(device)).second.get();
}

void Data::forget_copies() {
  const Lock lock(mutex_);
  copies_.clear();
}

Buffer Data::copy_to(Device& device) {
  if (&device == &home_) {
    Buffer copy = device.allocate(bytes_);
    if (bytes_ > 0) device.copy(copy.get(), buffer_.get(), bytes_);
    return copy;
  }
  if (home_.is_host()) return upload(device, buffer_.get(), bytes_);
  Buffer on_host = host().allocate(bytes_);
  if (bytes_ > 0) home_.download(on_host.get(), buffer_.get(), bytes_);
  return device.is_host() ? std::move(on_host) : upload(device, on_host.get(), bytes_);
}

Buffer upload(Device& device, const void* host, std::size_t bytes) {
  Buffer buffer = device.allocate(bytes);
  if (bytes > 0) device.upload(buffer.get(), host, bytes);
  return buffer;
}

}  // namespace streamfuse::runtime
