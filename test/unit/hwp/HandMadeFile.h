// A second `.hwp` writer, made from docs/reference/hwp-format.md alone, that
// can put any value in any field and still get the checksum right.

#ifndef HOTWEAVE_TEST_UNIT_HWP_HANDMADEFILE_H
#define HOTWEAVE_TEST_UNIT_HWP_HANDMADEFILE_H

#include "profile/Profile.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"
#include <map>

namespace hotweave::test {

inline std::string uleb(uint64_t Value) {
  std::string Bytes;
  llvm::raw_string_ostream Out(Bytes);
  llvm::encodeULEB128(Value, Out);
  return Bytes;
}

inline std::string withChecksum(std::string Bytes) {
  uint64_t Checksum = llvm::xxh3_64bits(Bytes);
  llvm::raw_string_ostream Out(Bytes);
  llvm::support::endian::write(Out, Checksum, llvm::endianness::little);
  return Bytes;
}

/// One function, with one of everything.
class HandMadeFile {
public:
  /// Bytes to write instead of the field of that name.
  std::map<std::string, std::string> Replaced;
  std::string ExtraSections, ExtraFields;
  std::vector<std::string> Names = {"",    "ab12",     "cycles", "f",
                                    "f.c", "f.llvm.1", "g"};
  /// The name of each field written. It starts with `=` if any value is valid
  /// there, whatever the other fields hold.
  std::vector<std::string> Fields;

  static Profile contents() {
    FunctionProfile F;
    F.Name = {"f", ""};
    F.File = "f.c";
    F.Aliases = {{"g", "f.c"}};
    F.Symbols = {"f.llvm.1"};
    F.Flags = 1;
    F.EntryCount = 2;
    F.EntryEstimate = 3;
    F.Blocks = {
        {4, 5, 6, 7, 8, {{9, 10, 11, 12}}, {{13, {"g", ""}, 14}}, {{15, 16}}}};
    return {{"ab12"}, {"cycles"}, {F}};
  }

  std::string bytes() {
    Fields.clear();
    std::string Record = record() + ExtraFields;
    std::string Body = section("names", 1, nameTable()) +
                       section("origin", 3, origin()) + ExtraSections +
                       section("index", 5, index(Record.size())) +
                       section("functions", 7, Record);
    return withChecksum("\x89HWP\r\n\x1a\n" +
                        fields({{"version", 1}, {"body length", Body.size()}}) +
                        Body);
  }

private:
  std::string
  fields(const std::vector<std::pair<std::string, uint64_t>> &Values) {
    std::string Bytes;
    for (const auto &[Field, Value] : Values) {
      Fields.push_back(Field);
      Bytes += Replaced.count(Field) ? Replaced[Field] : uleb(Value);
    }
    return Bytes;
  }

  std::string section(const std::string &Name, uint64_t Tag,
                      const std::string &Bytes) {
    return fields({{Name + " tag", Tag}, {Name + " length", Bytes.size()}}) +
           Bytes;
  }

  std::string nameTable() {
    std::string Plain = fields({{"names", Names.size()}});
    for (const std::string &Name : Names) {
      Plain += fields({{"length of '" + Name + "'", Name.size()}});
      Plain += Name;
    }
    llvm::SmallVector<uint8_t> Packed;
    llvm::compression::zstd::compress(llvm::arrayRefFromStringRef(Plain),
                                      Packed, 5);
    return fields({{"plain length", Plain.size()},
                   {"compressed length", Packed.size()}}) +
           llvm::toStringRef(Packed).str();
  }

  std::string origin() {
    return fields(
        {{"build IDs", 1}, {"build ID", 1}, {"events", 1}, {"event", 2}});
  }

  std::string index(size_t RecordLength) {
    return fields({{"functions", 1},
                   {"name", 3},
                   {"source", 0},
                   {"file", 4},
                   {"graph hash", contents().Functions[0].graphHash()},
                   {"indexed blocks", 1},
                   {"record length", RecordLength},
                   {"aliases", 1},
                   {"alias name", 6},
                   {"alias source", 4}});
  }

  std::string record() {
    return fields({{"symbols", 1},
                   {"symbol", 5},
                   {"=flags", 1},
                   {"=entry count", 2},
                   {"=entry estimate", 3},
                   {"blocks", 1}}) +
           fields({{"block ID", 4},
                   {"=size", 5},
                   {"=instructions", 6},
                   {"fingerprint", 7},
                   {"=block flags", 8}}) +
           fields({{"successors", 1},
                   {"successor ID", 9},
                   {"=probability", 10},
                   {"=edge count", 11},
                   {"=edge estimate", 12}}) +
           fields({{"calls", 1},
                   {"=call offset", 13},
                   {"callee name", 6},
                   {"callee source", 0},
                   {"=call count", 14}}) +
           fields(
               {{"samples", 1}, {"=sample offset", 15}, {"=sample count", 16}});
  }
};

} // namespace hotweave::test

#endif
