// Walks a YAML input with libyaml, and builds a tree of one value at a time, so
// that a large profile is never in memory as a tree.

#ifndef HOTWEAVE_PROFILE_FORMATS_YAML_YAMLSTREAM_H
#define HOTWEAVE_PROFILE_FORMATS_YAML_YAMLSTREAM_H

#include "profile/formats/LineReader.h"
#include "llvm/Support/Allocator.h"
#include <yaml.h>

namespace hotweave {

constexpr unsigned MaxYamlNesting = 32;

/// A tree stored as one array in pre-order. A mapping's children are its keys
/// and values in turn.
struct YamlNode {
  enum Shape : uint8_t { Plain, Quoted, Sequence, Mapping };

  Shape Kind = Plain;
  llvm::StringRef Text;
  uint64_t Line = 0;
  size_t Descendants = 0;

  bool isScalar() const { return Kind <= Quoted; }
  const YamlNode *firstChild() const { return this + 1; }
  /// The node after its last descendant.
  const YamlNode *next() const { return this + 1 + Descendants; }
  /// The value in flow style, spelled the same for any layout of the input.
  std::string toText() const;
};

class YamlStream {
public:
  explicit YamlStream(LineReader &Lines);
  ~YamlStream();
  YamlStream(const YamlStream &) = delete;
  YamlStream &operator=(const YamlStream &) = delete;

  /// Moves to the next event; false after a syntax error.
  bool advance();
  const yaml_event_t &event() const { return Event; }
  uint64_t line() const { return Event.start_mark.line + FirstLine; }
  /// Reads the value that starts at this event; null after an error. The tree
  /// lasts until the next call.
  const YamlNode *readValue();

  /// Call this at the key `functions`. It reads the list's first items with the
  /// fast parser, for as long as that succeeds. libyaml then reads the rest.
  void readPlainEntries(llvm::function_ref<void(const YamlNode &)> Take);

  /// Stops the stream as a syntax error does. Returns false.
  bool reject(const llvm::Twine &Cause);
  /// Logs the error, and starts again at the next function or top-level key.
  /// False if there is none.
  bool recover();
  /// A failed read or an exceeded limit.
  llvm::Error takeError();

private:
  static int supply(void *Self, unsigned char *Space, size_t Size,
                    size_t *Given);
  bool pullLine();
  void start();
  bool restart();
  bool readNode(unsigned Depth);

  LineReader &Lines;
  yaml_parser_t Parser{};
  yaml_event_t Event{};
  /// The input's number for the parser's first line.
  uint64_t FirstLine = 1;
  uint64_t RestartLine = 0;
  /// The last line that gave an event or a function.
  uint64_t UsefulLine = 0;
  /// Where the value that is being read began.
  uint64_t ValueLine = UINT64_MAX;

  llvm::StringRef Line;
  /// Text on its way to the parser.
  std::string Queue;
  size_t Sent = 0;
  bool AtEnd = false;

  std::vector<YamlNode> Nodes;
  llvm::BumpPtrAllocator Texts;
  std::string Problem;
  uint64_t ProblemLine = 0;
  bool TooDeep = false;
};

} // namespace hotweave

#endif
