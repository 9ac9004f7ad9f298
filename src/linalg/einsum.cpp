// Einstein summation, as contractions of two factors at a time. The next pair is the one that shrinks the
// data most, among those that share a label.
#include <algorithm>
#include <map>

#include "linalg/checks.hpp"
#include "linalg/subscripts.hpp"

namespace streamfuse {

using namespace detail;
using linalg::Labels;

namespace {

using Sizes = std::map<int, std::int64_t>;

/// Its labels are distinct, and each axis has its label's full extent.
struct Factor {
  Array array;
  Labels labels;
};

std::ptrdiff_t place_of(const Labels& labels, int label) {
  return std::ranges::find(labels, label) - labels.begin();
}

bool has(const Labels& labels, int label) { return place_of(labels, label) < std::ssize(labels); }

Labels within(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](int label) { return !has(others, label); });
  return labels;
}

Labels without(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](int label) { return has(others, label); });
  return labels;
}

Labels united(Labels labels, const Labels& others) {
  for (const int label : others) {
    if (!has(labels, label)) labels.push_back(label);
  }
  return labels;
}

Sizes sizes_of(const std::vector<Labels>& inputs, const std::vector<Array>& operands) {
  Sizes sizes;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const Shape shape = operands[index].shape();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const int label = inputs[index][axis];
      std::int64_t& size = sizes.try_emplace(label, 1).first->second;
      // Operands broadcast with each other, but a diagonal must be square.
      const std::int64_t own = shape[place_of(inputs[index], label)];
      if (shape[axis] != own || (own != size && own != 1 && size != 1)) {
        fail(ErrorKind::value, "einsum: {} must have one extent, but has {} and {}",
             linalg::describe_label(label), shape[axis] != own ? own : size, shape[axis]);
      }
      if (own != 1) size = own;
    }
  }
  return sizes;
}

/// A view along the diagonal of each repeated label, and without the axes that would be broadcast.
Factor factor_of(const Array& operand, const Labels& labels, const Sizes& sizes) {
  const Layout& whole = layout_of(operand);
  Layout layout{{}, {}, whole.offset};
  Labels kept;
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (has(kept, labels[axis])) {
      layout.strides[place_of(kept, labels[axis])] += whole.strides[axis];
    } else if (whole.shape[axis] == sizes.at(labels[axis])) {
      layout.add_axis(whole.shape[axis], whole.strides[axis]);
      kept.push_back(labels[axis]);
    }
  }
  return {with_layout(operand, std::move(layout)), kept};
}

/// A view with these axes, which include its own. The others have extent 1.
Array arranged(const Factor& factor, const Labels& order) {
  const Layout& own = layout_of(factor.array);
  Layout layout{{}, {}, own.offset};
  for (const int label : order) {
    const std::ptrdiff_t axis = place_of(factor.labels, label);
    layout.add_axis(axis < own.rank() ? own.shape[axis] : 1, axis < own.rank() ? own.strides[axis] : 0);
  }
  return with_layout(factor.array, std::move(layout));
}

/// Summed over the labels that are not wanted.
Factor reduced(const Factor& factor, const Labels& wanted) {
  std::vector<int> axes;
  for (const int label : without(factor.labels, wanted)) axes.push_back(place_of(factor.labels, label));
  if (axes.empty()) return factor;
  return {sum(factor.array, axes, false, factor.array.dtype().type()), within(factor.labels, wanted)};
}

Shape shape_of(const Labels& labels, const Sizes& sizes) {
  Shape shape;
  for (const int label : labels) shape.push_back(sizes.at(label));
  return shape;
}

/// A label that is not wanted is in both.
Factor contracted(const Factor& a, const Factor& b, const Labels& wanted, const Sizes& sizes) {
  const Labels rows = without(a.labels, b.labels);
  const Labels columns = without(b.labels, a.labels);
  const Labels summed = without(a.labels, wanted);
  if (rows.empty() || columns.empty() || summed.empty()) {
    // This is bound by memory, and gains more from fusing.
    const Labels all = united(a.labels, b.labels);
    return reduced({arranged(a, all) * arranged(b, all), all}, wanted);
  }
  const Labels batch = within(within(a.labels, b.labels), wanted);
  const auto count = [&](const Labels& labels) { return element_count(shape_of(labels, sizes)); };
  const auto as_matrices = [&](const Factor& factor, const Labels& down, const Labels& across) {
    return arranged(factor, united(united(batch, down), across))
        .reshape({count(batch), count(down), count(across)});
  };
  const Labels labels = united(united(batch, rows), columns);
  const Array product = matmul(as_matrices(a, rows, summed), as_matrices(b, summed, columns));
  return {product.reshape(shape_of(labels, sizes)), labels};
}

/// The labels of the output, and of all the factors but these.
Labels wanted_beyond(const std::vector<Factor>& factors, std::size_t first, std::size_t second,
                     Labels output) {
  for (std::size_t index = 0; index < factors.size(); ++index) {
    if (index != first && index != second) output = united(std::move(output), factors[index].labels);
  }
  return output;
}

std::pair<std::size_t, std::size_t> best_pair(const std::vector<Factor>& factors, const Labels& output,
                                              const Sizes& sizes) {
  // A poor choice may have more elements than an integer can count.
  const auto count = [&](const Labels& labels) {
    double product = 1;
    for (const int label : labels) product *= static_cast<double>(sizes.at(label));
    return product;
  };
  std::pair<std::size_t, std::size_t> best{0, 1};
  std::tuple least{true, inf, inf};
  for (std::size_t second = 1; second < factors.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const Labels& a = factors[first].labels;
      const Labels& b = factors[second].labels;
      const Labels all = united(a, b);
      const Labels left = within(all, wanted_beyond(factors, first, second, output));
      const std::tuple cost{within(a, b).empty(), count(left) - count(a) - count(b), count(all)};
      if (cost < least) std::tie(least, best) = std::pair(cost, std::pair(first, second));
    }
  }
  return best;
}

}  // namespace

Array einsum(std::string_view subscripts, const std::vector<Array>& operands) {
  const auto [inputs, output] = linalg::parse_subscripts(subscripts, operands);
  const Sizes sizes = sizes_of(inputs, operands);
  const Type type = promote(operands, "einsum");
  common_device(operands, "einsum");
  // A single operand stays as it is, so that it can be a view.
  const Type working = operands.size() == 1 ? type : linalg::working_type(type);
  std::vector<Factor> factors;
  factors.reserve(operands.size());
  for (std::size_t index = 0; index < operands.size(); ++index) {
    factors.push_back(factor_of(as_type(operands[index], working), inputs[index], sizes));
  }
  for (std::size_t index = 0; index < factors.size(); ++index) {
    factors[index] = reduced(factors[index], wanted_beyond(factors, index, index, output));
  }
  while (factors.size() > 1) {
    const auto [first, second] = best_pair(factors, output, sizes);
    factors[first] =
        contracted(factors[first], factors[second], wanted_beyond(factors, first, second, output), sizes);
    factors.erase(factors.begin() + second);
  }
  return as_type(arranged(factors.front(), output), type);
}

}  // namespace streamfuse
