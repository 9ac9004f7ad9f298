#include "ir/kernel.hpp"

#include <cstring>

namespace streamfuse::ir {

Hash Kernel::hash() const {
  if (sealed.second == this) return sealed.first;
  List<std::uint32_t, 512> words;
  const auto put = [&](auto... values) { (words.push_back(static_cast<std::uint32_t>(values)), ...); };
  const auto put_all = [&](const auto& items) {
    const auto bytes = std::as_bytes(items.view());
    put(items.size());
    words.resize(words.size() + (bytes.size() / 4), boost::container::default_init);
    std::memcpy(words.data() + words.size() - (bytes.size() / 4), bytes.data(), bytes.size());
  };

  put(source, rows, spread, sink, scatter, filters, inclusive, fast_math, fold.commutative, inputs.size(),
      outputs.size());
  for (const Port& port : inputs) put(port.word, port.width);
  for (const Port& port : outputs) put(port.word, port.width);
  put(captures.constants.size(), captures.tables.size());
  for (const Table& table : captures.tables) put(table.port.word, table.port.width);
  put_all(fold.identity);
  for (const Function* function : functions()) {
    put_all(function->code);
    put_all(function->results);
  }
  return hash_bytes({reinterpret_cast<const char*>(words.data()), 4 * words.size()});
}

std::size_t itemsize(std::span<const Port> ports) {
  std::size_t total = 0;
  for (const Port& port : ports) total += port.itemsize();
  return total;
}

}  // namespace streamfuse::ir
