#include "backends/cuda/nvrtc.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <filesystem>

#include "base/settings.hpp"
#include "base/shared_library.hpp"

namespace streamfuse::cuda {

namespace {

constexpr int oldest_major = 12;
/// The skeletons use __nanosleep, and wait on other groups.
constexpr int oldest_capability = 70;

std::vector<std::string> matches(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

struct Candidate {
  std::string library;
  int flags = RTLD_LOCAL;
};

std::vector<Candidate> candidates(int newest_major) {
  if (!settings().nvrtc.empty()) return {{settings().nvrtc}};
  std::vector<std::string> folders;
  const auto add = [&](const char* variable, std::initializer_list<const char*> children) {
    const std::string root = environment_variable(variable);
    if (root.empty()) return;
    for (const char* child : children) folders.push_back(root + child);
  };
  constexpr const char* wheels = "/lib/python3*/site-packages/nvidia/cu*/lib";
  add("VIRTUAL_ENV", {wheels});
  add("CONDA_PREFIX", {wheels, "/lib"});
  add("CUDA_HOME", {"/lib64", "/lib"});
  add("CUDA_PATH", {"/lib64", "/lib"});

  std::vector<Candidate> all;
  for (int major = newest_major; major >= oldest_major; --major) {
    const std::string soname = fmt::format("libnvrtc.so.{}", major);
    all.insert(all.begin(), {soname, RTLD_NOLOAD});
    // NVIDIA's wheels for CUDA 13, and for 12.
    for (const std::string& wheel : {fmt::format("cu{}", major), std::string("cuda_nvrtc")}) {
      if (const auto path = in_site_packages(fmt::format("nvidia/{}/lib/{}", wheel, soname))) {
        all.push_back({*path});
      }
    }
    for (const std::string& folder : folders) {
      for (const std::string& path : matches(fmt::format("{}/{}", folder, soname))) all.push_back({path});
    }
    all.push_back({soname});
    for (const std::string& path : matches("/usr/local/cuda*/lib64/" + soname)) all.push_back({path});
  }
  return all;
}

/// The wheels have no RUNPATH, so NVRTC cannot find this half of itself unless it is already loaded.
void preload_builtins(void* address_in_nvrtc, int major, int minor) {
  Dl_info where{};
  if (dladdr(address_in_nvrtc, &where) == 0) return;
  const auto path = std::filesystem::path(where.dli_fname)
                        .replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
  dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
}

}  // namespace

#define STREAMFUSE_NVRTC_FUNCTION(name, ...) int (*name)(__VA_ARGS__) = library.find<int(__VA_ARGS__)>(#name)

struct Nvrtc::Api {
  SharedLibrary library;
  STREAMFUSE_NVRTC_FUNCTION(nvrtcVersion, int*, int*);
  STREAMFUSE_NVRTC_FUNCTION(nvrtcGetNumSupportedArchs, int*);
  STREAMFUSE_NVRTC_FUNCTION(nvrtcGetSupportedArchs, int*);
  STREAMFUSE_NVRTC_FUNCTION(nvrtcCreateProgram, void**, const char*, const char*, int, const char* const*,
                            const char* const*);
  STREAMFUSE_NVRTC_FUNCTION(nvrtcDestroyProgram, void**);
  STREAMFUSE_NVRTC_FUNCTION(nvrtcCompileProgram, void*, int, const char* const*);
  STREAMFUSE_NVRTC_FUNCTION(nvrtcGetProgramLogSize, void*, std::size_t*);
  STREAMFUSE_NVRTC_FUNCTION(nvrtcGetProgramLog, void*, char*);
  STREAMFUSE_NVRTC_FUNCTION(nvrtcGetCUBINSize, void*, std::size_t*);
  STREAMFUSE_NVRTC_FUNCTION(nvrtcGetCUBIN, void*, char*);
  STREAMFUSE_NVRTC_FUNCTION(nvrtcGetPTXSize, void*, std::size_t*);
  STREAMFUSE_NVRTC_FUNCTION(nvrtcGetPTX, void*, char*);
};

Nvrtc::Nvrtc(const std::string& library, int flags)
    : library_(library), api_(new Api{SharedLibrary(library, flags)}) {
  api_->nvrtcVersion(&major_, &minor_);
  preload_builtins(reinterpret_cast<void*>(api_->nvrtcVersion), major_, minor_);
  int count = 0;
  api_->nvrtcGetNumSupportedArchs(&count);
  capabilities_.resize(count);
  api_->nvrtcGetSupportedArchs(capabilities_.data());
  std::erase_if(capabilities_, [](int capability) { return capability < oldest_capability; });
  if (capabilities_.empty()) fail(ErrorKind::device, "{} supports no GPU that streamfuse does", library);
}

Nvrtc Nvrtc::find(int newest_major) {
  std::vector<std::string> failures;
  for (const auto& [library, flags] : candidates(newest_major)) {
    try {
      Nvrtc found(library, flags);
      if (found.major_ > newest_major) fail(ErrorKind::device, "{} is newer than the driver", library);
      // Only a compile shows that all its parts are there.
      found.compile(R"(extern "C" __global__ void probe() {})", found.capabilities_.front(), false);
      return found;
    } catch (const Error& error) {
      if (flags != RTLD_NOLOAD) failures.emplace_back(error.what());
    }
  }
  fail(ErrorKind::device,
       "NVRTC was not found: install the CUDA toolkit or the Python package's extra streamfuse[cuda], or set "
       "STREAMFUSE_NVRTC to the library. Tried: {}",
       fmt::join(failures, "; "));
}

std::string Nvrtc::architecture(int capability) const {
  const auto newer = std::ranges::upper_bound(capabilities_, capability);
  if (newer == capabilities_.begin()) return "";
  const int nearest = *std::prev(newer);
  return fmt::format("{}_{}", nearest / 10 == capability / 10 ? "sm" : "compute", nearest);
}

std::vector<std::string> Nvrtc::options(int capability, bool fast_math) const {
  std::vector<std::string> chosen{"--gpu-architecture=" + architecture(capability), "--disable-warnings"};
  if (fast_math) {
    chosen.insert(chosen.end(), {"--ftz=true", "--prec-div=false", "--prec-sqrt=false"});
  } else {
    chosen.emplace_back("--fmad=false");
  }
  const std::pair version(major_, minor_);
  if (version >= std::pair(12, 4)) chosen.emplace_back("--minimal");
  // Its own cache would start CUDA, and we have one.
  if (version >= std::pair(12, 9)) chosen.emplace_back("--no-cache");
  return chosen;
}

std::string Nvrtc::signature(int capability, bool fast_math) const {
  return fmt::format("{} {}.{} {}\n", library_, major_, minor_,
                     fmt::join(options(capability, fast_math), " "));
}

std::string Nvrtc::compile(const std::string& source, int capability, bool fast_math) const {
  const std::vector<std::string> chosen = options(capability, fast_math);
  std::vector<const char*> pointers(chosen.size());
  std::ranges::transform(chosen, pointers.begin(), [](const std::string& option) { return option.c_str(); });

  void* program = nullptr;
  if (const int status =
          api_->nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr)) {
    fail(ErrorKind::device, "cuda: NVRTC could not start (error {})", status);
  }
  const auto fetch = [&](auto size_of_text, auto get_text) {
    std::size_t size = 0;
    size_of_text(program, &size);
    std::string text(size, '\0');
    get_text(program, text.data());
    return text;
  };
  const int status = api_->nvrtcCompileProgram(program, static_cast<int>(pointers.size()), pointers.data());
  const std::string log = fetch(api_->nvrtcGetProgramLogSize, api_->nvrtcGetProgramLog);
  std::string image = architecture(capability).starts_with("sm")
                          ? fetch(api_->nvrtcGetCUBINSize, api_->nvrtcGetCUBIN)
                          : fetch(api_->nvrtcGetPTXSize, api_->nvrtcGetPTX);
  api_->nvrtcDestroyProgram(&program);
  if (status != 0) {
    fail(ErrorKind::device, "cuda: NVRTC could not build a kernel (error {}):\n{}", status, log.c_str());
  }
  return image;
}

}  // namespace streamfuse::cuda
