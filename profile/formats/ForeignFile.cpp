#include "profile/formats/ForeignFile.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace hotweave {

bool isGzip(StringRef Start) { return Start.starts_with("\x1f\x8b"); }

bool isZstd(StringRef Start) {
  // The second is a skippable frame, with which pzstd starts.
  return Start.starts_with("\x28\xb5\x2f\xfd") ||
         Start.starts_with("\x50\x2a\x4d\x18");
}

StringRef explainForeignFile(StringRef Start) {
  constexpr StringLiteral Utf16 = "the file is UTF-16; save it as UTF-8";
  constexpr StringLiteral Packed =
      "the file is compressed, and only one layer of gzip or zstd is ever "
      "read; decompress it first";
  constexpr StringLiteral WebPage =
      "this is a web page, as a failed download leaves, not a profile";
  constexpr StringLiteral Pgo =
      "this is clang's PGO profile (.profdata or .profraw), which Hotweave "
      "does "
      "not read; the manual's page tasks/coming-from-pgo.md says what to do "
      "instead";
  if (isGzip(Start) || isZstd(Start))
    return Packed;
  return StringSwitch<StringRef>(Start)
      .StartsWith("\177ELF", "this is an ELF file, not a profile")
      .StartsWith("\xff\xfe", Utf16)
      .StartsWith("\xfe\xff", Utf16)
      .StartsWith("\3757zXZ", Packed)
      .StartsWith("BZh", Packed)
      .StartsWith("PK\3\4", Packed)
      .StartsWith("symbols\n", "a list of symbols holds no counts")
      .StartsWith("version https://git-lfs.",
                  "this is a Git LFS pointer, not the profile itself; fetch "
                  "that with 'git lfs pull'")
      .StartsWith("\201rforpl\377", Pgo)
      .StartsWith("\377lprofi\201", Pgo)
      // A sample profile starts with the ULEB128 of "SPROF42" and a format
      // byte.
      .StartsWith("\204\344\320\261\364\311\224\250\123", Pgo)
      .StartsWith("\377\345\320\261\364\311\224\250\123", Pgo)
      .StartsWithLower("<!doctype html", WebPage)
      .StartsWithLower("<html", WebPage)
      .Default("");
}

} // namespace hotweave
