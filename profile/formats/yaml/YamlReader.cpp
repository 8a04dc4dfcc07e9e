// Turns YAML values into a profile, checking every field that BOLT checks.

#include "profile/formats/Fdata.h"
#include "profile/formats/yaml/Yaml.h"
#include "profile/formats/yaml/YamlStream.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/YAMLParser.h"
#include <map>
#include <unordered_set>

using namespace llvm;

namespace hotweave {
namespace {

/// Takes a mapping's keys by name. The first fault is kept for finish().
class Fields {
public:
  enum Need { Optional, Required };

  explicit Fields(const YamlNode &Map) : Map(Map) {
    if (Map.Kind != YamlNode::Mapping) {
      fail(Map, "it is not a mapping");
      return;
    }
    for (const YamlNode *Key = Map.firstChild(); Key != Map.next();
         Key = Key->next()->next())
      Unused.push_back(Key);
  }

  template <class Integer>
  void number(StringRef Key, Integer &Value, Need Presence = Optional) {
    const YamlNode *Node = scalar(Key, Presence);
    if (Node && Node->Text.getAsInteger(0, Value))
      fail(*Node, "'" + Key + "' is " + quoteForMessage(Node->Text) +
                      ", not an unsigned " + Twine(8 * sizeof(Integer)) +
                      "-bit number");
  }

  StringRef text(StringRef Key, Need Presence, StringRef Default = "") {
    const YamlNode *Node = scalar(Key, Presence);
    return Node ? Node->Text : Default;
  }

  template <class Visitor>
  void items(StringRef Key, Visitor Visit, Need Presence = Optional) {
    const YamlNode *List = take(Key, Presence);
    if (!List || (List->isScalar() && List->Text.empty()))
      return;
    if (List->Kind != YamlNode::Sequence)
      return fail(*List, "'" + Key + "' is not a list");
    for (const YamlNode *Item = List->firstChild(); Item != List->next();
         Item = Item->next())
      Visit(*Item);
  }

  void fail(const YamlNode &At, const Twine &Why) {
    if (!ok())
      return;
    Cause = Why.str();
    Line = At.Line;
  }
  bool ok() const { return Cause.empty(); }

  /// Stores the keys that nobody took, or logs why \p What is left out.
  bool finish(ExtraKeys &Extra, StringRef What, DamageLog &Damage) {
    sort(Unused, [](auto *A, auto *B) { return A->Text < B->Text; });
    for (const YamlNode *Key : Unused) {
      if (!Extra.empty() && Extra.back().first == Key->Text)
        fail(*Key, "the key " + quoteForMessage(Key->Text) + " is repeated");
      Extra.emplace_back(Key->Text, Key->next()->toText());
    }
    if (!ok())
      Damage.skip(Line, What + " is left out: " + Cause);
    return ok();
  }

private:
  const YamlNode *take(StringRef Key, Need Presence) {
    auto Matches = [&](const YamlNode *Node) { return Node->Text == Key; };
    auto *Found = find_if(Unused, Matches);
    if (Found == Unused.end()) {
      if (Presence == Required)
        fail(Map, "'" + Key + "' is missing");
      return nullptr;
    }
    const YamlNode *Value = (*Found)->next();
    if (auto *Again = std::find_if(Found + 1, Unused.end(), Matches);
        Again != Unused.end())
      fail(**Again, "the key '" + Key + "' is repeated");
    Unused.erase(Found);
    return Value;
  }

  const YamlNode *scalar(StringRef Key, Need Presence) {
    const YamlNode *Node = take(Key, Presence);
    if (!Node || Node->isScalar())
      return Node;
    fail(*Node, "'" + Key + "' is not a single value");
    return nullptr;
  }

  const YamlNode &Map;
  SmallVector<const YamlNode *, 12> Unused;
  std::string Cause;
  uint64_t Line = 0;
};

std::set<std::string> splitList(StringRef Text, StringRef Separator) {
  std::set<std::string> Items;
  for (StringRef Item : split(Text, Separator))
    if (!Item.trim().empty())
      Items.emplace(Item.trim());
  return Items;
}

class ProfileReader {
public:
  ProfileReader(LineReader &Lines, function_ref<Error(YamlProfile)> Take)
      : Stream(Lines), Lines(Lines), Damage(Lines.damage()), Take(Take) {}

  Error run() {
    while (!readStream() && Stream.recover())
      ;
    finishDocument();
    return joinErrors(Stream.takeError(), std::move(TakeErrors));
  }

private:
  bool at(yaml_event_type_t Type) const { return Stream.event().type == Type; }

  /// The methods that read from the stream return false after a syntax error.
  bool readStream() {
    while (Stream.advance()) {
      const yaml_event_t &Event = Stream.event();
      if (at(YAML_STREAM_END_EVENT))
        return true;
      if (at(YAML_DOCUMENT_START_EVENT)) {
        if (!Event.data.document_start.implicit) {
          finishDocument();
          Doc.AwaitsEnd = true;
        }
      } else if (at(YAML_DOCUMENT_END_EVENT)) {
        if (Event.data.document_end.implicit && Doc.AwaitsEnd)
          noteMissingEnd();
        finishDocument();
      } else if (at(YAML_MAPPING_START_EVENT)) {
        if (!readTopLevel())
          return false;
      } else if (!at(YAML_STREAM_START_EVENT) &&
                 !(at(YAML_SCALAR_EVENT) && Event.data.scalar.length == 0)) {
        return Stream.reject("a profile must be a mapping");
      }
    }
    return false;
  }

  void noteMissingEnd() {
    Damage.warn(std::min(Stream.line(), Lines.lineNumber()),
                "no '...' ends the profile, so it may be cut off");
    // The last section may be incomplete, and would then conflict with the same
    // section of other inputs.
    Doc.Extra.erase(Doc.LastKey);
  }

  bool readTopLevel() {
    while (Stream.advance()) {
      if (at(YAML_MAPPING_END_EVENT))
        return true;
      if (!at(YAML_SCALAR_EVENT))
        return Stream.reject("a key must be a scalar");
      std::string Key = Stream.readValue()->Text.str();
      // A second header is another file, glued to one that was cut off.
      if (Key == "header" && Doc.HeaderLine != 0) {
        noteMissingEnd();
        finishDocument();
      }
      Doc.LastKey = Key;
      if (Key == "header")
        Doc.HeaderLine = Stream.line();
      if (Key == "functions")
        Stream.readPlainEntries(
            [&](const YamlNode &Item) { readFunction(Item); });
      if (!Stream.advance() || !readSection(Key))
        return false;
    }
    return false;
  }

  bool readSection(const std::string &Key) {
    if (Key == "functions" && at(YAML_SEQUENCE_START_EVENT)) {
      while (Stream.advance()) {
        if (at(YAML_SEQUENCE_END_EVENT))
          return true;
        const YamlNode *Item = Stream.readValue();
        if (!Item)
          return false;
        readFunction(*Item);
      }
      return false;
    }
    const YamlNode *Value = Stream.readValue();
    if (!Value)
      return false;
    if (Key == "header")
      readHeader(*Value);
    else if (Key != "functions")
      Doc.Extra[Key] = Value->toText();
    else if (!Value->isScalar() || !Value->Text.empty())
      Damage.skip(Value->Line, "'functions' is not a list");
    return true;
  }

  void readHeader(const YamlNode &Node) {
    YamlHeader &Header = Doc.Whole.Header;
    Fields Keys(Node);
    uint32_t Version = 1;
    Keys.number("profile-version", Version, Fields::Required);
    if (Version != 1)
      Keys.fail(Node, "'profile-version' is " + Twine(Version) + ", not 1");
    Header.BinaryName = Keys.text("binary-name", Fields::Required);
    Header.BuildId = Keys.text("binary-build-id", Fields::Optional).lower();
    if (Header.BuildId == "<unknown>")
      Header.BuildId.clear();
    Header.Origins =
        splitList(Keys.text("profile-origin", Fields::Optional), "; ");
    SmallVector<StringRef> Events;
    SplitString(Keys.text("profile-events", Fields::Optional), Events, ", ");
    for (StringRef Event : Events) {
      if (!isEventName(Event))
        Keys.fail(Node, quoteForMessage(Event) + " is not an event's name");
      Header.Events.emplace(Event);
    }

    auto ReadFlag = [&](const YamlNode &Flag) {
      std::string Word = Flag.Text.lower();
      if (Word == "lbr" || Word == "brstack")
        Header.HasBranches = true;
      else if (Word == "sample")
        Header.HasSamples = true;
      else if (Word == "memevent")
        Header.HasMemoryEvents = true;
      else
        Keys.fail(Flag, quoteForMessage(Word) + " is no known profile flag");
    };
    Keys.items("profile-flags", ReadFlag, Fields::Required);

    std::optional<bool> DepthFirst =
        yaml::parseBool(Keys.text("dfs-order", Fields::Optional, "true"));
    if (!DepthFirst)
      Keys.fail(Node, "'dfs-order' is neither true nor false");
    Header.DepthFirstOrder = DepthFirst.value_or(true);
    Header.HashFunction =
        Keys.text("hash-func", Fields::Optional, "std-hash").lower();
    if (Header.HashFunction != "std-hash" && Header.HashFunction != "xxh3")
      Keys.fail(Node, "'hash-func' is neither std-hash nor xxh3");
    Doc.HasHeader = Keys.finish(Header.Extra, "the header", Damage);
  }

  void readFunction(const YamlNode &Node) {
    YamlFunction Function;
    Fields Keys(Node);
    Function.Name = Keys.text("name", Fields::Required);
    Keys.number("fid", Function.Id, Fields::Required);
    Keys.number("hash", Function.Hash, Fields::Required);
    Keys.number("exec", Function.Executions, Fields::Required);
    Keys.number("extern", Function.ExternalEntries);
    Keys.number("nblocks", Function.BlockCount, Fields::Required);
    Keys.items("blocks", [&](const YamlNode &Item) {
      if (Keys.ok())
        readBlock(Item, Function);
    });
    if (!Keys.finish(Function.Extra, "a function", Damage))
      return;
    if (Function.Id != 0 && !Doc.Ids.insert(Function.Id).second)
      Damage.warn(Node.Line, "fid " + Twine(Function.Id) +
                                 " is taken, so calls to it are ambiguous");
    Function.Blocks.shrink_to_fit();
    Doc.Whole.Functions.push_back(std::move(Function));
  }

  static void readBlockId(const YamlNode &Node, Fields &Keys, uint32_t &Id,
                          const YamlFunction &Function) {
    Keys.number("bid", Id, Fields::Required);
    if (Id >= Function.BlockCount)
      Keys.fail(Node, "'bid' is " + Twine(Id) + " but 'nblocks' is " +
                          Twine(Function.BlockCount));
  }

  void readBlock(const YamlNode &Node, YamlFunction &Function) {
    YamlBlock Block;
    Fields Keys(Node);
    readBlockId(Node, Keys, Block.Id, Function);
    Keys.number("insns", Block.Instructions, Fields::Required);
    Keys.number("hash", Block.Hash);
    Keys.number("exec", Block.Executions);
    Keys.number("events", Block.Events);
    Keys.items("calls", [&](const YamlNode &Item) { readCall(Item, Block); });
    Keys.items("succ",
               [&](const YamlNode &Item) { readEdge(Item, Block, Function); });
    if (Keys.finish(Block.Extra, "a block", Damage))
      Function.Blocks.push_back(std::move(Block));
  }

  void readCall(const YamlNode &Node, YamlBlock &Block) {
    YamlCall Site;
    Fields Keys(Node);
    uint32_t Callee = 0;
    Keys.number("off", Site.Offset, Fields::Required);
    Keys.number("fid", Callee, Fields::Required);
    Keys.number("disc", Site.Entry);
    Keys.number("cnt", Site.Count, Fields::Required);
    Keys.number("mis", Site.Mispredictions);
    Site.Callee = Callee;
    if (Keys.finish(Site.Extra, "a call", Damage))
      Block.Calls.push_back(std::move(Site));
  }

  void readEdge(const YamlNode &Node, YamlBlock &Block,
                const YamlFunction &Function) {
    YamlEdge Edge;
    Fields Keys(Node);
    readBlockId(Node, Keys, Edge.Target, Function);
    Keys.number("cnt", Edge.Count, Fields::Required);
    Keys.number("mis", Edge.Mispredictions);
    if (Keys.finish(Edge.Extra, "an edge", Damage))
      Block.Successors.push_back(std::move(Edge));
  }

  void finishDocument() {
    Document Done = std::exchange(Doc, {});
    if (Done.Whole.Functions.empty())
      return;
    if (!Done.HasHeader)
      return Damage.skip(std::max<uint64_t>(Done.HeaderLine, 1),
                         "functions are left out for want of a valid header");
    Done.Whole.Extra.assign(Done.Extra.begin(), Done.Extra.end());
    TakeErrors = joinErrors(std::move(TakeErrors), Take(std::move(Done.Whole)));
  }

  struct Document {
    YamlProfile Whole;
    std::map<std::string, std::string> Extra;
    std::unordered_set<uint32_t> Ids;
    std::string LastKey;
    uint64_t HeaderLine = 0;
    bool HasHeader = false;
    /// It began with `---`, so its writer would have ended it with `...`.
    bool AwaitsEnd = false;
  };

  YamlStream Stream;
  LineReader &Lines;
  DamageLog &Damage;
  function_ref<Error(YamlProfile)> Take;
  Document Doc;
  Error TakeErrors = Error::success();
};

} // namespace

Error readYaml(LineReader &Lines, function_ref<Error(YamlProfile)> Take) {
  return ProfileReader(Lines, Take).run();
}

} // namespace hotweave
