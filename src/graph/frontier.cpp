// The frontier is a run of a ring, and the next one is appended behind it. Positions wrap at 2^32.
//
// With priorities, a vertex that is found beyond a round's reach gets one entry that is marked as waiting,
// which is passed on from round to round with no atomic. If it falls within reach meanwhile it gets a plain
// entry, and the marked one is dropped.
#include "graph/frontier.hpp"

#include <bit>
#include <streamfuse/streamfuse.hpp>

#include "algorithms/elements.hpp"
#include "array/evaluate.hpp"

namespace streamfuse::graph {

using namespace detail;
using ir::Queue;

namespace {

/// In vertices and edges, what one team finishes sooner than the whole device could be set to it.
constexpr std::int64_t small_on_a_cpu = 1 << 13;
constexpr std::int64_t small_on_a_gpu = 1 << 12;
/// So that an interrupt is seen, and no watchdog ends a kernel.
constexpr std::int64_t most_rounds_at_once = 1024;
/// A large frontier is judged by the start of each of so many pieces.
constexpr std::int64_t survey_pieces = 32;
constexpr std::int64_t survey_length = 128;
/// Past so many, the vertices that wait are out of the cache, and each costs as much as several edges.
constexpr std::int64_t most_cheap_waits = 3000;
constexpr std::int64_t edges_like_a_wait = 8;
constexpr std::int64_t prefetch_distance = 12;
constexpr Irregular::Team whole_group{256, true};
constexpr std::uint32_t waiting_mark = 1U << 31;
constexpr std::uint32_t no_priority = UINT32_MAX;

/// It is on the queue's device, where nothing else has a copy.
void write_header(const Array& queue, std::span<const std::uint32_t> words) {
  const GraphLock lock;
  runtime::Leases leases(runtime::place_of(queue.device()));
  leases.device().upload(leases.write(*dense_of(queue).data), words.data(), words.size_bytes());
}

/// A bit for each, which keeps a large graph's in the cache.
Array packed(const Placed& placed, const Array& flags) {
  const std::int64_t size = flags.size();
  const Array words = allocate(uint32, Extents{divide_up(size, 32)}, placed.device());
  Irregular kernel(placed.device(), {});
  const Expr first = kernel.row() * 32;
  const auto bits = Irregular::variable(kernel.literal(uint32, 0));
  kernel.count(first, (first + 32).apply(Op::min, kernel.argument(size)), [&](const Expr& index) {
    bits.add(kernel.read(flags, index).cast(uint32) << (index & 31).cast(uint32));
  });
  kernel.write(words, kernel.row(), bits.get());
  kernel.run(words.size(), 16);
  return words;
}

Expr as_float(const Expr& bits) { return bits.cast(uint32).bit_cast(float32); }
Expr vertex_of(const Expr& entry) { return entry & ~waiting_mark; }

Expr pick(const Expr& condition, const Expr& a, const Expr& b) { return a.where(condition, b); }
template <class T>
T pick(bool condition, T a, T b) {
  return condition ? a : b;
}

/// The next round's width and reach, in a kernel or on the host. Too narrow a width wastes looks at vertices
/// that wait, and too wide a one follows edges twice, so it moves towards where those cost about the same.
template <class Real, class Count>
std::pair<Real, Real> next_bounds(const Real& width, const Real& least_width, const Real& reach,
                                  const Real& least, const Count& edges, const Count& waiting) {
  const Real narrower = pick(least_width < width, width * 0.5F, width);
  const Count waste = pick(waiting > most_cheap_waits, waiting * edges_like_a_wait, waiting);
  const Real next = pick(edges < waste, width * 2.0F, pick(waste * 4 < edges, narrower, width));
  return {next, pick(reach < least + next, least + next, reach)};
}

}  // namespace

Frontier::Frontier(const Placed& placed, std::int64_t source, Rules rules)
    : placed_(placed),
      edges_(placed.graph().outgoing()),
      rules_(std::move(rules)),
      mask_(
          static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>((rules_.priority ? 4 : 1) * placed.size())) -
          1),
      most_small_work_(placed.device().info().is_cpu ? small_on_a_cpu : small_on_a_gpu),
      queue_(allocate(uint32, Extents{Queue::items + mask_ + 1}, placed.device())),
      stamps_(filled(rules_.priority ? placed.size() : 0, 0, uint32)),
      least_width_(to_bits(static_cast<float>(std::clamp(rules_.width, 1e-30, 1e30)))),
      width_(least_width_) {
  std::array<std::uint32_t, Queue::items + 1> start{};
  start[Queue::tail] = 1;
  start[Queue::mask] = mask_;
  start[Queue::items] = source;
  write_header(queue_, start);
}

Expr Frontier::item(Irregular& kernel, const Expr& position) const {
  return kernel.latest(queue_, (position & kernel.argument(mask_)) + Queue::items);
}

void Frontier::lower(const Step& step, const Expr& priority, const Expr& is_first) const {
  Irregular& kernel = step.kernel;
  const Expr next = (step.round + 1).cast(uint32);
  kernel.when(priority <= step.reach,
              [&] { kernel.when(kernel.fetch_max(stamps_, step.to, next) < next, [&] { add(step); }); });
  kernel.when((priority > step.reach) & is_first,
              [&] { kernel.append(queue_, step.to.cast(uint32) | waiting_mark); });
}

void Frontier::prefetch_edges(Irregular& kernel, const Expr& first) const {
  kernel.prefetch(edges_.neighbours, first);
  if (rules_.priority && edges_.weights) kernel.prefetch(*edges_.weights, first);
}

Frontier::Survey Frontier::survey(Irregular& kernel, const Expr& first, const Expr& end, const Bounds& likely,
                                  bool prefetches) const {
  const auto edges = Irregular::variable(kernel.literal(int64, 0));
  const auto most_edges = Irregular::variable(kernel.literal(int64, 0));
  const auto least = Irregular::variable(kernel.literal(uint32, no_priority));
  const auto waiting = Irregular::variable(kernel.literal(int64, 0));
  kernel.spread(first, end, [&](const Expr& position) {
    const Expr entry = item(kernel, position);
    const auto count_edges = [&](const Expr& vertex, const Expr& is_due) {
      const Span span(kernel, edges_, vertex);
      if (prefetches) prefetch_edges(kernel, span.first);
      edges.add(span.size().where(is_due, 0));
      most_edges.set(span.size().where(is_due, 0).apply(Op::max, most_edges.get()));
    };
    if (!rules_.priority) {
      count_edges(entry, kernel.literal(boolean, true));
      return;
    }
    // With no branch, which would be guessed wrongly. Vertex 0's offsets stay in the cache.
    const Expr priority = rules_.priority(kernel, vertex_of(entry));
    const Expr is_live = (entry < waiting_mark) | (priority > likely.last_reach);
    const Expr is_due = is_live & (priority <= likely.reach);
    count_edges(vertex_of(entry).where(is_due, 0), is_due);
    least.set(priority.bit_cast(uint32).where(is_live, no_priority).apply(Op::min, least.get()));
    waiting.add(priority > likely.reach);
  });
  const auto total = [&](const Irregular::Variable& own, Op op) {
    return rules_.priority ? kernel.across(own.get(), op) : own.get();
  };
  return {kernel.across(edges.get(), Op::add), kernel.across(most_edges.get(), Op::max),
          total(least, Op::min), total(waiting, Op::add)};
}

void Frontier::visit(Irregular& kernel, const Expr& entry, const Expr& round, const Bounds& bounds,
                     bool by_team) const {
  const Expr vertex = rules_.priority ? vertex_of(entry) : entry;
  const auto follow_edges = [&] {
    const Span span(kernel, edges_, vertex);
    const auto follow = [&](const Expr& edge) {
      rules_.push(*this, {kernel, vertex, kernel.read(edges_.neighbours, edge).cast(uint32), edge, round,
                          bounds.reach});
    };
    by_team ? kernel.spread(span.first, span.end, follow) : kernel.count(span.first, span.end, follow);
  };
  if (!rules_.priority) {
    follow_edges();
    return;
  }
  // Members may see different priorities, but only if it has just fallen within reach, and so has a new
  // entry.
  const Expr priority = rules_.priority(kernel, vertex);
  kernel.when(priority > bounds.reach, [&] { kernel.append(queue_, entry); });
  kernel.when((priority <= bounds.reach) & ((entry < waiting_mark) | (priority > bounds.last_reach)),
              follow_edges);
}

void Frontier::write_small_rounds(Irregular& kernel) const {
  const Expr most_work = kernel.argument(most_small_work_);
  const auto word = [&](std::int64_t index) { return kernel.literal(int64, index); };
  const auto head = Irregular::variable(kernel.argument(head_));
  const auto round = Irregular::variable(kernel.argument(round_));
  const auto reach = Irregular::variable(as_float(kernel.argument(reach_)));
  const auto width = Irregular::variable(as_float(kernel.argument(width_)));
  const auto report = [&](Word index, const Expr& value) {
    kernel.write(queue_, word(index), is_float(value.type()) ? value.bit_cast(uint32) : value);
  };
  kernel.repeat([&] {
    kernel.barrier();
    const Expr first = head.get();
    const Expr size = (kernel.latest(queue_, word(Queue::tail)) - first.cast(uint32)).cast(int64);
    const Expr last_reach = rules_.priority ? reach.get() : size;
    const Survey found = survey(kernel, first, first + size.where(size <= most_work, 0),
                                {last_reach, rules_.priority ? last_reach + width.get() : size}, true);
    report(edges_word, found.edges);
    report(least_word, found.least);
    report(waiting_word, found.waiting);
    // One member follows all of a vertex's edges, so a hub is left to the whole device.
    const Expr is_small =
        (size + found.edges <= most_work) & (found.most_edges * kernel.team_size() <= most_work * 16);
    Irregular::exit_unless((size > 0) & is_small &
                           (round.get() < kernel.argument(round_) + most_rounds_at_once));

    // Every member has read the tail before any moves it.
    kernel.barrier();
    if (rules_.priority) {
      const auto [wide, far] = next_bounds(width.get(), as_float(kernel.argument(least_width_)), last_reach,
                                           as_float(found.least), found.edges, found.waiting);
      width.set(wide);
      reach.set(far);
    }
    kernel.spread(first, first + size, [&](const Expr& position) {
      visit(kernel, item(kernel, position), round.get(), {last_reach, reach.get()}, false);
    });
    head.set(first + size);
    round.add(word(1));
  });
  for (const auto& [index, value] :
       {std::pair{head_word, head}, {round_word, round}, {reach_word, reach}, {width_word, width}}) {
    report(index, value.get());
  }
}

void Frontier::write_survey(Irregular& kernel) const {
  const Expr head = kernel.argument(head_);
  const Expr first = head + (kernel.row() * (kernel.argument(tail_) - head) / survey_pieces);
  const Expr reach = as_float(kernel.argument(reach_));
  const Survey found =
      survey(kernel, first, first + survey_length, {reach, reach + as_float(kernel.argument(width_))}, false);
  kernel.fetch_add(queue_, kernel.literal(int64, +edges_word), found.edges);
  kernel.fetch_min(queue_, kernel.literal(int64, +least_word), found.least);
  kernel.fetch_add(queue_, kernel.literal(int64, +waiting_word), found.waiting);
}

void Frontier::write_push(Irregular& kernel) const {
  const Expr position = kernel.argument(head_) + kernel.row();
  const Bounds bounds{as_float(kernel.argument(last_reach_)), as_float(kernel.argument(reach_))};
  const Expr ahead =
      vertex_of(item(kernel, (position + prefetch_distance).apply(Op::min, kernel.argument(tail_) - 1)));
  const Expr soon = rules_.priority ? ahead.where(rules_.priority(kernel, ahead) <= bounds.reach, 0) : ahead;
  prefetch_edges(kernel, kernel.read(edges_.offsets, soon));
  visit(kernel, item(kernel, position), kernel.argument(round_), bounds, true);
}

Irregular& Frontier::kernel_in(std::unique_ptr<Irregular>& slot, Irregular::Team team,
                               void (Frontier::*write)(Irregular&) const) const {
  if (!slot) (this->*write)(*(slot = std::make_unique<Irregular>(placed_.device(), team)));
  return *slot;
}

Frontier::Header Frontier::read_header() {
  Header header{};
  const GraphLock lock;
  dense_of(queue_).data->download(header.data(), sizeof(header));
  return header;
}

void Frontier::read_tail(const Header& header) {
  tail_ = head_ + static_cast<std::uint32_t>(header[Queue::tail] - head_);
}

std::optional<std::int64_t> Frontier::push_while_small() {
  if (size() > 0 && size() <= most_small_work_) {
    kernel_in(small_rounds_, whole_group, &Frontier::write_small_rounds).run(1, most_small_work_);
    surveyed_ = read_header();
    head_ = surveyed_[head_word];
    read_tail(surveyed_);
    round_ = surveyed_[round_word];
    reach_ = surveyed_[reach_word];
    width_ = surveyed_[width_word];
  }
  if (size() > most_small_work_) {
    Header blank{};
    blank[Queue::tail] = tail_;
    blank[Queue::mask] = mask_;
    blank[least_word] = no_priority;
    write_header(queue_, blank);
    kernel_in(surveyor_, {survey_length}, &Frontier::write_survey).run(survey_pieces, survey_length);
    surveyed_ = read_header();
    for (const Word word : {edges_word, waiting_word}) {
      surveyed_[word] =
          std::min<std::int64_t>(surveyed_[word] * size() / (survey_pieces * survey_length), UINT32_MAX);
    }
  }
  return size() > 0 ? std::optional(surveyed_[edges_word]) : std::nullopt;
}

void Frontier::end_round() {
  head_ = tail_;
  read_tail(read_header());
  ++round_;
}

void Frontier::push() {
  const std::int64_t edges = surveyed_[edges_word];
  const auto [width, reach] = next_bounds<float, std::int64_t>(
      from_bits<float>(width_), from_bits<float>(least_width_), from_bits<float>(reach_),
      from_bits<float>(surveyed_[least_word]), edges, surveyed_[waiting_word]);
  width_ = to_bits(width);
  last_reach_ = std::exchange(reach_, to_bits(reach));
  // A frontier's vertices have more edges than most.
  kernel_in(pusher_, {std::min(4 * team_for(edges_).size, 64)}, &Frontier::write_push)
      .run(size(), 4 + (4 * edges / size()));
  end_round();
}

void Frontier::pull(const Adjacency& incoming, const Array& mask, const Follow& take) {
  const Array flags = stored(astype(mask, uint8));
  const Array bitmap = packed(placed_, flags);
  // A filter finds them in vectors, where a branch for each would often be guessed wrongly.
  const Array open = stored(arange(placed_.size(), uint32)[(flags != 0) & (degrees_of(incoming) > 0)]);
  const std::int64_t last = open.size() - 1;
  Irregular kernel(placed_.device(), {});
  const Expr soon =
      kernel.read(open, (kernel.row() + prefetch_distance).apply(Op::min, kernel.argument(last)));
  kernel.prefetch(incoming.neighbours, kernel.read(incoming.offsets, soon));

  const Expr vertex = kernel.read(open, kernel.row());
  const Span span(kernel, incoming, vertex);
  const auto edge = Irregular::variable(span.first);
  const auto step = [&] {
    const Expr round = kernel.argument(round_);
    return Step{kernel, kernel.read(incoming.neighbours, edge.get()).cast(uint32), vertex, edge.get(), round,
                round};
  };
  kernel.repeat([&] {
    const Expr from = step().from;
    Irregular::exit_unless(((kernel.read(bitmap, from >> 5) >> (from & 31)) & 1).equals(1));
    edge.add(span.first.like(1));
    Irregular::exit_unless(edge.get() < span.end);
  });
  kernel.when(edge.get() < span.end, [&] { take(*this, step()); });
  kernel.run(open.size(), 8);
  end_round();
}

}  // namespace streamfuse::graph
