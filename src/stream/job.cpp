#include "stream/job.hpp"

#include "base/fail.hpp"
#include "runtime/registry.hpp"
#include "stream/node.hpp"

namespace streamfuse::detail {

plan::Fuser Job::fuse_stages(const Node& last) {
  List<const plan::Stage*, 16> reversed;
  const Node* node = &last;
  for (; node->input; node = node->input.get()) {
    if (node->stage) reversed.push_back(&*node->stage);
  }
  gather_inputs(*node);
  List<plan::Fuser::Source, 4> sources;
  for (const Source& source : node->sources) {
    sources.push_back({source.array ? &source.array->dtype : source.dtype, source.generator.get()});
  }
  plan::Fuser fuser(plan, sources);
  std::for_each(reversed.rbegin(), reversed.rend(), [&](const plan::Stage* stage) { fuser.add(*stage); });
  return fuser;
}

void Job::gather_inputs(const Node& first) {
  std::size_t number = 0;
  for (const Source& source : first.sources) {
    HostElements elements =
        source.container != nullptr ? source.elements_of(source.container) : source.elements;
    if (source.array) elements.size = source.array->size;
    if (++number > 1 && elements.size != size) {
      fail(ErrorKind::value,
           "stream: zipped inputs must have one length, but the first has {} and input {} has {}", size,
           number, elements.size);
    }
    size = elements.size;
    if (source.generator) continue;
    inputs.push_back(source.array ? Input{&source.array->dtype, source.array.get()}
                                  : Input{source.dtype, nullptr, elements.data});
  }
}

void Job::place(const Node& last) {
  runtime::Device* resident = nullptr;
  const auto note = [&](runtime::Device* named) {
    if (named == nullptr) return;
    if (resident != nullptr && resident != named) {
      fail(ErrorKind::device,
           "stream: its arrays must be on one device, but are on {} and {}; move one with Array::to",
           resident->info().name, named->info().name);
    }
    resident = named;
  };
  for (const Input& input : inputs) note(input.array != nullptr ? input.array->device.get() : nullptr);
  for (const plan::Pass& pass : plan) {
    for (const ir::Table& table : pass.kernel.captures.tables) note(table.named_device);
  }

  if (last.chosen_device) {
    device = *last.chosen_device;
    reason = "it was chosen with on()";
  } else {
    const bool scoped_now = DeviceScope::innermost() != nullptr;
    device = last.scoped_device && !scoped_now ? *last.scoped_device : default_device();
    reason =
        last.scoped_device || scoped_now ? "it was chosen by a scope" : "it was chosen by STREAMFUSE_DEVICE";
  }
  if (device.is_auto()) {
    device = Device(resident);
    reason = resident != nullptr ? "the data is already there" : "that is predicted to be quickest";
  }
  if (last.stays_on_host) required = &runtime::host();
}

}  // namespace streamfuse::detail
