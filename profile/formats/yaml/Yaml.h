// BOLT's YAML profile: counts named by function and by BOLT's own blocks.
//
// There is one reader, with two parsers beneath it. Both parsers give the same
// tree of YamlNodes, one function at a time, and the fuzzer checks that they
// do.
//
//   YamlReader   Checks a tree's fields and fills the structures below. Only it
//                knows BOLT's keys.
//   YamlStream   The general parser, libyaml, with recovery after damage.
//                LLVM's own YAML library is not used, because it cannot
//                resume after an error, and because it needs the whole
//                input in memory.
//   PlainEntry   A fast path for functions spelled exactly as BOLT writes them,
//                which is nearly every byte of a real profile. It is several
//                times as fast as libyaml, reports no errors, and leaves to
//                YamlStream whatever it is unsure of.

#ifndef HOTWEAVE_PROFILE_FORMATS_YAML_YAML_H
#define HOTWEAVE_PROFILE_FORMATS_YAML_YAML_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace hotweave {

class LineReader;

/// Keys that Hotweave does not use, sorted, with their values as YAML text.
using ExtraKeys = std::vector<std::pair<std::string, std::string>>;

struct YamlCall {
  /// Bytes from the block's start.
  uint32_t Offset = 0;
  /// A function's Id, which need not be in the profile; 0 if unknown.
  uint64_t Callee = 0;
  /// Picks a secondary entry of the callee.
  uint32_t Entry = 0;
  uint64_t Count = 0, Mispredictions = 0;
  ExtraKeys Extra;

  auto key() const { return std::tie(Offset, Callee, Entry); }
};

struct YamlEdge {
  uint32_t Target = 0;
  uint64_t Count = 0, Mispredictions = 0;
  ExtraKeys Extra;

  uint32_t key() const { return Target; }
};

struct YamlBlock {
  uint32_t Id = 0, Instructions = 0;
  /// Zero if the file has none.
  uint64_t Hash = 0;
  uint64_t Executions = 0, Events = 0;
  std::vector<YamlCall> Calls;
  std::vector<YamlEdge> Successors;
  ExtraKeys Extra;

  uint32_t key() const { return Id; }
};

struct YamlFunction {
  std::string Name;
  uint32_t Id = 0, BlockCount = 0;
  uint64_t Hash = 0;
  uint64_t Executions = 0;
  /// The part of Executions that came from outside the binary.
  uint64_t ExternalEntries = 0;
  std::vector<YamlBlock> Blocks;
  ExtraKeys Extra;
};

/// Members start at the format's defaults.
struct YamlHeader {
  std::string BinaryName;
  /// Lower case; empty if unknown.
  std::string BuildId;
  bool HasBranches = false, HasSamples = false, HasMemoryEvents = false;
  std::set<std::string> Origins, Events;
  bool DepthFirstOrder = true;
  std::string HashFunction = "std-hash";
  ExtraKeys Extra;
};

struct YamlProfile {
  YamlHeader Header;
  std::vector<YamlFunction> Functions;
  ExtraKeys Extra;
};

/// Gives \p Take each document that has a function. Damaged functions and
/// blocks are logged and left out.
llvm::Error readYaml(LineReader &Lines,
                     llvm::function_ref<llvm::Error(YamlProfile)> Take);

/// Writes the spelling that llvm-bolt 22 reads.
void writeYaml(const YamlProfile &Whole, llvm::raw_ostream &Out);

/// \p Text as a YAML scalar that is safe in any position.
std::string quoteYaml(llvm::StringRef Text);

} // namespace hotweave

#endif
