// Shared ownership for the public headers. With std::shared_ptr in its place, a small user's file
// takes a third longer to compile.
#pragma once

#include <cstddef>
#include <utility>

namespace streamfuse::detail {

class Owner;
void retain(Owner* owner) noexcept;
void release(Owner* owner) noexcept;

template <class T>
class Shared {
 public:
  Shared() = default;
  Shared(std::nullptr_t) {}
  /// Takes over one reference to the owner.
  Shared(T* object, Owner* owner) : object_(object), owner_(owner) {}
  Shared(const Shared& other) : Shared(other.object_, other.owner_) { retain(owner_); }
  Shared(Shared&& other) noexcept { swap(other); }
  Shared& operator=(Shared other) noexcept {
    swap(other);
    return *this;
  }
  ~Shared() {
    if (owner_ != nullptr) release(owner_);
  }

  Shared<const T> as_const() && { return {std::exchange(object_, nullptr), std::exchange(owner_, nullptr)}; }

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Shared&) const = default;
  const Owner* owner() const { return owner_; }

 private:
  void swap(Shared& other) noexcept {
    object_ = std::exchange(other.object_, object_);
    owner_ = std::exchange(other.owner_, owner_);
  }

  T* object_ = nullptr;
  Owner* owner_ = nullptr;
};

}  // namespace streamfuse::detail
