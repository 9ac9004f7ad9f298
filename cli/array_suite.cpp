#include <fmt/format.h>

#include <stdexcept>

#include "array_runner.hpp"
#include "suite.hpp"

namespace cli {

using workloads::Workload;

namespace {

/// A matrix's rows lie along the last axis.
std::int64_t columns_in(const sf::Array& file) {
  return file.ndim() < 2 || file.size() == 0 ? 0 : file.shape().back();
}

std::vector<const Workload*> choose_workloads(const CompareOptions& options,
                                              const std::optional<sf::Array>& file) {
  std::vector<const Workload*> chosen;
  chosen.reserve(options.algorithms.size());
  for (const std::string& name : options.algorithms) {
    chosen.push_back(*std::ranges::find(workloads::all(), name, &Workload::name));
  }
  if (chosen.empty()) {
    std::ranges::copy_if(workloads::all(), std::back_inserter(chosen), [&](const Workload* workload) {
      return workload->is_quick &&
             (!file || (workload->takes_any_numbers && (!workload->takes_a_matrix || columns_in(*file) > 0)));
    });
  }
  for (const Workload* workload : chosen) {
    if (file && workload->takes_a_matrix && columns_in(*file) == 0) {
      throw std::runtime_error(fmt::format("{} takes a matrix, but the input has the shape ({})",
                                           workload->name, fmt::join(file->shape(), ", ")));
    }
  }
  return chosen;
}

sf::Array read_input(const std::string& path) {
  sf::Array array = sf::load(path);
  if (array.dtype().is_record()) {
    throw std::runtime_error(
        fmt::format("'{}' holds records, {}, and the algorithms take numbers; save one field by itself", path,
                    array.dtype().name()));
  }
  if (sf::is_complex(array.dtype().type())) {
    throw std::runtime_error(
        fmt::format("'{}' holds complex numbers, and the algorithms take real ones", path));
  }
  return array;
}

/// Generated, or else the file's first elements: for a matrix, whole rows and at least one.
Input input_for(const Workload& workload, std::int64_t size, const std::optional<sf::Array>& file) {
  if (!file) return generate_input(workload, size);
  const std::int64_t columns = workload.takes_a_matrix ? columns_in(*file) : 1;
  const std::int64_t count = size == 0 ? 0 : std::max<std::int64_t>(1, size / columns) * columns;
  return {workloads::to_column(file->reshape({-1})[sf::Slice{0, count}]), columns};
}

class ArraySuite : public Suite {
 public:
  explicit ArraySuite(const CompareOptions& options)
      : file_(options.input ? std::optional(read_input(*options.input)) : std::nullopt),
        chosen_(choose_workloads(options, file_)),
        whole_size_(file_ ? file_->size() : options.size) {
    // The input, the serial result, a device's copies and the result under test are all held at once.
    if (!file_) check_size(options.size, 32, "elements");
  }

  std::vector<std::string_view> algorithms() const override {
    std::vector<std::string_view> names;
    std::ranges::transform(chosen_, std::back_inserter(names), &Workload::name);
    return names;
  }

  std::int64_t whole_size() const override { return whole_size_; }

  std::unique_ptr<Runner> prepare(std::size_t algorithm, std::int64_t size) override {
    return std::make_unique<ArrayRunner>(*chosen_[algorithm], input_for(*chosen_[algorithm], size, file_));
  }

  void save(const std::string& path, const sf::Array& result) const override { sf::save(path, result); }

 private:
  std::optional<sf::Array> file_;
  std::vector<const Workload*> chosen_;
  std::int64_t whole_size_;
};

}  // namespace

std::unique_ptr<Suite> open_array_suite(const CompareOptions& options) {
  return std::make_unique<ArraySuite>(options);
}

}  // namespace cli
