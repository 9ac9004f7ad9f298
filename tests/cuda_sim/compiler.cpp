// NVRTC's functions. They build CUDA source into a shared library for the host, with traps on
// misaligned accesses and on whatever else C++ leaves undefined.
#include <fmt/ranges.h>

#include <array>
#include <atomic>
#include <cstring>
#include <regex>
#include <utility>

#include "sim.hpp"
#include "support/system.hpp"

namespace sim {
namespace {

constexpr int compilation_error = 6;
constexpr int invalid_option = 5;
constexpr std::array architectures{75, 80, 90};

std::atomic<bool> fails_compile = false;

struct Program {
  std::string source;
  std::string log{};
  std::string image{};
};

/// Takes the marks off each kernel in preprocessed source, and adds its sim::Entry.
std::string with_entries(std::string source) {
  const std::regex head(R"(^SIM_KERNEL\s+(?:SIM_BOUND\s+(\d+)\s+)?void\s+(\w+))");
  for (auto at = source.find("SIM_KERNEL"); at != std::string::npos; at = source.find("SIM_KERNEL", at)) {
    const std::string text = source.substr(at, 200);
    std::smatch parts;
    if (!std::regex_search(text, parts, head)) violation("this kernel's head is not understood: {}", text);
    source.replace(at, parts.length(), "void " + parts.str(2));
    source += fmt::format("extern \"C\" const sim::Entry sim_entry_{0} = sim::describe<{0}>({0}, {1});\n",
                          parts.str(2), parts[1].matched ? parts.str(1) : "1024");
  }
  return source;
}

bool build(Program& program, bool contracts) {
  const support::TemporaryFolder folder;
  const auto compile = [&](const std::string& source, std::string_view options) {
    support::write_file(folder / "in.cpp", source);
    const auto finished = support::shell(fmt::format("'{}' -std=c++17 -w '{}' -o '{}' {}", SIM_COMPILER,
                                                     folder / "in.cpp", folder / "out", options));
    program.log = finished.errors;
    return finished.status == 0;
  };
  if (!compile(program.source, "-E -P -nostdinc -include '" SIM_BUILTINS "'")) return false;
  const std::string options = fmt::format(
      "-shared -fPIC -fno-gnu-unique -ffp-contract={} -fsanitize-undefined-trap-on-error "
      "-fsanitize=alignment,bounds,shift-exponent,"
      "signed-integer-overflow,integer-divide-by-zero,float-cast-overflow -nostdlib -lm -lc -lgcc '{}'",
      contracts ? "fast" : "off", SIM_LIBRARY);
  if (!compile(with_entries(support::read_file(folder / "out")), options)) return false;
  const std::string library = support::read_file(folder / "out");
  program.image = fmt::format("{}\n{}", library.size(), library);
  return true;
}

/// For the test that gives every kernel to the real NVRTC.
void keep_source(const std::string& source) {
  const char* folder = std::getenv("STREAMFUSE_SIM_SOURCES");
  if (folder == nullptr) return;
  std::filesystem::create_directories(folder);
  support::write_file(fmt::format("{}/{:x}.cu", folder, std::hash<std::string>()(source)), source);
}

int give_size(const std::string& text, std::size_t* size) {
  *size = text.size() + 1;
  return 0;
}

int give_text(const std::string& text, char* to) {
  std::memcpy(to, text.c_str(), text.size() + 1);
  return 0;
}

}  // namespace

void fail_next_compile() { fails_compile = true; }

extern "C" {

int nvrtcVersion(int* major, int* minor) {
  *major = 13;
  *minor = 0;
  return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
  *count = architectures.size();
  return 0;
}

int nvrtcGetSupportedArchs(int* list) {
  std::ranges::copy(architectures, list);
  return 0;
}

int nvrtcCreateProgram(Program** program, const char* source, const char* /*name*/, int /*header_count*/,
                       const char* const* /*headers*/, const char* const* /*header_names*/) {
  *program = new Program{source};
  return 0;
}

int nvrtcDestroyProgram(Program** program) {
  delete std::exchange(*program, nullptr);
  return 0;
}

int nvrtcCompileProgram(Program* program, int count, const char* const* options) {
  const std::string chosen = fmt::to_string(fmt::join(options, options + count, " "));
  if (chosen.find("--gpu-architecture=sm_") == std::string::npos) return invalid_option;
  if (fails_compile.exchange(false)) {
    program->log = "injected failure";
    return compilation_error;
  }
  keep_source(program->source);
  return build(*program, chosen.find("--fmad=false") == std::string::npos) ? 0 : compilation_error;
}

int nvrtcGetProgramLogSize(Program* program, std::size_t* size) { return give_size(program->log, size); }
int nvrtcGetProgramLog(Program* program, char* log) { return give_text(program->log, log); }
int nvrtcGetCUBINSize(Program* program, std::size_t* size) { return give_size(program->image, size); }
int nvrtcGetCUBIN(Program* program, char* image) { return give_text(program->image, image); }
int nvrtcGetPTXSize(Program* /*program*/, std::size_t* size) { return give_size("", size); }
int nvrtcGetPTX(Program* /*program*/, char* text) { return give_text("", text); }

}  // extern "C"

}  // namespace sim
