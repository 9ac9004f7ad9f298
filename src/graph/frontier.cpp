// The frontier is a run of a ring, and the next one is appended behind it. Positions wrap at 2^32.
#include "graph/frontier.hpp"

#include <bit>
#include <streamfuse/streamfuse.hpp>

#include "array/evaluate.hpp"

namespace streamfuse::graph {

using namespace detail;
using ir::Queue;

namespace {

/// In vertices and edges, what one team finishes sooner than the whole device could be set to it.
constexpr std::int64_t small_on_a_cpu = 1 << 15;
constexpr std::int64_t small_on_a_gpu = 1 << 12;
/// So that an interrupt is seen, and no watchdog ends a kernel.
constexpr std::int64_t most_rounds_at_once = 1024;
constexpr std::int64_t survey_piece = 4096;
constexpr Irregular::Team whole_group{256, true};
constexpr std::uint32_t no_priority = UINT32_MAX;

/// It is on the queue's device, where nothing else has a copy.
void write_header(const Array& queue, std::span<const std::uint32_t> words) {
  const GraphLock lock;
  runtime::Leases leases(runtime::place_of(queue.device()));
  leases.device().upload(leases.write(*dense_of(queue).data), words.data(), words.size_bytes());
}

}  // namespace

Frontier::Frontier(const Placed& placed, std::int64_t source, Rules rules)
    : placed_(placed),
      edges_(placed.graph().outgoing()),
      rules_(std::move(rules)),
      mask_(
          static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>((rules_.priority ? 2 : 1) * placed.size())) -
          1),
      most_small_work_(placed.device().info().is_cpu ? small_on_a_cpu : small_on_a_gpu),
      queue_(allocate(uint32, Extents{Queue::items + mask_ + 1}, placed.device())),
      stamps_(filled(rules_.priority ? placed.size() : 0, 0, uint32)),
      width_bits_(to_bits(static_cast<float>(rules_.width))) {
  std::array<std::uint32_t, Queue::items + 1> start{};
  start[Queue::tail] = 1;
  start[Queue::mask] = mask_;
  start[Queue::items] = source;
  write_header(queue_, start);
}

Expr Frontier::item(Irregular& kernel, const Expr& position) const {
  return kernel.latest(queue_, (position & kernel.argument(mask_)) + Queue::items);
}

Expr Frontier::is_near(Irregular& kernel, const Expr& priority, const Expr& least) const {
  return priority <=
         least.cast(uint32).bit_cast(float32) + kernel.argument(width_bits_).cast(uint32).bit_cast(float32);
}

Frontier::Survey Frontier::survey(Irregular& kernel, const Expr& first, const Expr& end,
                                  const Expr& last_least) const {
  const auto edges = Irregular::variable(kernel.literal(int64, 0));
  const auto most_edges = Irregular::variable(kernel.literal(int64, 0));
  const auto least = Irregular::variable(kernel.literal(uint32, no_priority));
  const auto waiting = Irregular::variable(kernel.literal(uint32, 0));
  kernel.spread(first, end, [&](const Expr& position) {
    const Expr vertex = item(kernel, position);
    const Expr degree = Span(kernel, edges_, vertex).size();
    edges.add(degree);
    most_edges.set(degree.apply(Op::max, most_edges.get()));
    if (!rules_.priority) return;
    const Expr priority = rules_.priority(kernel, vertex);
    least.set(priority.bit_cast(uint32).apply(Op::min, least.get()));
    waiting.add(is_near(kernel, priority, last_least) ^ true);
  });
  const auto total = [&](const Irregular::Variable& own, Op op) {
    return rules_.priority ? kernel.across(own.get(), op) : own.get();
  };
  return {kernel.across(edges.get(), Op::add), kernel.across(most_edges.get(), Op::max),
          total(least, Op::min), total(waiting, Op::add)};
}

void Frontier::add(Irregular& kernel, const Expr& vertex, const Expr& round) const {
  if (!rules_.priority) {
    kernel.append(queue_, vertex);
    return;
  }
  const Expr next = (round + 1).cast(uint32);
  kernel.when(kernel.fetch_max(stamps_, vertex, next) < next, [&] { kernel.append(queue_, vertex); });
}

Step Frontier::step(Irregular& kernel, const Expr& from, const Expr& to, const Expr& edge,
                    const Expr& round) const {
  return {kernel, from,  to,
          edge,   round, [this, &kernel, round](const Expr& vertex) { add(kernel, vertex, round); }};
}

void Frontier::visit(Irregular& kernel, const Expr& vertex, const Expr& round, const Expr& least,
                     bool by_team) const {
  const auto follow_edges = [&] {
    const Span span(kernel, edges_, vertex);
    const auto follow = [&](const Expr& edge) {
      rules_.push(step(kernel, vertex, kernel.read(edges_.neighbours, edge), edge, round));
    };
    by_team ? kernel.spread(span.first, span.end, follow) : kernel.count(span.first, span.end, follow);
  };
  if (!rules_.priority) {
    follow_edges();
    return;
  }
  // If members see different priorities, it has just been lowered, and so added for the next round too.
  const Expr is_due = is_near(kernel, rules_.priority(kernel, vertex), least);
  kernel.when(is_due, follow_edges);
  kernel.when(is_due ^ true, [&] { add(kernel, vertex, round); });
}

void Frontier::write_small_rounds(Irregular& kernel) const {
  const Expr most_work = kernel.argument(most_small_work_);
  const auto word = [&](int index) { return kernel.literal(int64, index); };
  const auto head = Irregular::variable(kernel.argument(head_));
  const auto round = Irregular::variable(kernel.argument(round_));
  const auto least = Irregular::variable(kernel.argument(least_).cast(uint32));
  const auto edges = Irregular::variable(kernel.literal(int64, 0));
  const auto waited = Irregular::variable(kernel.literal(uint32, 0));
  kernel.repeat([&] {
    kernel.barrier();
    const Expr first = head.get();
    const Expr size = (kernel.latest(queue_, word(Queue::tail)) - first.cast(uint32)).cast(int64);
    const Survey found = survey(kernel, first, first + size.where(size <= most_work, 0), least.get());
    edges.set(found.edges);
    least.set(found.least.where(size <= most_work, least.get()));
    waited.add(found.waiting);
    // One member follows all of a vertex's edges, so a hub is left to the whole device.
    const Expr is_small =
        (size + found.edges <= most_work) & (found.most_edges * kernel.team_size() <= most_work * 16);
    Irregular::exit_unless((size > 0) & is_small &
                           (round.get() < kernel.argument(round_) + most_rounds_at_once));
    kernel.spread(first, first + size, [&](const Expr& position) {
      visit(kernel, item(kernel, position), round.get(), found.least, false);
    });
    head.set(first + size);
    round.add(word(1));
  });
  for (const auto& [index, value] : {std::pair{head_word, head},
                                     {round_word, round},
                                     {edges_word, edges},
                                     {least_word, least},
                                     {waiting_word, waited}}) {
    kernel.write(queue_, word(index), value.get());
  }
}

void Frontier::write_survey(Irregular& kernel) const {
  const Expr first = kernel.argument(head_) + (kernel.row() * survey_piece);
  const Survey found = survey(kernel, first, (first + survey_piece).apply(Op::min, kernel.argument(tail_)),
                              kernel.argument(least_));
  kernel.fetch_add(queue_, kernel.literal(int64, +edges_word), found.edges);
  kernel.fetch_min(queue_, kernel.literal(int64, +least_word), found.least);
  kernel.fetch_add(queue_, kernel.literal(int64, +waiting_word), found.waiting);
}

Irregular& Frontier::kernel_in(std::unique_ptr<Irregular>& slot, Irregular::Team team,
                               const std::function<void(Irregular&)>& write) const {
  if (!slot) write(*(slot = std::make_unique<Irregular>(placed_.device(), team)));
  return *slot;
}

Frontier::Header Frontier::read_header() {
  Header header{};
  const GraphLock lock;
  dense_of(queue_).data->download(header.data(), sizeof(header));
  return header;
}

/// Too narrow a width only wastes looks at vertices that wait. It doubles whenever those have cost as much
/// as following every edge.
void Frontier::note_survey(const Header& header) {
  frontier_edges_ = header[edges_word];
  least_ = header[least_word];
  waited_ += header[waiting_word];
  if (waited_ <= 2 * (placed_.size() + placed_.graph().edge_count())) return;
  waited_ = 0;
  const float width = std::max(from_bits<float>(width_bits_), 0x1p-24F * from_bits<float>(least_));
  width_bits_ = to_bits(2 * width);
}

std::optional<std::int64_t> Frontier::push_while_small() {
  if (size() > 0 && size() <= most_small_work_) {
    kernel_in(small_rounds_, whole_group, [&](Irregular& kernel) {
      write_small_rounds(kernel);
    }).run(1, most_small_work_);
    const Header header = read_header();
    head_ = header[head_word];
    tail_ = head_ + static_cast<std::uint32_t>(header[Queue::tail] - head_);
    round_ = header[round_word];
    note_survey(header);
  }
  if (size() > most_small_work_) {
    Header header{};
    header[Queue::tail] = tail_;
    header[Queue::mask] = mask_;
    header[least_word] = no_priority;
    write_header(queue_, header);
    kernel_in(surveyor_, {whole_group.size}, [&](Irregular& kernel) {
      write_survey(kernel);
    }).run(divide_up(size(), survey_piece), 2 * survey_piece);
    note_survey(read_header());
  }
  return size() > 0 ? std::optional(frontier_edges_) : std::nullopt;
}

void Frontier::end_round() {
  head_ = tail_;
  tail_ = head_ + static_cast<std::uint32_t>(read_header()[Queue::tail] - head_);
  ++round_;
}

void Frontier::push() {
  // A frontier's vertices have more edges than most.
  const Irregular::Team team{std::min(4 * team_for(edges_).size, 64)};
  kernel_in(pusher_, team, [&](Irregular& kernel) {
    visit(kernel, item(kernel, kernel.argument(head_) + kernel.row()), kernel.argument(round_),
          kernel.argument(least_), true);
  }).run(size(), 4 + (4 * frontier_edges_ / size()));
  end_round();
}

void Frontier::pull(const Adjacency& incoming, const Pull& rules) {
  kernel_in(puller_, {}, [&](Irregular& kernel) {
    const Expr vertex = kernel.row();
    kernel.when(rules.is_open(kernel, vertex), [&] {
      const Span span(kernel, incoming, vertex);
      const auto edge = Irregular::variable(span.first);
      const auto current = [&] {
        return step(kernel, kernel.read(incoming.neighbours, edge.get()), vertex, edge.get(),
                    kernel.argument(round_));
      };
      kernel.repeat([&] {
        Irregular::exit_unless(edge.get() < span.end);
        Irregular::exit_unless(rules.accepts(current()) ^ true);
        edge.add(span.first.like(1));
      });
      kernel.when(edge.get() < span.end, [&] { rules.take(current()); });
    });
  }).run(placed_.size(), 4);
  end_round();
}

}  // namespace streamfuse::graph
