// Walks the YAML once, without building a document.

#include "utils/dev/benchmarks/native/BoltGraphs.h"
#include "profile/support/Failure.h"
#include "profile/support/StableHash.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"
#include <map>

using namespace llvm;

namespace hotweave::bench {
namespace {

constexpr uint64_t BytesPerInstruction = 4;
/// BOLT leaves out the blocks that have no counts.
constexpr uint64_t InstructionsIfUnlisted = 4;
constexpr uint64_t MaxBlocks = 1 << 20;
constexpr size_t MaxTextBytes = size_t(1) << 30;

class GraphParser {
public:
  explicit GraphParser(MemoryBufferRef Text) : Yaml(Text, Sources) {}

  /// The parser prints each problem with its line.
  std::optional<Profile> parse() {
    forFields(Yaml.begin()->getRoot(), [&](StringRef Key, yaml::Node *Value) {
      if (Key == "functions")
        forItems(Value, [&](yaml::Node *Item) { parseFunction(Item); });
    });
    if (Failed || Yaml.failed())
      return std::nullopt;
    nameCallees();
    return std::move(Result);
  }

private:
  void fail(yaml::Node *Where, const Twine &Cause) {
    if (!Failed && !Yaml.failed())
      Yaml.printError(Where, Cause);
    Failed = true;
  }
  template <typename Kind> Kind *expect(yaml::Node *Node, StringRef What) {
    auto *Found = dyn_cast_or_null<Kind>(Node);
    if (!Found)
      fail(Node, "expected " + What);
    return Found;
  }
  StringRef text(yaml::Node *Node) {
    auto *Scalar = expect<yaml::ScalarNode>(Node, "a value");
    return Scalar ? Scalar->getRawValue().trim("' ") : StringRef();
  }
  uint64_t number(yaml::Node *Node, uint64_t Limit = UINT64_MAX) {
    uint64_t Value = 0;
    if (!text(Node).getAsInteger(0, Value) && Value <= Limit)
      return Value;
    fail(Node, "expected a number up to " + Twine(Limit));
    return 0;
  }
  void forFields(yaml::Node *Node,
                 function_ref<void(StringRef, yaml::Node *)> Visit) {
    if (auto *Fields = expect<yaml::MappingNode>(Node, "a mapping"))
      for (yaml::KeyValueNode &Field : *Fields) {
        StringRef Key = text(Field.getKey());
        Visit(Key, Field.getValue());
      }
  }
  void forItems(yaml::Node *Node, function_ref<void(yaml::Node *)> Visit) {
    if (isa_and_nonnull<yaml::NullNode>(Node))
      return;
    if (auto *Items = expect<yaml::SequenceNode>(Node, "a list"))
      for (yaml::Node &Item : *Items)
        Visit(&Item);
  }

  Successor parseSuccessor(yaml::Node *Node, uint64_t LastId) {
    Successor Edge;
    Edge.Probability = CertainProbability / 2;
    forFields(Node, [&](StringRef Key, yaml::Node *Value) {
      if (Key == "bid")
        Edge.Id = number(Value, LastId);
      else if (Key == "cnt")
        Edge.Count = Edge.Estimate = number(Value);
    });
    return Edge;
  }

  Call parseCall(yaml::Node *Node) {
    Call Site;
    forFields(Node, [&](StringRef Key, yaml::Node *Value) {
      if (Key == "off")
        Site.Offset = number(Value);
      else if (Key == "fid")
        Site.Callee.Name = text(Value).str();
      else if (Key == "cnt")
        Site.Count = number(Value);
    });
    return Site;
  }

  void parseBlock(yaml::Node *Node, std::vector<BlockProfile> &Blocks) {
    if (Blocks.empty())
      return fail(Node, "expected nblocks before the blocks");
    BlockProfile Block;
    forFields(Node, [&](StringRef Key, yaml::Node *Value) {
      if (Key == "bid")
        Block.Id = number(Value, Blocks.size() - 1);
      else if (Key == "insns")
        Block.Instructions = std::max<uint64_t>(number(Value, UINT32_MAX), 1);
      else if (Key == "succ")
        forItems(Value, [&](yaml::Node *Item) {
          Block.Successors.push_back(parseSuccessor(Item, Blocks.size() - 1));
        });
      else if (Key == "calls")
        forItems(Value, [&](yaml::Node *Item) {
          Block.Calls.push_back(parseCall(Item));
        });
    });
    Blocks[Block.Id] = Block;
  }

  void parseFunction(yaml::Node *Node) {
    FunctionProfile &Function = Result.Functions.emplace_back();
    StringRef Number;
    forFields(Node, [&](StringRef Key, yaml::Node *Value) {
      if (Key == "name")
        Function.Name.Name = text(Value).str();
      else if (Key == "fid")
        Number = text(Value);
      else if (Key == "exec")
        Function.EntryCount = number(Value);
      else if (Key == "nblocks")
        Function.Blocks.resize(number(Value, MaxBlocks));
      else if (Key == "blocks")
        forItems(Value,
                 [&](yaml::Node *Item) { parseBlock(Item, Function.Blocks); });
    });
    NameOfNumber[Number] = Function.Name.Name;
    for (auto [Id, Block] : enumerate(Function.Blocks)) {
      Block.Id = Id;
      if (Block.Instructions == 0)
        Block.Instructions = InstructionsIfUnlisted;
      Block.Size = Block.Instructions * BytesPerInstruction;
      Block.Fingerprint = StableHash().add(Number).add(Id).value();
    }
  }

  /// A callee that the file does not list keeps its number for a name.
  void nameCallees() {
    for (FunctionProfile &Function : Result.Functions)
      for (BlockProfile &Block : Function.Blocks)
        for (Call &Site : Block.Calls)
          if (auto Known = NameOfNumber.find(Site.Callee.Name);
              Known != NameOfNumber.end())
            Site.Callee.Name = Known->second;
  }

  SourceMgr Sources;
  yaml::Stream Yaml;
  bool Failed = false;
  Profile Result;
  std::map<StringRef, std::string> NameOfNumber;
};

} // namespace

Expected<Profile> readBoltGraphs(StringRef Path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  StringRef Text = (*File)->getBuffer();
  std::unique_ptr<uint8_t[]> Plain;
  if (Text.starts_with("\x28\xb5\x2f\xfd")) {
    size_t Size = MaxTextBytes;
    Plain.reset(new uint8_t[Size + 1]);
    if (Error Problem = compression::zstd::decompress(
            arrayRefFromStringRef(Text), Plain.get(), Size))
      return createFileError(Path, std::move(Problem));
    Plain[Size] = 0;
    Text = toStringRef(ArrayRef(Plain.get(), Size));
  }
  std::optional<Profile> Parsed = GraphParser({Text, Path}).parse();
  if (!Parsed || Parsed->Functions.empty())
    return failure(Path + ": not a BOLT YAML profile");
  return std::move(*Parsed);
}

std::vector<Graph> graphsThatRan(const Profile &Real) {
  std::vector<Graph> Graphs;
  for (const FunctionProfile &Function : Real.Functions) {
    Graph G;
    for (const BlockProfile &Block : Function.Blocks) {
      G.Nodes.push_back({Block.Size, Block.Id == 0 ? Function.EntryCount : 0});
      for (const Successor &Edge : Block.Successors)
        G.Edges.push_back({uint32_t(Block.Id), uint32_t(Edge.Id), Edge.Count});
    }
    G.raiseNodeCounts();
    if (any_of(G.Edges, [](const Graph::Edge &E) { return E.Count > 0; }))
      Graphs.push_back(std::move(G));
  }
  return Graphs;
}

} // namespace hotweave::bench
