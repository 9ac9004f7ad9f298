#include "runtime/team.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/fork.hpp"
#include "runtime/registry.hpp"

namespace streamfuse::runtime {

namespace {

DeviceInfo joint_info(std::span<Device* const> members) {
  DeviceInfo joint = host().info();
  joint.compute_units = 0;
  std::vector<std::string_view> names;
  std::vector<std::string_view> descriptions;
  for (const Device* member : members) {
    const DeviceInfo& own = member->info();
    names.emplace_back(own.name);
    descriptions.emplace_back(own.description);
    joint.is_cpu &= own.is_cpu;
    joint.compute_units += own.compute_units;
    std::erase_if(joint.features,
                  [&](const auto& each) { return std::ranges::count(own.features, each) == 0; });
  }
  joint.name = fmt::to_string(fmt::join(names, "+"));
  joint.description = fmt::to_string(fmt::join(descriptions, " and "));
  return joint;
}

class Team final : public Device {
 public:
  explicit Team(std::vector<Device*> members) : members_(std::move(members)), info_(joint_info(members_)) {}

  const DeviceInfo& info() const override { return info_; }
  std::span<Device* const> members() const override { return members_; }
  bool is_host() const override { return true; }

  Buffer allocate(std::size_t bytes) override { return host().allocate(bytes); }
  void upload(void* to, const void* from, std::size_t bytes) override {
    host().copy(to, const_cast<void*>(from), bytes);
  }
  void download(void* to, void* from, std::size_t bytes) override { host().copy(to, from, bytes); }
  void copy(void* to, void* from, std::size_t bytes) override { host().copy(to, from, bytes); }

  Outcome run(const Launch& launch) override { return host().run(launch); }
  bool multiply(const MatrixProduct& product) override { return host().multiply(product); }
  void sort(const KeySort& sort) override { host().sort(sort); }
  void run_source(const std::string& source, const std::string& entry, std::int64_t groups, int group_size,
                  std::span<const Bits> arguments) override {
    host().run_source(source, entry, groups, group_size, arguments);
  }

  void wait() override {
    for (Device* member : members_) member->wait();
  }

  /// Its first member must be able to do it alone.
  bool can_scatter(ir::Scatter scatter, Type operand) const override {
    return members_.front()->can_scatter(scatter, operand);
  }

 private:
  std::vector<Device*> members_;
  DeviceInfo info_;
};

}  // namespace

Device& team_of(std::vector<Device*> members) {
  static std::mutex mutex;
  static auto& teams = *new std::map<std::vector<Device*>, Team>;
  // "cpu" comes first, as it does in the alphabet.
  std::ranges::sort(members, {}, [](const Device* member) { return member->info().name; });
  const Lock lock(mutex);
  return teams.try_emplace(members, members).first->second;
}

}  // namespace streamfuse::runtime
