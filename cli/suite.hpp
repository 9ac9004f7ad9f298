// The algorithms that one comparison runs, with their input: all on arrays, or all on a graph.
#pragma once

#include <memory>

#include "commands.hpp"
#include "runner.hpp"

namespace cli {

class Suite {
 public:
  virtual ~Suite() = default;

  virtual std::vector<std::string_view> algorithms() const = 0;
  /// Of the file, or as asked for.
  virtual std::int64_t whole_size() const = 0;
  /// For one of `algorithms()`, on no more than `size` of the input. The suite must outlive it.
  virtual std::unique_ptr<Runner> prepare(std::size_t algorithm, std::int64_t size) = 0;
  /// The first algorithm's result at the whole size.
  virtual void save(const std::string& path, const sf::Array& result) const = 0;
};

/// Throws unless the algorithms, the input and the options suit each other.
std::unique_ptr<Suite> open_suite(CompareOptions options);

/// Every algorithm that is named must be of that kind, and named once.
std::unique_ptr<Suite> open_array_suite(const CompareOptions& options);
std::unique_ptr<Suite> open_graph_suite(const CompareOptions& options);

/// Throws if an input of this size would not fit in memory.
void check_size(std::int64_t size, std::uint64_t bytes_for_each, std::string_view unit);

/// In either case. The extension has its dot.
bool has_extension(const std::string& path, std::string_view extension);

template <class T>
void add_once(std::vector<T>& items, const T& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

}  // namespace cli
