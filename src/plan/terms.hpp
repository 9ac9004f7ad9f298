// A request as a graph of scalar terms over loop indices, with every view turned into arithmetic.
#pragma once

#include <map>

#include "plan/request.hpp"

namespace streamfuse::plan {

using TermId = std::uint32_t;
/// A bit for each range.
using RangeSet = std::uint64_t;

/// A constant plus multiples of int64 terms.
struct Affine {
  using Part = std::pair<TermId, std::int64_t>;

  std::int64_t constant = 0;
  List<Part, 3> parts{};  ///< By term, and none is zero.

  void add(TermId term, std::int64_t factor);
  void add(const Affine& other, std::int64_t factor);
  std::int64_t factor_of(TermId term) const;
  bool operator<(const Affine& other) const {
    return std::tie(constant, parts) < std::tie(other.constant, other.parts);
  }
};

struct Leaf {
  TermId term;
  std::uint32_t index;
};
using Leaves = List<Leaf, 4>;

struct Term {
  enum class Kind : std::uint8_t {
    range,     ///< A loop's index, below `extent`.
    digit,     ///< `at` / `divisor` % `extent`
    index,     ///< `at`
    constant,  ///< The value's leaves.
    load,      ///< The value's element number `at`.
    call,      ///< The value's function of the operands.
    reduce,    ///< The value's fold of the operands over the ranges of `group`. It is element `at`.
    store,     ///< The operands go to the value's element number `at`, from `first_leaf` on.
  };

  Kind kind;
  Value* value = nullptr;
  Affine at{};
  Leaves operands{};
  std::int64_t extent = 0;
  std::int64_t divisor = 1;
  std::size_t group = 0;
  std::uint32_t first_leaf = 0;
  RangeSet ranges = 0;  ///< Those that it depends on.
  int phase = 0;        ///< The longest chain of reduces that it waits for, itself included.
};

/// Ranges that nest, outermost first. Group 0 covers the request's shape.
struct Group {
  Extents shape;
  List<TermId> ranges{};
  RangeSet set = 0;
};

class Terms {
 public:
  /// With `unrolls`, the request's short axes are written out, so that their elements can share work.
  Terms(const Request& request, bool unrolls);

  const Term& operator[](TermId id) const { return terms_[id]; }
  TermId size() const { return terms_.size(); }
  const Group& group(std::size_t index) const { return groups_[index]; }
  /// The product of the ranges' extents.
  double count(RangeSet ranges) const;
  bool has_reduce() const { return groups_.size() > 1; }
  bool is_stored(const Value& value) const;

  /// Stores a reduce's results where they are computed.
  void store_as_computed(TermId reduce);

  std::optional<Prerequisite> prerequisite;
  std::vector<Value*> fused;  ///< Operands first.
  Leaves results;             ///< Of the assignments that have no destination.
  List<TermId> stores;
  std::optional<TermId> running_range;

 private:
  TermId add(Term term);
  RangeSet ranges_of(const Affine& affine) const;
  std::optional<std::size_t> group_for(std::span<const std::int64_t> shape, std::size_t first);
  Affine position_in(std::size_t group) const;
  void assign(const Affine& position);
  std::optional<List<Affine, 4>> split_evenly(const Affine& position,
                                              std::span<const std::int64_t> shape) const;
  Affine locate(const Layout& layout, const Affine& position);
  Leaves read(const Reading& reading, const Affine& position);

  TermId element(Value& value, const Affine& position);
  std::string_view reason_to_store(Value& value, const Affine& position);
  TermId compute(Value& value, const Affine& position);
  TermId compute_reduce(Value& value, const Affine& position);
  TermId need(Value& value, std::string_view reason);
  bool is_evaluated(const Value& value) const;
  void merge_ranges(Group& group);

  const Request& request_;
  std::vector<Term> terms_;
  List<TermId> ranges_;  ///< By bit.
  std::vector<Group> groups_;
  std::map<std::pair<const Value*, Affine>, TermId> known_;
  std::map<const Value*, double> elements_read_;
};

}  // namespace streamfuse::plan
