// Workers take turns to read a block, and each parses its own while the next is read or inflated.
#include "io/graph/rows.hpp"

#include <atomic>
#include <deque>

#include "runtime/workers.hpp"

namespace streamfuse::io {
namespace {

struct Block {
  Piece sources;
  Piece targets;
  Piece weights;
  BlockNotes notes;
  /// Why it could not be read.
  std::exception_ptr error;
};

std::deque<Block> parse_blocks(TextFile& file, const RowForm& form, PieceStore& store) {
  std::deque<Block> blocks;
  std::mutex mutex;
  std::atomic<bool> is_over = false;
  runtime::run_tasks(runtime::worker_count(), [&](std::int64_t) {
    RowParser parser(form);
    std::string room;
    for (std::unique_lock lock(mutex); !is_over; lock.lock()) {
      Block& block = blocks.emplace_back();
      try {
        runtime::check_interrupt();
        const std::string_view text = file.next_block(room);
        lock.unlock();
        block.notes = parser.parse(text);
        if (text.empty() || block.notes.fault) is_over = true;
        block.sources = store.keep(parser.columns.sources);
        block.targets = store.keep(parser.columns.targets);
        block.weights = store.keep(parser.columns.weights);
      } catch (...) {
        block.error = std::current_exception();
        is_over = true;
        return;
      }
    }
  });
  return blocks;
}

void merge(MarkUse& all, const MarkUse& next, std::int64_t lines_before) {
  if (!all.first && next.first) all.first = Line{lines_before + next.first->number, next.first->text};
  all.is_surely_decimal |= next.is_surely_decimal;
}

/// Only here, with the blocks in order, do lines get their numbers.
void check(const std::deque<Block>& blocks, std::int64_t lines) {
  MarkUse comma;
  MarkUse point;
  for (const Block& block : blocks) {
    if (block.error) std::rethrow_exception(block.error);
    merge(comma, block.notes.comma, lines);
    merge(point, block.notes.point, lines);
    if (comma.first && point.first) {
      const auto [earlier, later] = std::ranges::minmax(*comma.first, *point.first, {}, &Line::number);
      fail(ErrorKind::file,
           "line {}: the weight {} is ambiguous, since line {} has {}; use one decimal mark, and no "
           "thousands separator",
           later.number, shown(later.text), earlier.number, shown(earlier.text));
    }
    lines += block.notes.lines;
    if (block.notes.fault) fail(ErrorKind::file, "line {}: {}", lines, *block.notes.fault);
  }
  const MarkUse& used = comma.first ? comma : point;
  if (used.first && !used.is_surely_decimal) {
    fail(ErrorKind::file,
         "line {}: the weight {} is ambiguous, since its mark may be decimal or separate thousands; remove "
         "the mark, or add a fourth decimal",
         used.first->number, shown(used.first->text));
  }
}

}  // namespace

graph::Edges read_rows(TextFile& file, const RowForm& form) {
  PieceStore store;
  const std::deque<Block> blocks = parse_blocks(file, form, store);
  check(blocks, file.lines_skipped());
  const auto column = [&](Piece Block::* member) {
    std::vector<Piece> pieces(blocks.size());
    std::ranges::transform(blocks, pieces.begin(), member);
    return joined(pieces);
  };
  return {column(&Block::sources), column(&Block::targets),
          form.has(Role::weight) ? std::optional(column(&Block::weights)) : std::nullopt};
}

}  // namespace streamfuse::io
