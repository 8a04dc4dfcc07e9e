#include "profile/Probes.h"
#include "profile/support/Cursor.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"
#include <map>

using namespace llvm;

namespace hotweave {

static constexpr uint64_t ShapeBits = (uint64_t(1) << 20) - 1;

static constexpr unsigned KindBits = 2;

uint64_t ProbeLabel::pack() const {
  uint64_t Packed = Detail & maskTrailingOnes<uint64_t>(DetailBits);
  Packed = Packed << KindBits | Kind;
  Packed = Packed << TagBits | (Tag & maskTrailingOnes<uint64_t>(TagBits));
  return Packed << NumberBits | Number;
}

ProbeLabel ProbeLabel::unpack(uint64_t Packed) {
  auto Take = [&](unsigned Bits) {
    uint32_t Field = Packed & maskTrailingOnes<uint64_t>(Bits);
    Packed >>= Bits;
    return Field;
  };
  return {Take(NumberBits), Take(TagBits), Kinds(Take(KindBits)),
          Take(DetailBits)};
}

static uint64_t sourceBits(StringRef Source) {
  return Source.empty() ? 0 : xxh3_64bits(Source) & ShapeBits;
}

uint64_t probeKey(StringRef Symbol, uint64_t Shape, StringRef Source) {
  return nameInProbeKey(xxh3_64bits(stableName(Symbol))) |
         ((Shape & ShapeBits) ^ sourceBits(Source));
}

uint64_t sourcelessKey(const ProbeOrigin &Origin) {
  return Origin.Key ^ sourceBits(Origin.Source);
}

uint64_t nameInProbeKey(uint64_t Key) { return Key & ~ShapeBits; }

uint32_t targetTag(uint64_t Key) {
  return Key >> (64 - ProbeLabel::DetailBits);
}

uint64_t ownProbeKey(const FunctionProfile &Function) {
  // The entry's probe comes before those of anything inlined.
  for (const BlockProfile &Block : Function.Blocks)
    if (!Block.Probes.empty())
      return Block.Probes.front().Function;
  return 0;
}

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
      encodeULEB128(Each.Label, Out);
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

std::string encodeOrigins(ArrayRef<ProbeOrigin> Origins) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  encodeULEB128(Origins.size(), Out);
  for (const ProbeOrigin &Each : Origins) {
    encodeULEB128(Each.Key, Out);
    for (StringRef Text : {StringRef(Each.Name), StringRef(Each.Source)}) {
      encodeULEB128(Text.size(), Out);
      Out << Text;
    }
  }
  return Bytes;
}

Error decodeOrigins(StringRef Bytes, std::vector<ProbeOrigin> &Origins) {
  constexpr size_t OriginBytes = 3;
  Cursor In(Bytes);
  Origins.resize(In.count(OriginBytes));
  for (ProbeOrigin &Each : Origins)
    Each = {In.number(), In.blob().str(), In.blob().str()};
  In.expectEnd();
  return In.failed() ? failure(In.problem()) : Error::success();
}

} // namespace hotweave
