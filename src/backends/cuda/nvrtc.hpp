// NVIDIA's run-time compiler, opened at run time. It needs no GPU.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace streamfuse::cuda {

class Nvrtc {
 public:
  /// The first that works, of a major version up to the one given. Throws, listing what was tried.
  static Nvrtc find(int newest_major);

  /// With the source, all that decides what `compile` returns.
  std::string signature(int capability, bool fast_math) const;

  /// Whether it can make code for a compute capability, such as 90.
  bool supports(int capability) const { return !architecture(capability).empty(); }

  /// A cubin, or PTX if the GPU is newer than this compiler. Only a cubin loads on a driver that is
  /// older than the compiler.
  std::string compile(const std::string& source, int capability, bool fast_math) const;

 private:
  struct Api;

  explicit Nvrtc(const std::string& library, int flags);
  std::string architecture(int capability) const;
  std::vector<std::string> options(int capability, bool fast_math) const;

  std::string library_;
  std::shared_ptr<const Api> api_;
  int major_ = 0;
  int minor_ = 0;
  std::vector<int> capabilities_;  ///< Rising.
};

}  // namespace streamfuse::cuda
