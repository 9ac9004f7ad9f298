// What "auto" means: the model's choice, given what this thread's earlier launches have paid.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "place/machine.hpp"

namespace streamfuse::place {

/// How a task is run.
struct Route {
  runtime::Device* device = nullptr;  ///< A team, if there are several shares.
  List<Share, 4> shares{};            ///< None unless it is in parts.
  /// What its results inherit.
  double paid = 0;
  std::shared_ptr<std::atomic<double>> return_paid{};
};

/// Each thread has its own, so that its choices do not depend on how threads interleave.
class Chooser {
 public:
  static Chooser& of_this_thread();

  /// Whether the host will run it, as can be told at a glance.
  static bool is_plainly_for_host(const Task& task);
  /// Waits for the GPUs that have been chosen, by any thread.
  static void wait_for_chosen();

  Route choose(const Task& task);

  /// Whether a choice could be another device than the host, as things stand.
  bool has_gpus() const { return machine_ != nullptr; }
  /// Finds and measures the GPUs, as is otherwise done once there has been enough large work.
  void wake();

  /// With what has been paid so far.
  plan::Situation situation_of(const Task& task, const Work& work, const Machine& machine);

  /// The device has started, and has compiled it.
  void note_use(const Task& task, const runtime::Device& device);
  /// It is not to be tried there again.
  void note_failure(const Task& task, const runtime::Device& device);

 private:
  struct Account {
    std::map<const runtime::Device*, double> compile_paid;
    std::vector<const runtime::Device*> failed;
    std::shared_ptr<std::atomic<double>> return_paid = std::make_shared<std::atomic<double>>(0);
  };

  Account& account_of(const Task& task);
  bool stays_asleep(const Task& task);
  /// Returns the share that its results have paid.
  double pay(const Task& task, const plan::Option& chosen, std::span<const plan::Option> options);
  void pay_setup(const Task& task, const plan::Payment& payment);

  bool is_awake_ = false;
  double large_work_seconds_ = 0;
  const Machine* machine_ = nullptr;
  std::map<const runtime::Device*, double> start_paid_;
  std::unordered_map<std::uint64_t, Account> accounts_;
};

}  // namespace streamfuse::place
