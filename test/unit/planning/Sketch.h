// Small function profiles, written as lists of edges.

#ifndef HOTWEAVE_TEST_UNIT_PLANNING_SKETCH_H
#define HOTWEAVE_TEST_UNIT_PLANNING_SKETCH_H

#include "layout/counts/Inference.h"
#include "profile/support/Counts.h"
#include "profile/support/StableHash.h"
#include <random>

namespace hotweave::test {

using Nodes = std::vector<uint32_t>;

constexpr uint64_t BlockInstructions = 8, InstructionBytes = 4;

/// A block's fingerprint follows from its ID, and all odds are even.
inline FunctionProfile sketch(const char *Name, uint64_t Entries,
                              size_t BlockCount,
                              const std::vector<Graph::Edge> &Edges) {
  FunctionProfile Function;
  Function.Name.Name = Name;
  Function.EntryCount = Entries;
  for (uint64_t Id = 0; Id < BlockCount; ++Id)
    Function.Blocks.push_back({Id, BlockInstructions * InstructionBytes,
                               BlockInstructions,
                               StableHash().add(Id).value()});
  for (const Graph::Edge &Jump : Edges)
    Function.Blocks[Jump.From].Successors.push_back(
        {Jump.To, CertainProbability / 2, Jump.Count});
  return Function;
}

/// Entry 0 leads through 1 or 2 to the exit 3.
inline FunctionProfile diamond(uint64_t Left, uint64_t Right,
                               const char *Name = "diamond") {
  return sketch(Name, Left + Right, 4,
                {{0, 1, Left}, {0, 2, Right}, {1, 3, Left}, {2, 3, Right}});
}

inline void sampleEvenly(BlockProfile &Block, uint64_t PerInstruction) {
  for (uint64_t I = 0; I < Block.Instructions; ++I)
    Block.Samples.push_back({I * InstructionBytes, PerInstruction});
}

inline uint64_t edgeCount(const FlowGraph &Flow, uint32_t From, uint32_t To) {
  for (const Graph::Edge &Jump : Flow.Edges)
    if (Jump.From == From && Jump.To == To)
      return Jump.Count;
  return 0;
}

/// Any shape, with counts and sizes that need not agree with it.
inline FunctionProfile wildFunction(uint64_t Seed) {
  std::mt19937_64 Random(Seed);
  auto Number = [&] {
    const uint64_t Choices[] = {0, 0, 1, Random() % 300, MaxCount, Random()};
    return Choices[Random() % std::size(Choices)];
  };
  size_t Count = 1 + Random() % 12;
  FunctionProfile Function = sketch("wild", Number(), Count, {});
  for (BlockProfile &Block : Function.Blocks) {
    Block.Size = Number();
    Block.Instructions = Number();
    Block.Flags = Random() % 8 ? 0 : uint64_t(BlockProfile::LandingPad);
    for (uint64_t Id = 0; Id <= Count; ++Id)
      if (Random() % Count < 2)
        Block.Successors.push_back({Id, Number(), Number()});
    if (Random() % 2)
      Block.Samples.push_back({Number(), Number()});
    if (Random() % 4 == 0)
      Block.Calls.push_back({Number(), Function.Name, Number()});
  }
  return Function;
}

} // namespace hotweave::test

#endif
