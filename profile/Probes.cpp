#include "profile/Probes.h"
#include "profile/support/Cursor.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"
#include <map>

using namespace llvm;

namespace hotweave {

static constexpr uint64_t ShapeBits = (uint64_t(1) << 20) - 1;

uint64_t probeKey(StringRef Symbol, uint64_t Shape) {
  return nameInProbeKey(xxh3_64bits(stableName(Symbol))) | (Shape & ShapeBits);
}

uint64_t nameInProbeKey(uint64_t Key) { return Key & ~ShapeBits; }

bool hasProbes(ArrayRef<BlockProfile> Blocks) {
  return any_of(Blocks,
                [](const BlockProfile &Each) { return !Each.Probes.empty(); });
}

std::string encodeProbes(ArrayRef<BlockProfile> Blocks) {
  std::map<uint64_t, uint64_t> Positions;
  for (const BlockProfile &Block : Blocks)
    for (const Probe &Each : Block.Probes)
      Positions.emplace(Each.Function, 0);

  std::string Bytes;
  raw_string_ostream Out(Bytes);
  encodeULEB128(Positions.size(), Out);
  uint64_t Next = 0;
  for (auto &[Key, Position] : Positions) {
    encodeULEB128(Key, Out);
    Position = Next++;
  }
  for (const BlockProfile &Block : Blocks) {
    encodeULEB128(Block.Probes.size(), Out);
    for (const Probe &Each : Block.Probes) {
      encodeULEB128(Positions[Each.Function], Out);
      encodeULEB128(Each.Block, Out);
    }
  }
  return Bytes;
}

Error decodeProbes(StringRef Bytes, MutableArrayRef<BlockProfile> Blocks) {
  constexpr size_t ProbeBytes = 2;
  Cursor In(Bytes);
  std::vector<uint64_t> Keys(In.count(1));
  for (uint64_t &Key : Keys)
    Key = In.number();
  for (BlockProfile &Block : Blocks) {
    Block.Probes.resize(In.count(ProbeBytes));
    for (Probe &Each : Block.Probes)
      if (uint64_t Position = In.number(); Position < Keys.size())
        Each = {Keys[Position], In.number()};
      else
        In.fail("a probe's function is not listed");
  }
  In.expectEnd();
  return In.failed() ? failure(In.problem()) : Error::success();
}

} // namespace hotweave
