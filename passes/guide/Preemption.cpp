#include "passes/guide/Preemption.h"
#include "profile/support/Cursor.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace hotweave {

bool isImported(const Function &F) { return F.hasMetadata("thinlto_src_file"); }

static bool bindsLocally(const Words &Command) {
  if (!lastOption(Command, {"r", "relocatable"}).empty())
    return false;
  if (!linksSharedLibrary(Command))
    return true;
  StringRef Binding = optionName(lastOption(
      Command, {"Bsymbolic", "Bsymbolic-functions", "Bsymbolic-non-weak",
                "Bsymbolic-non-weak-functions", "Bno-symbolic"}));
  // These options name exceptions to -Bsymbolic.
  StringRef Exceptions =
      lastOption(Command, {"dynamic-list", "export-dynamic-symbol",
                           "export-dynamic-symbol-list"});
  return (Binding == "Bsymbolic" || Binding == "Bsymbolic-functions") &&
         Exceptions.empty();
}

Preemption::Preemption(const Words &Command)
    : BindsLocally(bindsLocally(Command)) {
  for (const std::string &Path : optionValues(Command, "version-script")) {
    auto Script = sys::fs::is_regular_file(Path)
                      ? MemoryBuffer::getFile(Path)
                      : make_error_code(std::errc::invalid_argument);
    // A script that cannot be read here may export anything.
    if (!Script) {
      *this = Preemption();
      BindsLocally = bindsLocally(Command);
      return;
    }
    addVersionScript(std::move(*Script));
  }
}

std::string Preemption::encode(ArrayRef<StringRef> Imports) const {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  encodeULEB128(BindsLocally, Out);
  if (BindsLocally)
    return Bytes;
  encodeULEB128(Scripts.size(), Out);
  for (const auto &Script : Scripts)
    writeBlob(Script->getBuffer(), Out);
  for (StringRef Symbol : Imports)
    if (OdrImports.contains(Symbol))
      writeBlob(Symbol, Out);
  return Bytes;
}

Expected<Preemption> Preemption::decode(StringRef Bytes) {
  Cursor In(Bytes);
  Preemption Link;
  Link.BindsLocally = In.number();
  for (size_t Left = Link.BindsLocally ? 0 : In.count(/*ItemBytes=*/1); Left;
       --Left)
    Link.addVersionScript(MemoryBuffer::getMemBufferCopy(In.blob()));
  while (!In.atEnd())
    Link.addOdrImport(In.blob());
  if (In.failed())
    return failure("cannot read what the link exports: " + In.problem());
  return Link;
}

/// Removes the next token from \p Text: a quoted name, a word or a punctuation
/// mark. Returns an empty one at the end.
static StringRef takeToken(StringRef &Text) {
  for (Text = Text.ltrim(); Text.starts_with("#") || Text.starts_with("/*");)
    Text = Text.split(Text.starts_with("#") ? "\n" : "*/").second.ltrim();
  size_t End = Text.starts_with("\"") ? Text.find('"', 1) + 1
                                      : Text.find_first_of("{};#/\" \t\r\n");
  for (StringRef Label : {"global:", "local:"})
    if (Text.starts_with(Label) && !Text.substr(Label.size()).starts_with(":"))
      End = Label.size();
  StringRef Token = Text.take_front(std::max<size_t>(End, 1));
  Text = Text.drop_front(Token.size());
  return Token;
}

/// Keywords and version names are taken for patterns too, which can only make a
/// function of that name count as exported.
void Preemption::addVersionScript(std::unique_ptr<MemoryBuffer> Script) {
  StringRef Text = Scripts.emplace_back(std::move(Script))->getBuffer();
  bool IsLocal = false;
  int Depth = 0;
  for (StringRef Token; !(Token = takeToken(Text)).empty();) {
    Depth += (Token == "{") - (Token == "}");
    if (Token == "global:" || Token == "local:" || Depth == 0) {
      IsLocal = Token == "local:";
    } else if (Token == "\"C++\"") {
      HasDemangledPatterns = true;
    } else if (IsLocal) {
      // Inside `extern "C++"`, a pattern does not match every symbol.
      if (auto Pattern = expectedToOptional(GlobPattern::create(Token));
          Pattern && Depth == 1)
        LocalPatterns.push_back(*Pattern);
    } else if (Token.starts_with("\"") ||
               Token.find_first_of("*?[") == StringRef::npos) {
      GlobalNames.insert(Token.trim('"'));
    } else if (auto Pattern = expectedToOptional(GlobPattern::create(Token))) {
      GlobalPatterns.push_back(*Pattern);
    }
  }
}

static bool matchesAny(ArrayRef<GlobPattern> Patterns, StringRef Name) {
  return any_of(Patterns,
                [&](const GlobPattern &Each) { return Each.match(Name); });
}

bool Preemption::appliesTo(StringRef Symbol) const {
  auto IsExported = [&](StringRef Name) {
    return GlobalNames.contains(Name) || matchesAny(GlobalPatterns, Name);
  };
  return !BindsLocally &&
         (!matchesAny(LocalPatterns, Symbol) || IsExported(Symbol) ||
          (HasDemangledPatterns && IsExported(demangle(Symbol))));
}

bool Preemption::appliesTo(const Function &F) const {
  return F.isInterposable() ||
         (!F.isDSOLocal() &&
          appliesTo(GlobalValue::dropLLVMManglingEscape(F.getName())));
}

bool Preemption::mayReplace(const Function &F) const {
  bool IsOdr = isImported(F)
                   ? OdrImports.contains(F.getName())
                   : F.hasLinkOnceODRLinkage() || F.hasWeakODRLinkage() ||
                         F.hasAvailableExternallyLinkage();
  return !IsOdr && appliesTo(F);
}

} // namespace hotweave
