// The driver's functions. Work on a stream is put off until something waits for it.
#include "backends/cuda/driver.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <utility>

#include "grid.hpp"
#include "memory.hpp"
#include "sim.hpp"

struct CUevent_st {
  CUctx_st* context;
  CUstream_st* stream = nullptr;
  std::size_t position = 0;
};

struct CUctx_st {
  sim::Memory memory{sim::setting("STREAMFUSE_SIM_MEMORY", sim::Memory::capacity)};
  int fatal_error = 0;
  /// For each allocation, the end of the last work that was given it.
  std::map<sim::Word, CUevent_st> last_uses;
};

struct CUstream_st {
  CUevent_st end() { return {context, this, completed + pending.size()}; }

  CUctx_st* context;
  std::deque<std::function<void()>> pending{};
  std::size_t completed = 0;
};

struct CUfunc_st {
  CUmod_st* module;
  const sim::Entry* entry;
};

struct CUmod_st {
  CUctx_st* context;
  void* library;
  std::list<CUfunc_st> functions{};
};

namespace sim {
namespace {

using streamfuse::cuda::Address;

enum Result : std::uint16_t {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  invalid_device = 101,
  invalid_image = 200,
  invalid_context = 201,
  invalid_handle = 400,
  not_found = 500,
  illegal_address = 700,
};

constexpr int driver_version = 13000;

/// One lock guards all devices, since a kernel's place and shared memory are global.
struct State {
  std::mutex mutex;
  std::vector<CUctx_st> contexts{setting("STREAMFUSE_SIM_DEVICES", 1)};
  std::atomic<pid_t> process = 0;
  std::atomic<bool> fails_allocation = false;
  std::atomic<int> kernel_error = 0;
};

State& state() {
  static auto* const only = new State;
  return *only;
}

/// Not a vector, which would be destroyed before the static objects that still call the driver.
thread_local std::array<CUctx_st*, 16> context_stack;
thread_local std::size_t depth = 0;

int locked(const auto& call) {
  if (state().process != getpid()) return not_initialized;
  const std::scoped_lock lock(state().mutex);
  return call();
}

int on_device(int device, const auto& call) {
  return locked([&]() -> int {
    if (device < 0 || device >= std::ssize(state().contexts)) return invalid_device;
    return call();
  });
}

int in_context(const auto& call) {
  return locked([&]() -> int {
    if (depth == 0) return invalid_context;
    CUctx_st& context = *current_context();
    return context.fatal_error != 0 ? context.fatal_error : call(context);
  });
}

/// For a stream, an event or a module, which must belong to the current context.
int with(auto* handle, const auto& call) {
  return in_context([&](CUctx_st& context) -> int {
    if (handle == nullptr || handle->context != &context) return invalid_handle;
    return call(context);
  });
}

Result give(auto* place, const auto& value) {
  *place = value;
  return success;
}

int run_until(CUstream_st& stream, std::size_t position) {
  for (; stream.completed < position && stream.context->fatal_error == 0; ++stream.completed) {
    stream.pending.front()();
    stream.pending.pop_front();
  }
  return stream.context->fatal_error;
}

/// The words may point into allocations, which must have no unfinished work on another stream.
Result append(CUstream_st& stream, const std::vector<Word>& words, std::function<void()> work) {
  stream.pending.push_back(std::move(work));
  for (const Word word : words) {
    const Word allocation = stream.context->memory.start_of(word);
    if (allocation == 0) continue;
    const CUevent_st last = std::exchange(stream.context->last_uses[allocation], stream.end());
    if (last.stream != nullptr && last.stream != &stream && last.stream->completed < last.position) {
      violation("a buffer was given to a stream while another had unfinished work on it");
    }
  }
  return success;
}

bool is_on_another_device(const CUctx_st& context, Word word) {
  return std::ranges::any_of(state().contexts, [&](const CUctx_st& other) {
    return &other != &context && other.memory.holds(word, 1);
  });
}

int enqueue_transfer(CUstream_st* stream, const std::vector<Word>& buffers, std::size_t bytes,
                     const auto& transfer) {
  return with(stream, [&](CUctx_st& context) {
    if (!std::ranges::all_of(buffers, [&](Word buffer) { return context.memory.holds(buffer, bytes); })) {
      return invalid_value;
    }
    return append(*stream, buffers, [=] { stream->context->memory.with_access(buffers, transfer); });
  });
}

void* pointer(Address address) { return std::bit_cast<void*>(address); }

int cuCtxPopCurrent(CUctx_st** popped) {
  return locked([&] { return depth == 0 ? invalid_context : give(popped, context_stack[--depth]); });
}

int cuCtxPushCurrent(CUctx_st* context) {
  return locked(
      [&] { return context == nullptr ? invalid_value : give(&context_stack.at(depth++), context); });
}

int cuDeviceGet(int* device, int ordinal) {
  return on_device(ordinal, [&] { return give(device, ordinal); });
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  const std::map<int, int> attributes{{16, 3}, {75, 9}, {76, 0}};
  return on_device(device, [&] {
    return attributes.contains(attribute) ? give(value, attributes.at(attribute)) : invalid_value;
  });
}

int cuDeviceGetCount(int* count) {
  return locked([&] { return give(count, static_cast<int>(state().contexts.size())); });
}

int cuDeviceGetName(char* name, int room, int device) {
  return on_device(device, [&] { return give(fmt::format_to_n(name, room - 1, "Simulated GPU").out, '\0'); });
}

int cuDevicePrimaryCtxRetain(CUctx_st** context, int device) {
  return on_device(device, [&] { return give(context, &state().contexts[device]); });
}

int cuDeviceTotalMem(std::size_t* bytes, int device) {
  return on_device(device, [&] { return give(bytes, Memory::capacity); });
}

int cuEventCreate(CUevent_st** event, unsigned /*flags*/) {
  return in_context([&](CUctx_st& context) { return give(event, new CUevent_st{&context}); });
}

int cuEventRecord(CUevent_st* event, CUstream_st* stream) {
  return with(stream, [&](CUctx_st& context) {
    if (event->context != &context) return invalid_handle;
    return give(event, stream->end());
  });
}

int cuEventSynchronize(CUevent_st* event) {
  return with(event, [&](CUctx_st&) {
    return event->stream == nullptr ? 0 : run_until(*event->stream, event->position);
  });
}

int cuGetErrorString(int /*error*/, const char** text) { return give(text, "simulated error"); }

int cuLaunchKernel(CUfunc_st* function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                   unsigned block_y, unsigned block_z, unsigned dynamic_bytes, CUstream_st* stream,
                   void** parameters, void** extra) {
  if (grid_y * grid_z * block_y * block_z != 1 || dynamic_bytes != 0 || extra != nullptr) {
    violation("only one-dimensional launches with static shared memory are simulated");
  }
  return with(stream, [&](CUctx_st& context) {
    const Entry& entry = *function->entry;
    if (function->module->context != &context) return invalid_handle;
    if (blocks == 0 || blocks > INT32_MAX || threads == 0 ||
        std::cmp_greater(threads, std::min(entry.most_threads, 1024))) {
      return invalid_value;
    }
    std::vector<Word> arguments(entry.parameter_count);
    for (int index = 0; index < entry.parameter_count; ++index) {
      std::memcpy(&arguments[index], parameters[index], entry.parameter_sizes[index]);
    }
    const bool strays =
        std::ranges::any_of(arguments, std::bind_front(is_on_another_device, std::cref(context)));
    const int error = strays ? illegal_address : state().kernel_error.exchange(0);
    return append(*stream, arguments, [=] {
      if (function->module->library == nullptr) violation("a module was unloaded before its kernel ran");
      stream->context->fatal_error = error;
      if (error != 0) return;
      stream->context->memory.with_access(arguments,
                                          [&] { run_grid(entry, blocks, threads, arguments.data()); });
    });
  });
}

int cuMemAlloc(Address* address, std::size_t bytes) {
  return in_context([&](CUctx_st& context) {
    if (bytes == 0) return invalid_value;
    *address = state().fails_allocation.exchange(false) ? 0 : context.memory.allocate(bytes);
    return *address == 0 ? out_of_memory : success;
  });
}

int cuMemFree(Address address) {
  return in_context(
      [&](CUctx_st& context) { return context.memory.free(address) ? success : invalid_value; });
}

int cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return in_context([&](CUctx_st&) { return give(memory, std::memset(new char[bytes], '\x6e', bytes)); });
}

int cuMemcpyDtoDAsync(Address to, Address from, std::size_t bytes, CUstream_st* stream) {
  return enqueue_transfer(stream, {to, from}, bytes, [=] { std::memcpy(pointer(to), pointer(from), bytes); });
}

int cuMemcpyDtoHAsync(void* to, Address from, std::size_t bytes, CUstream_st* stream) {
  return enqueue_transfer(stream, {from}, bytes, [=] { std::memcpy(to, pointer(from), bytes); });
}

int cuMemcpyHtoDAsync(Address to, const void* from, std::size_t bytes, CUstream_st* stream) {
  return enqueue_transfer(stream, {to}, bytes, [=] { std::memcpy(pointer(to), from, bytes); });
}

int cuMemsetD8Async(Address to, unsigned char value, std::size_t bytes, CUstream_st* stream) {
  return enqueue_transfer(stream, {to}, bytes, [=] { std::memset(pointer(to), value, bytes); });
}

int cuModuleGetFunction(CUfunc_st** function, CUmod_st* module, const char* name) {
  return with(module, [&](CUctx_st&) {
    const auto* entry =
        static_cast<const Entry*>(dlsym(module->library, fmt::format("sim_entry_{}", name).c_str()));
    if (entry == nullptr) return not_found;
    if (entry->shared_end - entry->shared_begin > 48 << 10 || entry->parameter_count > 512) {
      return invalid_image;
    }
    return give(function, &module->functions.emplace_back(module, entry));
  });
}

/// An image is a shared library, after its size in decimal and a newline.
int cuModuleLoadData(CUmod_st** module, const void* image) {
  return in_context([&](CUctx_st& context) {
    char* newline = nullptr;
    const auto size = std::strtol(static_cast<const char*>(image), &newline, 10);
    // It stays open, since the loader would take a reused descriptor's path for a library that it has.
    const int file = memfd_create("module", MFD_CLOEXEC);
    if (write(file, newline + 1, size) != size) return out_of_memory;
    void* library = dlopen(fmt::format("/proc/self/fd/{}", file).c_str(), RTLD_NOW);
    return library == nullptr ? invalid_image : give(module, new CUmod_st{&context, library});
  });
}

int cuModuleUnload(CUmod_st* module) {
  return with(module, [&](CUctx_st&) { return give(&module->library, nullptr); });
}

int cuStreamCreate(CUstream_st** stream, unsigned /*flags*/) {
  return in_context([&](CUctx_st& context) { return give(stream, new CUstream_st{&context}); });
}

int cuStreamSynchronize(CUstream_st* stream) {
  return with(stream, [&](CUctx_st&) { return run_until(*stream, stream->end().position); });
}

}  // namespace

int enqueue(CUstream_st* stream, const std::vector<Word>& buffers, const std::function<void()>& work) {
  return enqueue_transfer(stream, buffers, 1, work);
}

void fail_next_allocation() { state().fails_allocation = true; }
void fail_next_kernel(int error) { state().kernel_error = error; }
std::size_t context_depth() { return depth; }
CUctx_st* current_context() { return depth == 0 ? nullptr : context_stack[depth - 1]; }

extern "C" int cuInit(unsigned /*flags*/) {
  if (state().process == 0) state().process = getpid();
  return locked([] { return success; });
}

extern "C" int cuDriverGetVersion(int* version) { return give(version, driver_version); }

/// As in the driver, an unknown name is a success with a null address.
extern "C" int cuGetProcAddress_v2(const char* wanted, void** address, int version, std::uint64_t /*flags*/,
                                   int* /*detail*/) {
#define STREAMFUSE_OFFER(name, since, ...) \
  {#name, reinterpret_cast<void*>(static_cast<int (*)(__VA_ARGS__)>(name))},
  const std::map<std::string_view, void*> functions{STREAMFUSE_CUDA_FUNCTIONS(STREAMFUSE_OFFER)};
  if (version > driver_version) return invalid_value;
  return give(address, functions.contains(wanted) ? functions.at(wanted) : nullptr);
}

}  // namespace sim
