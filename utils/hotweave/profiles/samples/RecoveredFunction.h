// Control-flow graph recovery: a function's blocks and edges, found by
// disassembly, for a binary that has no block map.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SAMPLES_RECOVEREDFUNCTION_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SAMPLES_RECOVEREDFUNCTION_H

#include "profile/Profile.h"
#include "profile/binary/FunctionCode.h"
#include <map>

namespace hotweave {

/// A call or tail call, in a block of the recovered graph.
struct RecoveredCall {
  uint32_t Block = 0;
  uint64_t From = 0, To = 0;
  /// For an indirect call, how often it was seen to go there. A direct one is
  /// made each time that its block runs.
  std::optional<uint64_t> Count;
};

struct RecoveredGraph {
  /// Block N has ID N. After the blocks of code come empty ones, which stand
  /// for the other ends of the jumps that leave the function or land inside it.
  FunctionProfile Counts;
  /// The addresses of the first and last instruction in each block of code.
  std::vector<std::pair<uint64_t, uint64_t>> Extents;
  std::vector<RecoveredCall> Calls;
};

/// The target of a direct call. If that is a PLT stub for one of the library's
/// own functions, the result is that function.
uint64_t directTarget(const Binary &File, const DecodedInstruction &Call);

/// Collects a function's records, and then builds its graph. The records come
/// first because their targets reveal block boundaries that the code does not.
class RecoveredFunction {
public:
  RecoveredFunction(const Binary &File, const Disassembler &Decoder,
                    const FunctionSymbol &Symbol)
      : File(File), Symbol(Symbol), Code(File, Decoder, Symbol) {}

  const FunctionCode &code() const { return Code; }

  // Addresses in this function must be those of instructions.

  /// A jump or fall-through within it. False if the code has no such edge.
  bool addEdge(uint64_t From, uint64_t To, uint64_t Count);
  /// A call or a jump out of it.
  void addDeparture(uint64_t From, uint64_t To, uint64_t Count);
  /// A call of it, or a jump from its cold part or from the unwinder.
  void addArrival(uint64_t To, uint64_t Count);
  void addSamples(uint64_t Address, uint64_t Count);

  RecoveredGraph graph() const;

private:
  class GraphBuilder;
  using CountsByEnds = std::map<std::pair<uint64_t, uint64_t>, uint64_t>;

  const Binary &File;
  const FunctionSymbol &Symbol;
  FunctionCode Code;
  /// An edge starts at its block's last instruction.
  CountsByEnds Edges, Departures;
  std::map<uint64_t, uint64_t> Arrivals, Samples;
};

} // namespace hotweave

#endif
