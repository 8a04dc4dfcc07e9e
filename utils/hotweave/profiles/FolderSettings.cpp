#include "utils/hotweave/profiles/FolderSettings.h"
#include "profile/formats/ForeignFile.h"
#include "profile/formats/LineReader.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace hotweave {
namespace {

struct Setting {
  StringLiteral Name;
  /// The words that it takes, with `|` between them. The first is the default.
  StringLiteral Choices;
  bool IsForOneProgram = false;

  StringRef byDefault() const { return Choices.split('|').first; }
  /// The listed spelling of \p Word, or nothing.
  StringRef choice(StringRef Word) const {
    for (StringRef Each : split(Choices, '|'))
      if (Each.equals_insensitive(Word))
        return Each;
    return "";
  }
};

constexpr Setting Known[] = {
    {"guided", "no|yes"},
    {"lto", "yes|no"},
    {"allocator", "system|mimalloc|tcmalloc|jemalloc", true},
    {"static-c++", "no|yes", true},
    {"huge-heap", "no|yes", true},
    {"huge-code", "no|yes", true},
};

} // namespace

static constexpr uint64_t LargestFile = 64 << 10;

static const Setting *findSetting(StringRef Name) {
  const Setting *Found = find_if(Known, [&](const Setting &Each) {
    return Each.Name.equals_insensitive(Name);
  });
  return Found == std::end(Known) ? nullptr : Found;
}

/// A character of the program's name that would upset the line is written as in
/// a URL.
static std::string keyOf(StringRef Name, StringRef Program) {
  std::string Key = (Name + (Program.empty() ? "" : " for ")).str();
  for (char Each : Program)
    if (isASCII(Each) && (!isPrint(Each) || StringRef(" #%=").contains(Each)))
      Key += "%" + toHex(StringRef(&Each, 1));
    else
      Key += Each;
  return Key;
}

Error FolderSettings::parseLastLine() {
  StringRef Text = StringRef(Lines.back()).split('#').first.trim();
  if (Text.empty())
    return Error::success();
  if (Text.starts_with("<<<<<<<"))
    return failure("a merge conflict is not resolved");
  if (!Text.contains('='))
    return failure("expected 'NAME = VALUE', not " + quoteForMessage(Text));
  auto [Subject, Word] = Text.split('=');
  auto [Name, Rest] = getToken(Subject);
  const Setting *Named = findSetting(Name);
  if (!Named)
    return failure(quoteForMessage(Name) +
                   " is no setting of this release, which has " +
                   join(map_range(Known, std::mem_fn(&Setting::Name)), ", "));
  auto [For, Program] = getToken(Rest);
  Program = Program.trim();
  bool NamesProgram = For.equals_insensitive("for") && !Program.empty();
  if (Named->IsForOneProgram ? !NamesProgram : !For.empty())
    return failure("expected '" +
                   keyOf(Named->Name, Named->IsForOneProgram ? "PROGRAM" : "") +
                   " = VALUE', not " + quoteForMessage(Text));
  StringRef Value = Named->choice(Word.trim());
  if (Value.empty())
    return failure(Named->Name + " takes " + Named->Choices + ", not " +
                   quoteForMessage(Word.trim()));
  // The program's name is escaped already, unless a person wrote spaces in it.
  std::string Key = (Named->Name + (NamesProgram ? " for " : "") +
                     join(split(Program, ' '), "%20"))
                        .str();
  auto [Slot, IsNew] = Entries.try_emplace(Key, Entry{Value, Lines.size() - 1});
  if (!IsNew)
    return failure(Key + " is already set in line " +
                   Twine(Slot->second.Line + 1));
  return Error::success();
}

Expected<FolderSettings> FolderSettings::read(const std::string &Folder) {
  FolderSettings Result;
  std::string Path = fileIn(Folder);
  if (!sys::fs::exists(Path) && !sys::fs::is_symlink_file(Path))
    return Result;
  uint64_t Size = 0;
  if (!sys::fs::is_regular_file(Path) || sys::fs::file_size(Path, Size) ||
      Size > LargestFile)
    return failure(Path + ": expected a text file of at most 64 KiB");
  auto Bytes = MemoryBuffer::getFile(Path);
  if (!Bytes)
    return createFileError(Path, Bytes.getError());
  StringRef Rest = (*Bytes)->getBuffer();
  if (StringRef Why = explainForeignFile(Rest); !Why.empty())
    return failure(Path + ":1: " + Why);
  Rest.consume_front(ByteOrderMark);
  while (!Rest.empty()) {
    Result.Lines.push_back(Rest.take_front(Rest.find_first_of("\r\n")).str());
    Rest = Rest.drop_front(Result.Lines.back().size());
    Rest.consume_front("\r");
    Rest.consume_front("\n");
    if (Error Cause = Result.parseLastLine())
      return failure(Path + ":" + Twine(Result.Lines.size()) + ": " +
                     toString(std::move(Cause)));
  }
  return Result;
}

Error FolderSettings::write(const std::string &Folder) const {
  if (!IsChanged)
    return Error::success();
  if (Error Cause = makeFolder(Folder))
    return Cause;
  return writeFile(fileIn(Folder), join(Lines, "\n") + "\n");
}

StringRef FolderSettings::get(StringRef Name, StringRef Program) const {
  auto Found = Entries.find(keyOf(Name, Program));
  return Found == Entries.end() ? findSetting(Name)->byDefault()
                                : Found->second.Value;
}

void FolderSettings::set(StringRef Name, StringRef Value, StringRef Program) {
  const Setting *Named = findSetting(Name);
  assert(Named && !Named->choice(Value).empty() && "not a listed setting");
  if (get(Name, Program) == Value)
    return;
  IsChanged = true;
  if (Lines.empty())
    Lines.emplace_back("# How Hotweave uses the profiles in this folder. "
                       "Commit this file with them.");
  std::string Key = keyOf(Name, Program);
  auto [Slot, IsNew] = Entries.try_emplace(Key, Entry{"", Lines.size()});
  if (IsNew)
    Lines.emplace_back();
  Slot->second.Value = Named->choice(Value);
  std::string &Line = Lines[Slot->second.Line];
  StringRef Comment = StringRef(Line).substr(Line.find('#'));
  Line = (Key + " = " + Value + (Comment.empty() ? "" : " ") + Comment).str();
}

std::vector<std::pair<StringRef, StringRef>> FolderSettings::all() const {
  std::vector<std::pair<StringRef, StringRef>> Values;
  for (const Setting &Each : Known)
    if (!Each.IsForOneProgram)
      Values.emplace_back(Each.Name, get(Each.Name));
  return Values;
}

} // namespace hotweave
